import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"

/** Layers built one on another, not yet wrapped as a Layer themselves. */
export type Stack<Out, In> = Effect.Effect<Context.Context<Out>, never, In | Scope.Scope>

/**
 * Builds a Layer on those before it and keeps them all, as `Layer.provideMerge` does. That one also forks and memoises
 * at every level, which for this chain was a tenth of start-up.
 */
export const thenBuild =
  <Out, In>(layer: Layer.Layer<Out, never, In>) =>
  <Below, BelowIn>(below: Stack<Below, BelowIn>): Stack<Out | Below, BelowIn | Exclude<In | Scope.Scope, Below>> =>
    Effect.flatMap(below, (context) =>
      Effect.map(Effect.provide(Layer.build(layer), context), (own) => Context.merge(context, own))
    )
