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

/** Taking a place gives the number that others hold. */
const places = (most: number): Effect.Effect<Place<number>> =>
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

export const makeAllowance: Effect.Effect<Allowance> = Effect.gen(function* () {
  const [request, call] = [yield* places(LIMITS.requests), yield* places(LIMITS.calls)]
  const lastTurn = yield* Ref.make(Number.NEGATIVE_INFINITY)
  // Turns come in order of arrival, so a cancellation cannot overtake its request here.
  const awaitTurn = Effect.gen(function* () {
    const now = yield* steadyMillis
    const turn = yield* Ref.updateAndGet(lastTurn, (last) => nextTurn(last, now))
    if (turn > now) yield* Effect.sleep(turn - now)
  })
  // Someone who waits for each reply before the next request holds nobody up, and is never slowed.
  return { request: Effect.flatMap(request, (others) => (others > 0 ? awaitTurn : Effect.void)), call }
})
