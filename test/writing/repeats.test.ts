// Laws 1 and 2, through the built server: nothing happens twice, and asking again is caught.
import { describe, expect, onTestFinished, test } from "vitest"
import { movableClock } from "../support/clock.ts"
import { ALL_WRITES } from "../support/connect.ts"
import { CALENDAR, isWrite, later, SHIFT_LOAD_IN, served, starts, world } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"
import { rawServer, until } from "../support/raw.ts"

const COMMITTED_500 = { kind: "status", status: 500, when: "after" }
const CREATE = { resource: "calendars", body: CALENDAR }
const named = (sandbox, start = "Site") => sandbox.rows("calendars").filter(({ name }) => name.startsWith(start))
const creates = (count) =>
  Array.from({ length: count }, (_, at) => ({
    operation_id: "calendars.create",
    body: { ...CALENDAR, name: `Site ${at}` }
  }))

describe("a POST that XOS failed is in doubt", () => {
  test("it keeps the problem, lists the rows that may be it, and is not sent again under any key", async () => {
    const { error, inject, ok, sandbox, start } = await served(ALL_WRITES)
    inject(isWrite, { kind: "status", status: 503 }, COMMITTED_500)
    const first = await error("xos_create", { ...CREATE, idempotency_key: "the-key-1" })
    expect(first).toMatchObject({
      in_doubt: true,
      problem: { status: 500 },
      candidates: [{ id: named(sandbox)[0].id, label: "Site" }]
    })
    const other = await start(ALL_WRITES)
    for (const again of [
      { idempotency_key: "the-key-1" },
      { idempotency_key: "the-key-2" },
      { body: { time_zone: "America/New_York", name: " site" } },
      { idempotency_key: "the-key-1", body: { ...CALENDAR, name: "Site 2" } }
    ]) {
      expect(await other.error("xos_create", { ...CREATE, ...again })).toMatchObject({
        error: "possible_repeat",
        change_id: first.change_id
      })
    }
    expect(named(sandbox)).toHaveLength(1)
    await ok("xos_create", { ...CREATE, repeat: true })
    await ok("xos_create", CREATE)
    expect(named(sandbox)).toHaveLength(3)
  })

  test("each try that may have written counts against --max-writes", async () => {
    const { error, inject, sandbox } = await served([...ALL_WRITES, "--max-writes", "1"])
    inject(isWrite, COMMITTED_500, COMMITTED_500, COMMITTED_500)
    const endings = []
    for (const repeat of [false, false, true])
      endings.push((await error("xos_create", { ...CREATE, idempotency_key: "the-key-1", repeat })).error)
    expect([endings.at(-1), named(sandbox).length]).toEqual(["write_limit_reached", 1])
  })

  test("a colleague's correction of the row does not hide it", async () => {
    const { error, inject, ok, sandbox } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", { steps: creates(1) })
    inject(isWrite, COMMITTED_500)
    await error("xos_apply", { plan_id })
    const { id } = sandbox.update("calendars", named(sandbox)[0].id, { name: "Site zero" })
    expect((await error("xos_apply", { plan_id })).failures[0].candidates).toContainEqual(
      expect.objectContaining({ id, differs: ["name"] })
    )
    expect(named(sandbox)).toHaveLength(1)
  })

  test.each([401, 404, 429])("a %i leaves no doubt", async (status) => {
    const { error, inject, ok } = await served(ALL_WRITES)
    inject(isWrite, { kind: "status", status, retryAfter: 600 })
    expect(await error("xos_create", CREATE)).not.toHaveProperty("in_doubt")
    await ok("xos_create", CREATE)
  })

  test("a create that XOS is known to write and then refuse is not sent", async () => {
    const { invalid, row, writes } = await served(ALL_WRITES)
    const { phase_code, scope_node_id } = row("records")
    const body = {
      record_kind: "Task",
      title: "Rig truss",
      scope_node_id,
      phase_code,
      xyz: "X",
      external_visibility: [],
      replan_reason: "Late"
    }
    expect(await invalid("xos_create", { resource: "records", body })).toContain("replan_reason")
    expect(await invalid("xos_plan", { steps: [{ operation_id: "records.create", body }] })).toContain("replan_reason")
    expect(writes()).toEqual([])
  })
})

describe("a result that never reached the client", () => {
  test("holds a create, and its own key then gives the row", async () => {
    const { call, error, inject, ok, sandbox, writes } = await served(ALL_WRITES)
    inject(isWrite, { kind: "stall", ms: 300, when: "before" })
    const cancel = new AbortController()
    const calling = call("xos_create", CREATE, { signal: cancel.signal })
    await until(() => writes().length === 1)
    cancel.abort()
    await calling
    expect((await error("xos_create", CREATE)).error).toBe("possible_repeat")
    await until(() => named(sandbox).length === 1)
    expect((await error("xos_create", CREATE)).error).toBe("possible_repeat")
    expect(
      (await ok("xos_create", { ...CREATE, idempotency_key: writes()[0].headers["idempotency-key"] })).replayed
    ).toBe(true)
    expect(named(sandbox)).toHaveLength(1)
  })

  test("holds a create whose cancellation crossed its reply", async () => {
    const { environment } = await served()
    const { initialize, request, send } = rawServer(ALL_WRITES, environment())
    await initialize()
    const creating = { name: "xos_create", arguments: CREATE }
    await request("tools/call", creating, "first")
    send({ method: "notifications/cancelled", params: { requestId: "first" } })
    expect((await request("tools/call", creating)).result.structuredContent.error).toBe("possible_repeat")
  })

  test("holds a shift that was cancelled with all its writes in flight, until it is applied again", async () => {
    const { call, error, ok, sandbox, writes } = await served(ALL_WRITES)
    const [before, cancel] = [starts(sandbox), new AbortController()]
    const steps = [
      {
        ...SHIFT_LOAD_IN,
        filter: {
          id: sandbox
            .rows("records")
            .slice(0, 5)
            .map(({ id }) => id)
        }
      }
    ]
    const { plan_id } = await ok("xos_plan", { steps })
    sandbox.setFaults((request) => (isWrite(request) ? { kind: "stall", ms: 300, when: "after" } : undefined))
    const applying = call("xos_apply", { plan_id }, { signal: cancel.signal })
    await until(() => writes().length === 5)
    cancel.abort()
    await applying
    expect(await error("xos_plan", { steps })).toMatchObject({ error: "possible_repeat", change_id: plan_id })
    expect((await ok("xos_apply", { plan_id })).complete).toBe(true)
    expect(starts(sandbox).slice(0, 5)).toEqual(later(before, 2).slice(0, 5))
    expect((await ok("xos_plan", { steps })).writes).toBe(5)
  })
})

describe("an unfinished plan", () => {
  test("cannot be planned again; once its rest is planned anew, it does not go on", async () => {
    const { error, inject, ok, sandbox } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", { steps: creates(10) })
    inject(isWrite, ...Array(6).fill(undefined), { kind: "status", status: 404 })
    expect(await error("xos_apply", { plan_id })).toMatchObject({ applied: 6, failed: 1, not_attempted: 3 })
    expect(await error("xos_plan", { steps: creates(10) })).toMatchObject({
      error: "possible_repeat",
      detail: expect.stringContaining("6 of its 10")
    })
    const rest = await ok("xos_plan", { steps: creates(10).slice(6) })
    await ok("xos_apply", { plan_id: rest.plan_id })
    expect(await error("xos_apply", { plan_id })).toMatchObject({ error: "possible_repeat", change_id: rest.plan_id })
    expect(named(sandbox)).toHaveLength(10)
  })

  test("resumes under a rotated key, and is in that key's log", async () => {
    const { error, inject, ok, run, sandbox, start } = await served(ALL_WRITES)
    const before = starts(sandbox)
    const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    inject(isWrite, ...Array(50).fill(undefined), ...Array(20).fill({ kind: "status", status: 401 }))
    await error("xos_apply", { plan_id })
    sandbox.setFaults(undefined)
    sandbox.revokeKey(sandbox.apiKey)
    const env = { XOS_API_KEY: sandbox.addKey({ personId: sandbox.personId }).apiKey }
    const rotated = await start(ALL_WRITES, { env })
    expect((await rotated.error("xos_plan", { steps: [SHIFT_LOAD_IN] })).error).toBe("possible_repeat")
    expect((await rotated.ok("xos_apply", { plan_id })).complete).toBe(true)
    expect(starts(sandbox)).toEqual(later(before, 2))
    expect((await run(["log"], env)).stdout).toContain(plan_id)
  })

  test("holds a row only until someone else sets that field", async () => {
    const { error, inject, ok, row, sandbox } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    inject(isWrite, ...Array(30).fill(undefined), { kind: "status", status: 500 })
    await error("xos_apply", { plan_id })
    const steps = [
      { operation_id: "records.update", id: row("records").id, shift: { fields: "starts_at", by: "-PT1H" } }
    ]
    expect((await error("xos_plan", { steps })).error).toBe("possible_repeat")
    sandbox.update("records", row("records").id, { starts_at: "2027-06-01T15:00:00Z" })
    expect((await ok("xos_plan", { steps })).writes).toBe(1)
  })
})

test("two steps whose filters overlap cannot both shift a field", async () => {
  const { invalid } = await served(ALL_WRITES)
  const overlapping = { ...SHIFT_LOAD_IN, filter: { title: { contains: "Main Stage" } } }
  expect(await invalid("xos_plan", { steps: [SHIFT_LOAD_IN, overlapping] })).toMatch(/Step 2.*move twice/)
})

test("of two plans that --max-writes cannot both hold, one is refused whole", async () => {
  const { call, ok, sandbox, writes } = await served([...ALL_WRITES, "--max-writes", "100"], { latencyMs: 10 })
  const planFor = (from) =>
    ok("xos_plan", {
      steps: [
        {
          operation_id: "records.update",
          filter: {
            id: sandbox
              .rows("records")
              .slice(from, from + 80)
              .map(({ id }) => id)
          },
          body: { description: "Checked" }
        }
      ]
    })
  const plans = [await planFor(0), await planFor(80)]
  const outcomes = await Promise.all(plans.map(({ plan_id }) => call("xos_apply", { plan_id })))
  expect([outcomes.map(({ body }) => body.error ?? body.applied).sort(), writes().length]).toEqual([
    [80, "write_limit_reached"],
    80
  ])
})

const NEW_CALENDAR = { resource: "calendars", body: { name: "Site", time_zone: "UTC" } }

test("a 404 after a lost reply is no proof that nothing was created", async () => {
  const { error, inject, sandbox } = await served(ALL_WRITES)
  const count = sandbox.rows("calendars").length
  inject(isWrite, { kind: "dropAfter" }, { kind: "raw", status: 404, body: "<html>Not here</html>" })
  expect((await error("xos_create", NEW_CALENDAR)).error).toBe("outcome_unknown")
  expect((await error("xos_create", NEW_CALENDAR)).error).toBe("possible_repeat")
  expect(sandbox.rows("calendars")).toHaveLength(count + 1)
})

test("a write in doubt is held against the same one with an optional field more or less, and not against another", async () => {
  const { error, inject, ok, row } = await served(ALL_WRITES)
  const line = { purchase_order_id: row("purchaseOrders").id, description: "Cable", quantity: 1 }
  const create = (more) => ({ resource: "poLines", body: { ...line, ...more } })
  inject(isWrite, { kind: "status", status: 500, when: "after" })
  expect((await error("xos_create", create({ unit_price_minor: 100 }))).in_doubt).toBe(true)
  for (const more of [{}, { unit_price_minor: 100, line_number: 99 }])
    expect((await error("xos_create", create(more))).error).toBe("possible_repeat")
  const step = { operation_id: "poLines.create", body: line }
  expect((await error("xos_plan", { steps: [step] })).error).toBe("possible_repeat")
  await ok("xos_create", create({ unit_price_minor: 200 }))
})

test("a replay whose row has been deleted is not a success", async () => {
  const { error, ok, sandbox } = await served(ALL_WRITES)
  const call = { ...NEW_CALENDAR, idempotency_key: "one-site-calendar" }
  const { data } = await ok("xos_create", call)
  expect((await ok("xos_create", call)).replayed).toBe(true)
  sandbox.remove("calendars", data.id)
  expect(await error("xos_create", call)).toMatchObject({
    error: "not_applied",
    detail: expect.stringContaining("new key")
  })
})

test("a plan that is stuck holds its rows against the same shift, and not against another", async () => {
  const { error, ok, sandbox } = await served(ALL_WRITES)
  const ids = sandbox
    .rows("records")
    .slice(0, 3)
    .map(({ id }) => id)
  const shift = (id, by) => ({
    steps: [{ operation_id: "records.update", filter: { id }, shift: { fields: "starts_at,ends_at", by } }]
  })
  const { plan_id } = await ok("xos_plan", shift(ids, "PT2H"))
  sandbox.remove("records", ids[2])
  expect((await error("xos_apply", { plan_id })).applied).toBe(2)
  expect((await error("xos_plan", shift(ids[0], "PT120M"))).error).toBe("possible_repeat")
  expect((await ok("xos_plan", shift(ids[0], "-PT15M"))).writes).toBe(1)
})

test.each([
  ["newer", 1, 0],
  ["older", 0, 0],
  ["newer", 1, -3_600_000],
  ["older", 0, -3_600_000]
])("of two twin plans, once the %s has run the other does not (%i, clock moved by %i)", async (_, first, jump) => {
  const { sandbox } = await world()
  const { jump: moveOn, layer } = movableClock()
  const { close, error, ok } = await inProcess(sandbox, { write: ["all"] }, { around: layer })
  onTestFinished(close)
  const plan = async () => (await ok("xos_plan", { steps: creates(2) })).plan_id
  const twins = [await plan()]
  moveOn(jump)
  twins.push(await plan())
  await ok("xos_apply", { plan_id: twins[first] })
  expect(await error("xos_apply", { plan_id: twins[1 - first] })).toMatchObject({
    error: "possible_repeat",
    change_id: twins[first]
  })
  expect(named(sandbox)).toHaveLength(2)

  // One that is made in the knowledge of that result is meant, whoever looks at the first again.
  const meant = await plan()
  await ok("xos_apply", { plan_id: twins[first] })
  await ok("xos_apply", { plan_id: meant })
  expect(named(sandbox)).toHaveLength(4)
})

describe("XOS replays nothing for a key with no active organization", () => {
  const withoutOrganization = async (...faults) => {
    const server = await served(ALL_WRITES)
    const body = JSON.stringify({ person_id: server.sandbox.personId, active_organization_id: null })
    const me = { kind: "raw", status: 200, headers: { "content-type": "application/json" }, body }
    server.sandbox.setFaults((request) =>
      request.operationId === "me.get" ? me : isWrite(request) ? faults.shift() : undefined
    )
    return server
  }

  test.each([{ kind: "dropAfter" }, { kind: "status", status: 502, when: "after" }])(
    "so a lost reply leaves a create in doubt (%j)",
    async (fault) => {
      const { error, ok, sandbox, writes } = await withoutOrganization(fault)
      expect(await error("xos_create", CREATE)).toMatchObject({ candidates: [{ id: named(sandbox)[0].id }] })
      expect((await error("xos_create", CREATE)).error).toBe("possible_repeat")
      expect(writes()).toHaveLength(1)
      await ok("xos_create", { ...CREATE, repeat: true })
    }
  )

  test("so a plan does not send it again, though it does after a 429", async () => {
    const { error, ok, writes } = await withoutOrganization({ kind: "status", status: 429 }, { kind: "dropAfter" })
    const { plan_id } = await ok("xos_plan", { steps: creates(1) })
    await error("xos_apply", { plan_id })
    expect(await error("xos_apply", { plan_id })).toMatchObject({
      unknown: 1,
      failures: [{ detail: expect.stringContaining("no active organization") }]
    })
    expect(writes()).toHaveLength(2)
  })

  test("so an idempotency_key is not taken for a protection", async () => {
    const { invalid, writes } = await withoutOrganization()
    expect(await invalid("xos_create", { ...CREATE, idempotency_key: "the-key-1" })).toContain("without it")
    expect(writes()).toEqual([])
  })
})

describe("following a refusal's advice neither doubles a write nor loses one", () => {
  test("a create in doubt is not mistaken for its plan's other rows, and is sent by its own plan", async () => {
    const { error, inject, ok, sandbox } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", { steps: creates(3) })
    inject(isWrite, undefined, { kind: "status", status: 500 })
    const stopped = await error("xos_apply", { plan_id })
    expect(stopped.detail).toContain("1 of 3 writes are applied and stay so, and 1 more may be")
    expect(stopped.failures[0].candidates.map(({ label }) => label)).not.toContain("Site 0")
    const { detail } = await error("xos_plan", { steps: creates(3) })
    await ok("xos_apply", JSON.parse(/xos_apply (\{.*?\})/.exec(detail)[1]))
    expect(named(sandbox).map(({ name }) => name)).toEqual(["Site 0", "Site 1", "Site 2"])
  })

  test("a plan that repeats only some of another's writes is told to ask for the others", async () => {
    const { error, ok } = await served(ALL_WRITES)
    const [short, long] = [await ok("xos_plan", { steps: creates(1) }), await ok("xos_plan", { steps: creates(2) })]
    await ok("xos_apply", { plan_id: short.plan_id })
    expect((await error("xos_apply", { plan_id: long.plan_id })).detail).toContain("ask for only those")
  })
})
