import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"

/** Work that is under way, and the wait for its end. */
export interface Underway {
  readonly track: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  readonly ended: Effect.Effect<void>
}

export const makeUnderway: Effect.Effect<Underway> = Effect.map(SubscriptionRef.make(0), (running) => ({
  track: (work) =>
    Effect.acquireUseRelease(
      SubscriptionRef.update(running, (count) => count + 1),
      () => work,
      () => SubscriptionRef.update(running, (count) => count - 1)
    ),
  ended: Stream.runDrain(Stream.takeUntil(running.changes, (count) => count === 0))
}))
