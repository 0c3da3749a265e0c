import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { fieldHistory, transition } from "./actions.ts"

export const moneyResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "budgets",
    module: "Finance",
    path: "/budgets",
    about: "A budget holds a project's estimated costs in one currency.",
    read: "finance.budget.read",
    write: "finance.budget.write",
    verbs: STANDARD_VERBS,
    fields: { project_id: "uuid R >projects", name: "name Ru", currency_code: "cur Ru", is_baseline: "bool cu" },
    actions: {
      summary: {
        route: "GET /{id}/summary",
        summary: "Total the budget's estimate, commitments, actuals and variance",
        reply: {
          budget_id: "uuid",
          estimate: "MoneyTotal",
          committed: "MoneyTotal",
          actual: "MoneyTotal",
          variance: "MoneyTotal"
        }
      }
    }
  },
  {
    name: "budgetLines",
    module: "Finance",
    path: "/budget-lines",
    about: "A budget line estimates one cost, in its budget's currency.",
    read: "finance.budget.read",
    write: "finance.budget.write",
    verbs: STANDARD_VERBS,
    unique: [["budget_id", "line_number"]],
    fields: {
      budget_id: "uuid R ^budgets",
      urid: "urid? Ru",
      xyz: "enum(X|Y|Z) Ru",
      xyz_basis: "name Ru",
      description: "text Ru",
      line_number: "int Ru",
      cost_center_id: "code? cu",
      line_type: "state(Scope) cu",
      grade_code: "code? cu",
      element_id: "ItemId? cu >canonElements",
      quantity: "quantity cu =1",
      unit_basis: "UnitCode? cu",
      unit_price_minor: "money? cu",
      phase_code: "phase? cu >canonPhases",
      tier_code: "TierCode? cu",
      line_total_minor: "money?",
      actual_minor: "money?",
      account_code: "code?"
    }
  },
  {
    name: "expenses",
    module: "Finance",
    path: "/expenses",
    about: "An expense is money spent against a budget line, which someone else must approve.",
    read: "finance.expense.read",
    write: "finance.expense.write",
    verbs: ["list", "create", "get", "update"],
    fields: {
      budget_line_id: "uuid R >budgetLines",
      description: "text Ru",
      amount_minor: "money? Ru",
      currency_code: "cur Ru",
      incurred_on: "date Ru",
      counterparty_id: "uuid? cu",
      submitter_person_id: "uuid? >people",
      expense_state: "enum(Proposed|Approved|Rejected|Paid|Canceled)"
    },
    actions: {
      submit: { route: "POST /{id}/submit", summary: "Submit the expense for approval" },
      approve: { route: "POST /{id}/approve", summary: "Approve the expense", capability: "finance.expense.approve" }
    }
  },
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
    fields: {
      goods_receipt_id: "uuid R >goodsReceipts",
      po_line_id: "uuid R >poLines",
      quantity: "quantity R",
      returned_quantity: "quantity"
    }
  },
  {
    name: "vendors",
    module: "Vendors",
    path: "/vendors",
    about: "A vendor is a counterparty that the organization buys from.",
    read: "vendors.vendor.read",
    write: "vendors.vendor.write",
    verbs: STANDARD_VERBS,
    archivable: true,
    unique: [["counterparty_id"]],
    fields: {
      counterparty_id: "uuid R",
      payment_terms_days: "int? cu",
      default_currency_code: "cur? cu",
      default_account_code: "code? cu",
      default_cost_center_id: "code? cu",
      counterparty_type: "code?",
      vendor_state: "enum(Prospect|Onboarded|Active|Blocked|Canceled)",
      bank_account_last4: "code?"
    },
    lifecycle: {
      name: "vendor",
      field: "vendor_state",
      moves: {
        Prospect: ["Onboarded", "Canceled"],
        Onboarded: ["Active", "Blocked", "Canceled"],
        Active: ["Blocked", "Canceled"],
        Blocked: ["Active", "Canceled"]
      }
    },
    actions: { transition: transition("vendor"), fieldHistory: fieldHistory("vendor") }
  },
  {
    name: "reports",
    module: "Reports",
    path: "/reports",
    about: "A report is computed on request and comes whole.",
    read: "procurement.po.read",
    verbs: [],
    fields: {},
    actions: {
      poExposure: {
        route: "GET /po-exposure",
        summary: "Report open purchase order exposure by vendor",
        query: { project_id: "uuid c" },
        reply: { vendor_id: "uuid", open_order_count: "int", exposure: "MoneyTotal" },
        pageShaped: true
      }
    }
  }
]
