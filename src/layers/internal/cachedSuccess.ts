import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as SynchronizedRef from "effect/SynchronizedRef"

/** Like `Effect.cached`, which would also keep a failure, or the first user's interruption, for every later user. */
export const cachedSuccess = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<Effect.Effect<A, E, R>> =>
  Effect.map(SynchronizedRef.make(Option.none<A>()), (kept) =>
    SynchronizedRef.modifyEffect(kept, (known) =>
      Effect.map(Option.isSome(known) ? Effect.succeed(known.value) : effect, (value) => [value, Option.some(value)])
    )
  )
