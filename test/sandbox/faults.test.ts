import { expect, it, vi } from "vitest"
import type { Fault } from "../../src/sandbox/index.ts"
import { CALENDAR, connect } from "./client.ts"

const KEY = "one-key-only"

const connectWithOneFault = async (fault: Fault) => {
  const client = await connect()
  const faults = [fault]
  client.sandbox.clear("calendars")
  client.sandbox.setFaults(() => faults.pop())
  return client
}

it.each<{ fault: Fault; first: number | "dropped"; replayed: boolean; rows: number }>([
  { fault: { kind: "dropBefore" }, first: "dropped", replayed: false, rows: 1 },
  { fault: { kind: "dropAfter" }, first: "dropped", replayed: true, rows: 1 },
  { fault: { kind: "stillRunning" }, first: 409, replayed: false, rows: 1 },
  { fault: { kind: "status", status: 503 }, first: 503, replayed: false, rows: 1 },
  { fault: { kind: "status", status: 504, when: "after" }, first: 504, replayed: true, rows: 1 },
  { fault: { kind: "status", status: 500, when: "after" }, first: 500, replayed: false, rows: 2 },
  { fault: { kind: "stall", ms: 5, when: "after" }, first: 201, replayed: true, rows: 1 }
])("a create and its retry after $fault leave $rows", async ({ fault, ...expected }) => {
  const { post, sandbox } = await connectWithOneFault(fault)
  const first = await post("/calendars", CALENDAR, KEY).then(
    ({ status }) => status,
    () => "dropped"
  )
  const replayed = (await post("/calendars", CALENDAR, KEY)).headers.has("idempotent-replayed")
  expect({ first, replayed, rows: sandbox.rows("calendars").length }).toEqual(expected)
  expect(sandbox.requests.filter((request) => request.committed)).toHaveLength(expected.rows)
  expect(sandbox.stats.aborted).toBe(0)
})

it("holds the key through a stall, and commits after the client has gone", async () => {
  const { post, sandbox, send } = await connectWithOneFault({ kind: "stall", ms: 1000, when: "before" })
  const client = new AbortController()
  const abandoned = send("POST", "/calendars", CALENDAR, { "idempotency-key": KEY }, client.signal)
  await vi.waitFor(() => expect(sandbox.requests).toHaveLength(1), { interval: 5 })
  client.abort()
  await expect(abandoned).rejects.toThrow()
  expect((await post("/calendars", CALENDAR, KEY)).body.detail).toContain("still running")
  await vi.waitFor(() => expect(sandbox.requests[0]?.committed).toBe(true), { timeout: 10_000 })
  expect((await post("/calendars", CALENDAR, KEY)).headers.get("idempotent-replayed")).toBe("true")
  expect(sandbox.stats.aborted).toBe(1)
})

it("fails as the API with a problem, and as a gateway with a page", async () => {
  const { get, sandbox } = await connect()
  sandbox.setFaults(({ operationId }) => ({ kind: "status", status: operationId ? 429 : 502, retryAfter: 7 }))
  const [limited, gateway] = [await get("/me"), await get("/openapi.json")]
  expect([limited.body.type, limited.headers.get("retry-after")]).toEqual(["/problems/rate-limited", "7"])
  expect([gateway.status, gateway.headers.get("content-type")]).toEqual([502, "text/html"])
})

it("sends a raw answer, or half of one until it is closed", async () => {
  const { get, sandbox } = await connect()
  sandbox.setFaults(({ url }) => ({ kind: "raw", status: 200, body: "12345678", stallBody: url.endsWith("/half") }))
  expect((await get("/me")).text).toBe("12345678")
  const reader = (await fetch(`${sandbox.baseUrl}/half`)).body?.getReader()
  expect(Buffer.from((await reader?.read())?.value).toString()).toBe("1234")
  await sandbox.close()
  await expect(reader?.read()).rejects.toThrow()
})

it.each(["gzip", "br"])("compresses with %s when asked to", async (encoding) => {
  const { body, headers } = await (await connect({ compress: true })).get("/projects", { "accept-encoding": encoding })
  expect([headers.get("content-encoding"), body.data.length]).toEqual([encoding, 3])
})

it("counts requests that it does not record, and delays them side by side", async () => {
  const { get, sandbox } = await connect({ recordRequests: false, latencyMs: 300 })
  await Promise.all([get("/me"), get("/me"), get("/nowhere")])
  expect(sandbox.requests).toEqual([])
  expect(sandbox.stats).toMatchObject({ requests: 3, aborted: 0, peakInFlight: 3 })
})
