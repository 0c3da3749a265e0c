import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import { SqlEngine } from "../../layers/SqlEngine.ts"

type Engine = SqlEngine["Type"]

/**
 * Two SQL engines, of which a person holds one at most, so that one person's runaway queries leave the other free. An
 * engine starts on first use, and the second is used only while the first is busy. Gives the way to make a person's.
 */
export const shareEngines: Effect.Effect<Effect.Effect<Engine>, never, SqlEngine | Scope.Scope> = Effect.gen(
  function* () {
    const first = yield* SqlEngine
    const second = Context.get(yield* Layer.build(Layer.fresh(SqlEngine.layer)), SqlEngine)
    const [places, isFirstBusy] = [yield* Effect.makeSemaphore(2), yield* Ref.make(false)]
    const transaction: Engine["transaction"] = (now, use) =>
      Effect.acquireUseRelease(
        Ref.getAndSet(isFirstBusy, true),
        (wasBusy) => (wasBusy ? second : first).transaction(now, use),
        (wasBusy) => (wasBusy ? Effect.void : Ref.set(isFirstBusy, false))
      ).pipe(places.withPermits(1))
    return Effect.map(Effect.makeSemaphore(1), (own) => ({
      transaction: (now, use) => own.withPermits(1)(transaction(now, use))
    }))
  }
)
