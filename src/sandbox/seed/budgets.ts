import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"
import { ELEMENTS, type Element } from "./canon.ts"
import { type Add, cycle, onSite, onSiteDate } from "./seeding.ts"

const lineFor = (budget: Row, { element_id, name, priceMinor, unit_basis, urid }: Element, index: number): Row => ({
  budget_id: budget.id,
  urid,
  xyz: cycle(["X", "Y", "Z"], index),
  xyz_basis: "Last season's quantities",
  description: name,
  line_number: index + 1,
  element_id,
  quantity: 100 + index * 20,
  unit_basis,
  unit_price_minor: priceMinor
})

/** Gives the lines. The last has no price, and none has its actuals worked out yet. */
export const seedBaseline = (db: Database, add: Add, project: Row): Array<Row> => {
  const { currency: currency_code, id: project_id } = project
  const budget = add("budgets", { project_id, name: `${project.name} baseline`, currency_code, is_baseline: true })
  return ELEMENTS.map((element, index) => {
    const unpriced = index === ELEMENTS.length - 1
    const line = add("budgetLines", { ...lineFor(budget, element, index), ...(unpriced && { unit_price_minor: null }) })
    add("expenses", {
      budget_line_id: line.id,
      description: `${element.name} transport`,
      amount_minor: index === 3 ? null : 12_500 + index * 3_175,
      currency_code,
      incurred_on: onSiteDate(index * 9 - 70),
      expense_state: cycle(["Proposed", "Approved", "Paid"], index)
    })
    return db.amend("budgetLines", line, { actual_minor: null })
  })
}

/** By line. The crowd barrier has cost more than its 140 metres at $11.99. */
const SPENT_MINOR = [412_000, 96_500, 214_000, 1_480_000, 0, 2_310_000, 48_000]

const CHANGES = [
  { title: "Second generator for the Pier Stage", state: "Approved", line: 5, quantity: 6, price: 42_000 },
  { title: "Wider deck for the headline act", state: "Priced", line: 0, quantity: 18, price: 8_550 },
  { title: "Delay towers on the Lantern Walk", state: "Proposed", line: 3, quantity: 8, price: null }
]

/** The budget that the project is run by, beside its baseline, with what has been spent and the changes asked for. */
export const seedWorkingBudget = (db: Database, add: Add, project: Row): void => {
  const { currency: currency_code, id: project_id } = project
  const site = add("costCenters", { code: "SITE", name: "Site build", kind: "Event" })
  const show = add("costCenters", { code: "SHOW", name: "Show production", kind: "Event" })
  const budget = add("budgets", { project_id, name: `${project.name} working budget`, currency_code })
  const lines = ELEMENTS.map((element, index) => {
    const center = element.urid.startsWith("5") ? show : site
    const line = add("budgetLines", { ...lineFor(budget, element, index), cost_center_id: center.id })
    const amount_minor = SPENT_MINOR[index]
    const paid = { budget_line_id: line.id, currency_code, incurred_on: onSiteDate(index - 12), expense_state: "Paid" }
    if (amount_minor) add("expenses", { ...paid, description: `${element.name} deposit`, amount_minor })
    return line
  })
  for (const { line, price, quantity, state, title } of CHANGES) {
    const order = add("changeOrders", {
      project_id,
      budget_id: budget.id,
      title,
      change_order_state: state,
      priced_by: state === "Proposed" ? null : db.colleagueId,
      ...(state === "Approved" && { approved_at: onSite(-9), approved_by: db.firstPersonId })
    })
    const { description, id, urid } = lines[line] ?? {}
    const shared = { change_order_id: order.id, budget_line_id: id, urid }
    add("changeOrderLines", { ...shared, description, quantity, unit_price_minor: price })
    add("changeOrderLines", { ...shared, description: "Delivery", unit_price_minor: 15_000 })
  }
}
