import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import { steadyMillis } from "./CurrentCall.ts"

export interface Timeout<E> {
  /** In milliseconds. */
  readonly duration: number
  /** Asked each time that the duration is up. Anything above 0 is that much more time. */
  readonly extension?: Effect.Effect<number>
  readonly onTimeout: () => E
}

/** `Effect.timeoutFail` fits this too, where no extension is needed. */
export type Within = <A, E, R, E2>(effect: Effect.Effect<A, E, R>, timeout: Timeout<E2>) => Effect.Effect<A, E | E2, R>

interface Alarm {
  at: number
  hasRung: boolean
  readonly extension: Effect.Effect<number>
  readonly fiber: Fiber.Fiber<unknown, unknown>
}

const NO_EXTENSION = Effect.succeed(0)

/**
 * Every call and every request has a timeout, and few reach it. Effect's own start and stop a timer's fiber for each,
 * which was an eighth of a small call's time. Here one fiber sleeps until the earliest.
 */
export class Timeouts extends Context.Tag("xos-mcp/Timeouts")<Timeouts, { readonly within: Within }>() {
  static readonly layer: Layer.Layer<Timeouts> = Layer.scoped(
    this,
    Effect.gen(function* () {
      const alarms = new Set<Alarm>()
      const wakeEarly = yield* Effect.makeLatch()
      let wakesAt = Number.POSITIVE_INFINITY

      const ring = Effect.fnUntraced(function* (alarm: Alarm) {
        const more = yield* alarm.extension
        alarm.hasRung = more <= 0
        alarm.at = alarm.hasRung ? Number.POSITIVE_INFINITY : (yield* steadyMillis) + more
        if (alarm.hasRung) yield* Fiber.interruptFork(alarm.fiber)
      })

      const ringAndSleep = Effect.gen(function* () {
        yield* wakeEarly.close
        const now = yield* steadyMillis
        for (const alarm of alarms) if (alarm.at <= now) yield* ring(alarm)
        wakesAt = [...alarms].reduce((earliest, { at }) => Math.min(earliest, at), Number.POSITIVE_INFINITY)
        yield* Effect.timeoutOption(wakeEarly.await, wakesAt - now)
      })
      yield* Effect.forkScoped(Effect.interruptible(Effect.forever(ringAndSleep)))

      const within: Within = Effect.fnUntraced(function* (effect, { duration, extension = NO_EXTENSION, onTimeout }) {
        const at = (yield* steadyMillis) + duration
        const fiber = yield* Effect.fork(effect)
        const alarm: Alarm = { at, hasRung: false, extension, fiber }
        alarms.add(alarm)
        fiber.addObserver(() => alarms.delete(alarm))
        if (at < wakesAt) yield* wakeEarly.open
        const exit = yield* Fiber.await(fiber)
        return yield* alarm.hasRung && Exit.isInterrupted(exit) ? Effect.fail(onTimeout()) : exit
      })
      return Timeouts.of({ within })
    })
  )
}
