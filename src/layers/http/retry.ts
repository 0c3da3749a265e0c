import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import { millisLeft } from "../CurrentCall.ts"
import type { Attempt } from "./attempt.ts"

const MOST_RETRIES = 3
const FIRST_WAIT_MILLIS = 200
const LONGEST_WAIT_MILLIS = 2000
/** A retry that would have less than this to run in is not worth the wait. */
const SHORTEST_ATTEMPT_MILLIS = 1000

/** A gateway's answer says nothing of what XOS did with the request. */
export const isGatewayFailure = (attempt: Attempt): boolean =>
  attempt._tag === "Answered" && attempt.status >= 502 && attempt.status <= 504

/** The 409 that means an earlier request with this Idempotency-Key has not finished. */
export const isStillRunning = (attempt: Attempt): boolean =>
  attempt._tag === "Answered" && attempt.status === 409 && /still running/i.test(attempt.text)

const isPassing = (attempt: Attempt): boolean =>
  attempt._tag === "Unanswered"
    ? !attempt.lasting
    : isGatewayFailure(attempt) || (attempt._tag === "Answered" && attempt.status === 429)

const retryAfterMillis = (attempt: Attempt, now: number): number => {
  const header = attempt._tag === "Answered" ? attempt.headers["retry-after"]?.trim() : undefined
  if (header === undefined) return 0
  return Math.max(0, /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now) || 0
}

/**
 * The retry rules for one request. Given each attempt in turn, it waits and answers true if another should follow.
 * "Still running" is waited out for as long as the call lasts and uses up no retry.
 */
export const makeBackoff = (): ((attempt: Attempt) => Effect.Effect<boolean>) => {
  let retries = 0
  let polls = 0
  return (attempt) => {
    const polling = isStillRunning(attempt)
    if (!polling && (!isPassing(attempt) || retries >= MOST_RETRIES)) return Effect.succeed(false)
    const step = Math.min(LONGEST_WAIT_MILLIS, FIRST_WAIT_MILLIS * 2 ** (polling ? polls++ : retries++))
    return Effect.gen(function* () {
      const wait = retryAfterMillis(attempt, yield* Clock.currentTimeMillis) + (yield* Random.nextRange(step / 2, step))
      if (wait + SHORTEST_ATTEMPT_MILLIS > (yield* millisLeft)) return false
      yield* Effect.sleep(wait)
      return true
    })
  }
}

/** For a request that is safe to repeat whatever became of it. Gives the last attempt. */
export const withRetries = (once: Effect.Effect<Attempt>): Effect.Effect<Attempt> =>
  Effect.suspend(() => {
    const backoff = makeBackoff()
    const go: Effect.Effect<Attempt> = Effect.flatMap(once, (attempt) =>
      Effect.flatMap(backoff(attempt), (again) => (again ? go : Effect.succeed(attempt)))
    )
    return go
  })
