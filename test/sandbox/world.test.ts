import { describe, expect, it } from "vitest"
import type { InstantFault } from "../../src/sandbox/types.ts"
import { createWorld } from "../../src/sandbox/world.ts"
import { CALENDAR, connect, ids } from "./client.ts"

const START = Date.UTC(2027, 0, 4)

const smallWorld = (options = {}) => {
  const clock = { ms: START }
  const world = createWorld({ now: () => clock.ms, festival: false, ...options })
  const create = (key: string, fault?: InstantFault) =>
    world.handle(
      {
        method: "POST",
        url: "http://xos.test/v1/calendars",
        headers: {
          Authorization: `Bearer ${world.apiKey}`,
          "Content-Type": "application/json",
          "Idempotency-Key": key
        },
        body: new TextEncoder().encode(JSON.stringify(CALENDAR))
      },
      fault
    )
  return { clock, world, create }
}

describe("a world", () => {
  it("gives the same answers for the same seed and clock, and other ids for another seed", () => {
    const answer = (seed: number) => smallWorld({ seed }).create("one-key-only").answer
    expect(answer(1)).toEqual(answer(1))
    expect(answer(1)?.body).not.toEqual(answer(2)?.body)
  })

  it("is almost empty without the festival", () => {
    const { world } = smallWorld()
    const counts = ["projects", "scopeNodes", "people", "records"].map((name) => world.rows(name).length)
    expect(counts).toEqual([1, 1, 2, 0])
  })

  it.each<[InstantFault, number | undefined, boolean, number]>([
    [{ kind: "dropBefore" }, undefined, false, 1],
    [{ kind: "dropAfter" }, undefined, true, 1],
    [{ kind: "stillRunning" }, 409, false, 1],
    [{ kind: "status", status: 429 }, 429, false, 1],
    [{ kind: "status", status: 502, when: "after" }, 502, true, 1],
    [{ kind: "status", status: 400, when: "after" }, 400, true, 2]
  ])("honours %o", (fault, status, committed, rowsAfterRetry) => {
    const { create, world } = smallWorld()
    const first = create("one-key-only", fault)
    expect([first.answer?.status, first.committed, first.operationId]).toEqual([status, committed, "calendars.create"])
    create("one-key-only")
    expect(world.rows("calendars")).toHaveLength(rowsAfterRetry)
  })

  it("opens rate windows and forgets keys by its own clock", () => {
    const { clock, create, world } = smallWorld({ rateLimit: { limit: 1, windowSeconds: 60 } })
    expect([create("one-key-only").answer?.status, create("one-key-only").answer?.status]).toEqual([201, 429])
    clock.ms += 60_000
    expect(create("one-key-only").answer?.headers["Idempotent-Replayed"]).toBe("true")
    clock.ms += 24 * 60 * 60_000
    create("one-key-only")
    expect(world.rows("calendars")).toHaveLength(2)
  })

  it("makes version 7 ids that rise, even when the clock stands or goes back", () => {
    const { clock, world } = smallWorld()
    const made = Array.from({ length: 3000 }, (_, index) => {
      if (index === 2000) clock.ms -= 3_600_000
      return String(world.insert("calendars", {}).id)
    })
    expect(made).toEqual([...new Set(made)].sort())
    expect(Number.parseInt(made[0].replace("-", "").slice(0, 12), 16)).toBe(START)
    expect(made.filter((id) => !/^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(id))).toEqual(
      []
    )
  })
})

describe("several keys", () => {
  const as = ({ apiKey }) => ({ authorization: `Bearer ${apiKey}` })

  it("act as their own people, within their own scopes, until they are revoked", async () => {
    const { get, row, sandbox, send } = await connect()
    const other = sandbox.addKey({ scopes: ["me", "schedule"] })
    expect((await get("/me", as(other))).body).toMatchObject({ person_id: other.personId, membership_count: 1 })
    expect((await get("/me")).body.person_id).toBe(sandbox.personId)
    const changed = await send("PATCH", `/calendars/${row("calendars").id}`, CALENDAR, {
      ...as(other),
      "if-match": "*"
    })
    expect(changed.body.updated_by).toBe(other.personId)
    expect(sandbox.requests.at(-1)).toMatchObject(other)
    expect((await get("/budgets", as(other))).status).toBe(401)
    sandbox.revokeKey(other.apiKey)
    expect((await get("/me", as(other))).status).toBe(401)
    expect(sandbox.requests.at(-1)).toMatchObject({ apiKey: other.apiKey, personId: undefined })
  })

  it("share a rate limit and replays only within one person", async () => {
    const { sandbox, send } = await connect({ rateLimit: { limit: 2, windowSeconds: 60 } })
    const [rotated, other] = [sandbox.addKey({ personId: sandbox.personId }), sandbox.addKey()]
    const generous = sandbox.addKey({ rateLimit: { limit: 9, windowSeconds: 60 } })
    const answers = []
    for (const key of [sandbox, rotated, rotated, other, generous]) {
      const { headers, status } = await send("POST", "/calendars", CALENDAR, {
        ...as(key),
        "idempotency-key": "one-key-only"
      })
      answers.push([status, headers.has("idempotent-replayed"), headers.get("ratelimit-remaining")])
    }
    expect(answers).toEqual([
      [201, false, "1"],
      [201, true, "0"],
      [429, false, "0"],
      [409, false, "1"],
      [409, false, "8"]
    ])
  })
})

it("lets a colleague delete a row and restore it", async () => {
  const { get, row, sandbox } = await connect()
  const before = row("records")
  sandbox.remove("records", before.id)
  expect((await get(`/records/${before.id}`)).status).toBe(404)
  expect((await get("/trash")).body.data).toMatchObject([{ subject_id: before.id, deleted_by: sandbox.colleagueId }])
  expect(sandbox.restore("records", before.id)).toEqual({ ...before, updated_at: expect.not.stringContaining("2025") })
  expect(() => sandbox.restore("records", before.id)).toThrow(/Trash has no row/)
})

it("finds a range of the sort key in either direction, and keeps its order through writes", async () => {
  const { pageThrough, sandbox } = await connect()
  const all = ids(sandbox.rows("records"))
  const range = `/records?limit=7&filter[id][gt]=${all[20]}&filter[id][lte]=${all[60]}`
  expect(ids(await pageThrough(`${range}&sort=id`))).toEqual(all.slice(21, 61))
  expect(ids(await pageThrough(`${range}&sort=-id`))).toEqual(all.slice(21, 61).reverse())
  sandbox.remove("records", all[30])
  expect(ids(await pageThrough(`${range}&sort=id`))).toEqual(all.slice(21, 61).toSpliced(9, 1))
  sandbox.restore("records", all[30])
  expect(ids(await pageThrough(`${range}&sort=id`))).toEqual(all.slice(21, 61))
})
