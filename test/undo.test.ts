import { FastCheck as fc } from "effect"
import { expect, test } from "vitest"
import { ALL_WRITES, UNLIMITED } from "./support/connect.ts"
import { applied, CALENDAR, isWrite, SHIFT_LOAD_IN, served, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"

const content = ({ updated_at: _at, updated_by: _by, ...rest }) => rest

test("a plan of updates followed by its undo restores every field that nobody else touched", async () => {
  const { sandbox } = await world({ rateLimit: UNLIMITED })
  const { close, ok } = await inProcess(sandbox, { write: ["records"] })
  const ids = sandbox
    .rows("records")
    .slice(0, 6)
    .map(({ id }) => id)
  const rowsNow = () => sandbox.rows("records").slice(0, 6).map(content)
  const change = fc.oneof(
    fc.record({
      body: fc.record(
        {
          title: fc.constantFrom("a", "ñ"),
          description: fc.constantFrom(null, "b"),
          due_at: fc.constantFrom(null, "2027-06-01T10:00:00.000001-04:00")
        },
        { requiredKeys: ["title"] }
      )
    }),
    fc.record({
      shift: fc.record({ fields: fc.constant("starts_at,ends_at,due_at"), by: fc.constantFrom("PT2H", "-P1D", "P1M") })
    })
  )
  const step = fc.tuple(fc.subarray(ids, { minLength: 1 }), change).map(([own, what]) => ({
    operation_id: "records.update",
    ...(own.length === 1 ? { id: own[0] } : { filter: { id: own } }),
    ...what
  }))
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 4 }), fc.subarray(ids), async (steps, others) => {
      const shifted = steps.flatMap(({ filter, id, shift }) => (shift ? (id ?? filter.id) : []))
      fc.pre(new Set(shifted).size === shifted.length)
      const before = rowsNow()
      const { change_id } = await applied(ok, { steps, time_zone: "America/New_York" })
      const theirs = new Map(
        others.map((id) => [
          id,
          content(sandbox.update("records", id, { wbs_code: crypto.randomUUID().slice(0, 8) })).wbs_code
        ])
      )
      const { conflicts } = await applied(ok, { undo: change_id })
      expect(rowsNow()).toEqual(before.map((row) => ({ ...row, wbs_code: theirs.get(row.id) ?? row.wbs_code })))
      expect(conflicts).toEqual([])
    }),
    { seed: 6, numRuns: 80 }
  )
  await close()
})

test("a single update is undone by its change_id, also by a later process, and the undo can be undone", async () => {
  const { ok, row, start } = await served(ALL_WRITES)
  const { id, name } = row("calendars")
  const { etag } = await ok("xos_get", { resource: "calendars", id })
  const { change_id } = await ok("xos_update", { resource: "calendars", id, body: { name: "New" }, if_match: etag })
  const undo = await applied((await start(ALL_WRITES)).ok, { undo: change_id })
  expect(undo.changes).toMatchObject([{ id, before: { name: "New" }, after: { name } }])
  expect(row("calendars").name).toBe(name)
  await applied(ok, { undo: undo.change_id })
  expect(row("calendars").name).toBe("New")
})

test("deleted rows come back with their old values; a created row is deleted; an action stays", async () => {
  const { ok, row, sandbox } = await served(ALL_WRITES)
  const [calendar, order] = [row("calendars"), row("purchaseOrders")]
  const { change_id } = await applied(ok, {
    steps: [
      { operation_id: "calendars.update", id: calendar.id, body: { name: "Doomed" } },
      { operation_id: "calendars.delete", id: calendar.id },
      { operation_id: "calendars.create", body: CALENDAR },
      { operation_id: "purchaseOrders.update", id: order.id, body: { tax_minor: 7 } },
      { operation_id: "purchaseOrders.approve", id: order.id, body: { reason: "Fine" } }
    ]
  })
  const undo = await ok("xos_plan", { undo: change_id })
  expect(undo).toMatchObject({
    writes: 4,
    conflicts: [],
    irreversible: Array(2).fill({ operation_id: "purchaseOrders.approve", id: order.id })
  })
  expect((await ok("xos_apply", { plan_id: undo.plan_id })).left[0]).toContain("purchaseOrders.approve: an action")
  expect(sandbox.rows("calendars").map(content)).toContainEqual(content(calendar))
  expect(sandbox.rows("calendars").filter(({ name }) => name === "Site")).toEqual([])
})

test("a delete is irreversible where the policy does not allow the restore", async () => {
  const { ok, row } = await served(["--write", "Schedule,Platform", "--allow-delete"])
  const { change_id } = await ok("xos_delete", { resource: "calendars", id: row("calendars").id })
  expect(await ok("xos_plan", { undo: change_id })).toMatchObject({
    writes: 0,
    irreversible: [{ why: expect.stringContaining("trashItems.restore") }]
  })
})

test("undoing a half-applied plan reverses what happened, a write that failed half-way too, and closes the plan", async () => {
  const { error, inject, invalid, ok, sandbox } = await served(ALL_WRITES)
  const before = sandbox.rows("records").map(content)
  const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  inject(
    isWrite,
    ...Array(30).fill(undefined),
    { kind: "status", status: 500, when: "after" },
    { kind: "status", status: 500 }
  )
  await error("xos_apply", { plan_id })
  expect((await applied(ok, { undo: plan_id })).conflicts).toEqual([])
  expect(sandbox.rows("records").map(content)).toEqual(before)
  expect(await invalid("xos_apply", { plan_id })).toContain("has been undone")
  expect((await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })).writes).toBe(120)
})

test("an undo goes back step by step, so a swap of unique values can be undone", async () => {
  const { ok, sandbox } = await served(ALL_WRITES)
  const before = sandbox.rows("projects")
  const [a, b] = before
  const rekey = ({ id }, project_key) => ({ operation_id: "projects.update", id, body: { project_key } })
  const { change_id } = await applied(ok, {
    steps: [rekey(a, "SPARE"), rekey(b, a.project_key), rekey(a, b.project_key)]
  })
  await applied(ok, { undo: change_id })
  expect(sandbox.rows("projects").map(content)).toEqual(before.map(content))
})

test("an undo is refused if its plan went on after the undo was planned", async () => {
  const { error, inject, invalid, ok } = await served(ALL_WRITES)
  const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  inject(isWrite, undefined, { kind: "status", status: 500 })
  await error("xos_apply", { plan_id })
  const undo = await ok("xos_plan", { undo: plan_id })
  await ok("xos_apply", { plan_id })
  expect(await invalid("xos_apply", { plan_id: undo.plan_id })).toContain("Plan the undo again")
})

test("an unknown change_id is -32602", async () => {
  const { invalid } = await served(ALL_WRITES)
  for (const undo of ["nothing", "chg_abc_123", "plan_abc_123"])
    expect(await invalid("xos_plan", { undo })).toContain("no write under")
})
