import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import type * as Tracer from "effect/Tracer"

/**
 * `Effect.withSpan`, for what every call goes through. A span, and so a named `Effect.fn`, costs nearly as much with
 * tracing off as on, so this one is skipped when it is off.
 */
export const inSpan =
  (name: string, options?: Tracer.SpanOptions) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
    FiberRef.getWith(FiberRef.currentTracerEnabled, (isOn) =>
      isOn ? Effect.withSpan(effect, name, { ...options, captureStackTrace: false }) : effect
    )
