import * as Effect from "effect/Effect"

/** Work that is under way, and the wait for its end. */
export interface Underway {
  readonly track: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  readonly ended: Effect.Effect<void>
}

const EVERY_PLACE = Number.MAX_SAFE_INTEGER

/** Each piece of work holds one permit, so all of them are free only when none is left. */
export const makeUnderway: Effect.Effect<Underway> = Effect.map(Effect.makeSemaphore(EVERY_PLACE), (places) => ({
  track: places.withPermits(1),
  ended: places.withPermits(EVERY_PLACE)(Effect.void)
}))
