import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { millisLeft } from "../CurrentCall.ts"
import { type Attempt, OUT_OF_TIME } from "./attempt.ts"

export const MOST_IN_FLIGHT = 32
const RECHECK_MILLIS = 25
/** Time that a request needs after its wait. */
const MARGIN_MILLIS = 2000

export interface Pacer {
  /** Runs one attempt once there is a socket and the rate limit has room. */
  readonly pace: (attempt: Effect.Effect<Attempt>) => Effect.Effect<Attempt>
  /** How long until the rate limit has room for this many more requests. */
  readonly millisUntilRoom: (requests: number) => Effect.Effect<number>
}

/** Paces by the `RateLimit-*` headers of the latest reply. Until one arrives, only concurrency is bounded. */
export const makePacer: Effect.Effect<Pacer> = Effect.map(Effect.makeSemaphore(MOST_IN_FLIGHT), (sockets) => {
  let window = { limit: Number.POSITIVE_INFINITY, remaining: Number.POSITIVE_INFINITY, resetAt: 0, seenAfter: 0 }
  let started = 0
  let inFlight = 0
  let wanting = 0

  const remainingAt = (now: number): number => (now < window.resetAt ? window.remaining : window.limit)

  const observe = (attempt: Attempt, position: number, now: number): void => {
    if (attempt._tag !== "Answered") return
    const header = (name: string): number => Number.parseFloat(attempt.headers[`ratelimit-${name}`] ?? "")
    const [remaining, reset] = [header("remaining"), header("reset")]
    if (!(remaining >= 0 && reset >= 0)) return
    // Replies overtake each other. A higher count is news only from a request sent after the last one was seen.
    if (position <= window.seenAfter && remaining >= remainingAt(now)) return
    const limit = header("limit") || Number.POSITIVE_INFINITY
    window = { limit, remaining, resetAt: now + reset * 1000, seenAfter: started }
  }

  const run = (attempt: Effect.Effect<Attempt>): Effect.Effect<Attempt> =>
    Effect.acquireUseRelease(
      Effect.sync(() => {
        inFlight++
        return ++started
      }),
      (position) =>
        Effect.tap(attempt, (done) => Effect.map(Clock.currentTimeMillis, (now) => observe(done, position, now))),
      () => Effect.sync(() => inFlight--)
    )

  const whenRoom = (attempt: Effect.Effect<Attempt>): Effect.Effect<Attempt> =>
    Effect.flatMap(Effect.zip(Clock.currentTimeMillis, millisLeft), ([now, left]) => {
      if (remainingAt(now) > inFlight) return run(attempt)
      const wait = remainingAt(now) > 0 ? RECHECK_MILLIS : window.resetAt - now
      // A wait that the call cannot afford is not sat out: XOS answers, and its 429 says how long.
      return wait + MARGIN_MILLIS > left ? run(attempt) : Effect.zipRight(Effect.sleep(wait), whenRoom(attempt))
    })

  const pace = (attempt: Effect.Effect<Attempt>): Effect.Effect<Attempt> =>
    Effect.acquireUseRelease(
      Effect.sync(() => ++wanting),
      (place) => {
        if (place <= MOST_IN_FLIGHT) return sockets.withPermits(1)(whenRoom(attempt))
        // Only the wait in the queue is cut short here; an attempt under way has its own timeout.
        let admitted = false
        const admit = Effect.suspend(() => {
          admitted = true
          return whenRoom(attempt)
        })
        const expiry = Effect.flatMap(millisLeft, Effect.sleep).pipe(
          Effect.flatMap(() => (admitted ? Effect.never : Effect.succeed(OUT_OF_TIME)))
        )
        return Effect.raceFirst(sockets.withPermits(1)(admit), expiry)
      },
      () => Effect.sync(() => wanting--)
    )

  return {
    pace,
    millisUntilRoom: (requests) =>
      Effect.map(Clock.currentTimeMillis, (now) =>
        remainingAt(now) - wanting >= requests ? 0 : Math.max(0, window.resetAt - now)
      )
  }
})
