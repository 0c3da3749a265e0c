import type { Row } from "../types.ts"
import type { Database } from "./database.ts"
import { lineTotal, type MoneyTotal, moneyTotal, sum } from "./money.ts"

const SPENT_STATES: ReadonlySet<unknown> = new Set(["Approved", "Paid"])
const COMMITTED_STATES: ReadonlySet<unknown> = new Set(["Approved", "Sent", "Closed"])

export const isCommitted = (order: Row | undefined): boolean => COMMITTED_STATES.has(order?.po_state)

export const orderLines = (db: Database, order: Row): Array<Row> =>
  db.table("poLines").where("purchase_order_id", order.id)

/** The sum of amounts that are all known, or null. */
const wholeSum = (amounts: ReadonlyArray<unknown>): number | null => (amounts.includes(null) ? null : sum(amounts))

/** An order's lines and approved changes. One unpriced line leaves the whole order without a value. */
export const orderValue = (db: Database, order: Row): number | null => {
  const changes = db.table("poChangeOrders").where("purchase_order_id", order.id)
  const approved = changes.filter((change) => change.po_change_order_state === "Approved")
  return wholeSum([...orderLines(db, order).map(lineTotal), ...approved.map((change) => change.amount_delta_minor)])
}

/** What arrived, at the prices ordered. Returns are not taken off. */
export const receivedValue = (db: Database, receiptLines: ReadonlyArray<Row>): number | null =>
  wholeSum(
    receiptLines.map((line) =>
      lineTotal({ ...db.table("poLines").get(line.po_line_id), quantity: line.quantity_received })
    )
  )

export const invoiceTotal = (db: Database, invoice: Row): MoneyTotal =>
  moneyTotal(db.table("invoiceLines").where("invoice_id", invoice.id).map(lineTotal), invoice.currency_code)

export const changeOrderTotal = (db: Database, order: Row): MoneyTotal =>
  moneyTotal(
    db.table("changeOrderLines").where("change_order_id", order.id).map(lineTotal),
    db.table("budgets").get(order.budget_id)?.currency_code ?? ""
  )

export const spentOn = (db: Database, budgetLine: Row): number => {
  const expenses = db.table("expenses").where("budget_line_id", budgetLine.id)
  return sum(expenses.filter((row) => SPENT_STATES.has(row.expense_state)).map((row) => row.amount_minor))
}

/** The entries of a timesheet's worker that began within its period, by the day in UTC. */
export const entriesOf = (db: Database, sheet: Row): Array<Row> => {
  const worker = sheet.membership_id === null ? "engagement_id" : "membership_id"
  return db
    .table("timeEntries")
    .where(worker, sheet[worker])
    .filter(({ clock_in, project_id }) => {
      const day = String(clock_in).slice(0, 10)
      return project_id === sheet.project_id && day >= String(sheet.period_start) && day <= String(sheet.period_end)
    })
}

/** Out minus in minus breaks, never below zero. An open entry counts for nothing. */
export const workedMinutes = (entries: ReadonlyArray<Row>): number =>
  sum(
    entries.map(({ break_minutes, clock_in, clock_out }) => {
      if (clock_out === null) return 0
      const minutes = Math.floor((Date.parse(String(clock_out)) - Date.parse(String(clock_in))) / 60_000)
      return Math.max(0, minutes - Number(break_minutes))
    })
  )
