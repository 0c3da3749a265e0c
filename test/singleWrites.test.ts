import { FastCheck as fc } from "effect"
import { describe, expect, test } from "vitest"
import { movableClock } from "./support/clock.ts"
import { ALL_WRITES, UNLIMITED } from "./support/connect.ts"
import { CALENDAR, isApi, isWrite, served, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"

const renaming = async ({ ok, row }) => {
  const target = { resource: "calendars", id: row("calendars").id }
  return { ...target, body: { name: "Renamed" }, if_match: (await ok("xos_get", target)).etag }
}

test("an etag works as if_match whatever fields asked for, through xos_get and xos_read", async () => {
  const { ok, row } = await served(ALL_WRITES)
  const { id } = row("projects")
  for (const read of [
    ["xos_get", { resource: "projects", id, fields: "name" }],
    ["xos_read", { operation_id: "projects.get", id, query: { fields: "name" } }]
  ]) {
    const { data, etag } = await ok(...read)
    expect(Object.keys(data)).toEqual(["id", "name"])
    await ok("xos_update", { resource: "projects", id, body: { name: read[0] }, if_match: etag })
  }
})

test("every POST carries an Idempotency-Key, and one with a declared body carries a body", async () => {
  const { ok, row, writes } = await served(ALL_WRITES)
  await ok("xos_action", { operation_id: "timeEntries.clockIn" })
  await ok("xos_action", { operation_id: "projects.archive", id: row("projects", 2).id })
  expect(writes().map(({ body, headers }) => [body, headers["idempotency-key"].length])).toEqual([
    [{}, 36],
    [undefined, 36]
  ])
})

test("committed: false is not_committed, except for a preview", async () => {
  const { error, ok, row } = await served(ALL_WRITES)
  const body = { rows: [{ id: row("records").id, set: { record_state: "Complete" } }] }
  expect((await ok("xos_action", { operation_id: "records.bulkPreview", body })).data).toMatchObject({
    preview: true,
    committed: false
  })
  expect(await error("xos_action", { operation_id: "records.bulkUpdate", body })).toMatchObject({
    error: "not_committed",
    data: { refused: [{ id: row("records").id }] }
  })
})

describe("a lost reply", () => {
  test("to a create is one row and a success", async () => {
    const { inject, ok, sandbox, writes } = await served(ALL_WRITES)
    inject(isWrite, { kind: "dropAfter" })
    const { data } = await ok("xos_create", { resource: "calendars", body: CALENDAR })
    expect(sandbox.rows("calendars").filter(({ name }) => name === "Site")).toEqual([data])
    expect(new Set(writes().map(({ headers }) => headers["idempotency-key"])).size).toBe(1)
  })

  test("to every try at a create is outcome_unknown, and its key then finds out", async () => {
    const { error, inject, ok } = await served(ALL_WRITES)
    inject(isWrite, ...Array(4).fill({ kind: "dropAfter" }))
    const { error: name, idempotency_key } = await error("xos_create", { resource: "calendars", body: CALENDAR })
    expect(name).toBe("outcome_unknown")
    expect((await ok("xos_create", { resource: "calendars", body: CALENDAR, idempotency_key })).replayed).toBe(true)
  })

  test("followed by a 409 in another language is outcome_unknown: it may mean still running", async () => {
    const { error, inject } = await served([...ALL_WRITES, "--locale", "es-US"])
    inject(isWrite, { kind: "dropAfter" }, { kind: "raw", status: 409, body: '{"detail":"Sigue en curso."}' })
    expect((await error("xos_create", { resource: "calendars", body: CALENDAR })).error).toBe("outcome_unknown")
  })

  test("to an update is settled by reading the row, even when XOS respells the value", async () => {
    const { inject, ok, row, sent } = await served(ALL_WRITES)
    const target = { resource: "records", id: row("records").id }
    const { etag } = await ok("xos_get", target)
    inject(isWrite, { kind: "dropAfter" })
    await ok("xos_update", { ...target, body: { due_at: "2027-06-01T12:00:00.5-04:00" }, if_match: etag })
    expect(
      sent()
        .slice(-2)
        .map(({ method }) => method)
    ).toEqual(["PATCH", "GET"])
  })

  test("to an update of a row that someone else then changed is outcome_unknown", async () => {
    const server = await served(ALL_WRITES)
    const args = await renaming(server)
    server.sandbox.setFaults((request) =>
      isWrite(request) && server.sandbox.update("calendars", args.id, { name: "Theirs" })
        ? { kind: "dropBefore" }
        : undefined
    )
    expect(await server.error("xos_update", args)).toMatchObject({
      error: "outcome_unknown",
      detail: expect.stringContaining("xos_get")
    })
    expect(server.writes()).toHaveLength(1)
  })

  test("to an update whose tag was stale all along is still a 412", async () => {
    const server = await served(ALL_WRITES)
    const args = await renaming(server)
    server.sandbox.update("calendars", args.id, { name: "Renamed" })
    server.inject(isWrite, { kind: "dropAfter" })
    expect(await server.error("xos_update", args)).toMatchObject({ status: 412 })
  })

  test("to a delete of a row that never existed is not a success", async () => {
    const { error, inject } = await served(ALL_WRITES)
    inject(isWrite, { kind: "dropAfter" })
    expect((await error("xos_delete", { resource: "calendars", id: crypto.randomUUID() })).error).toBe(
      "outcome_unknown"
    )
  })
})

test("a write's 500 is not retried, and warns that part of it may have happened", async () => {
  const { error, inject, writes } = await served(ALL_WRITES)
  inject(isWrite, { kind: "status", status: 500 })
  expect(await error("xos_create", { resource: "calendars", body: CALENDAR })).toMatchObject({
    status: 500,
    detail: expect.stringContaining("part of it may have happened")
  })
  expect(writes()).toHaveLength(1)
})

test("an update whose row cannot be read first goes ahead, and says that it cannot be undone", async () => {
  const server = await served(ALL_WRITES)
  const args = await renaming(server)
  server.inject(isApi, { kind: "status", status: 500 })
  const { change_id, note } = await server.ok("xos_update", args)
  expect(note).toContain("cannot be undone")
  expect(await server.ok("xos_plan", { undo: change_id })).toMatchObject({ writes: 0, irreversible: [{ id: args.id }] })
})

describe("--max-writes", () => {
  test("it counts rows, bulk rows too, and neither retries, replays, previews nor refusals", async () => {
    const { error, inject, ok, sandbox, writes } = await served([...ALL_WRITES, "--max-writes", "3"])
    const create = { resource: "calendars", body: CALENDAR, idempotency_key: "only-once" }
    const bulk = (count) => ({
      rows: sandbox
        .rows("records")
        .slice(0, count)
        .map(({ id }) => ({ id, set: { due_at: null } }))
    })
    inject(isWrite, { kind: "dropAfter" })
    await ok("xos_create", create)
    await error("xos_create", { resource: "calendars", body: { name: "" } })
    await ok("xos_action", { operation_id: "records.bulkPreview", body: bulk(9) })
    const before = writes().length
    expect((await error("xos_action", { operation_id: "records.bulkUpdate", body: bulk(3) })).error).toBe(
      "write_limit_reached"
    )
    expect(writes()).toHaveLength(before)
    await ok("xos_action", { operation_id: "records.bulkUpdate", body: bulk(2) })
    expect((await ok("xos_create", create)).replayed).toBe(true)
    expect((await error("xos_create", { ...create, idempotency_key: "once-more" })).error).toBe("write_limit_reached")
  })

  test("a refused call does not pay for a parallel one with the same key", async () => {
    const { call, sandbox } = await served([...ALL_WRITES, "--max-writes", "1"], { latencyMs: 20 })
    for (const idempotency_key of ["first-key", "second-key", "third-key"]) {
      await Promise.all(
        [{ name: "" }, CALENDAR].map((body) => call("xos_create", { resource: "calendars", body, idempotency_key }))
      )
    }
    expect(sandbox.rows("calendars").filter(({ name }) => name === "Site")).toHaveLength(1)
  })

  test("parallel calls cannot overrun it", async () => {
    const { call, writes } = await served([...ALL_WRITES, "--max-writes", "5"], { latencyMs: 20 })
    await Promise.all(Array.from({ length: 20 }, () => call("xos_create", { resource: "calendars", body: CALENDAR })))
    expect(writes()).toHaveLength(5)
  })
})

test("under any faults a write is never doubled or misreported, and is unknown only when it cannot be known", async () => {
  const { sandbox } = await world({ rateLimit: UNLIMITED })
  const { call, close } = await inProcess(
    sandbox,
    { write: ["all"], allowDelete: true, timeoutSeconds: 1 },
    { around: movableClock({ haste: 20 }).layer }
  )
  const FAULTS = {
    dropBefore: { kind: "dropBefore" },
    dropAfter: { kind: "dropAfter" },
    stallBefore: { kind: "stall", ms: 1300, when: "before" },
    stallAfter: { kind: "stall", ms: 1300, when: "after" },
    429: { kind: "status", status: 429, retryAfter: 1 },
    502: { kind: "status", status: 502 },
    "502after": { kind: "status", status: 502, when: "after" },
    500: { kind: "status", status: 500 },
    stillRunning: { kind: "stillRunning" }
  }
  const versionOf = ({ updated_at }) => Buffer.from(updated_at).toString("base64url")
  const WRITES = {
    create: (mark) => ({ mark, call: ["xos_create", { resource: "calendars", body: { ...CALENDAR, name: mark } }] }),
    update: (name, row = sandbox.insert("calendars", CALENDAR)) => ({
      mark: row.id,
      call: ["xos_update", { resource: "calendars", id: row.id, body: { name }, if_match: versionOf(row) }]
    }),
    delete: (_, { id } = sandbox.insert("calendars", CALENDAR)) => ({
      mark: id,
      call: ["xos_delete", { resource: "calendars", id }]
    }),
    action: (_, { id } = sandbox.insert("records", { ...template, record_key: crypto.randomUUID() })) => ({
      mark: id,
      call: ["xos_action", { operation_id: "records.duplicate", id }]
    })
  }
  const { id: _id, ...template } = sandbox.rows("records")[0]
  const markOf = ({ body, url }) => /[\da-f-]{36}/.exec(url)?.[0] ?? body.name
  const scripts = new Map()
  sandbox.setFaults((request) => (isWrite(request) ? FAULTS[scripts.get(markOf(request)).shift()] : undefined))

  const cases = fc.sample(
    fc.tuple(
      fc.constantFrom(...Object.keys(WRITES)),
      fc.array(fc.constantFrom(...Object.keys(FAULTS)), { minLength: 1, maxLength: 4 })
    ),
    { seed: 3, numRuns: 1000 }
  )
  const runs = []
  const waiting = cases.entries()
  await Promise.all(
    Array.from({ length: 32 }, async () => {
      for (const [index, [kind, script]] of waiting) {
        const write = WRITES[kind](`run ${index}`)
        scripts.set(write.mark, [...script])
        runs.push({ kind, script, mark: write.mark, outcome: await call(...write.call) })
      }
    })
  )
  // A stalled request may still commit after its call has ended.
  await new Promise((resolve) => setTimeout(resolve, 1500))
  await close()

  const commits = sandbox.requests.filter(({ committed }) => committed).map(markOf)
  const wrong = runs.filter(({ mark, outcome: { body, kind }, script }) => {
    const count = commits.filter((committed) => committed === mark).length
    if (kind === "ok") return count !== 1
    // Only a write that never got a clean answer may be unknown: its retries ran out, or a 500 ended them.
    if (body.error === "outcome_unknown") return count > 1 || !(script.length === 4 || script.slice(1).includes("500"))
    return count !== 0 || ![429, 500].includes(body.status)
  })
  expect(wrong).toEqual([])
  expect(new Set(runs.map(({ kind, script }) => `${kind} ${script[0]}`)).size).toBe(4 * 9)
  expect(new Set(runs.map(({ outcome }) => outcome.body.error ?? "ok"))).toEqual(
    new Set(["ok", "api_error", "outcome_unknown"])
  )
}, 120_000)
