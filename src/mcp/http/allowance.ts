import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import { LIMITS, nextTurn } from "../../domain/access/limits.ts"
import { Refused } from "../../errors/Refused.ts"
import { steadyMillis } from "../../layers/CurrentCall.ts"

type Place<A> = Effect.Effect<A, Refused, Scope.Scope>

/** One person's share of the server. Each place is held until the scope closes. */
export interface Allowance {
  /** Taken before a body is read. */
  readonly request: Place<void>
  readonly call: Place<unknown>
}

/** Places that are refused, and not waited for, when all are taken. Taking one gives the number already held. */
const placesOrRefusal = (most: number): Effect.Effect<Place<number>> =>
  Effect.map(Ref.make(0), (taken) => {
    const detail = `One person may have ${LIMITS.calls} calls running at once. Wait for some to end.`
    return Ref.modify(taken, (count) => [count, Math.min(count + 1, most)]).pipe(
      Effect.filterOrFail(
        (count) => count < most,
        () => new Refused({ reason: "too_many_calls", detail })
      ),
      Effect.acquireRelease(() => Ref.update(taken, (count) => count - 1))
    )
  })

/** Someone who has made a request this recently is still using the server. */
const PRESENT_MILLIS = 10_000
const NEVER = Number.NEGATIVE_INFINITY

/** People's allowances know of each other, since nobody is slowed while they have the server to themselves. */
export interface Allowances {
  readonly makeShare: Effect.Effect<Allowance>
}

export const makeAllowances: Effect.Effect<Allowances> = Effect.gen(function* () {
  // The server's last request, and the last before it that was someone else's.
  const latest = yield* Ref.make({ by: Symbol(), at: NEVER, otherAt: NEVER })

  const makeShare = Effect.gen(function* () {
    const [own, lastTurn] = [Symbol(), yield* Ref.make(NEVER)]
    const [place, call] = [yield* placesOrRefusal(LIMITS.requests), yield* placesOrRefusal(LIMITS.calls)]
    const request = Effect.gen(function* () {
      const [overlapping, now] = [yield* place, yield* steadyMillis]
      const { otherAt } = yield* Ref.updateAndGet(latest, (was) => ({
        by: own,
        at: now,
        otherAt: was.by === own ? was.otherAt : was.at
      }))
      // Someone who waits for each reply before the next request holds nobody up, and is never slowed.
      if (overlapping === 0) return
      // Turns come in order of arrival, so a cancellation does not overtake its request here.
      const turn = yield* Ref.updateAndGet(lastTurn, (last) => nextTurn(last, now, now - otherAt > PRESENT_MILLIS))
      if (turn > now) yield* Effect.sleep(turn - now)
    })
    return { request, call }
  })
  return { makeShare }
})
