import * as Either from "effect/Either"
import { refused } from "../api/problems.ts"
import { lineTotal, moneyTotal } from "../store/money.ts"
import type { Row } from "../types.ts"
import { type Call, change, type Handler, type Handlers, type Outcome, onRow, reply } from "./call.ts"

const COMMITTED_STATES: ReadonlySet<unknown> = new Set(["Approved", "Sent", "Closed"])
const SPENT_STATES: ReadonlySet<unknown> = new Set(["Approved", "Paid"])

const summary: Handler = onRow(({ db }, budget) => {
  const currency = budget.currency_code
  const lines = db.table("budgetLines").where("budget_id", budget.id)
  const chargedIn = (resource: string) => lines.flatMap((line) => db.table(resource).where("budget_line_id", line.id))
  const ordered = chargedIn("poLines").filter((line) => {
    const order = db.table("purchaseOrders").get(line.purchase_order_id)
    return COMMITTED_STATES.has(order?.po_state) && order?.currency_code === currency
  })
  const spent = chargedIn("expenses").filter(
    (row) => SPENT_STATES.has(row.expense_state) && row.currency_code === currency
  )

  const estimate = moneyTotal(lines.map(lineTotal), currency)
  const actual = moneyTotal(
    spent.map((expense) => expense.amount_minor),
    currency
  )
  const variance = {
    total_minor: estimate.total_minor === null ? null : estimate.total_minor - (actual.total_minor ?? 0),
    currency,
    unpriced_count: estimate.unpriced_count + actual.unpriced_count
  }
  const committed = moneyTotal(ordered.map(lineTotal), currency)
  return reply({ budget_id: budget.id, estimate, committed, actual, variance })
})

const onProposedExpense = (handle: (call: Call, expense: Row) => Outcome): Handler =>
  onRow((call, expense) =>
    expense.expense_state === "Proposed"
      ? handle(call, expense)
      : Either.left(refused("expense_transition_not_allowed", `The expense is already ${expense.expense_state}.`))
  )

export const financeHandlers: Handlers = {
  "budgets.summary": summary,
  "expenses.submit": onProposedExpense((call, expense) =>
    change(call, expense, { submitter_person_id: call.db.actorId })
  ),
  "expenses.approve": onProposedExpense((call, expense) =>
    [expense.created_by, expense.submitter_person_id].includes(call.db.actorId)
      ? Either.left(refused("sod_expense_submitter", "Nobody may approve their own expense."))
      : change(call, expense, { expense_state: "Approved" })
  )
}
