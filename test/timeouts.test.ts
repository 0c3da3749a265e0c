import { it } from "@effect/vitest"
import { Clock, Effect, Exit, Fiber, Ref, TestClock } from "effect"
import { expect } from "vitest"
import { Timeouts } from "../src/layers/Timeouts.ts"

/** How an effect ends under a timeout, and when. */
const ending = (effect, timeout) =>
  Effect.flatMap(Timeouts, ({ within }) => within(effect, { onTimeout: () => "late", ...timeout })).pipe(
    Effect.merge,
    Effect.zip(Clock.currentTimeMillis)
  )

const inAnHour = (effect) =>
  Effect.flatMap(Effect.fork(effect), (fiber) => Effect.zipRight(TestClock.adjust("1 hour"), Fiber.join(fiber))).pipe(
    Effect.provide(Timeouts.layer)
  )

it.effect("each timeout ends at its own time, in whatever order they were set", () =>
  Effect.gen(function* () {
    const endings = Effect.all(
      [
        ending(Effect.never, { duration: 30_000 }),
        Effect.delay(ending(Effect.never, { duration: 2000 }), 1000),
        ending(Effect.delay(Effect.succeed("done"), 4000), { duration: 5000 }),
        ending(Effect.fail("its own"), { duration: 5000 }),
        Effect.delay(ending(Effect.never, { duration: 1000 }), 60_000)
      ],
      { concurrency: "unbounded" }
    )
    expect(yield* inAnHour(endings)).toEqual([
      ["late", 30_000],
      ["late", 3000],
      ["done", 4000],
      ["its own", 0],
      ["late", 61_000]
    ])
  })
)

it.effect("an extension is asked for each time, until it gives none", () =>
  Effect.gen(function* () {
    const left = yield* Ref.make(2000)
    const extension = Ref.getAndUpdate(left, (millis) => millis - 1000)
    expect(yield* inAnHour(ending(Effect.never, { duration: 500, extension }))).toEqual(["late", 3500])
  })
)

it.effect("a timeout waits for the effect's finalizers, and holds up no other", () =>
  Effect.gen(function* () {
    const slowToStop = Effect.onInterrupt(Effect.never, () => Effect.sleep(5000))
    const both = Effect.all([ending(slowToStop, { duration: 1000 }), ending(Effect.never, { duration: 2000 })], {
      concurrency: 2
    })
    expect(yield* inAnHour(both)).toEqual([
      ["late", 6000],
      ["late", 2000]
    ])
  })
)

it.effect("interrupting the caller stops the effect, and is no timeout", () =>
  Effect.gen(function* () {
    const stopped = yield* Ref.make(false)
    const work = Effect.onInterrupt(Effect.never, () => Ref.set(stopped, true))
    const caller = yield* Effect.fork(ending(work, { duration: 5000 }))
    yield* TestClock.adjust(1000)
    expect([Exit.isInterrupted(yield* Fiber.interrupt(caller)), yield* Ref.get(stopped)]).toEqual([true, true])
  }).pipe(Effect.provide(Timeouts.layer))
)
