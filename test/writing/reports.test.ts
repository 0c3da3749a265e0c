// Law 4, through the built server: what a plan and a result say is so.
import { readdirSync, readFileSync, rmSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { movableClock } from "../support/clock.ts"
import { ALL_WRITES, filesUnder, UNLIMITED } from "../support/connect.ts"
import { applied, CALENDAR, isWrite, SHIFT_LOAD_IN, served } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"
import { until } from "../support/raw.ts"

const idsOf = (rows) => ({ id: rows.map(({ id }) => id) })

test("a delete that leaves the row, and an update that drops a value, are not_applied", async () => {
  const { error, ok, row, sandbox } = await served(ALL_WRITES, {
    departures: { records: { silentDelete: true, patchDropsNulls: true } }
  })
  const target = { resource: "records", id: sandbox.update("records", row("records").id, { description: "Old" }).id }
  expect((await error("xos_delete", target)).error).toBe("not_applied")
  const { etag, data } = await ok("xos_get", target)
  const dropped = await error("xos_update", {
    ...target,
    body: { description: null, title: "New title" },
    if_match: etag
  })
  expect(dropped).toMatchObject({ error: "not_applied", fields: ["description"] })
  await applied(ok, { undo: dropped.change_id })
  expect(row("records").title).toBe(data.title)
})

test.each([
  ["stop", 2, { applied: 1, failed: 1, not_attempted: 2 }],
  ["continue", 4, { applied: 3, failed: 1, not_attempted: 0 }]
])("with on_failure %s, a refused second action leaves %i sent", async (on_failure, sent, counts) => {
  const { error, inject, ok, sandbox, writes } = await served(ALL_WRITES)
  const step = {
    operation_id: "records.transition",
    filter: idsOf(sandbox.rows("records").slice(0, 4)),
    body: { to_state: "Active" }
  }
  const { plan_id } = await ok("xos_plan", { steps: [step], on_failure })
  inject(isWrite, undefined, { kind: "status", status: 422 })
  expect(await error("xos_apply", { plan_id })).toMatchObject(counts)
  expect(writes()).toHaveLength(sent)
})

test("continuing skips what binds to a failed write, or follows it on its row, and nothing else", async () => {
  const { error, inject, ok, row, writes } = await served(ALL_WRITES)
  const describe = (at, description) => ({
    operation_id: "records.update",
    id: row("records", at).id,
    body: { description }
  })
  const steps = [
    { operation_id: "calendars.create", as: "site", body: { name: "Site", time_zone: "UTC" } },
    describe(0, "First"),
    { operation_id: "calendars.update", bind: { id: "site.id" }, body: { name: "Renamed" } },
    describe(0, "Second"),
    describe(1, "Independent")
  ]
  const { plan_id } = await ok("xos_plan", { steps, on_failure: "continue" })
  inject(isWrite, ...Array(2).fill({ kind: "status", status: 404 }))
  expect(await error("xos_apply", { plan_id })).toMatchObject({ applied: 1, failed: 2, not_attempted: 2 })
  expect(writes().at(-1).body).toEqual({ description: "Independent" })
  expect((await ok("xos_apply", { plan_id })).complete).toBe(true)
})

test("expected_state is each row's own, and one that is given must fit every row", async () => {
  const { invalid, ok, row, sandbox } = await served(ALL_WRITES)
  sandbox.update("records", row("records", 1).id, { record_state: "Ready" })
  const step = { operation_id: "records.transition", filter: idsOf(sandbox.rows("records").slice(0, 2)) }
  expect(
    await invalid("xos_plan", { steps: [{ ...step, body: { expected_state: "Scheduled", to_state: "Active" } }] })
  ).toMatch(/is Ready, not "Scheduled"/)
  expect(
    (await applied(ok, { steps: [{ ...step, body: { to_state: "Active" } }] })).changes.map(
      ({ after }) => after.expected_state
    )
  ).toEqual(["Scheduled", "Ready"])
})

test("what no undo puts back is listed before the apply, and again after the undo", async () => {
  const { ok, sandbox } = await served(ALL_WRITES)
  const [first, second] = sandbox.rows("shifts").filter(({ membership_id }) => membership_id)
  sandbox.update("shifts", first.id, { shift_state: "Accepted" })
  const membership_id = sandbox.rows("memberships").find(({ id }) => id !== first.membership_id).id
  const change = await applied(ok, {
    steps: [
      { operation_id: "shifts.update", id: first.id, body: { membership_id } },
      { operation_id: "shifts.delete", id: second.id }
    ]
  })
  const said = [/notified/, /back to Published/, /Trash does not keep/].map((words) => expect.stringMatching(words))
  expect(change.irreversible.map(({ why }) => why)).toEqual(said)
  expect((await applied(ok, { undo: change.change_id })).left).toEqual(said)
  expect(sandbox.row("shifts", first.id).membership_id).toBe(first.membership_id)
})

test("a Canceled shift among those to move is named at planning", async () => {
  const { invalid, row, sandbox } = await served(ALL_WRITES)
  sandbox.update("shifts", row("shifts", 3).id, { shift_state: "Canceled" })
  const step = {
    operation_id: "shifts.update",
    filter: { id: { is_null: false } },
    shift: { fields: "starts_at,ends_at", by: "PT1H" }
  }
  expect(await invalid("xos_plan", { steps: [step] })).toContain('shift_state: {ne: "Canceled"}')
})

test("a plan that has been undone cannot be applied, even a complete one", async () => {
  const { invalid, ok } = await served(ALL_WRITES)
  const { plan_id } = await applied(ok, { steps: [SHIFT_LOAD_IN] })
  await applied(ok, { undo: plan_id })
  expect(await invalid("xos_apply", { plan_id })).toContain("has been undone")
})

test("an undo is refused once the original's failed write has been retried", async () => {
  const { error, inject, invalid, ok, row } = await served(ALL_WRITES)
  const { plan_id } = await ok("xos_plan", { steps: [{ ...SHIFT_LOAD_IN, filter: { id: row("records").id } }] })
  inject(isWrite, ...Array(4).fill({ kind: "dropBefore" }))
  await error("xos_apply", { plan_id })
  const undo = await ok("xos_plan", { undo: plan_id })
  await ok("xos_apply", { plan_id })
  expect(await invalid("xos_apply", { plan_id: undo.plan_id })).toContain("Plan the undo again")
})

test("a stopped process that wakes after another undid its plan sends nothing", async () => {
  const { call, ok, pid, sandbox, start, writes } = await served(ALL_WRITES)
  const { plan_id } = await ok("xos_plan", {
    steps: [{ operation_id: "records.delete", filter: idsOf(sandbox.rows("records").slice(0, 6)) }]
  })
  sandbox.setFaults((request) => void (isWrite(request) && writes().length === 3 && process.kill(pid, "SIGSTOP")))
  const applying = call("xos_apply", { plan_id })
  await until(() => writes().length === 3)
  sandbox.setFaults(undefined)
  try {
    expect((await applied((await start(ALL_WRITES)).ok, { undo: plan_id })).applied).toBe(3)
  } finally {
    process.kill(pid, "SIGCONT")
  }
  expect((await applying).body.complete).toBe(false)
  expect([writes().length, sandbox.rows("records").length]).toEqual([6, 300])
})

test("a dead process's lock is freed although the clock has been set back", async () => {
  const { call, exited, home, ok, pid, sandbox, start } = await served(ALL_WRITES)
  const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  sandbox.setFaults(
    (request) => void (isWrite(request) && process.kill(pid, "SIGKILL") && sandbox.setFaults(undefined))
  )
  await Promise.all([call("xos_apply", { plan_id }), exited])
  const lock = readdirSync(home, { recursive: true }).find((name) => name.endsWith(`${plan_id}.lock`))
  const anHourAhead = new Date(Date.now() + 3_600_000)
  utimesSync(join(home, lock), anHourAhead, anHourAhead)
  expect((await (await start(ALL_WRITES)).ok("xos_apply", { plan_id })).complete).toBe(true)
})

test("if the journal's folder is removed during an apply, the plan stops, and its undo says what it cannot know", async () => {
  const { call, home, ok, sandbox, writes } = await served(ALL_WRITES, { latencyMs: 20 })
  const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  sandbox.setFaults(
    (request) => void (isWrite(request) && writes().length === 60 && rmSync(join(home, "state"), { recursive: true }))
  )
  expect((await call("xos_apply", { plan_id })).body.complete).toBe(false)
  expect((await call("xos_plan", { undo: plan_id })).text).toContain("part of the journal is missing")
})

test("the undo of 1,000 writes is planned in a few requests, however many rows are gone", async () => {
  const { ok, sandbox, sent } = await served(ALL_WRITES, { rows: { records: 1000 }, rateLimit: UNLIMITED })
  const { change_id } = await applied(ok, {
    steps: [{ operation_id: "records.update", filter: { id: { is_null: false } }, body: { description: "Checked" } }]
  })
  for (const { id } of sandbox.rows("records").slice(300)) if (sandbox.row("records", id)) sandbox.remove("records", id)
  const before = sent().length
  expect((await ok("xos_plan", { undo: change_id })).writes).toBe(sandbox.rows("records").length)
  expect(sent().length - before).toBeLessThanOrEqual(20)
})

test("free text about people stays out of the journal", async () => {
  const { home, ok, row } = await served(ALL_WRITES)
  const subject = row("records")
  await ok("xos_create", { resource: "comments", body: { body: "Private words" } })
  await ok("xos_update", {
    resource: "chatMessages",
    id: row("chatMessages").id,
    body: { body: "Private words" },
    if_match: (await ok("xos_get", { resource: "chatMessages", id: row("chatMessages").id })).etag
  })
  const steps = [
    { operation_id: "comments.delete", filter: { body: { contains: "Private" } } },
    { operation_id: "records.update", id: subject.id, body: { description: "Work words" } }
  ]
  await applied(ok, { steps })
  const stored = filesUnder(join(home, "state"))
    .map((file) => readFileSync(file, "utf8"))
    .join("")
  expect([stored.includes("Private"), stored.includes("Work words")]).toEqual([false, true])
})

/** A plan of one write, whose process died while XOS was still working on it. */
const killedInFlight = async (step) => {
  const server = await served(ALL_WRITES)
  const { id } = server.row("records")
  const { plan_id } = await server.ok("xos_plan", { steps: [{ ...step, id }] })
  const doomed = await server.start(ALL_WRITES)
  server.inject(isWrite, { kind: "stall", ms: 600_000, when: "before" })
  const applying = doomed.call("xos_apply", { plan_id })
  await until(() => server.writes().length === 1)
  process.kill(doomed.pid, "SIGKILL")
  await applying
  return { ...server, id, plan_id }
}

test.each([
  ["records.update", { shift: SHIFT_LOAD_IN.shift }],
  ["records.delete", {}]
])("an undo does not pass over a %s that has no answer and may still land", async (operation_id, rest) => {
  const { id, ok, plan_id } = await killedInFlight({ operation_id, ...rest })
  expect(await applied(ok, { undo: plan_id })).toMatchObject({
    writes: 0,
    irreversible: [{ operation_id, id, why: expect.stringContaining("may still land") }],
    left: [expect.stringContaining("plan the undo again")]
  })
  expect((await ok("xos_history", {})).changes).toMatchObject([
    { state: "unknown", undoable: true, summary: expect.stringContaining("0 of 1 writes applied, and 1 more may be") }
  ])
})

test("an unanswered write that has not landed in five minutes leaves its undo nothing to tell", async () => {
  const { home, plan_id, sandbox } = await killedInFlight({
    operation_id: "records.update",
    shift: SHIFT_LOAD_IN.shift
  })
  const around = movableClock({ startAt: Date.now() + 301_000 }).layer
  const folders = { cache: home, state: join(home, "state", "xos-mcp") }
  const afterwards = await inProcess(sandbox, { write: ["all"], folders }, { around })
  onTestFinished(afterwards.close)
  expect(await afterwards.ok("xos_plan", { undo: plan_id })).toMatchObject({ writes: 0, irreversible: [] })
})

test("a plan whose rows already have its values says that it changed nothing", async () => {
  const { ok } = await served(ALL_WRITES, { rateLimit: UNLIMITED })
  const twin = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  const first = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  expect((await ok("xos_apply", { plan_id: first.plan_id })).notes).toBeUndefined()
  expect(await ok("xos_apply", { plan_id: twin.plan_id })).toMatchObject({
    applied: 120,
    notes: [expect.stringContaining("For 120 writes counted as applied, something else had already")]
  })
})

test("a write that times out is not told to ask for less", async () => {
  const { error, sandbox } = await served([...ALL_WRITES, "--timeout", "1"])
  sandbox.setFaults((request) => (isWrite(request) ? { kind: "stall", ms: 600_000, when: "after" } : undefined))
  const { detail } = await error("xos_create", { resource: "calendars", body: CALENDAR })
  expect(detail).toContain("timed out after 1 s. If XOS is just slow, raise --timeout.")
})
