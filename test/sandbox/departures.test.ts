import { describe, expect, it } from "vitest"
import type { Departures } from "../../src/sandbox/index.ts"
import { CALENDAR, type Client, connect, ids } from "./client.ts"

const NOON = "2027-01-01T12:00:00Z"

/** Three calendars, made in the order B, C, A. The first two share an instant, and the last has no project. */
const withCalendars = async () => {
  const client = await connect({ festival: false })
  const project_id = client.row("projects").id
  client.sandbox.insert("calendars", { name: "B", project_id, created_at: NOON })
  client.sandbox.insert("calendars", { name: "C", project_id, created_at: NOON })
  client.sandbox.insert("calendars", { name: "A", created_at: "2027-01-01T13:00:00Z" })
  return client
}

type Probe = (client: Client) => Promise<unknown>

/** The names that a list gives, or its status. */
const listed =
  (query: string): Probe =>
  async ({ get }) => {
    const { body, status } = await get(`/calendars?${query}`)
    return status === 200 ? body.data.map((row) => row.name).join("") : status
  }

const read =
  (index: number, query: string, field: string): Probe =>
  async ({ get, row }) => {
    const { body, status } = await get(`/calendars/${row("calendars", index).id}?${query}`)
    return status === 200 ? body[field] : status
  }

/** The status, and the fields of the stored row that changed. */
const patched =
  (body: object, ifMatch = "*"): Probe =>
  async ({ patch, row }) => {
    const before = row("calendars")
    const { status } = await patch(`/calendars/${before.id}`, body, ifMatch)
    return [status, ...Object.keys(before).filter((name) => before[name] !== row("calendars")[name])].join(" ")
  }

const created: Probe = async ({ post, sandbox }) => [
  (await post("/calendars", CALENDAR)).status,
  sandbox.rows("calendars").length
]

const deleted: Probe = async ({ row, sandbox, send }) => [
  (await send("DELETE", `/calendars/${row("calendars").id}`)).status,
  sandbox.rows("calendars").length
]

const restored: Probe = async ({ get, post, row, send }) => {
  const { id } = row("calendars")
  await send("DELETE", `/calendars/${id}`)
  const inTrash = (await get("/trash")).body.data.length
  const { body } = await post("/trash/restore", { subject_urn: `urn:xpms:calendars:${id}` })
  return [inTrash, body.rule ?? body.rows_restored]
}

const paged: Probe = async ({ pageThrough }) =>
  (await pageThrough("/calendars?limit=1")).map((row) => row.name).join("")
const hasCursor: Probe = async ({ get }) => (await get("/calendars?limit=3")).body.next_cursor !== null

const MOVED = "200 updated_at updated_by"
const STALE = 'W/"stale"'

it.each<[Departures, Probe, unknown, unknown]>([
  [{ ignoresFilters: true }, listed("filter[name][eq]=A"), "A", "BCA"],
  [{ ignoresFilters: { fields: ["name"] } }, listed("filter[name][eq]=B&filter[project_id][is_null]=false"), "B", "BC"],
  [{ ignoresFilters: { operators: ["ne"] } }, listed("filter[name][ne]=B&filter[name][gt]=A"), "C", "BC"],
  [{ ignoresFilters: { except: { name: ["gt"] } } }, listed("filter[name][ne]=B&filter[name][gt]=A"), "C", "BC"],
  [{ ignoresFilters: { except: { name: ["eq=A"] } } }, listed("filter[name][eq]=B"), "B", "BCA"],
  [{ ignoresSort: true }, listed("sort=name"), "ABC", "BCA"],
  [{ ignoresFields: true }, listed("fields=time_zone"), "", "BCA"],
  [{ ignoresFields: true }, read(0, "fields=time_zone", "name"), undefined, "B"],
  [{ onlyEqFilters: ["name"] }, listed("filter[name][in]=A"), "A", 400],
  [{ onlyEqFilters: ["time_zone"] }, listed("filter[name][eq]=A"), "A", 400],
  [{ onlyFiltersAndSortsBy: ["name"] }, listed("filter[id][is_null]=false"), "BCA", 400],
  [{ onlyFiltersAndSortsBy: ["name"] }, listed("sort=id"), "BCA", 400],
  [{ derivedFields: ["name"] }, listed("filter[name][eq]=A"), "A", 400],
  [{ derivedFields: ["name"] }, listed("sort=name"), "ABC", 400],
  [{ filterSpellings: { name: { A: "Alpha" } } }, listed("filter[name][eq]=A"), "A", 422],
  [{ filterSpellings: { name: { A: "Alpha" } } }, listed("filter[name][eq]=Alpha"), "", "A"],
  [{ changesWithFields: { name: { needs: ["time_zone"] } } }, read(0, "fields=name", "name"), "B", null],
  [{ changesWithFields: { name: { needs: ["time_zone"], otherwise: "error" } } }, listed("fields=name"), "BCA", 422],
  [{ emptyForNull: ["project_id"] }, read(2, "", "project_id"), null, ""],
  [{ readsAsNull: ["name"] }, read(0, "", "name"), "B", null],
  [{ timeOnlyCursor: true }, paged, "BCA", "BA"],
  [{ timeOnlyCursor: true }, hasCursor, false, true],
  [{ requiredFilter: "name" }, listed("filter[name][ne]=A"), "BC", 400],
  [{ hiddenRows: { name: ["C"] } }, listed(""), "BCA", "BA"],
  [{ longestInFilter: 4 }, listed("filter[name][in]=A,B"), "BA", 500],
  [{ ignoresIfMatch: true }, patched({ name: "D" }, STALE), "412", `${MOVED} name`],
  [{ ignoresIfMatch: ["name"] }, patched({ name: "D" }, STALE), "412", `${MOVED} name`],
  [{ versionStandsStill: true }, patched({ name: "D" }), `${MOVED} name`, "200 name"],
  [{ versionStandsStill: ["name"] }, patched({ name: "D" }), `${MOVED} name`, "200 name"],
  [{ patchDropsNulls: true }, patched({ project_id: null }), `${MOVED} project_id`, "200"],
  [
    { patchDropsFields: ["name"] },
    patched({ name: "D", time_zone: "UTC" }),
    `${MOVED} name time_zone`,
    `${MOVED} time_zone`
  ],
  [{ patchBlanksFields: ["name"] }, patched({}), "200", `${MOVED} name`],
  [{ failsAfterWrite: true }, created, [201, 4], [400, 4]],
  [
    { failsAfterWrite: { verbs: ["update"], rule: "late" } },
    patched({ name: "D" }),
    `${MOVED} name`,
    "422 updated_at updated_by name"
  ],
  [{ silentDelete: true }, deleted, [204, 2], [204, 3]],
  [{ notRestorable: true }, restored, [1, 1], [0, "trash_not_restorable"]]
])("%j changes what the API does (%#)", async (switches, probe, without, withIt) => {
  const [plain, departing] = [await withCalendars(), await withCalendars()]
  departing.sandbox.setDepartures("calendars", switches)
  expect([await probe(plain), await probe(departing)]).toEqual([without, withIt])
})

it("leaves alone what a narrow switch does not name", async () => {
  const client = await withCalendars()
  client.sandbox.setDepartures("calendars", {
    onlyEqFilters: ["name"],
    requiredFilter: "name",
    hiddenRows: { name: ["C"] },
    changesWithFields: { name: { needs: ["time_zone"] } },
    ignoresIfMatch: ["name"],
    versionStandsStill: ["name"]
  })
  expect(await listed("filter[name][eq]=A&fields=name,time_zone")(client)).toBe("A")
  expect(await read(1, "", "name")(client)).toBe("C")
  expect(await patched({ name: "D", time_zone: "UTC" }, STALE)(client)).toBe("412")
  expect(await patched({ name: "D", time_zone: "UTC" })(client)).toBe(`${MOVED} name time_zone`)
})

describe("switches", () => {
  const SENT = "/purchase-orders?filter[sent_at][is_null]=false"

  it("lie over the real departures, which false turns off and undefined brings back", async () => {
    const { get, sandbox } = await connect({ departures: { purchaseOrders: { ignoresSort: true } } })
    expect((await get("/purchase-orders?sort=-po_number")).body.data[0].po_number).toBe(1001)
    expect((await get(SENT)).status).toBe(400)
    sandbox.setDepartures("purchaseOrders", { derivedFields: false })
    expect(ids((await get(SENT)).body.data)).toEqual(ids(sandbox.rows("purchaseOrders").filter((row) => row.sent_at)))
    sandbox.setDepartures("purchaseOrders", undefined)
    expect((await get(SENT)).status).toBe(400)
    expect((await get("/purchase-orders?sort=-po_number")).body.data[0].po_number).toBe(1030)
  })

  it("are all off without realDepartures", async () => {
    expect((await (await connect({ realDepartures: false })).get(SENT)).status).toBe(200)
  })

  it("name a resource that exists", async () => {
    await expect(connect({ departures: { tasks: {} } })).rejects.toThrow("no resource named tasks")
  })
})
