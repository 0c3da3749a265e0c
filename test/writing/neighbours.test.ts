// What a write depends on, or takes with it, outside its own row.
import { expect, test } from "vitest"
import { ALL_WRITES } from "../support/connect.ts"
import { applied, served } from "../support/harness.ts"

const approval = (id) => ({ operation_id: "purchaseOrders.approve", id, body: { reason: "Fine" } })

test("an order whose lines changed after it was planned is not approved", async () => {
  const { error, ok, row, sandbox } = await served(ALL_WRITES)
  const { id } = row("purchaseOrders")
  const { plan_id } = await ok("xos_plan", { steps: [approval(id)] })
  const line = sandbox.rows("poLines").find(({ purchase_order_id }) => purchase_order_id === id)
  sandbox.update("poLines", line.id, { quantity: line.quantity + 1 })
  expect((await error("xos_apply", { plan_id })).failures).toMatchObject([
    { error: "row_changed", detail: expect.stringContaining("lines have changed") }
  ])
  expect(row("purchaseOrders").po_state).toBe("Proposed")
})

test("a plan's own changes to an order's lines do not stop its approval", async () => {
  const { ok, row, sandbox } = await served(ALL_WRITES)
  const { id } = row("purchaseOrders")
  const [first, second] = sandbox.rows("poLines").filter(({ purchase_order_id }) => purchase_order_id === id)
  const body = { purchase_order_id: id, description: "Cable", quantity: 1, unit_price_minor: 100 }
  const steps = [
    { operation_id: "poLines.update", id: first.id, body: { quantity: 1 } },
    { operation_id: "poLines.delete", id: second.id },
    { operation_id: "poLines.create", body },
    approval(id)
  ]
  expect((await applied(ok, { steps })).complete).toBe(true)
  expect(row("purchaseOrders").po_state).toBe("Approved")
})

test("an approval that leaves the order waiting for a second says so", async () => {
  const { ok, row } = await served(ALL_WRITES)
  const { notes } = await applied(ok, { steps: [approval(row("purchaseOrders", 3).id)] })
  expect(row("purchaseOrders", 3).po_state).toBe("Proposed")
  expect(notes).toEqual([expect.stringContaining('still "Proposed"')])
})

const withTask = async () => {
  const server = await served(ALL_WRITES)
  const { data, change_id } = await server.ok("xos_action", {
    operation_id: "records.duplicate",
    id: server.row("records").id
  })
  const { scope_node_id, xyz, phase_code, external_visibility } = data
  const body = { title: "Check the rigging", record_kind: "Task", scope_node_id, xyz, phase_code, external_visibility }
  const made = await server.ok("xos_create", { resource: "records", body })
  const addItem = () => server.sandbox.insert("recordChecklistItems", { record_id: made.data.id, label: "Shackles" })
  return { ...server, id: made.data.id, undo: made.change_id, addItem, duplicated: change_id }
}

test("undo leaves a created row that a colleague has added to, whether before or after it was planned", async () => {
  const { addItem, error, id, ok, sandbox, undo } = await withTask()
  const { plan_id, writes } = await ok("xos_plan", { undo })
  addItem()
  expect([writes, (await error("xos_apply", { plan_id })).failures[0].error]).toEqual([1, "row_changed"])
  expect(await ok("xos_plan", { undo })).toMatchObject({
    writes: 0,
    conflicts: [{ id, why: expect.stringContaining("1 row of recordChecklistItems") }]
  })
  expect(sandbox.row("records", id)).toBeDefined()
})

test("a planned delete says what lies under the row", async () => {
  const { addItem, id, ok } = await withTask()
  const plan = () => ok("xos_plan", { steps: [{ operation_id: "records.delete", id }] })
  expect((await plan()).notes).toBeUndefined()
  addItem()
  expect((await plan()).notes).toEqual([expect.stringContaining("1 row of recordChecklistItems")])
})

test("a change whose undo put nothing back is still applied", async () => {
  const { duplicated, ok } = await withTask()
  expect((await applied(ok, { undo: duplicated })).writes).toBe(0)
  expect((await ok("xos_history", { change_id: duplicated })).changes[0].state).toBe("applied")
})

test("a plan's reason serves where XOS requires one, and the plan says which approvals XOS will refuse", async () => {
  const { ok, row, sandbox } = await served(ALL_WRITES)
  const own = sandbox.rows("purchaseOrders").find(({ created_by }) => created_by === sandbox.personId)
  const steps = [row("purchaseOrders"), own].map(({ id }) => ({ operation_id: "purchaseOrders.approve", id }))
  const { changes, notes } = await ok("xos_plan", { steps, reason: "Under budget" })
  expect(changes[0].after).toEqual({ reason: "Under budget" })
  expect(notes).toEqual([expect.stringMatching(new RegExp(`refuse to approve "[^"]*${own.po_number}":`))])
})

test("a step's filter refuses an id of the wrong kind", async () => {
  const { invalid, sandbox } = await served(ALL_WRITES)
  const step = { operation_id: "shifts.delete", filter: { membership_id: sandbox.personId } }
  expect(await invalid("xos_plan", { steps: [step] })).toContain("membership_id.person_id")
})

test("under --confirm, an order whose lines change while the person thinks is not approved", async () => {
  const answer = () => {
    const line = sandbox.rows("poLines").find(({ purchase_order_id }) => purchase_order_id === row("purchaseOrders").id)
    sandbox.update("poLines", line.id, { quantity: 99 })
    return { action: "accept", content: { confirm: true } }
  }
  const { error, row, sandbox, writes } = await served([...ALL_WRITES, "--confirm"], {}, { answer })
  expect((await error("xos_action", approval(row("purchaseOrders").id))).error).toBe("row_changed")
  expect(writes()).toEqual([])
})
