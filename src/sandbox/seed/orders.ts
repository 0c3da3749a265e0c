import type { Database } from "../store/database.ts"
import type { RowCounts } from "../types.ts"
import { seedBaseline } from "./budgets.ts"
import { ELEMENTS } from "./canon.ts"
import { type Add, cycle, cycleRows, type NonEmpty, onSite, onSiteDate, type Projects, times } from "./seeding.ts"
import { seedVendors } from "./vendors.ts"

const ORDER_STATES: NonEmpty<string> = ["Sent", "Approved", "Proposed", "Sent", "Closed", "Approved", "Canceled"]
const QUANTITIES: NonEmpty<number> = [4, 2.5, 12, 1, 7.25, 20, 0.5, 3, 1.125, 6, 10]

/** The first four orders are Proposed, and each meets a different answer when the key's person approves it. */
const FIRST_ORDERS = ["approvable", "own", "unpriced", "overThreshold"] as const

export const seedOrders = (db: Database, add: Add, { harbor, lantern }: Projects, counts: RowCounts): void => {
  const { poLines: lineCount = 120, purchaseOrders: orderCount = 30 } = counts
  const budgetLines = new Map([harbor, lantern].map((project) => [project.id, seedBaseline(db, add, project)]))
  const vendors = seedVendors(add, counts.vendors)

  const orders = times(vendors.length === 0 ? 0 : orderCount, (index) => {
    const project = index % 5 === 4 ? lantern : harbor
    const vendor = cycleRows(vendors, index)
    const po_state = index < FIRST_ORDERS.length ? "Proposed" : cycle(ORDER_STATES, index)
    const settled = po_state === "Closed" ? 150_000 + (index % 100) * 1_000 : null
    return add("purchaseOrders", {
      ...(FIRST_ORDERS[index] === "own" ? { created_by: db.firstPersonId, updated_by: db.firstPersonId } : {}),
      project_id: project.id,
      vendor_id: vendor?.id,
      currency_code: project.currency,
      delivery_due_on: index % 6 === 5 ? null : onSiteDate((index % 10) - 7),
      payment_terms_days: vendor?.payment_terms_days,
      tax_minor: index % 3 === 2 ? null : 4_000 + (index % 50) * 125,
      shipping_minor: index % 2 === 0 ? 7_500 : null,
      po_state,
      sent_at: po_state === "Sent" || po_state === "Closed" ? onSite((index % 20) - 45) : null,
      invoiced_minor: settled,
      paid_minor: settled
    })
  })

  for (let index = 0; index < lineCount && orders.length > 0; index++) {
    const order = cycleRows(orders, index)
    const role = FIRST_ORDERS[index % orders.length]
    const line_number = Math.floor(index / orders.length) + 1
    const { element_id, name, priceMinor, unit_basis } = cycle(ELEMENTS, index)
    const unpriced = role === undefined ? index % 13 === 6 : role === "unpriced" && line_number === 1
    // However many lines the orders are scaled to, the approvable one stays under the threshold.
    const included = role === "approvable" && line_number > 4
    const rental = unit_basis === "day"
    add("poLines", {
      purchase_order_id: order?.id,
      line_number,
      description: name,
      element_id,
      unit_basis,
      budget_line_id: cycleRows(budgetLines.get(order?.project_id) ?? [], index)?.id,
      quantity: role === "overThreshold" && line_number === 1 ? 400 : cycle(QUANTITIES, index),
      unit_price_minor: unpriced ? null : included ? 0 : priceMinor,
      acquisition_kind: rental ? "Rental" : "Purchase",
      hire_starts_at: rental ? onSite(index % 3) : null,
      hire_ends_at: rental ? onSite(6 + (index % 4)) : null
    })
  }
}
