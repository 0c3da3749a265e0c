import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { fieldHistory, onRow, transition } from "./actions.ts"

export const procurementResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "purchaseOrders",
    module: "Procurement",
    path: "/purchase-orders",
    about: "A purchase order commits a project to buy or hire from one vendor.",
    read: "procurement.po.read",
    write: "procurement.po.write",
    verbs: ["list", "create", "get", "update"],
    fields: {
      project_id: "uuid R >projects",
      vendor_id: "uuid R >vendors",
      currency_code: "cur R",
      rfq_response_id: "uuid? cu",
      delivery_due_on: "date? cu",
      payment_terms_days: "int? cu",
      tax_minor: "money? cu",
      shipping_minor: "money? cu",
      po_number: "int",
      po_state: "enum(Proposed|Approved|Sent|Closed|Canceled)",
      sent_at: "ts?",
      invoiced_minor: "money?",
      paid_minor: "money?"
    },
    lifecycle: {
      name: "purchase_order",
      field: "po_state",
      moves: { Proposed: ["Approved", "Canceled"], Approved: ["Sent", "Canceled"], Sent: ["Closed", "Canceled"] }
    },
    actions: {
      approve: {
        route: "POST /{id}/approve",
        summary: "Approve the purchase order",
        capability: "finance.po.approve",
        body: { reason: "reason R" }
      },
      transition: transition("purchase order"),
      acknowledge: {
        route: "POST /{id}/acknowledge",
        summary: "Acknowledge the purchase order",
        capability: "procurement.po.read"
      },
      fieldHistory: fieldHistory("purchase order"),
      receive: {
        route: "POST /{id}/receive",
        summary: "Receive goods against the purchase order",
        capability: "procurement.receipt.write",
        body: { lines: "ReceivedGoods[] R", note: "text c" },
        reply: {
          outcome: "enum(applied|duplicate)",
          goods_receipt_id: "uuid",
          receipt_line_ids: "uuid[]",
          asset_unit_ids: "uuid[]",
          lot_movement_ids: "uuid[]"
        }
      },
      returnGoods: {
        route: "POST /{id}/returns",
        summary: "Return goods received against the purchase order",
        capability: "procurement.receipt.write",
        body: {
          reason: "enum(Off Hire|Defective|Wrong Item|Over Delivery) R",
          lines: "ReturnedGoods[] R",
          note: "text c"
        },
        reply: { outcome: "enum(applied|duplicate)", goods_return_id: "uuid", return_line_ids: "uuid[]" }
      }
    }
  },
  {
    name: "poLines",
    module: "Procurement",
    path: "/po-lines",
    about: "A purchase order line is one thing bought or hired, priced in its order's currency.",
    read: "procurement.po.read",
    write: "procurement.po.write",
    verbs: STANDARD_VERBS,
    unique: [["purchase_order_id", "line_number"]],
    fields: {
      purchase_order_id: "uuid R >purchaseOrders",
      description: "text Ru",
      quantity: "quantity Ru =1",
      budget_line_id: "uuid? cu >budgetLines",
      element_id: "ItemId? cu >canonElements",
      unit_basis: "UnitCode? cu",
      unit_price_minor: "money? cu",
      line_number: "int cu",
      acquisition_kind: "enum(Purchase|Rental) cu",
      hire_starts_at: "ts? cu",
      hire_ends_at: "ts? cu"
    },
    actions: {
      hireWindowWarnings: {
        route: "GET /hire-window-warnings",
        summary: "Find rentals whose hire does not cover a period",
        query: { project_id: "uuid R", from: "ts R", to: "ts R" },
        reply: {
          po_line_id: "uuid",
          purchase_order_id: "uuid",
          warning: "enum(Starts Late|Ends Early)",
          hire_starts_at: "ts?",
          hire_ends_at: "ts?"
        },
        pageShaped: true
      }
    }
  },
  {
    name: "goodsReceipts",
    module: "Procurement",
    path: "/goods-receipts",
    about: "A goods receipt notes one delivery against a purchase order.",
    read: "procurement.po.read",
    verbs: ["list", "get"],
    fields: { purchase_order_id: "uuid R >purchaseOrders", received_at: "ts", note: "text? c" }
  },
  {
    name: "receiptLines",
    module: "Procurement",
    path: "/receipt-lines",
    about: "A receipt line says how much of one ordered line arrived.",
    read: "procurement.po.read",
    verbs: ["list", "get"],
    hiddenColumns: ["quantity_returned"],
    fields: {
      goods_receipt_id: "uuid R >goodsReceipts",
      po_line_id: "uuid R >poLines",
      quantity_received: "quantity R"
    }
  },
  {
    name: "poChangeOrders",
    module: "Procurement",
    path: "/po-change-orders",
    about: "A purchase order change raises or lowers what an order commits.",
    read: "procurement.po.read",
    write: "procurement.po.write",
    verbs: ["list", "create", "get", "update"],
    fields: {
      purchase_order_id: "uuid R >purchaseOrders",
      description: "text Ru",
      amount_delta_minor: "money? cu",
      po_change_order_state: "enum(Proposed|Approved|Rejected|Canceled)"
    },
    actions: {
      approve: { ...onRow("approve", "Approve the change", "finance.po.approve"), body: { reason: "reason R" } },
      reject: { ...onRow("reject", "Reject the change", "finance.po.approve"), body: { reason: "reason R" } }
    }
  }
]
