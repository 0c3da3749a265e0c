import { it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { expect } from "vitest"
import { makePlaces } from "../src/domain/places.ts"

it.effect("places go to those who asked first, and one who gives up leaves none empty", () =>
  Effect.gen(function* () {
    const withPlace = yield* makePlaces(2)
    const started = []
    const work = (number) =>
      Effect.zipRight(
        Effect.sync(() => started.push(number)),
        Effect.sleep("1 second")
      )
    const fibers = yield* Effect.forEach([0, 1, 2, 3, 4, 5], (number) => Effect.fork(withPlace(work(number))))
    yield* TestClock.adjust(0)
    expect(started).toEqual([0, 1])
    yield* Fiber.interrupt(fibers[2])
    yield* Fiber.interrupt(fibers[0])
    yield* TestClock.adjust(0)
    expect(started).toEqual([0, 1, 3])
    yield* TestClock.adjust("1 second")
    expect(started).toEqual([0, 1, 3, 4, 5])
  })
)
