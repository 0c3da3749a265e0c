import { describe, expect, test } from "vitest"
import { ALL_WRITES } from "./support/connect.ts"
import { CALENDAR, isApi, isWrite, served } from "./support/harness.ts"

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
  await ok("xos_action", { operation_id: "permitRequirements.track", id: row("permitRequirements").id })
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

  test("followed by a 409 in another language is in doubt: it may mean still running", async () => {
    const { error, inject } = await served([...ALL_WRITES, "--locale", "es-US"])
    inject(isWrite, { kind: "dropAfter" }, { kind: "raw", status: 409, body: '{"detail":"Sigue en curso."}' })
    expect(await error("xos_create", { resource: "calendars", body: CALENDAR })).toMatchObject({
      status: 409,
      in_doubt: true
    })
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

test("an update is not sent while reading its row fails", async () => {
  const server = await served(ALL_WRITES)
  const args = await renaming(server)
  server.inject(isApi, { kind: "status", status: 500 })
  expect(await server.error("xos_update", args)).toMatchObject({ status: 500 })
  expect(server.writes()).toEqual([])
  const { change_id } = await server.ok("xos_update", args)
  expect((await server.ok("xos_plan", { undo: change_id })).writes).toBe(1)
})

test("an update whose row XOS refuses to show goes ahead, and says that it cannot be undone", async () => {
  const server = await served(ALL_WRITES)
  const args = await renaming(server)
  server.inject(isApi, { kind: "status", status: 404 })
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
    await Promise.all(
      Array.from({ length: 20 }, (_, at) =>
        call("xos_create", { resource: "calendars", body: { ...CALENDAR, name: `Site ${at}` } })
      )
    )
    expect(writes()).toHaveLength(5)
  })
})
