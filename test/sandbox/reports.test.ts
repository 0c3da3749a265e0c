import { expect, it } from "vitest"
import { connect } from "./client.ts"

const empty = async () => {
  const { get, row, sandbox } = await connect({ festival: false })
  const project_id = row("projects").id
  const add = (resource: string, values = {}) => sandbox.insert(resource, values).id
  const report = async (path: string) => (await get(`/reports/${path}`)).body
  const money = async (path: string) =>
    (await report(path)).data.map(({ actual, budget, dimension }) => [
      dimension,
      budget.total_minor,
      budget.unpriced_count,
      actual.total_minor
    ])
  const measures = async (path: string) =>
    (await report(path)).data.map(({ dimension, measure, value }) => `${dimension} ${measure} ${value}`)
  return { add, get, measures, money, project_id, report, row }
}

it("exposure counts Canceled orders, merges namesakes and drops an order with an unpriced line", async () => {
  const { add, get, money } = await empty()
  const order = (po_state: string, ...prices: Array<number | null>) => {
    const counterparty_id = add("organizationRelationships", { counterparty_name: "Acme" })
    const purchase_order_id = add("purchaseOrders", { vendor_id: add("vendors", { counterparty_id }), po_state })
    const [po_line_id] = prices.map((unit_price_minor) =>
      add("poLines", { purchase_order_id, quantity: 2, unit_price_minor })
    )
    return { purchase_order_id, po_line_id }
  }
  order("Canceled", 100)
  order("Sent", 5_000, null)
  const { po_line_id, purchase_order_id } = order("Sent", 300)
  add("poChangeOrders", { purchase_order_id, amount_delta_minor: 7, po_change_order_state: "Approved" })
  add("poChangeOrders", { purchase_order_id, amount_delta_minor: 9_000 })
  add("receiptLines", { po_line_id, quantity_received: 1 })
  expect(await money("po-exposure")).toEqual([["Acme", 807, 1, 300]])
  expect((await get("/home/summary")).body.committed_spend).toEqual({
    total_minor: 607,
    currency: "USD",
    unpriced_count: 1
  })
  expect((await get("/organization-relationships")).text).not.toContain("Acme")
})

it("budget reports take the working budgets or the baseline, and different actuals", async () => {
  const { add, money, project_id, report } = await empty()
  const final = `final-cost-report?project_id=${project_id}`
  expect((await report(final)).refusal).toBe("NO_ANSWER")
  const urid = "4000.01.01"
  const budget_id = add("budgets", { is_baseline: true })
  add("budgetLines", { budget_id, urid, unit_price_minor: 1_000 })
  expect(await money("budget-vs-actual")).toEqual([["5400", 1_000, 0, 0]])

  const budget_line_id = add("budgetLines", { budget_id: add("budgets"), urid, unit_price_minor: 1_200 })
  for (const expense_state of ["Paid", "Proposed"]) add("expenses", { budget_line_id, amount_minor: 50, expense_state })
  for (const change_order_state of ["Approved", "Priced"]) {
    add("changeOrderLines", {
      change_order_id: add("changeOrders", { budget_id, change_order_state }),
      urid,
      unit_price_minor: 30
    })
  }
  for (const account_code of ["5400", "4100"]) add("postingLines", { project_id, account_code, amount_minor: 900 })
  expect(await money("budget-vs-actual?dimension=department")).toEqual([["4000", 1_230, 0, 50]])
  expect(await money("budget-vs-actual?dimension=costCenter")).toEqual([["unassigned", 1_230, 0, 50]])
  expect(await money(final)).toEqual([["5400", 1_030, 0, 900]])
})

it("labor cost has hours on timesheets, and no money", async () => {
  const { add, measures, row } = await empty()
  const membership_id = row("memberships").id
  add("timesheets", { membership_id, period_start: "2027-06-14", period_end: "2027-06-15" })
  const work = (day: number, out: boolean) =>
    add("timeEntries", {
      membership_id,
      clock_in: `2027-06-${day}T08:00Z`,
      clock_out: out ? `2027-06-${day}T16:00Z` : null,
      break_minutes: 45
    })
  work(14, true)
  work(15, false)
  work(15, false)
  work(16, true)
  expect(await measures("labor-cost")).toEqual([
    "HARBOR-27 worked_hours 7.25",
    "HARBOR-27 timesheets 1",
    "HARBOR-27 open_entries 1"
  ])
})

it("incident rates are counts, up to midnight in UTC", async () => {
  const { add, measures } = await empty()
  const severity_enum_id = "SEV-MINOR"
  add("incidents", { severity_enum_id, occurred_at: "2027-06-14T10:00:00Z", incident_state: "Closed" })
  add("incidents", { severity_enum_id, occurred_at: "2027-06-14T23:00:00Z" })
  add("incidents", { severity_enum_id, occurred_at: "2027-06-14T21:00:00-04:00" })
  expect(await measures("incident-rates?to=2027-06-14")).toEqual(["Minor incidents 2", "Minor open_incidents 1"])
})

it("gate readiness counts the criteria that have evidence", async () => {
  const { add, measures } = await empty()
  for (const criterion_id of ["G1.BUDGET_ENVELOPE", "G1.DATES_SET"]) add("gateEvidence", { criterion_id })
  const counts = ["blocking_met 2", "blocking_total 2", "other_met 0", "other_total 1", "ready 1"]
  expect(await measures("gate-readiness")).toEqual(counts.map((count) => `HARBOR-27 gate 1 ${count}`))
})
