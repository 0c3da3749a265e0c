// Every wait, on virtual time.
import { HttpClient, HttpClientResponse } from "@effect/platform"
import { NodeFileSystem } from "@effect/platform-node"
import { it } from "@effect/vitest"
import { Clock, Effect, Fiber, Layer, Redacted, Schema, TestClock } from "effect"
import { describe, expect } from "vitest"
import { Catalog, defineTool, ServicesLayer, tools, WritePolicy, XosConfig } from "../src/index.ts"
import { CurrentCall, NO_CLIENT } from "../src/layers/CurrentCall.ts"
import { startSandbox } from "../src/sandbox/index.ts"
import { createWorld } from "../src/sandbox/world.ts"
import { callTool } from "../src/tools/callTool.ts"
import { CALENDAR, SHIFT_LOAD_IN } from "./support/jobs.ts"

const sandbox = await startSandbox()
const CONTRACT = JSON.stringify(sandbox.document)
await sandbox.close()

const SILENCE = undefined
const answer = (status, headers = {}, text = '{"data":[],"next_cursor":null}') => ({ status, headers, text })
const LIST = ["xos_list", { resource: "projects" }]
const CREATE = ["xos_create", { resource: "calendars", body: CALENDAR, idempotency_key: "the-key-1" }]

const endless = defineTool({
  name: "endless",
  description: "Never ends",
  annotations: { readOnlyHint: true },
  input: Schema.Struct({ waits: Schema.optional(Schema.Array(Schema.Number)) }),
  run: Effect.fnUntraced(function* ({ waits = [] }) {
    const { offTheClock } = yield* CurrentCall
    yield* Effect.forEach(waits, (millis) => offTheClock(Effect.sleep(millis)), { concurrency: "unbounded" })
    return yield* Effect.never
  })
})

/**
 * Makes the calls in turn, against a client that gives the scripted answers and has no timeout of its own. Gives the
 * last result, the time that it ended, and the time of each request.
 */
const timeline = (script, calls, { settings = {}, ask = NO_CLIENT.ask, first = [] } = {}) => {
  const at = []
  const respond = (request, { headers, status, text }) => {
    const response = HttpClientResponse.fromWeb(request, new Response(null, { status, headers }))
    return Effect.succeed(Object.defineProperty(response, "text", { value: Effect.succeed(text) }))
  }
  const client = HttpClient.make((request) =>
    Effect.flatMap(Clock.currentTimeMillis, (now) => {
      if (request.url.endsWith("/openapi.json")) return respond(request, answer(200, {}, CONTRACT))
      if (typeof script === "function") return respond(request, script(request, now))
      if (request.url.endsWith("/me")) return respond(request, answer(404))
      const next = script[Math.min(at.push(now), script.length) - 1]
      return next ? respond(request, next) : Effect.never
    })
  )
  const connection = { baseUrl: "https://xos.test/v1", apiKey: Redacted.make("xos_live_testkey"), folders: undefined }
  return Effect.gen(function* () {
    yield* (yield* Catalog).contract
    const prepared = yield* Effect.forEach(first, ([name, args]) => callTool(tools, name, args))
    const calling = Effect.forEach(calls, ([name, args]) =>
      callTool([...tools, endless], name, args?.call ? args(prepared) : args, { ...NO_CLIENT, ask })
    )
    const fiber = yield* Effect.fork(Effect.zip(calling, Clock.currentTimeMillis))
    yield* TestClock.adjust("15 minutes")
    const [outcomes, ended] = yield* Fiber.join(fiber)
    return { at, results: outcomes.map(({ body }) => body), result: outcomes.at(-1).body, ended }
  }).pipe(
    Effect.provide(
      ServicesLayer.pipe(
        Layer.provideMerge(WritePolicy.layer),
        Layer.provide([Layer.succeed(HttpClient.HttpClient, client), NodeFileSystem.layer]),
        Layer.provideMerge(XosConfig.layer({ ...connection, write: ["all"], ...settings }))
      )
    )
  )
}

describe("retries", () => {
  it.effect.each([429, 502, 503, 504])("%i is retried three times, with growing, jittered waits", (status) =>
    Effect.gen(function* () {
      const { at } = yield* timeline([answer(status)], [LIST])
      expect(at).toHaveLength(4)
      for (const [index, step] of [200, 400, 800].entries()) {
        expect(at[index + 1] - at[index]).toBeGreaterThanOrEqual(step / 2)
        expect(at[index + 1] - at[index]).toBeLessThanOrEqual(step)
      }
    })
  )

  it.effect.each([400, 401, 404, 409, 412, 422, 500])("%i is never retried", (status) =>
    Effect.map(timeline([answer(status)], [LIST]), ({ at }) => expect(at).toEqual([0]))
  )

  it.effect.each(["7", new Date(7000).toUTCString()])("Retry-After %s is waited out", (header) =>
    Effect.map(timeline([answer(429, { "retry-after": header }), answer(200)], [LIST]), ({ at }) =>
      expect(Math.floor(at[1] / 1000)).toBe(7)
    )
  )

  it.effect.each([
    [429, new Date(600_000).toUTCString()],
    [503, "600"]
  ])("a %s that asks for a long wait, as %s, says how long", ([status, header]) =>
    Effect.map(timeline([answer(status, { "retry-after": header })], [LIST]), ({ result }) =>
      expect(result.detail).toContain("Try again in 600 seconds.")
    )
  )

  it.effect("a wait that would outlast the call is not begun", () =>
    Effect.map(timeline([answer(429, { "retry-after": "30" })], [LIST]), ({ at, ended }) => {
      expect(at).toHaveLength(2)
      expect(ended).toBe(at[1])
    })
  )

  const running = answer(409, {}, '{"detail":"The first request is still running."}')
  const created = answer(201, {}, JSON.stringify({ id: "1", ...CALENDAR }))

  it.effect('"still running" is waited out beyond three retries', () =>
    Effect.map(timeline([...Array(8).fill(running), created], [CREATE]), ({ result }) =>
      expect(result.data.id).toBe("1")
    )
  )

  it.effect('"still running" for ever is outcome_unknown within 50 seconds', () =>
    Effect.map(timeline([running], [CREATE]), ({ ended, result }) => {
      expect(result).toMatchObject({ error: "outcome_unknown", idempotency_key: "the-key-1" })
      expect(ended).toBeGreaterThan(40_000)
      expect(ended).toBeLessThan(50_000)
    })
  )
})

describe("pacing", () => {
  const left = (remaining, reset) =>
    answer(200, { "ratelimit-limit": "10", "ratelimit-remaining": `${remaining}`, "ratelimit-reset": `${reset}` })

  it.effect("a used-up window is waited out for as long as its headers say", () =>
    Effect.map(timeline([left(1, 12), left(0, 12), left(9, 60)], Array(4).fill(LIST)), ({ at }) =>
      expect(at).toEqual([0, 0, 12_000, 12_000])
    )
  )

  it.effect(
    "a plan that outgrows a one-minute window stops without a 429, and applying again at once is enough",
    () => {
      let time = 0
      const world = createWorld({
        now: () => time,
        apiKey: "xos_live_testkey",
        rateLimit: { limit: 100, windowSeconds: 60 }
      })
      const statuses = new Set()
      const api = ({ body, headers, method, url }, now) => {
        time = now
        const reply = world.handle({ method, url, headers, body: body.body }).answer
        statuses.add(reply.status)
        return answer(reply.status, reply.headers, reply.body)
      }
      const apply = ["xos_apply", ([plan]) => ({ plan_id: plan.body.plan_id })]
      const first = [
        ["xos_plan", { steps: [SHIFT_LOAD_IN] }],
        ["xos_apply", { plan_id: "loads the module" }]
      ]
      return Effect.map(timeline(api, [apply, apply], { first }), ({ results }) => {
        expect(results).toMatchObject([
          { complete: false, failed: 0 },
          { complete: true, applied: 120 }
        ])
        expect([...statuses]).toEqual([200])
      })
    }
  )

  it.effect("a window that outlasts the call is left for XOS to report", () =>
    Effect.map(timeline([left(0, 59)], [LIST, LIST]), ({ at }) => expect(at).toEqual([0, 0]))
  )
})

describe("the call's deadline", () => {
  it.effect("holds over a client that never times out, for reads and writes", () =>
    Effect.gen(function* () {
      const { at, ended, result } = yield* timeline([SILENCE], [LIST])
      expect([at.length, Math.round(ended), result.error]).toEqual([2, 48_000, "out_of_time"])
      expect((yield* timeline([SILENCE], [CREATE])).result.error).toBe("outcome_unknown")
    })
  )

  it.effect("holds for a tool that never ends", () =>
    Effect.map(timeline([], [["endless"]]), ({ ended, result }) =>
      expect([ended, result.error]).toEqual([49_500, "out_of_time"])
    )
  )

  it.effect("runs again after two waits on the person that overlap", () =>
    Effect.map(timeline([], [["endless", { waits: [10_000, 70_000] }]]), ({ ended, result }) =>
      expect([ended, result.error]).toEqual([119_500, "out_of_time"])
    )
  )

  const confirming = (ask) =>
    timeline([answer(201, {}, JSON.stringify(CALENDAR))], [CREATE], { settings: { confirm: true }, ask })

  it.effect("stands still while the person decides", () =>
    Effect.map(
      confirming(() => Effect.as(Effect.sleep("9 minutes"), "yes")),
      ({ at, result }) => expect([at, result.data]).toEqual([[540_000], CALENDAR])
    )
  )

  it.effect("gives a question that is never answered 10 minutes", () =>
    Effect.map(
      confirming(() => Effect.never),
      (outcome) => expect(outcome).toMatchObject({ at: [], ended: 600_000, result: { error: "not_confirmed" } })
    )
  )
})
