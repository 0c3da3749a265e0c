import { describe, expect, test } from "vitest"
import { movableClock } from "./support/clock.ts"
import { ALL_WRITES, UNLIMITED } from "./support/connect.ts"
import { CALENDAR, isWrite, later, SHIFT_LOAD_IN, served, starts, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"
import { until } from "./support/raw.ts"

describe("stopping and going on", () => {
  test("a failure stops the plan; nothing can move twice meanwhile; applying again finishes it", async () => {
    const { error, inject, ok, sandbox, start } = await served(ALL_WRITES)
    const before = starts(sandbox)
    const { plan_id } = await ok("xos_plan", {
      steps: [SHIFT_LOAD_IN, { operation_id: "calendars.create", body: CALENDAR }]
    })
    inject(isWrite, ...Array(40).fill(undefined), { kind: "status", status: 500 })
    const failed = await error("xos_apply", { plan_id })
    expect(failed).toMatchObject({
      error: "plan_failed",
      complete: false,
      failed: 1,
      unknown: 0,
      failures: [{ step: 1, status: 500, problem: { type: "/problems/internal" } }]
    })
    expect(failed.applied + failed.not_attempted).toBe(120)
    expect(failed.applied).toBeLessThanOrEqual(60)
    expect(await error("xos_plan", { steps: [SHIFT_LOAD_IN] })).toMatchObject({
      error: "possible_repeat",
      change_id: plan_id
    })
    expect(await (await start(ALL_WRITES)).ok("xos_apply", { plan_id })).toMatchObject({ complete: true, applied: 121 })
    expect(starts(sandbox)).toEqual(later(before, 2))
    expect((await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })).writes).toBe(120)
  })

  test("a row that changed since planning fails, does not hold back the rest, and can be planned alone", async () => {
    const { error, ok, row, sandbox } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    const theirs = sandbox.update("records", row("records", 20).id, { starts_at: "2027-06-01T15:00:00Z" })
    expect((await error("xos_apply", { plan_id })).failures).toMatchObject([{ id: theirs.id, error: "row_changed" }])
    expect(await error("xos_apply", { plan_id })).toMatchObject({ applied: 119, failed: 1, not_attempted: 0 })
    expect(row("records", 20)).toEqual(theirs)
    expect((await ok("xos_plan", { steps: [{ ...SHIFT_LOAD_IN, filter: { id: theirs.id } }] })).writes).toBe(1)
  })

  test.each(["records.delete", "records.duplicate"])(
    "%s reads its row again, and sends nothing if it changed",
    async (operation_id) => {
      const { error, ok, row, sandbox, writes } = await served(ALL_WRITES)
      const { plan_id } = await ok("xos_plan", { steps: [{ operation_id, id: row("records").id }] })
      sandbox.update("records", row("records").id, { description: "Theirs" })
      expect(await error("xos_apply", { plan_id })).toMatchObject({ failed: 1, failures: [{ error: "row_changed" }] })
      expect(writes()).toEqual([])
    }
  )

  test("a cancelled apply sends no more, and the next one goes on", async () => {
    const { call, ok, sandbox, writes } = await served(ALL_WRITES, { latencyMs: 30 })
    const [before, cancel] = [starts(sandbox), new AbortController()]
    const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    await call("xos_apply", { plan_id }, { signal: cancel.signal, onprogress: () => cancel.abort() })
    await until(() => writes().every(({ status }) => status))
    await new Promise((resolve) => setTimeout(resolve, 300))
    expect(writes().length).toBeLessThan(60)
    expect((await ok("xos_apply", { plan_id })).complete).toBe(true)
    expect([starts(sandbox), writes().length]).toEqual([later(before, 2), 120])
  })

  test("two servers applying one plan send each write once", async () => {
    const { ok, start, writes } = await served(ALL_WRITES, { latencyMs: 10 })
    const [{ plan_id }, other] = [await ok("xos_plan", { steps: [SHIFT_LOAD_IN] }), await start(ALL_WRITES)]
    expect(await Promise.all([ok("xos_apply", { plan_id }), other.ok("xos_apply", { plan_id })])).toMatchObject([
      { complete: true },
      { complete: true }
    ])
    expect(writes()).toHaveLength(120)
  })

  test("it stays within the rate limit, and stopping for it is no error", async () => {
    const { ok, sent } = await served(ALL_WRITES, { rateLimit: { limit: 60, windowSeconds: 600 } })
    const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    expect(await ok("xos_apply", { plan_id })).toMatchObject({
      complete: false,
      failed: 0,
      unknown: 0,
      detail: expect.stringContaining("rate limit")
    })
    expect(sent().length).toBeGreaterThan(30)
    expect(sent().filter(({ status }) => status === 429)).toEqual([])
  })

  test("running out of time is no error, and a plan expires", async () => {
    const { sandbox, writes } = await world({ rateLimit: UNLIMITED })
    const clock = movableClock()
    const { close, invalid, ok } = await inProcess(sandbox, { write: ["all"] }, { around: clock.layer })
    const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    sandbox.setFaults(() => void clock.jump("500 millis"))
    expect(await ok("xos_apply", { plan_id })).toMatchObject({ complete: false, failed: 0, unknown: 0 })
    expect(await ok("xos_apply", { plan_id })).toMatchObject({ complete: true, applied: 120 })
    expect(writes()).toHaveLength(120)
    const unused = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    clock.jump("23 hours")
    expect(await invalid("xos_apply", { plan_id: unused.plan_id })).toContain("expired")
    await close()
  })
})

describe("never twice, and never over someone else's change", () => {
  const PAUSE = { kind: "status", status: 429, retryAfter: 600 }
  const create = { operation_id: "calendars.create", body: CALENDAR, as: "site" }

  test.each([
    ["before", 1],
    ["after", 2]
  ])("a create that met a 500 %s its commit is not sent again, unless the call says repeat", async (when, rows) => {
    const { error, inject, ok, sandbox } = await served(ALL_WRITES)
    const made = () => sandbox.rows("calendars").filter(({ name }) => name === "Site")
    const { plan_id } = await ok("xos_plan", { steps: [create, { ...create, as: "twin" }] })
    inject(isWrite, undefined, { kind: "status", status: 500, when })
    await error("xos_apply", { plan_id })
    expect(await error("xos_apply", { plan_id })).toMatchObject({
      applied: 1,
      unknown: 1,
      failures: [{ error: "outcome_unknown" }]
    })
    expect(made()).toHaveLength(rows)
    expect((await ok("xos_apply", { plan_id, repeat: true })).complete).toBe(true)
    expect(made()).toHaveLength(rows + 1)
  })

  test.each([
    ["projects.archive", "projects", 2],
    ["records.duplicate", "records", 1]
  ])("after a 500, %s is sent again only if its row would show it", async (operation_id, resource, sent) => {
    const { call, error, inject, ok, row, writes } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", { steps: [{ operation_id, id: row(resource).id }] })
    inject(isWrite, { kind: "status", status: 500 })
    await error("xos_apply", { plan_id })
    await call("xos_apply", { plan_id })
    expect(writes()).toHaveLength(sent)
  })

  test("a row that the plan created, and someone then changed, is not overwritten", async () => {
    const { error, inject, ok, row, sandbox } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", {
      steps: [create, { operation_id: "calendars.update", bind: { id: "site.id" }, body: { name: "Ours" } }]
    })
    inject(isWrite, undefined, PAUSE)
    const { created } = await ok("xos_apply", { plan_id })
    sandbox.update("calendars", created.site, { name: "Theirs" })
    await error("xos_apply", { plan_id })
    expect(row("calendars", -1).name).toBe("Theirs")
  })

  test("a version that was read back after a lost reply is not built on", async () => {
    const { error, ok, row, sandbox, writes } = await served(ALL_WRITES)
    const task = { operation_id: "records.update", id: row("records").id }
    const { plan_id } = await ok("xos_plan", {
      steps: [
        { ...task, body: { title: "Ours" } },
        { ...task, body: { description: "Ours" } }
      ]
    })
    sandbox.setFaults((request) => {
      if (isWrite(request)) return { kind: "dropAfter" }
      sandbox.update("records", task.id, { description: "Theirs" })
    })
    expect(await error("xos_apply", { plan_id })).toMatchObject({ applied: 1, failures: [{ error: "row_changed" }] })
    expect(writes()).toHaveLength(1)
  })

  test("a cancelled apply does not retry a write that is waiting to be", async () => {
    const { call, inject, ok, run, writes } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", { steps: [create] })
    inject(isWrite, { kind: "status", status: 503, retryAfter: 20 })
    await call("xos_apply", { plan_id }, { timeout: 1500 })
    await until(async () => (await run(["log", plan_id])).stdout.includes("outcome_unknown"))
    expect(writes()).toHaveLength(1)
  })

  test("a confidential value that a later step binds outlasts a pause", async () => {
    const { inject, ok, row } = await served(["--write", "apiKeys,comments"])
    const mint = {
      operation_id: "apiKeys.create",
      as: "key",
      body: { name: "Agent", scopes: ["me"], expires_at: "2030-01-01T00:00:00Z" }
    }
    const { plan_id } = await ok("xos_plan", {
      steps: [mint, { operation_id: "comments.create", bind: { body: "key.secret" } }]
    })
    inject(isWrite, undefined, PAUSE)
    expect((await ok("xos_apply", { plan_id })).complete).toBe(false)
    await ok("xos_apply", { plan_id })
    expect(row("comments", -1).body).toMatch(/^xos_/)
  })

  test("what an expired, half-applied plan moved still cannot be moved again", async () => {
    const { inject, sandbox } = await world()
    const clock = movableClock()
    const { close, error, invalid, ok } = await inProcess(sandbox, { write: ["all"] }, { around: clock.layer })
    const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    inject(isWrite, undefined, PAUSE)
    await ok("xos_apply", { plan_id })
    clock.jump("2 days")
    expect(await invalid("xos_apply", { plan_id })).toMatch(/expired.*undo/)
    expect(await error("xos_plan", { steps: [SHIFT_LOAD_IN] })).toMatchObject({
      error: "possible_repeat",
      change_id: plan_id
    })
    await ok("xos_plan", { steps: [{ ...SHIFT_LOAD_IN, shift: { fields: "due_at", by: "PT2H" } }] })
    await close()
  })
})
