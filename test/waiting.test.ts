// Every wait, on virtual time.
import { it } from "@effect/vitest"
import { Clock, Effect, Fiber, Redacted, TestClock } from "effect"
import { describe, expect } from "vitest"
import { XosConfig } from "../src/index.ts"
import { asCall, NO_CALLER } from "../src/layers/CurrentCall.ts"
import { deliver } from "../src/layers/http/deliver.ts"
import { makePacer } from "../src/layers/http/pacer.ts"
import { withRetries } from "../src/layers/http/retry.ts"
import { confirm } from "../src/layers/writing/confirm.ts"

const answer = (status, headers = {}, text = "{}") => ({ _tag: "Answered", status, headers, text })

/** Runs a call to its end, and gives its result, the time that it ended, and the time of each attempt. */
const timeline = (script, use) =>
  Effect.gen(function* () {
    const at = []
    const once = Effect.map(Clock.currentTimeMillis, (now) => script[Math.min(at.push(now), script.length) - 1])
    const fiber = yield* Effect.fork(Effect.zip(Effect.merge(asCall(use(once))), Clock.currentTimeMillis))
    yield* TestClock.adjust("5 minutes")
    const [result, ended] = yield* Fiber.join(fiber)
    return { at, result, ended }
  })

describe("retries", () => {
  it.effect.each([429, 502, 503, 504])("%i is retried three times, with growing, jittered waits", (status) =>
    Effect.gen(function* () {
      const { at } = yield* timeline([answer(status)], withRetries)
      expect(at).toHaveLength(4)
      for (const [index, step] of [200, 400, 800].entries()) {
        expect(at[index + 1] - at[index]).toBeGreaterThanOrEqual(step / 2)
        expect(at[index + 1] - at[index]).toBeLessThan(step)
      }
    })
  )

  it.effect.each([400, 401, 404, 409, 412, 422, 500])("%i is never retried", (status) =>
    Effect.map(timeline([answer(status)], withRetries), ({ at }) => expect(at).toEqual([0]))
  )

  it.effect.each(["7", new Date(7000).toUTCString()])("Retry-After %s is waited out", (header) =>
    Effect.map(timeline([answer(429, { "retry-after": header }), answer(200)], withRetries), ({ at }) =>
      expect(Math.floor(at[1] / 1000)).toBe(7)
    )
  )

  it.effect("a wait that would outlast the call is not begun", () =>
    Effect.map(timeline([answer(429, { "retry-after": "30" })], withRetries), ({ at, ended }) => {
      expect(at).toHaveLength(2)
      expect(ended).toBe(at[1])
    })
  )

  const running = answer(409, {}, '{"detail":"The first request is still running."}')
  const post = (once) => deliver({ id: "calendars.create", method: "POST" }, once, { idempotencyKey: "the-key-1" })

  it.effect('"still running" is waited out beyond three retries', () =>
    Effect.map(timeline([...Array(8).fill(running), answer(201, {}, '{"id":1}')], post), ({ result }) =>
      expect(result.data).toEqual({ id: 1 })
    )
  )

  it.effect('"still running" for ever is outcome_unknown within 50 seconds', () =>
    Effect.map(timeline([running], post), ({ ended, result }) => {
      expect(result).toMatchObject({ _tag: "OutcomeUnknown", idempotencyKey: "the-key-1" })
      expect(ended).toBeGreaterThan(40_000)
      expect(ended).toBeLessThan(50_000)
    })
  )
})

describe("pacing", () => {
  const left = (remaining, reset) =>
    answer(200, { "ratelimit-limit": "10", "ratelimit-remaining": `${remaining}`, "ratelimit-reset": `${reset}` })
  const inTurn = (times) => (once) => Effect.replicateEffect(makePacer().pace(once), times)

  it.effect("a used-up window is waited out for as long as its headers say", () =>
    Effect.map(timeline([left(1, 12), left(0, 12), left(9, 60)], inTurn(4)), ({ at }) =>
      expect(at).toEqual([0, 0, 12_000, 12_000])
    )
  )

  it.effect("a window that outlasts the call is left for XOS to report", () =>
    Effect.map(timeline([left(0, 59)], inTurn(2)), ({ at }) => expect(at).toEqual([0, 0]))
  )

  it.effect("a call that never gets a socket ends in time, unsent", () =>
    Effect.gen(function* () {
      const { pace } = makePacer()
      yield* Effect.replicateEffect(Effect.fork(pace(Effect.never)), 32)
      yield* TestClock.adjust(0)
      expect(yield* timeline([answer(200)], pace)).toMatchObject({
        at: [],
        ended: 48_000,
        result: { sent: false, outOfTime: true }
      })
    })
  )
})

it.effect("a question that is never answered is not_confirmed after 40 seconds", () =>
  Effect.map(
    timeline([], () => asCall(confirm([]), { ...NO_CALLER, ask: () => Effect.never })),
    (outcome) => expect(outcome).toMatchObject({ ended: 40_000, result: { _tag: "NotConfirmed" } })
  ).pipe(Effect.provide(XosConfig.layer({ baseUrl: "", apiKey: Redacted.make(""), confirm: true })))
)
