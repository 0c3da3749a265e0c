// What a write costs or takes with it, where its own fields do not say.
import { expect, test } from "vitest"
import { confirming } from "./support.ts"

const onLine = (line, body) => ({ operation_id: "poLines.update", id: line.id, body })

test("a line shows its quantity times its price, as each step leaves it", async () => {
  const { reviewed, row } = await confirming()
  const line = row("poLines")
  expect(line).toMatchObject({ quantity: 4, unit_price_minor: 8550 })
  const { preview, question } = await reviewed({
    steps: [onLine(line, { quantity: 4000 }), onLine(line, { unit_price_minor: 9000 })]
  })
  expect(question).toContain("old line total $342.00; new line total $342,000.00")
  expect(question).toContain("old line total $342,000.00; new line total $360,000.00")
  expect(preview).toContain("new_line_total_minor $360,000.00")
})

test("deleted lines are added up by their totals, and not by their unit prices", async () => {
  const { reviewed, row } = await confirming()
  const filter = { purchase_order_id: row("purchaseOrders").id }
  const { question } = await reviewed({ steps: [{ operation_id: "poLines.delete", filter }] })
  expect(question).toContain("- line total: $2,408.45 in all")
  expect(question).toContain("unit price $85.50; line total $342.00; quantity 4")
  expect(question).not.toContain("- unit price:")
})

test("a change of currency shows the amount that the row is left with", async () => {
  const { reviewed, row } = await confirming()
  const changing = async (body) =>
    (await reviewed({ steps: [{ operation_id: "expenses.update", id: row("expenses").id, body }] })).question
  expect(await changing({ currency_code: "JPY" })).toContain("amount ¥12,500")
  const withAmount = await changing({ currency_code: "JPY", amount_minor: 19_000 })
  expect(withAmount).toContain("from $125.00 to ¥19,000")
  expect(withAmount).not.toContain("¥12,500")
})

test("a single delete says what goes with its row", async () => {
  const { asked, row, sandbox } = await confirming()
  const { id } = row("budgets")
  const lines = sandbox.rows("budgetLines").filter(({ budget_id }) => budget_id === id)
  expect(await asked("xos_delete", { resource: "budgets", id })).toContain(`${lines.length} rows of budgetLines`)
})

test("an action shows all that it puts into force, and whom it touches", async () => {
  const { asked, row, sandbox } = await confirming()
  const acting = (resource, verb) => asked("xos_action", { operation_id: `${resource}.${verb}`, id: row(resource).id })
  expect(await acting("timeEntryCorrections", "approve")).toMatch(
    /proposed clock in .*; proposed clock out .*; proposed break minutes 30/
  )
  const holder = sandbox.row("people", row("credentials").holder_person_id)
  expect(await acting("credentials", "revoke")).toContain(`holder person «${holder.full_name}»`)
})

test("a small raise is not 0%, and a title is not taken for a number", async () => {
  const { reviewed, row, sandbox } = await confirming()
  const line = sandbox.update("poLines", row("poLines").id, { description: "number 7" })
  const other = row("poLines", 1)
  const table = `id,unit_price_minor\n${line.id},8553\n${other.id},${other.unit_price_minor}`
  const { question } = await reviewed({ steps: [{ operation_id: "poLines.update", table }] })
  expect(question).toContain("each between 0% and +0.04%")
  expect(question).toContain("«number 7»")
})

test("an amount is in the currency that an earlier step gives its row, or the row that it belongs to", async () => {
  const { reviewed, row } = await confirming()
  const [line, { id }] = [row("budgetLines"), row("expenses")]
  const { preview, question } = await reviewed({
    steps: [
      { operation_id: "budgets.update", id: line.budget_id, body: { currency_code: "JPY" } },
      { operation_id: "budgetLines.update", id: line.id, body: { unit_price_minor: 9000 } },
      { operation_id: "expenses.update", id, body: { currency_code: "JPY" } },
      { operation_id: "expenses.update", id, body: { amount_minor: 19_000 } }
    ]
  })
  for (const text of [preview, question]) {
    expect(text).toMatch(/to ¥9,000[\s\S]*to ¥19,000/)
    expect(text).not.toMatch(/\$|The totals of/)
  }
})

test("unit prices are never added up", async () => {
  const { reviewed, row } = await confirming()
  const sql = `select id, unit_price_minor * 2 as unit_price_minor from po_lines
    where purchase_order_id = '${row("purchaseOrders").id}'`
  const { question } = await reviewed({ steps: [{ operation_id: "poLines.update", sql }] })
  expect(question).toContain("- unit price: each +100%; between $23.98 and $190.50\n- old line total: $2,408.45 in all")
})

test("one new time is told once, whether or not the rows had one", async () => {
  const { reviewed, sandbox } = await confirming()
  const ids = ["2027-06-01T12:00:00Z", "2027-06-02T12:00:00Z", null, null].map(
    (due_at, at) => sandbox.update("records", sandbox.rows("records")[at].id, { due_at }).id
  )
  const step = { operation_id: "records.update", filter: { id: { in: ids } }, body: { due_at: "2027-06-20T16:00:00Z" } }
  expect((await reviewed({ steps: [step] })).question).toContain(
    "update)\n- due at: Sun, Jun 20, 2027, 12:00 PM EDT\n\n"
  )
})
