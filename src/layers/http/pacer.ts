import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { withTime } from "../CurrentCall.ts"
import { type Attempt, OUT_OF_TIME } from "./attempt.ts"

const MOST_IN_FLIGHT = 32
/** Time that a request needs after its wait. */
const MARGIN_MILLIS = 2000

/** A waiter looks again unasked, in case the one woken before it was cancelled and passed nothing on. */
const RECHECK_MILLIS = 1000

export interface Pacer {
  /** Runs one attempt once there is a socket and the rate limit has room. */
  readonly pace: (attempt: Effect.Effect<Attempt>) => Effect.Effect<Attempt>
  /** How long until the rate limit has room for this many more requests. */
  readonly millisUntilRoom: (requests: number) => Effect.Effect<number>
}

/** Paces by the `RateLimit-*` headers of the latest reply. Until one arrives, only concurrency is bounded. */
export const makePacer = (): Pacer => {
  let window = { limit: Number.POSITIVE_INFINITY, remaining: Number.POSITIVE_INFINITY, resetAt: 0, seenAfter: 0 }
  let started = 0
  let inFlight = 0
  const queue = new Set<() => void>()

  const remainingAt = (now: number): number => (now < window.resetAt ? window.remaining : window.limit)

  const observe = (attempt: Attempt, position: number, now: number): void => {
    if (attempt._tag !== "Answered") return
    const remaining = Number.parseFloat(attempt.headers["ratelimit-remaining"] ?? "")
    const reset = Number.parseFloat(attempt.headers["ratelimit-reset"] ?? "")
    if (!(remaining >= 0 && reset >= 0)) return
    // Replies overtake each other. A higher count is news only from a request sent after the last one was seen.
    if (position <= window.seenAfter && remaining >= remainingAt(now)) return
    const limit = Math.max(0, Number.parseFloat(attempt.headers["ratelimit-limit"] ?? "")) || Number.POSITIVE_INFINITY
    window = { limit, remaining, resetAt: now + reset * 1000, seenAfter: started }
  }

  /** Wakes as many as can go now or, if the window is used up, all of them, to wait for its end instead. */
  const wake = (now: number): void => {
    let room = remainingAt(now) > 0 ? Math.min(MOST_IN_FLIGHT, remainingAt(now)) - inFlight : queue.size
    for (const resume of queue) {
      if (room-- <= 0) return
      queue.delete(resume)
      resume()
    }
  }

  const turn: Effect.Effect<void> = Effect.async((resume) => {
    const go = (): void => resume(Effect.void)
    if (inFlight === 0) go()
    else queue.add(go)
    return Effect.sync(() => queue.delete(go))
  })

  const pace = (attempt: Effect.Effect<Attempt>): Effect.Effect<Attempt> =>
    Effect.uninterruptibleMask((restore) =>
      withTime((now, left) => {
        if (left <= 0) return Effect.succeed(OUT_OF_TIME)
        const remaining = remainingAt(now)
        const untilReset = window.resetAt - now
        // A wait that the call cannot afford is not sat out: XOS answers, and its 429 says how long.
        if (remaining <= 0 && untilReset + MARGIN_MILLIS <= left)
          return restore(Effect.zipRight(Effect.sleep(untilReset), pace(attempt)))
        if (inFlight >= Math.min(MOST_IN_FLIGHT, remaining || MOST_IN_FLIGHT)) {
          return restore(
            Effect.zipRight(Effect.ignore(Effect.timeout(turn, Math.min(left, RECHECK_MILLIS))), pace(attempt))
          )
        }
        inFlight++
        const position = ++started
        return Effect.flatMap(Effect.exit(restore(attempt)), (exit) =>
          withTime((later) => {
            inFlight--
            if (Exit.isSuccess(exit)) observe(exit.value, position, later)
            wake(later)
            return exit
          })
        )
      })
    )

  return {
    pace,
    millisUntilRoom: (requests) =>
      withTime((now) =>
        Effect.succeed(remainingAt(now) - inFlight - queue.size >= requests ? 0 : Math.max(0, window.resetAt - now))
      )
  }
}
