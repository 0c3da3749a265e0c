import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"

export type Answer = "yes" | "no" | "cannot ask"

/** The way back to the client that made a call. */
export interface Caller {
  readonly progress: (done: number, total: number | undefined, message: string) => Effect.Effect<void>
  readonly ask: (question: string) => Effect.Effect<Answer>
}

export const NO_CALLER: Caller = { progress: () => Effect.void, ask: () => Effect.succeed("cannot ask") }

/** Clients give up at 60 seconds. A call ends within 50, which leaves a little for shaping its result. */
export const CALL_MILLIS = 48_000

export class CurrentCall extends Context.Reference<CurrentCall>()("xos-mcp/CurrentCall", {
  defaultValue: (): Caller & { readonly deadline: number } => ({ ...NO_CALLER, deadline: Number.POSITIVE_INFINITY })
}) {}

/** The time now, and what is left of the call's, in milliseconds. */
export const withTime = <A, E, R>(use: (now: number, left: number) => Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.withFiberRuntime((fiber) => {
    const now = Context.get(fiber.currentDefaultServices, Clock.Clock).unsafeCurrentTimeMillis()
    return use(now, Context.get(fiber.currentContext, CurrentCall).deadline - now)
  })

export const millisLeft: Effect.Effect<number> = withTime((_, left) => Effect.succeed(left))

/** Runs an effect as a call of its own, with the full time. */
export const asCall = <A, E, R>(effect: Effect.Effect<A, E, R>, caller: Caller = NO_CALLER): Effect.Effect<A, E, R> =>
  withTime((now) => Effect.provideService(effect, CurrentCall, { ...caller, deadline: now + CALL_MILLIS }))
