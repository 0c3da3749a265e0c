import { randomUUID } from "node:crypto"
import { describe, expect, it } from "vitest"
import { CALENDAR, connect, ids } from "./client.ts"

describe("the order of checks", () => {
  it("puts the credential and its scope before the rate limit", async () => {
    const { get } = await connect({ scopes: ["projects"], rateLimit: { limit: 2, windowSeconds: 60 } })
    const stranger = await get("/projects", { authorization: "Bearer xos_live_wrong" })
    expect([stranger.status, stranger.headers.get("www-authenticate")]).toEqual([401, 'Bearer realm="xos"'])
    const unscoped = await get("/budgets")
    expect(unscoped.body).toMatchObject({
      status: 401,
      detail: expect.stringMatching(/scopes do not include finance.*budgets\.list/)
    })
    expect(unscoped.headers.get("ratelimit-limit")).toBeNull()

    expect((await get("/projects?limit=0")).headers.get("ratelimit-remaining")).toBe("1")
    expect((await get("/projects")).status).toBe(200)
    const limited = await get("/projects?limit=0")
    expect(limited.body.type).toBe("/problems/rate-limited")
    expect(Number(limited.headers.get("retry-after"))).toBeGreaterThan(0)
    expect(limited.headers.get("x-request-id")).toMatch(/^[0-9a-f-]{36}$/)
  })

  it("puts the body before If-Match, and both before the row", async () => {
    const { patch } = await connect()
    const path = `/calendars/${randomUUID()}`
    expect((await patch(path, { name: 7 }, null)).body.errors).toMatchObject([{ pointer: "/name" }])
    expect((await patch(path, { name: "A" }, null)).status).toBe(428)
    expect((await patch(path, { name: "A" })).status).toBe(404)
  })

  it("needs a key and a JSON body on a POST", async () => {
    const { post, send } = await connect()
    expect((await send("POST", "/calendars", CALENDAR)).status).toBe(400)
    expect((await post("/calendars", CALENDAR, "short")).body.errors).toMatchObject([
      { pointer: "/headers/Idempotency-Key" }
    ])
    expect((await post("/calendars", "{")).status).toBe(400)
    expect((await post("/calendars")).status).toBe(400)
    expect((await post("/calendars", { name: "A" })).body.errors).toMatchObject([{ pointer: "/time_zone" }])
  })
})

describe("versions", () => {
  it("accept the tag of updated_at once, and never the hash form", async () => {
    const { get, patch, row } = await connect()
    const { id, updated_at } = row("calendars")
    const path = `/calendars/${id}`
    const tag = (await get(path)).headers.get("etag")
    const hashTag = (await get(`${path}?fields=name`)).headers.get("etag")
    expect(tag).toBe(`W/"${Buffer.from(String(updated_at)).toString("base64url")}"`)
    expect(hashTag).toMatch(/^W\/"h[\w-]{22}"$/)

    expect((await patch(path, { name: "A" }, hashTag)).status).toBe(412)
    expect((await patch(path, { name: "A" }, tag?.slice(3, -1))).status).toBe(412)
    expect((await patch(path, { name: "A" }, tag?.slice(2))).status).toBe(200)
    expect((await patch(path, { name: "B" }, tag)).status).toBe(412)
  })

  it("rise strictly, with microseconds, even from a stamp in the future", async () => {
    const { sandbox } = await connect()
    for (const updated_at of [undefined, "2999-01-01T00:00:00Z"]) {
      const id = String(sandbox.insert("calendars", { updated_at }).id)
      const stamps = Array.from({ length: 50 }, () => String(sandbox.update("calendars", id, {}).updated_at))
      expect(stamps).toEqual([...new Set(stamps)].sort())
      for (const stamp of stamps) expect(stamp).toMatch(/:\d\d\.\d{6}\+00:00$/)
    }
  })
})

it("drops unknown and read-only names without a word", async () => {
  const { patch, row, sandbox } = await connect()
  const before = row("records")
  const { body, status } = await patch(`/records/${before.id}`, { record_state: "Complete", titel: "Typo" })
  expect([status, body, sandbox.requests.at(-1)?.committed]).toEqual([200, before, false])
})

it("respells instants, and clears with null", async () => {
  const { patch, row } = await connect()
  const { body } = await patch(`/records/${row("records").id}`, {
    starts_at: "2027-06-14T09:00:00.250-04:00",
    due_at: null
  })
  expect(body).toMatchObject({ starts_at: "2027-06-14T13:00:00.25+00:00", due_at: null })
})

it("keeps foreign keys, unique values and fixed fields", async () => {
  const { patch, post, row } = await connect()
  expect((await post("/calendars", { ...CALENDAR, project_id: randomUUID() })).body.errors).toMatchObject([
    { pointer: "" }
  ])
  expect((await post("/projects", { ...CALENDAR, project_key: "HARBOR-27" })).status).toBe(409)
  expect((await patch(`/projects/${row("projects").id}`, { project_key: "HARBOR-27" })).status).toBe(200)
  expect((await patch(`/budgets/${row("budgets").id}`, { currency_code: "EUR" })).body.rule).toBe("field_immutable")
})

it("works out the columns that a new row does not give", async () => {
  const { post, row } = await connect()
  const node = row("scopeNodes", -1)
  const record = { record_kind: "Task", title: "A", phase_code: "SCP", xyz: "X", external_visibility: [] }
  const created = await post("/records", { ...record, scope_node_id: node.id })
  expect(created.body).toMatchObject({ project_id: node.project_id, record_key: "REC-301", record_state: "Proposed" })
  const line = await post("/po-lines", { purchase_order_id: row("purchaseOrders").id, description: "A", quantity: 1 })
  expect(line.body).toMatchObject({ line_number: 5, unit_price_minor: null, acquisition_kind: "Purchase" })
})

it("checks a recursive body to any depth", async () => {
  const { post } = await connect()
  const nested = (operator: string) => ({
    name: "A",
    trigger_event: "record.updated",
    actions: [{ type: "notify" }],
    conditions: { match: "all", conditions: [{ match: "any", conditions: [{ field: "xyz", operator, value: "X" }] }] }
  })
  expect((await post("/automations", nested("eq"))).status).toBe(201)
  expect((await post("/automations", nested("like"))).status).toBe(422)
})

describe("idempotency", () => {
  it("replays the same validated body, and refuses another", async () => {
    const { post, sandbox } = await connect()
    const first = await post("/calendars", CALENDAR, "one-key-only")
    const again = await post(
      "/calendars",
      { time_zone: CALENDAR.time_zone, name: CALENDAR.name, extra: 1 },
      "one-key-only"
    )
    expect([again.status, again.text, again.headers.get("idempotent-replayed")]).toEqual([201, first.text, "true"])
    expect(sandbox.requests.map((request) => request.committed)).toEqual([true, false])
    const other = await post("/calendars", { ...CALENDAR, name: "B" }, "one-key-only")
    expect(other.body).toMatchObject({ status: 409, detail: expect.stringContaining("different request body") })
  })

  it("frees the key after a failure", async () => {
    const { post } = await connect()
    expect((await post("/calendars", { ...CALENDAR, project_id: randomUUID() }, "one-key-only")).status).toBe(422)
    expect((await post("/calendars", CALENDAR, "one-key-only")).status).toBe(201)
  })
})

it("trashes a row with its children, and restores them together", async () => {
  const { get, post, row, sandbox, send } = await connect()
  const { id } = row("budgets")
  const lines = sandbox.rows("budgetLines")
  const owned = lines.filter((line) => line.budget_id === id).length
  expect((await send("DELETE", `/budgets/${id}`)).status).toBe(204)
  expect((await send("DELETE", `/budgets/${id}`)).status).toBe(404)
  expect(sandbox.rows("budgetLines")).toHaveLength(lines.length - owned)

  const subject_urn = `urn:xpms:budgets:${id}`
  expect((await get("/trash")).body.data).toMatchObject([{ subject_urn }])
  expect((await post("/trash/restore", { subject_urn })).body.rows_restored).toBe(owned + 1)
  expect(new Set(ids(sandbox.rows("budgetLines")))).toEqual(new Set(ids(lines)))
  expect((await post("/trash/restore", { subject_urn })).status).toBe(404)
})

it("tells who changed which field, newest first", async () => {
  const { get, patch, row, sandbox } = await connect()
  const { id, title } = row("records")
  await patch(`/records/${id}`, { title: "Mine" })
  sandbox.update("records", String(id), { title: "Theirs" })
  expect((await get(`/records/${id}/field-history`)).body.data).toMatchObject([
    { actor_name: "Sample Buyer", changes: [{ field: "title", old_value: "Mine", new_value: "Theirs" }] },
    { actor_name: "Demo Producer", changes: [{ field: "title", old_value: title, new_value: "Mine" }] },
    { operation: "insert" }
  ])
})
