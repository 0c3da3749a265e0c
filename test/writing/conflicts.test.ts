// Law 3, through the built server: no one's edit is lost, and an edit elsewhere holds nothing back.
import { describe, expect, test } from "vitest"
import { ALL_WRITES } from "../support/connect.ts"
import { applied, isWrite, later, SHIFT_LOAD_IN, served, starts } from "../support/harness.ts"
import { until } from "../support/raw.ts"

const THEIRS = "2027-06-01T15:00:00+00:00"
const UNGUARDED = { ignoresIfMatch: true, versionStandsStill: true }
const shiftOf = (id) => ({ operation_id: "records.update", id, shift: { fields: "starts_at", by: "-PT1H" } })
const startOf = (id) => ({ operation_id: "records.transition", id, body: { to_state: "Active" } })

/** The first write meets a 429, and the colleague acts while it waits. */
const whileItWaits = (sandbox, act) => {
  let hasWaited = false
  sandbox.setFaults((request) => {
    if (!isWrite(request) || hasWaited) return undefined
    hasWaited = true
    act()
    return { kind: "status", status: 429, retryAfter: 1 }
  })
}

describe("applying", () => {
  test.each([{}, UNGUARDED])("a conflict names the field, both values and the person (%j)", async (departures) => {
    const { error, ok, row, sandbox, writes } = await served(ALL_WRITES, { departures: { records: departures } })
    const { id, starts_at } = row("records")
    const { plan_id } = await ok("xos_plan", { steps: [shiftOf(id)] })
    const theirs = sandbox.update("records", id, { starts_at: THEIRS })
    const [failure] = (await error("xos_apply", { plan_id })).failures
    expect(failure).toMatchObject({
      error: "row_changed",
      conflicts: [{ field: "starts_at", expected: starts_at, found: theirs.starts_at }]
    })
    expect(failure.changed_by).toBe(
      departures.versionStandsStill ? undefined : sandbox.row("people", sandbox.colleagueId).full_name
    )
    expect(writes()).toEqual([])
  })

  test.each([
    ["a transition, before a shift", (id) => [startOf(id), shiftOf(id)]],
    ["a delete", (id) => [{ operation_id: "records.delete", id }]],
    ["an update that XOS does not guard", (id) => [shiftOf(id)]]
  ])("%s looks again after waiting out a 429", async (_, stepsFor) => {
    const { error, ok, row, sandbox, writes } = await served(ALL_WRITES, { departures: { records: UNGUARDED } })
    const { id } = row("records")
    const { plan_id } = await ok("xos_plan", { steps: stepsFor(id) })
    whileItWaits(sandbox, () => sandbox.update("records", id, { starts_at: THEIRS }))
    expect((await error("xos_apply", { plan_id })).failures).toMatchObject([{ error: "row_changed" }])
    expect([Date.parse(row("records").starts_at), writes().length]).toEqual([Date.parse(THEIRS), 1])
  })

  test("a bulk update does not go over a field edited since planning", async () => {
    const { error, ok, row, sandbox, writes } = await served(ALL_WRITES)
    const rows = [0, 1].map((at) => ({ id: row("records", at).id, set: { due_at: null } }))
    const { plan_id } = await ok("xos_plan", { steps: [{ operation_id: "records.bulkUpdate", body: { rows } }] })
    sandbox.update("records", rows[1].id, { due_at: THEIRS })
    expect((await error("xos_apply", { plan_id })).failures[0].conflicts).toMatchObject([
      { field: `${rows[1].id}.due_at` }
    ])
    expect(writes()).toEqual([])
  })

  test("a typo mended in one row holds nothing back, but a row that leaves the filter is not written", async () => {
    const { error, ok, row, sandbox } = await served(ALL_WRITES)
    const before = starts(sandbox)
    const first = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    sandbox.update("records", row("records", 7).id, { title: "Load-in: mended" })
    expect(await ok("xos_apply", { plan_id: first.plan_id })).toMatchObject({ complete: true, applied: 120 })
    expect(starts(sandbox)).toEqual(later(before, 2))

    const second = await ok("xos_plan", { steps: [SHIFT_LOAD_IN], on_failure: "continue" })
    sandbox.update("records", row("records", 7).id, { title: "Strike: mended" })
    expect(await error("xos_apply", { plan_id: second.plan_id })).toMatchObject({
      applied: 119,
      failures: [{ detail: expect.stringContaining("filter") }]
    })
  })

  test("an edit inside the last round trip is told of when the reply shows it", async () => {
    const { ok, row, sandbox } = await served(ALL_WRITES)
    const { id } = row("records")
    const { plan_id } = await ok("xos_plan", { steps: [startOf(id)] })
    sandbox.setFaults((request) => void (isWrite(request) && sandbox.update("records", id, { description: "Theirs" })))
    expect((await ok("xos_apply", { plan_id })).notes).toEqual([expect.stringContaining("also changed in description")])
  })
})

test.each([{ ignoresIfMatch: true }, UNGUARDED])(
  "a single update with an old if_match is a 412, whatever XOS would do (%j)",
  async (departures) => {
    const { error, ok, row, sandbox, writes } = await served(ALL_WRITES, { departures: { calendars: departures } })
    const target = { resource: "calendars", id: row("calendars").id }
    const { etag } = await ok("xos_get", target)
    sandbox.update("calendars", target.id, { name: "Theirs" })
    expect(await error("xos_update", { ...target, body: { name: "Ours" }, if_match: etag })).toMatchObject({
      status: 412,
      conflicts: [{ field: "name", found: "Theirs" }]
    })
    expect(writes()).toEqual([])
  }
)

test("a stale if_match is a 412 although only another field changed, and names that field", async () => {
  const { error, ok, row, sandbox, writes } = await served(ALL_WRITES)
  const target = { resource: "records", id: row("records").id }
  const { etag } = await ok("xos_get", target)
  sandbox.update("records", target.id, { starts_at: THEIRS })
  expect(await error("xos_update", { ...target, body: { description: "Ours" }, if_match: etag })).toMatchObject({
    status: 412,
    conflicts: [{ field: "starts_at" }]
  })
  expect(writes()).toEqual([])
})

test.each(["dropBefore", "dropAfter"])("a bulk update that meets %s is not sent again over an edit", async (kind) => {
  const { error, ok, row, sandbox, writes } = await served(ALL_WRITES)
  const rows = [0, 1].map((at) => ({ id: row("records", at).id, set: { due_at: "2030-01-01T00:00:00Z" } }))
  const { plan_id } = await ok("xos_plan", { steps: [{ operation_id: "records.bulkUpdate", body: { rows } }] })
  sandbox.setFaults((request) => {
    if (isWrite(request)) return { kind }
    if (writes().length > 0) sandbox.update("records", rows[0].id, { due_at: THEIRS })
    return undefined
  })
  expect(await error("xos_apply", { plan_id })).toMatchObject({ error: "plan_failed", unknown: 1 })
  expect([Date.parse(row("records").due_at), writes().length]).toEqual([Date.parse(THEIRS), 1])
})

test("a bulk update whose reply was lost is replayed if its rows have its values", async () => {
  const { inject, ok, row } = await served(ALL_WRITES)
  const rows = [0, 1].map((at) => ({ id: row("records", at).id, set: { due_at: "2030-01-01T00:00:00Z" } }))
  inject(isWrite, { kind: "dropAfter" })
  expect((await applied(ok, { steps: [{ operation_id: "records.bulkUpdate", body: { rows } }] })).complete).toBe(true)
})

test("a reading that was long on its way is taken again, and a slow XOS is still written to", async () => {
  const { error, ok, row, sandbox, sent, writes } = await served(ALL_WRITES, { departures: { records: UNGUARDED } })
  const planFor = async (at) => (await ok("xos_plan", { steps: [shiftOf(row("records", at).id)] })).plan_id
  const [edited, untouched] = [await planFor(0), await planFor(1)]
  sandbox.setFaults((request) => (isWrite(request) ? undefined : { kind: "stall", ms: 1600, when: "after" }))
  const before = sent().length
  const applying = error("xos_apply", { plan_id: edited })
  await until(() => sent().length > before)
  sandbox.update("records", row("records").id, { starts_at: THEIRS })
  expect((await applying).failures).toMatchObject([{ error: "row_changed" }])
  expect(writes()).toEqual([])
  expect((await ok("xos_apply", { plan_id: untouched })).complete).toBe(true)
})

describe("undoing", () => {
  test("an edit of another field does not keep a row from going back; an edit of the same field does", async () => {
    const { ok, row, sandbox } = await served(ALL_WRITES)
    const before = starts(sandbox)
    const { change_id } = await applied(ok, { steps: [SHIFT_LOAD_IN] })
    sandbox.update("records", row("records", 0).id, { description: "Theirs" })
    const { id } = sandbox.update("records", row("records", 1).id, { starts_at: THEIRS })
    expect(await applied(ok, { undo: change_id })).toMatchObject({
      applied: 119,
      conflicts: [
        { id, conflicts: [{ field: "starts_at" }], changed_by: sandbox.row("people", sandbox.colleagueId).full_name }
      ],
      left: [expect.stringContaining(row("records", 1).title)]
    })
    expect(starts(sandbox)).toEqual(before.with(1, Date.parse(THEIRS)))
  })

  test("an edit between an update and a later action is a conflict", async () => {
    const { call, inject, ok, row, sandbox } = await served(ALL_WRITES)
    const { id } = row("records")
    const { plan_id } = await ok("xos_plan", {
      steps: [{ operation_id: "records.update", id, body: { description: "Ours" } }, startOf(id)]
    })
    inject(isWrite, undefined, ...Array(4).fill({ kind: "status", status: 503 }))
    await call("xos_apply", { plan_id })
    sandbox.update("records", id, { description: "Theirs" })
    await call("xos_apply", { plan_id })
    expect(await applied(ok, { undo: plan_id })).toMatchObject({ writes: 0, conflicts: [{ id }] })
    expect(row("records").description).toBe("Theirs")
  })

  test("two changes go back newest first, and an undo is not done twice", async () => {
    const { ok, sandbox } = await served(ALL_WRITES)
    const before = starts(sandbox)
    const changes = [await applied(ok, { steps: [SHIFT_LOAD_IN] }), await applied(ok, { steps: [SHIFT_LOAD_IN] })]
    for (const { change_id } of changes.toReversed())
      expect(await applied(ok, { undo: change_id })).toMatchObject({ applied: 120, conflicts: [] })
    expect(starts(sandbox)).toEqual(before)
    await applied(ok, { steps: [SHIFT_LOAD_IN] })
    expect((await ok("xos_plan", { undo: changes[0].change_id })).writes).toBe(0)
  })

  test("a change that leaves the version still goes back", async () => {
    const { ok, row } = await served(ALL_WRITES)
    const { external_visibility, id } = row("records")
    const { change_id } = await applied(ok, {
      steps: [{ operation_id: "records.update", id, body: { external_visibility: ["Client", "Sponsor"] } }]
    })
    expect((await applied(ok, { undo: change_id })).applied).toBe(1)
    expect(row("records").external_visibility).toEqual(external_visibility)
  })

  test("a row that a colleague restored and deleted again stays deleted", async () => {
    const { ok, row, sandbox } = await served(ALL_WRITES)
    const { id } = row("calendars")
    const { change_id } = await ok("xos_delete", { resource: "calendars", id })
    sandbox.restore("calendars", id)
    sandbox.remove("calendars", id)
    expect(await ok("xos_plan", { undo: change_id })).toMatchObject({
      writes: 0,
      conflicts: [{ id, why: "restored and deleted again since" }]
    })
  })

  test("a created row is deleted only if nobody has changed it, and only if the policy allows that", async () => {
    const { ok, sandbox, start } = await served(ALL_WRITES)
    const steps = ["Site A", "Site B"].map((name) => ({
      operation_id: "calendars.create",
      as: name.at(-1),
      body: { name, time_zone: "UTC" }
    }))
    const { change_id, created, labels } = await applied(ok, { steps })
    expect(labels).toEqual({ A: "Site A", B: "Site B" })
    expect(await (await start(["--write", "all"])).ok("xos_plan", { undo: change_id })).toMatchObject({
      writes: 0,
      irreversible: [{ why: expect.stringContaining("--allow-delete"), writes: 2 }]
    })
    sandbox.update("calendars", created.B, { name: "Theirs" })
    expect(await applied(ok, { undo: change_id })).toMatchObject({ applied: 1, conflicts: [{ id: created.B }] })
    expect([sandbox.row("calendars", created.A), sandbox.row("calendars", created.B).name]).toEqual([
      undefined,
      "Theirs"
    ])
  })
})

test("of two undos planned for one change, the second does not reverse a colleague who set the value again", async () => {
  const { invalid, ok, row, sandbox } = await served(ALL_WRITES)
  const { id } = row("records")
  const { change_id } = await applied(ok, { steps: [{ operation_id: "records.update", id, body: { title: "New" } }] })
  const [first, second] = [await ok("xos_plan", { undo: change_id }), await ok("xos_plan", { undo: change_id })]
  await ok("xos_apply", { plan_id: first.plan_id })
  sandbox.update("records", id, { title: "New" })
  expect(await invalid("xos_apply", { plan_id: second.plan_id })).toContain("Another undo")
  expect(row("records").title).toBe("New")
})

test("an unanswered update whose row was then edited in another field says how its plan is finished", async () => {
  const { error, ok, row, sandbox } = await served(ALL_WRITES)
  const { id } = row("records")
  const { plan_id } = await ok("xos_plan", { steps: [{ operation_id: "records.update", id, body: { title: "New" } }] })
  sandbox.setFaults((request) => {
    if (!isWrite(request)) return undefined
    sandbox.update("records", id, { description: "A typo mended" })
    return { kind: "dropBefore" }
  })
  expect((await error("xos_apply", { plan_id })).failures[0].detail).toContain("apply with repeat: true")
  sandbox.setFaults(undefined)
  await ok("xos_apply", { plan_id, repeat: true })
  expect(row("records")).toMatchObject({ title: "New", description: "A typo mended" })
})
