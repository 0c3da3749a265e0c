import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import type * as Tracer from "effect/Tracer"

/** `Effect.withSpan`, which costs nearly as much with tracing off, is skipped when it is off. */
export const inSpan = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  name: string,
  options?: Tracer.SpanOptions
): Effect.Effect<A, E, R> =>
  FiberRef.getWith(FiberRef.currentTracerEnabled, (isOn) =>
    isOn ? Effect.withSpan(effect, name, { ...options, captureStackTrace: false }) : effect
  )
