import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import { SqlEngine } from "../../layers/SqlEngine.ts"

type Engine = SqlEngine["Type"]

/** Two SQL engines, of which a person holds one at most, so that one person's runaway queries leave the other free. */
export interface Engines {
  readonly makeShare: Effect.Effect<Engine>
}

/** An engine starts on first use, and the spare is used only while the main one is busy. */
export const makeEngines: Effect.Effect<Engines, never, SqlEngine | Scope.Scope> = Effect.gen(function* () {
  const main = yield* SqlEngine
  const spare = Context.get(yield* Layer.build(Layer.fresh(SqlEngine.layer)), SqlEngine)
  const twoAtATime = yield* Effect.makeSemaphore(2)
  const isMainBusy = yield* Ref.make(false)

  const take = Effect.map(Ref.getAndSet(isMainBusy, true), (wasBusy) => (wasBusy ? spare : main))
  const giveBack = (engine: Engine): Effect.Effect<void> => (engine === main ? Ref.set(isMainBusy, false) : Effect.void)

  return {
    makeShare: Effect.map(Effect.makeSemaphore(1), (oneAtATime) => ({
      transaction: (now, use) =>
        Effect.acquireUseRelease(take, (engine) => engine.transaction(now, use), giveBack).pipe(
          twoAtATime.withPermits(1),
          oneAtATime.withPermits(1)
        )
    }))
  }
})
