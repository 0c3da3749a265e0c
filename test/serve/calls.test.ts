import { describe, expect, it } from "vitest"
import { isApi, isWrite, SHIFT_LOAD_IN } from "../support/harness.ts"
import { company, createCalendar, until } from "./company.ts"
import { send, tokenOf } from "./support.ts"

const YES = { action: "accept", content: { confirm: true } }
const stall = (ms, when = "before") => ({ kind: "stall", ms, when })
const PLANNER = { name: "ana", role: "planner" }

describe("a call over HTTP", () => {
  it("reports progress", async () => {
    const ana = await (await (await company([PLANNER], {}, { latencyMs: 20 })).serveHere()).as("ana")
    const { plan_id } = await ana.ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    const seen = []
    const { applied } = await ana.ok("xos_apply", { plan_id }, { onprogress: (update) => seen.push(update) })
    expect(applied).toBe(120)
    expect(seen.at(-1)).toMatchObject({ total: 120 })
  })

  it("is stopped by a cancellation, and by its client leaving", async () => {
    const { sandbox, sent, serveHere } = await company([PLANNER])
    const server = await serveHere()
    const [client, raw] = [await server.as("ana"), await server.raw("ana")]
    sandbox.setFaults((request) => (isApi(request) ? stall(30_000) : undefined))
    for (const [at, { call }] of [client, raw].entries()) {
      const stop = new AbortController()
      call("xos_list", { resource: "projects" }, { signal: stop.signal }).catch(() => {})
      await until(() => sent().length > at)
      stop.abort()
      await until(() => sandbox.stats.aborted > at && server.events.length > at)
    }
    expect(server.events.map(({ outcome }) => outcome)).toEqual(["cancelled", "cancelled"])
  })

  it("whose result never reached its client is caught when it is repeated", async () => {
    const { inject, serveHere, writes } = await company([PLANNER])
    const server = await serveHere()
    const [raw, ana, leaving] = [await server.raw("ana"), await server.as("ana"), new AbortController()]
    await raw.call("xos_create", createCalendar("Heard"))
    await raw.call("xos_create", createCalendar("Heard"))
    inject(isWrite, stall(300, "after"))
    raw.call("xos_create", createCalendar("Unheard"), { signal: leaving.signal }).catch(() => {})
    await until(() => writes().length === 3)
    leaving.abort()
    await until(() => server.events.length === 3)
    expect((await ana.error("xos_create", createCalendar("Unheard"))).error).toBe("possible_repeat")
    expect(writes()).toHaveLength(3)
  })

  it("asks the person, and writes only on their yes", async () => {
    const { serveHere, writes } = await company([{ name: "ana", role: "careful" }])
    const answers = [{ action: "decline" }, YES]
    const ana = await (await serveHere()).as("ana", { answer: () => answers.shift() })
    expect((await ana.error("xos_create", createCalendar("Site"))).error).toBe("not_confirmed")
    expect(writes()).toEqual([])
    expect((await ana.ok("xos_create", createCalendar("Site"))).data.name).toBe("Site")
  })

  it("takes no one else's answer to its question, and withdraws the question when cancelled", async () => {
    const { serveHere, writes } = await company([
      { name: "ana", role: "careful" },
      { name: "ben", role: "careful", sharesWith: "ana" }
    ])
    const server = await serveHere()
    const [ana, ben] = [await server.as("ana", { answer: () => new Promise(() => {}) }), await server.raw("ben")]
    const [heard, { onmessage }, stop] = [[], ana.transport, new AbortController()]
    ana.transport.onmessage = (message) => heard.push(message) && onmessage(message)
    const asking = ana.call("xos_create", createCalendar("Site"), { signal: stop.signal })
    const { id } = await until(() => heard.find(({ method }) => method === "elicitation/create"))

    expect((await ben.post({ id, result: YES }, { session: ana.transport.sessionId })).status).toBe(404)
    expect((await ben.post({ id, result: YES })).status).toBe(202)
    stop.abort()
    await asking
    await until(() =>
      heard.some(({ method, params }) => method === "notifications/cancelled" && params.requestId === id)
    )
    expect(writes()).toEqual([])
  })

  it("leaves one line in the log, with no value, key or token in it", async () => {
    const { keys, serve } = await company([PLANNER])
    const server = await serve(["--log-level", "debug"])
    const ana = await server.as("ana")
    const { change_id } = await ana.ok("xos_create", createCalendar("Confidential"))
    await ana.error("xos_create", { resource: "vendors", body: { name: "Confidential" } })
    await ana.invalid("xos_list", { resource: "Confidential" })
    await ana.invalid("Confidential\n")
    await send(server.url, { token: "Confidential" })
    await until(() => server.events("refused").length > 0)

    const line = (rest) => ({ at: expect.any(String), event: "call", person: "ana", ms: expect.any(Number), ...rest })
    expect(server.events("call")).toEqual([
      line({ tool: "xos_create", outcome: "ok", change_id }),
      line({ tool: "xos_create", outcome: "outside_write_scope" }),
      line({ tool: "xos_list", outcome: "invalid_params" }),
      line({ tool: "unknown", outcome: "invalid_params" })
    ])
    expect(server.events("refused")).toMatchObject([{ status: 401, reason: "invalid_token" }])
    for (const secret of ["Confidential", keys.ana, tokenOf("ana")]) expect(server.stderr()).not.toContain(secret)
  })
})

it("a server whose fiber is interrupted still answers a quick call", async () => {
  const { inject, serveHere, writes } = await company([PLANNER])
  const server = await serveHere()
  const ana = await server.as("ana")
  inject(isWrite, stall(300))
  const quick = ana.call("xos_create", createCalendar("Quick"))
  await until(() => writes().length === 1)
  await server.close()
  expect((await quick).kind).toBe("ok")
})

describe("SIGTERM", () => {
  it("answers a quick call, journals a slow write, and tells its client", async () => {
    const { inject, path, run, serve, writes } = await company([PLANNER])
    const server = await serve()
    const ana = await server.as("ana")
    inject(isWrite, stall(3000, "after"), stall(500))
    const slow = ana.call("xos_create", createCalendar("Slow"))
    await until(() => writes().length === 1)
    const quick = ana.call("xos_create", createCalendar("Quick"))
    await until(() => writes().length === 2)
    server.signal("SIGTERM")

    expect((await quick).kind).toBe("ok")
    expect((await slow).text).toContain("xos_history")
    expect(await server.exited).toBe(0)
    const { stdout } = await run(["log", "--json", "--access", path, "--person", "ana"])
    expect(JSON.parse(stdout).writes.map(({ outcome }) => outcome)).toEqual(["applied", "applied"])
  })

  it("does not wait for a write that XOS never answers, or for a person", async () => {
    const { inject, serve, writes } = await company([PLANNER, { name: "ben", role: "careful" }])
    const server = await serve()
    let asked = false
    const answer = () => new Promise(() => (asked = true))
    inject(isWrite, stall(600_000))
    const calls = [await server.as("ana"), await server.as("ben", { answer })].map(({ call }) =>
      call("xos_create", createCalendar("Site"))
    )
    await until(() => asked && writes().length === 1)
    server.signal("SIGTERM")
    await until(async () => (await send(new URL("/healthz", server.url), { method: "GET" })).status === 503)
    expect(await server.exited).toBe(0)
    expect((await Promise.all(calls)).map(({ text }) => text)).toEqual(
      Array(2).fill(expect.stringContaining("session ended"))
    )
  })
})
