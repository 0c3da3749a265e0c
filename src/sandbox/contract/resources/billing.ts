import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { bulkPreview, bulkUpdate, fieldHistory, onRow, transition } from "./actions.ts"

const INVOICE_STATE = "enum(Proposed|Issued|Approved|Disputed|Canceled)"

export const billingResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "invoices",
    module: "Finance",
    path: "/invoices",
    about: "An invoice is a bill that the organization has to pay or has sent.",
    read: "finance.invoice.read",
    write: "finance.invoice.write",
    verbs: ["list", "create", "get", "update"],
    fields: {
      project_id: "uuid Ru >projects",
      direction: "enum(Payable|Receivable) R",
      currency_code: "cur Ru",
      invoice_number: "code? cu",
      issued_on: "date? cu",
      due_on: "date? cu",
      counterparty_id: "uuid? c",
      engagement_id: "uuid? c >engagements",
      payee_person_id: "uuid? >people",
      invoice_state: INVOICE_STATE,
      total: "MoneyTotal"
    },
    bulkFields: { invoice_state: INVOICE_STATE },
    lifecycle: {
      name: "invoice",
      field: "invoice_state",
      staleIsConflict: true,
      moves: {
        Proposed: ["Issued", "Approved", "Canceled"],
        Issued: ["Disputed", "Canceled"],
        Approved: ["Disputed"],
        Disputed: ["Issued", "Approved", "Canceled"]
      }
    },
    actions: {
      transition: transition("invoice", INVOICE_STATE),
      approve: onRow("approve", "Approve the invoice", "finance.invoice.approve"),
      recordPayment: {
        ...onRow("record-payment", "Record a payment against the invoice", "finance.payment.write"),
        body: { paid_on: "date R", amount_minor: "money? c", reference: "name c" }
      },
      bulkPreview: bulkPreview("invoice"),
      bulkUpdate: bulkUpdate("invoice"),
      fieldHistory: fieldHistory("invoice")
    }
  },
  {
    name: "invoiceLines",
    module: "Finance",
    path: "/invoice-lines",
    about: "An invoice line is one thing billed, priced in its invoice's currency.",
    read: "finance.invoice.read",
    write: "finance.invoice.write",
    verbs: STANDARD_VERBS,
    unique: [["invoice_id", "line_number"]],
    fields: {
      invoice_id: "uuid R ^invoices",
      description: "text Ru",
      line_number: "int Ru",
      quantity: "quantity? cu",
      unit_price_minor: "money? cu",
      budget_line_id: "uuid? cu >budgetLines",
      tax_rate_id: "uuid? cu",
      urid: "urid? cu"
    }
  },
  {
    name: "paymentApplications",
    module: "Finance",
    path: "/payment-applications",
    about: "A payment application sets part or all of a payment against one invoice.",
    read: "finance.payment.read",
    verbs: ["list", "get"],
    fields: {
      invoice_id: "uuid R >invoices",
      payment_id: "uuid R",
      amount_minor: "money? R",
      paid_on: "date",
      currency_code: "cur",
      external_ref: "name?"
    }
  },
  {
    name: "invoiceMatches",
    module: "Procurement",
    path: "/invoice-matches",
    about: "An invoice match compares an invoice with its purchase order and the goods received.",
    read: "procurement.po.read",
    write: "procurement.invoice_match.write",
    verbs: ["list", "create", "get"],
    fields: {
      invoice_id: "uuid R >invoices",
      purchase_order_id: "uuid R >purchaseOrders",
      goods_receipt_id: "uuid R >goodsReceipts",
      matched: "bool",
      variance_minor: "money?",
      resolution_note: "text?",
      resolved_by: "uuid? >people",
      resolved_at: "ts?"
    }
  },
  {
    name: "postingLines",
    module: "Finance",
    path: "/posting-lines",
    about: "A posting line is one posted ledger line, in the form that accounting systems import.",
    read: "finance.journal.read",
    verbs: ["list"],
    bare: true,
    key: "posting_line_id",
    order: "date",
    fields: {
      posting_line_id: "uuid",
      org_id: "uuid",
      project_id: "uuid? >projects",
      date: "date",
      account_code: "code >canonGlAccounts",
      cost_center_id: "code?",
      urid: "urid?",
      // A counterparty's id, whatever its name says.
      vendor_id: "uuid?",
      item_id: "ItemId? >canonElements",
      description: "text",
      quantity: "quantity?",
      unit_basis: "UnitCode?",
      amount_minor: "money?",
      tax_type: 'code ="None"',
      currency: "cur",
      external_ref: "name?",
      line_state: "state(Posted)"
    }
  }
]
