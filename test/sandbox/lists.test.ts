import { describe, expect, it } from "vitest"
import type { Row } from "../../src/sandbox/index.ts"
import { connect, ids } from "./client.ts"

const instant = (value: unknown) => Date.parse(String(value))

describe("filters", () => {
  it.each<[string, (row: Row) => boolean]>([
    ["filter[record_state][eq]=In Review", (row) => row.record_state === "In Review"],
    [
      "filter[record_state][in]=Ready, Blocked",
      (row) => row.record_state === "Ready" || row.record_state === "Blocked"
    ],
    ["filter[blocker_text][ne]=Rain", (row) => row.blocker_text !== null],
    [
      "filter[phase_code][gt]=ADV&filter[phase_code][lte]=ENG",
      (row) => ["BLD", "ENG"].includes(String(row.phase_code))
    ],
    ["filter[due_at][is_null]=true", (row) => row.due_at === null],
    ["filter[title][contains]=LOAD-IN", (row) => String(row.title).startsWith("Load-in: ")],
    [
      "filter[starts_at][gte]=2027-06-15T08:00:00-04:00",
      (row) => instant(row.starts_at) >= instant("2027-06-15T12:00Z")
    ],
    ["filter[xyz][eq]=X&filter[xyz][eq]=Y", (row) => row.xyz === "Y"],
    ["xyz=X", () => true]
  ])("%s", async (query, matches) => {
    const { pageThrough, sandbox } = await connect()
    const expected = sandbox.rows("records").filter(matches)
    expect(expected.length).toBeGreaterThan(0)
    expect(ids(await pageThrough(`/records?limit=40&${query}`))).toEqual(ids(expected))
  })

  it("see writes made since the last page", async () => {
    const { get, row, sandbox } = await connect()
    const query = "/records?filter[wbs_code][eq]=1.2"
    expect((await get(query)).body.data).toEqual([])
    await get("/records?sort=title")
    const changed = sandbox.update("records", String(row("records", 7).id), { wbs_code: "1.2", title: "A first" })
    expect((await get(query)).body.data).toEqual([changed])
    expect((await get("/records?sort=title&limit=1")).body.data).toEqual([changed])
    sandbox.update("records", String(changed.id), { wbs_code: null })
    expect((await get(query)).body.data).toEqual([])
  })
})

it.each([
  ["limit=201", 422, "/query/limit"],
  ["fields=id, title", 422, "/query/fields"],
  ["filter[title][like]=x", 422, "/query/filter/title/like"],
  ["filter[title]=x", 422, "/query/filter/title"],
  ["filter[project_id][eq]=nope", 422, ""],
  ["filter[record_state][eq]=active", 422, ""],
  ["fields=nope", 400, undefined],
  ["sort=nope", 400, undefined],
  ["cursor=nope", 400, undefined],
  ["filter[nope][eq]=1", 400, undefined],
  ["filter[due_at][is_null]=yes", 400, undefined],
  ["filter[due_at][gt]=2027-02-30", 500, undefined],
  ["filter[due_at][contains]=2027", 500, undefined]
])("?%s gives %i", async (query, status, pointer) => {
  const { body } = await (await connect()).get(`/records?${query}`)
  expect([body.status, (body.errors as Array<Row> | undefined)?.[0]?.pointer]).toEqual([status, pointer])
})

describe("cursors", () => {
  it("yield every row once when the sort has ties but no nulls", async () => {
    const { pageThrough, sandbox } = await connect()
    const key = (row: Row) => `${"ZYX".indexOf(String(row.xyz))} ${row.id}`
    const expected = sandbox.rows("records").sort((left, right) => (key(left) < key(right) ? -1 : 1))
    expect(ids(await pageThrough("/records?sort=-xyz&limit=7"))).toEqual(ids(expected))
  })

  it("lose the rows whose sort value is null", async () => {
    const { pageThrough, sandbox } = await connect()
    const dated = sandbox.rows("records").filter((row) => row.due_at !== null)
    expect(new Set(ids(await pageThrough("/records?sort=due_at&limit=50")))).toEqual(new Set(ids(dated)))
    // Descending, nulls come first, and nothing follows a cursor that ends on one.
    expect((await pageThrough("/records?sort=-due_at&limit=5")).map((row) => row.due_at)).toEqual(Array(5).fill(null))
  })

  it("carry no filter, and refuse another sort", async () => {
    const { get } = await connect()
    const { next_cursor } = (await get("/records?filter[xyz][eq]=X&limit=2")).body
    expect((await get(`/records?cursor=${next_cursor}&limit=3`)).body.data.map((row) => row.xyz)).toEqual([
      "Y",
      "Z",
      "X"
    ])
    expect((await get(`/records?cursor=${next_cursor}&sort=title`)).status).toBe(400)
  })

  it("are null exactly on the last page", async () => {
    const { get } = await connect()
    expect((await get("/projects?limit=3")).body.next_cursor).toBeNull()
    expect((await get("/projects?limit=2")).body.next_cursor).toEqual(expect.any(String))
  })

  it("page through a scaled table", async () => {
    const { pageThrough } = await connect({ rows: { records: 20_000 } })
    const rows = await pageThrough("/records?limit=200&sort=-title&fields=title&filter[record_class][eq]=Work")
    expect([rows.length, new Set(ids(rows)).size]).toEqual([20_000, 20_000])
  })
})

it("always includes the key in fields", async () => {
  const { data } = (await (await connect()).get("/advance-allocations?fields=item_name")).body
  expect(Object.keys(data[0] ?? {})).toEqual(["allocation_id", "item_name"])
})

it("hides archived rows unless asked", async () => {
  const { get, row } = await connect()
  const { id } = row("vendors", 10)
  expect(ids((await get("/vendors")).body.data)).not.toContain(id)
  expect((await get("/vendors?archived=include")).body.data).toHaveLength(12)
  const { data } = (await get("/vendors?archived=only")).body
  expect(ids(data)).toEqual([id])
  expect(data[0]).not.toHaveProperty("archived_at")
})

it("masks some pay rates, though they are stored in full", async () => {
  const { get, sandbox } = await connect()
  const rates = (await get("/pay-rates")).body.data.map((row) => row.rate_minor)
  const masked = { masked: true, reason: "Requires data.restricted.read.payroll." }
  expect(rates).toEqual(expect.arrayContaining([masked, null, expect.any(Number)]))
  expect(sandbox.rows("payRates").map((row) => row.rate_minor)).not.toContainEqual(masked)
})

it("finds rows by natural, integer and nested keys, and lets a literal segment win", async () => {
  const { get, row } = await connect()
  expect((await get("/canon/record-states/In%20Review")).body.record_state).toBe("In Review")
  expect((await get("/canon/assertion-ranks/2")).body.rank).toBe(2)
  expect((await get("/canon/assertion-ranks/two")).body.errors).toMatchObject([{ pointer: "/params/rank" }])
  expect((await get("/canon/elements/resolve")).body.errors).toMatchObject([{ pointer: "/query/query" }])
  expect((await get("/canon/elements/resolve?query=unicorn")).body.refusal).toBe("NO_ANSWER")
  expect((await get("/canon/phases?generation=0")).status).toBe(307)
  expect((await get("/objects/radios")).body.data).toHaveLength(2)
  expect((await get("/objects/tents")).body.data).toEqual([])
  expect((await get(`/objects/tents/${row("objects").id}`)).status).toBe(404)
})
