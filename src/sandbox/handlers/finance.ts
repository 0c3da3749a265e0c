import * as Either from "effect/Either"
import { conflict, refused } from "../api/problems.ts"
import { lineTotal, moneyTotal, sum } from "../store/money.ts"
import { invoiceTotal, isCommitted, spentOn } from "../store/totals.ts"
import { change, type Handler, type Handlers, onRow, reply, replyWithRow } from "./call.ts"
import { inState } from "./lifecycle.ts"

const summary: Handler = onRow(({ db }, budget) => {
  const currency = budget.currency_code
  const lines = db.table("budgetLines").where("budget_id", budget.id)
  const ordered = lines
    .flatMap((line) => db.table("poLines").where("budget_line_id", line.id))
    .filter((line) => {
      const order = db.table("purchaseOrders").get(line.purchase_order_id)
      return isCommitted(order) && order?.currency_code === currency
    })
  const estimate = moneyTotal(lines.map(lineTotal), currency)
  const spent = sum(lines.map((line) => spentOn(db, line)))
  return reply({
    budget_id: budget.id,
    estimate,
    committed: moneyTotal(ordered.map(lineTotal), currency),
    actual: moneyTotal([spent], currency),
    variance: { ...estimate, total_minor: estimate.total_minor === null ? null : estimate.total_minor - spent }
  })
})

/** With no amount it pays the whole balance. The invoice's own row does not change. */
const recordPayment: Handler = onRow((call, invoice) => {
  const { body, db } = call
  if (invoice.invoice_state !== "Issued" && invoice.invoice_state !== "Approved") {
    return Either.left(refused("invoice_payment_state", "Only an Approved or Issued invoice can be paid."))
  }
  const { total_minor, unpriced_count } = invoiceTotal(db, invoice)
  const paid = sum(
    db
      .table("paymentApplications")
      .where("invoice_id", invoice.id)
      .map((row) => row.amount_minor)
  )
  const amount_minor = Number(body.amount_minor ?? (unpriced_count > 0 ? 0 : Number(total_minor) - paid))
  if (amount_minor <= 0) return Either.left(refused("invoice_payment_amount", "There is no balance to pay."))
  db.insert("paymentApplications", {
    invoice_id: invoice.id,
    amount_minor,
    paid_on: body.paid_on,
    currency_code: invoice.currency_code,
    external_ref: body.reference
  })
  return replyWithRow(call, invoice)
})

export const financeHandlers: Handlers = {
  "budgets.summary": summary,
  "invoices.recordPayment": recordPayment,
  // A new expense is already submitted, so this only sends back one that was rejected.
  "expenses.submit": onRow((call, expense) => {
    if (expense.expense_state === "Proposed")
      return Either.left(conflict("The expense is already waiting for approval."))
    return expense.expense_state === "Rejected"
      ? change(call, expense, { expense_state: "Proposed" })
      : Either.left(refused("expense_transition_not_allowed", `The expense is already ${expense.expense_state}.`))
  }),
  "expenses.approve": inState("expense_state", "Proposed", (call, expense) =>
    [expense.created_by, expense.submitter_person_id].includes(call.db.actorId)
      ? Either.left(refused("sod_expense_submitter", "Nobody may approve their own expense."))
      : change(call, expense, { expense_state: "Approved" })
  )
}
