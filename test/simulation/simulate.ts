import { Effect, Exit, Fiber, Logger, LogLevel, Random, RuntimeFlags, Scope, TestClock, TestContext } from "effect"
import * as fc from "effect/FastCheck"
import { makeAgent } from "./agent.ts"
import { judge } from "./laws.ts"
import { engine, makeStage } from "./stage.ts"
import { stories, storyOf } from "./story.ts"

const LATENCY_MILLIS = 10

const perform = Effect.fnUntraced(function* (story, latency) {
  const stage = yield* makeStage(story, latency)
  const firstRows = stage.rowsNow()
  const agent = makeAgent(story, stage)
  yield* agent.play
  if (latency > 0) yield* stage.calm
  const stuck = yield* agent.tidyUp
  const { excused, faults } = judge({ log: stage.log, calls: agent.calls, departures: story.departures, firstRows })
  yield* stage.end
  return {
    faults: [...faults, ...stuck.map((what) => ({ law: 5, what }))],
    excused,
    told: stage.told,
    calls: agent.calls
  }
}, Effect.scoped)

const onTestClock = (effect) =>
  Effect.runPromise(
    effect.pipe(
      Effect.withRandom(Random.make(1)),
      Effect.withTracerEnabled(false),
      Effect.provide(RuntimeFlags.disableRuntimeMetrics),
      Logger.withMinimumLogLevel(LogLevel.None),
      Effect.provide(TestContext.TestContext)
    )
  )

// Modules that load on first use take real time, which a test clock would not wait for.
const calmly = (kind, does) => ({
  ...storyOf(0),
  jobs: [{ kind, rows: [0, 1, 2, 3], row: 0, count: 1 }],
  moves: does.map((one) => ({ job: 0, does: one, process: 0, waits: true })),
  hasNoOrganization: false,
  writeFaults: [],
  readFaults: [],
  events: []
})
for (const kind of ["shift", "shift by a query", "describe from a sheet", "start", "bulk", "create one", "update one"])
  await onTestClock(perform(calmly(kind, ["asks afresh", "undoes"]), 0))

const whenAtRest = (then) => void setImmediate(() => (engine.busy > 0 ? setTimeout(whenAtRest, 1, then) : then()))

export const stopEngine = () => Effect.runPromise(Scope.close(engine.scope, Exit.void))

export const simulate = (story) =>
  onTestClock(
    Effect.gen(function* () {
      // The clock moves whenever all is at rest. But for the SQL engine, one turn of the event loop shows that.
      const clock = yield* TestClock.testClock()
      clock.awaitSuspended = () => Effect.async((resume) => whenAtRest(() => resume(Effect.void)))
      clock.warningStart = clock.warningDone = () => Effect.void
      const performing = yield* Effect.fork(perform(story, LATENCY_MILLIS))
      const overdue = Effect.zipRight(
        TestClock.adjust("1 hour"),
        Effect.dieMessage("The story did not end within an hour.")
      )
      return yield* Effect.raceFirst(Fiber.join(performing), overdue)
    })
  )

/** The shortest story, starting from this seed's, that still breaks a law, in words. */
export const shrunk = async (seed) => {
  const holds = fc.asyncProperty(stories, async (story) => (await simulate(story)).faults.length === 0)
  const [story] = (await fc.check(holds, { seed, numRuns: 1, unbiased: true })).counterexample
  const { faults, told } = await simulate(story)
  const switches = { ...story.departures, hasNoOrganization: story.hasNoOrganization }
  const departures = Object.keys(switches).filter((name) => switches[name])
  return [
    `Seed ${seed}${departures.length > 0 ? `, with ${departures.join(" and ")}` : ""}:`,
    ...told,
    ...faults.map(({ law, what }) => `Law ${law}: ${what}`)
  ].join("\n")
}

/** Runs the histories of these seeds. */
export const explore = async (first, count) => {
  const found = { failing: [], excused: 0, endings: new Map() }
  for (let seed = first; seed < first + count; seed++) {
    const { calls, excused, faults } = await simulate(storyOf(seed))
    if (faults.length > 0) found.failing.push({ seed, laws: faults.map(({ law }) => law), what: faults[0].what })
    found.excused += excused
    for (const { heard, name } of calls) {
      const ending = `${name} ${heard ? (heard.body?.error ?? heard.code ?? "ok") : "unheard"}`
      found.endings.set(ending, (found.endings.get(ending) ?? 0) + 1)
    }
  }
  return found
}
