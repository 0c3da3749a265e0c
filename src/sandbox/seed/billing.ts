import type { Database } from "../store/database.ts"
import { accountFor } from "../store/derived.ts"
import { lineTotal, sum } from "../store/money.ts"
import { orderLines } from "../store/totals.ts"
import type { Row } from "../types.ts"
import { type Add, cycle, type Festival, onSite, onSiteDate } from "./seeding.ts"

/** However many orders there are, only the festival's own are billed. */
const BILLED_ORDERS_MAX = 30

interface Billing {
  readonly db: Database
  readonly add: Add
}

/** An invoice with its lines, issued `day` days from the first on site and due 30 days later. */
const bill = ({ add }: Billing, day: number, values: Row, lines: ReadonlyArray<Row>): Row => {
  const invoice = add("invoices", { issued_on: onSiteDate(day), due_on: onSiteDate(day + 30), ...values })
  for (const [index, { budget_line_id, description, quantity, unit_price_minor }] of lines.entries()) {
    const line = { budget_line_id, description, quantity, unit_price_minor }
    add("invoiceLines", { ...line, invoice_id: invoice.id, line_number: index + 1 })
  }
  return invoice
}

const pay = ({ add }: Billing, { currency_code, id, invoice_number }: Row, amount_minor: unknown, day: number) =>
  add("paymentApplications", {
    invoice_id: id,
    amount_minor,
    currency_code,
    paid_on: onSiteDate(day),
    external_ref: `Bank ${invoice_number}`
  })

const post = ({ add, db }: Billing, invoice: Row, line: Row): void => {
  const { urid } = db.table("canonElements").get(line.element_id) ?? {}
  add("postingLines", {
    project_id: invoice.project_id,
    date: invoice.issued_on,
    account_code: accountFor(urid),
    cost_center_id: "SITE",
    urid,
    vendor_id: invoice.counterparty_id,
    item_id: line.element_id,
    description: line.description,
    quantity: line.quantity,
    amount_minor: lineTotal(line),
    currency: invoice.currency_code,
    external_ref: invoice.invoice_number
  })
}

/** A Closed order is billed and paid at the sum that it settled for. A Sent one is billed for its priced lines. */
const billOrder = (billing: Billing, order: Row, index: number): void => {
  const { add, db } = billing
  const day = index * 4 - 44
  const delivered = orderLines(db, order)
    .slice(0, 4)
    .filter((line) => line.unit_price_minor !== null)
  const [first] = delivered
  if (first === undefined) return
  const receipt = add("goodsReceipts", { purchase_order_id: order.id, received_at: onSite(day - 1) })
  for (const { id, quantity } of delivered) {
    add("receiptLines", { goods_receipt_id: receipt.id, po_line_id: id, quantity_received: quantity })
  }

  const isClosed = order.po_state === "Closed"
  const invoice_state = isClosed ? "Approved" : cycle(["Approved", "Proposed", "Approved", "Disputed"], index)
  const surcharge = invoice_state === "Disputed" ? [{ description: "Fuel surcharge", unit_price_minor: 18_000 }] : []
  const settlement = { ...first, description: "Final settlement", quantity: 1, unit_price_minor: order.invoiced_minor }
  const lines = isClosed ? [settlement] : [...delivered, ...surcharge]
  const { currency_code, id: purchase_order_id, project_id, vendor_id } = order
  const { counterparty_id } = db.table("vendors").get(vendor_id) ?? {}
  const values = { project_id, currency_code, counterparty_id, invoice_state, invoice_number: `INV-${2041 + index}` }
  const invoice = bill(billing, day, values, lines)
  add("invoiceMatches", { invoice_id: invoice.id, purchase_order_id, goods_receipt_id: receipt.id })
  if (invoice_state !== "Approved") return

  for (const line of lines) post(billing, invoice, line)
  if (isClosed) pay(billing, invoice, order.paid_minor, day + 10)
  else if (index % 4 === 2) pay(billing, invoice, Math.round(sum(lines.map(lineTotal)) / 2), day + 10)
}

export const seedBilling = (db: Database, add: Add, { harbor, outsiders }: Festival): void => {
  const billing = { db, add }
  const orders = db.table("purchaseOrders").all().slice(0, BILLED_ORDERS_MAX)
  const delivered = orders.filter(({ po_state }) => po_state === "Sent" || po_state === "Closed")
  for (const [index, order] of delivered.entries()) billOrder(billing, order, index)
  for (const { id } of orders.filter(({ po_state }) => po_state === "Approved").slice(0, 1)) {
    add("poChangeOrders", { purchase_order_id: id, description: "Saturday delivery", amount_delta_minor: 35_000 })
  }

  const ofHarbor = { project_id: harbor.id, currency_code: harbor.currency }
  bill(billing, 2, { ...ofHarbor, engagement_id: outsiders[0]?.id, invoice_number: "DV-17" }, [
    { description: "Rigging days", quantity: 3, unit_price_minor: 52_000 },
    { description: "Travel", quantity: null, unit_price_minor: 14_000 }
  ])
  const sponsor = add("organizationRelationships", { counterparty_name: "Seaboard Credit Union" })
  const sent = { ...ofHarbor, direction: "Receivable", invoice_state: "Issued", counterparty_id: sponsor.id }
  const sponsorship = bill(billing, -50, { ...sent, invoice_number: "HL-0001" }, [
    { description: "Main Stage sponsorship", quantity: 1, unit_price_minor: 6_000_000 }
  ])
  pay(billing, sponsorship, 2_000_000, -30)
}
