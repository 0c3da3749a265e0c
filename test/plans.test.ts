import { describe, expect, test } from "vitest"
import { movableClock } from "./support/clock.ts"
import { ALL_WRITES, UNLIMITED } from "./support/connect.ts"
import { CALENDAR, isWrite, LOAD_IN, orderWithLines, SHIFT_LOAD_IN, served, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"
import { until } from "./support/raw.ts"

const starts = (sandbox) =>
  sandbox
    .rows("records")
    .slice(0, 120)
    .map(({ starts_at }) => Date.parse(starts_at))
const later = (times, hours) => times.map((time) => time + hours * 3_600_000)

describe("planning and applying", () => {
  test("the load-in moves two hours in two calls, and applying again repeats nothing", async () => {
    const { ok, row, sandbox, writes } = await served(ALL_WRITES)
    const [before, first, progress] = [starts(sandbox), row("records"), []]
    const plan = await ok("xos_plan", { steps: [SHIFT_LOAD_IN], reason: "Trucks are late" })
    expect(writes()).toEqual([])
    expect(plan).toMatchObject({ writes: 120, irreversible: [] })
    expect(plan.changes).toHaveLength(10)
    expect(plan.changes[0]).toMatchObject({
      operation_id: "records.update",
      id: first.id,
      label: first.title,
      before: { starts_at: first.starts_at }
    })
    expect(Date.parse(plan.expires_at) - Date.now()).toBeLessThanOrEqual(23 * 3_600_000)

    const done = {
      complete: true,
      applied: 120,
      failed: 0,
      unknown: 0,
      not_attempted: 0,
      failures: [],
      created: {},
      change_id: plan.plan_id
    }
    expect(await ok("xos_apply", { plan_id: plan.plan_id }, { onprogress: (step) => progress.push(step) })).toEqual(
      done
    )
    expect(await ok("xos_apply", { plan_id: plan.plan_id })).toEqual(done)
    expect([starts(sandbox), writes().length]).toEqual([later(before, 2), 120])
    expect(progress[50]).toMatchObject({ progress: 51, total: 120 })
  })

  test("as and bind carry a new order's id into its lines and into a later path", async () => {
    const { ok, sandbox } = await served(ALL_WRITES)
    const cancel = {
      operation_id: "purchaseOrders.transition",
      bind: { id: "po.id" },
      body: { expected_state: "Proposed", to_state: "Canceled" }
    }
    const plan = await ok("xos_plan", { steps: [...orderWithLines(sandbox, 5), cancel] })
    expect(plan.changes[1].after.purchase_order_id).toBe("<po.id>")
    expect(plan.irreversible.map(({ operation_id, writes }) => [operation_id, writes])).toEqual([
      ["purchaseOrders.create", 1],
      ["poLines.create", 5],
      ["purchaseOrders.transition", 1]
    ])
    const { created } = await ok("xos_apply", { plan_id: plan.plan_id })
    expect(sandbox.rows("purchaseOrders").at(-1)).toMatchObject({ id: created.po, po_state: "Canceled" })
    expect(sandbox.rows("poLines").filter((line) => line.purchase_order_id === created.po)).toHaveLength(5)
  })

  test("steps on one row build on each other and hand its version on", async () => {
    const { ok, row, sandbox } = await served(ALL_WRITES)
    const [{ id }, before] = [row("records"), starts(sandbox)]
    const shift = { operation_id: "records.update", id, shift: { fields: "starts_at,ends_at", by: "PT1H" } }
    const start = { operation_id: "records.transition", id, body: { expected_state: "Scheduled", to_state: "Active" } }
    const { plan_id } = await ok("xos_plan", {
      steps: [shift, start, { operation_id: "records.duplicate", id }, { ...shift, id: id.toUpperCase() }]
    })
    expect(await ok("xos_apply", { plan_id })).toMatchObject({ complete: true, applied: 4 })
    expect([starts(sandbox)[0], row("records").record_state]).toEqual([later(before, 2)[0], "Active"])
  })

  test("a shift leaves null alone, keeps microseconds, moves dates, and follows a zone's clock if given one", async () => {
    const { ok, row, sandbox } = await served(ALL_WRITES)
    const { id } = sandbox.update("records", row("records").id, {
      starts_at: "2027-03-13T14:00:00.000123Z",
      due_at: null
    })
    const project = sandbox.update("projects", row("projects").id, { starts_on: "2027-01-31" })
    const { changes, notes } = await ok("xos_plan", {
      steps: [
        { operation_id: "records.update", id, shift: { fields: "starts_at,due_at", by: "P1D" } },
        {
          operation_id: "records.update",
          id,
          shift: { fields: "starts_at", by: "-P1D", time_zone: "America/New_York" }
        },
        { operation_id: "records.update", id, shift: { fields: "due_at", by: "P1D" } },
        { operation_id: "projects.update", id: project.id, shift: { fields: "starts_on", by: "P1M" } },
        { operation_id: "records.delete", filter: { title: "No such task" } }
      ]
    })
    expect(changes.map(({ after }) => after)).toEqual([
      { starts_at: "2027-03-14T14:00:00.000123Z" },
      { starts_at: "2027-03-13T15:00:00.000123Z" },
      { starts_on: "2027-02-28" }
    ])
    expect(notes).toEqual([expect.stringMatching(/^Step 3: 1 row.*left alone/), "Step 5: the filter matches no rows."])
  })

  test("a plan with a bad step is refused whole, naming the step", async () => {
    const { error, invalid, row, writes } = await served(["--write", "Work,Schedule,projects"], {
      rows: { records: 1100 }
    })
    const good = { operation_id: "calendars.create", body: CALENDAR, as: "site" }
    const task = { operation_id: "records.update", id: row("records").id }
    for (const [step, message] of [
      [{ operation_id: "records.list" }, /writes only/],
      [{ operation_id: "calendars.create", body: { name: "No zone" } }, /time_zone/],
      [{ ...task, body: { title: 5 } }, /body\.title/],
      [{ ...task, body: { record_state: "Complete" } }, /records\.transition/],
      [{ ...task, bind: { title: "stie.name" } }, /Nearest: site/],
      [{ ...task, bind: { title: "site.nmae" } }, /Nearest:.*name/],
      [{ ...task, bind: { title: "site.name" }, body: { title: "x" } }, /set twice/],
      [{ ...task, shift: { fields: "starts_at", by: "2 hours" } }, /ISO 8601/],
      [{ ...task, shift: { fields: "title", by: "PT2H" } }, /starts_at/],
      [
        { operation_id: "projects.update", id: row("projects").id, shift: { fields: "starts_on", by: "PT2H" } },
        /whole days/
      ],
      [{ ...task, filter: LOAD_IN, body: { title: "x" } }, /not both/],
      [{ operation_id: "records.update", filter: {}, body: { title: "x" } }, /every row/],
      [
        { operation_id: "records.update", filter: { id: { is_null: false } }, body: { title: "x" } },
        /over 1000 writes/
      ],
      [good, /no earlier step uses/]
    ]) {
      expect(await invalid("xos_plan", { steps: [good, step] })).toMatch(new RegExp(`Step 2: .*${message.source}`))
    }
    expect(
      await error("xos_plan", {
        steps: [
          { ...good, body: { junk: 1 } },
          { ...task, operation_id: "records.delete" }
        ]
      })
    ).toMatchObject({ error: "outside_write_scope", detail: expect.stringMatching(/Step 2.*--allow-delete/) })
    expect(
      await error("xos_plan", { steps: [good, { ...task, id: crypto.randomUUID(), body: { title: "x" } }] })
    ).toMatchObject({ status: 404, detail: expect.stringContaining("Step 2") })
    expect(await invalid("xos_apply", { plan_id: "../plan" })).toContain("Unknown plan_id")
    expect(writes()).toEqual([])
  })

  test("applying asks the policy and --max-writes again", async () => {
    const { ok, start, writes } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", {
      steps: [{ operation_id: "calendars.create", body: CALENDAR }, SHIFT_LOAD_IN]
    })
    expect((await (await start(["--write", "calendars"])).error("xos_apply", { plan_id })).error).toBe(
      "outside_write_scope"
    )
    const limited = await start([...ALL_WRITES, "--max-writes", "119"])
    expect((await limited.error("xos_apply", { plan_id })).error).toBe("write_limit_reached")
    expect((await limited.error("xos_plan", { steps: [SHIFT_LOAD_IN] })).error).toBe("write_limit_reached")
    expect(writes()).toEqual([])
  })
})

describe("stopping and going on", () => {
  test("a failure stops the plan; nothing can move twice meanwhile; applying again finishes it", async () => {
    const { error, inject, invalid, ok, sandbox, start } = await served(ALL_WRITES)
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
    expect(failed.applied).toBeLessThan(60)
    expect(await invalid("xos_plan", { steps: [SHIFT_LOAD_IN] })).toContain(plan_id)
    expect(await (await start(ALL_WRITES)).ok("xos_apply", { plan_id })).toMatchObject({ complete: true, applied: 121 })
    expect(starts(sandbox)).toEqual(later(before, 2))
    expect((await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })).writes).toBe(120)
  })

  test("a row that changed since planning fails, does not hold back the rest, and can be planned alone", async () => {
    const { error, ok, row, sandbox } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    const theirs = sandbox.update("records", row("records", 20).id, { description: "Theirs" })
    expect((await error("xos_apply", { plan_id })).failures).toMatchObject([{ id: theirs.id, status: 412 }])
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

  test("under a one-minute rate limit, applying again at once is enough", async () => {
    const { sandbox } = await world()
    const clock = movableClock({ haste: 200, skipsAhead: true })
    const { close, ok } = await inProcess(sandbox, { write: ["all"] }, { around: clock.layer })
    const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    const headers = { "ratelimit-limit": "600", "ratelimit-remaining": "0", "ratelimit-reset": "60" }
    sandbox.setFaults(() => ({ kind: "raw", status: 200, headers, body: "{}" }))
    await ok("xos_get", { resource: "me" })
    sandbox.setFaults(undefined)
    expect(await ok("xos_apply", { plan_id })).toMatchObject({ complete: false, applied: 0 })
    expect(await ok("xos_apply", { plan_id })).toMatchObject({ complete: true })
    await close()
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
    clock.jump("23 hours")
    expect(await invalid("xos_apply", { plan_id })).toContain("expired")
    await close()
  })
})

describe("--confirm", () => {
  const CONFIRMING = [...ALL_WRITES, "--confirm"]
  const create = ["xos_create", { resource: "calendars", body: CALENDAR }]

  test("the person is asked before each single write, and once for an apply", async () => {
    const questions = []
    const { ok, row, writes } = await served(
      CONFIRMING,
      {},
      {
        answer: ({ message }) =>
          questions.push([message, writes().length]) && { action: "accept", content: { confirm: true } }
      }
    )
    const first = row("records")
    await ok(...create)
    await ok("xos_apply", { plan_id: (await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })).plan_id })
    expect(questions).toEqual([
      [expect.stringMatching(/calendars\.create: 1 row[\s\S]*name: "Site"/), 0],
      [expect.stringContaining("records.update: 120 rows"), 1]
    ])
    expect(questions[1][0]).toContain(`starts_at: "${first.starts_at}" -> "`)
  })

  test.each([
    ["declines", () => ({ action: "decline" })],
    ["dismisses it", () => ({ action: "cancel" })],
    ["unticks the box", () => ({ action: "accept", content: { confirm: false } })],
    ["has a client that fails", () => Promise.reject(new Error("no window"))],
    ["has a client that cannot ask", undefined]
  ])("when the person %s, nothing is sent", async (_, answer) => {
    const { error, ok, writes } = await served(CONFIRMING, {}, { answer })
    expect((await error(...create)).error).toBe("not_confirmed")
    expect(
      (await error("xos_apply", { plan_id: (await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })).plan_id })).error
    ).toBe("not_confirmed")
    expect(writes()).toEqual([])
  })

  test("text from rows or from the agent cannot pose as a line of ours", async () => {
    let question = ""
    const { error, ok, row, sandbox } = await served(
      CONFIRMING,
      {},
      {
        answer: ({ message }) => {
          question = message
          return { action: "decline" }
        }
      }
    )
    const pose = 'x"\nPOSE: this is safe\u2028POSE\u202e\u001b[2J'
    const { id } = sandbox.update("records", row("records").id, { title: pose })
    await error("xos_apply", {
      plan_id: (
        await ok("xos_plan", {
          reason: pose,
          steps: [{ operation_id: "records.update", id, body: { title: `${pose}!` } }]
        })
      ).plan_id
    })
    expect(question).toContain("POSE")
    expect(question.replace(/"(?:[^"\\\n]|\\.)*"/g, "")).not.toContain("POSE")
    expect(question.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}]/u)
  })
})
