// The checker is worth something only if it finds bugs. Each test here breaks one rule of the real code.
import { afterAll, afterEach, expect, test, vi } from "vitest"
import { explore, shrunk, stopEngine } from "./simulate.ts"

const planted = vi.hoisted(() => ({ bug: undefined }))
afterAll(stopEngine)
afterEach(() => {
  planted.bug = undefined
})

vi.mock("../../src/domain/plans/life.ts", async (original) => {
  const real = await original()
  const advance = (nature, life, event) => {
    if (planted.bug === "a POST that XOS failed is sent again" && event.answer === "failed")
      return { fate: "not done", next: "wait" }
    if (planted.bug === "a 204 is believed" && event.answer === "accepted") return { fate: "applied", next: "stop" }
    return real.advance(nature, life, event)
  }
  return { ...real, advance }
})

vi.mock("../../src/domain/plans/repeats.ts", async (original) => {
  const real = await original()
  const refusalFor = (repeats) => (planted.bug === "repeats are let through" ? undefined : real.refusalFor(repeats))
  const repeatOf = (contract, change, writes) =>
    planted.bug === "a hold is never lifted" && writes.length === 5
      ? { change, position: 0, of: "a write that happened" }
      : real.repeatOf(contract, change, writes)
  return { ...real, refusalFor, repeatOf }
})

vi.mock("../../src/domain/plans/findings.ts", async (original) => {
  const real = await original()
  const findingOf = (operation, write, seen, circumstances) =>
    planted.bug === "only the version is compared" && seen._tag === "Row" && !real.hasMoved(write, seen)
      ? "untouched"
      : real.findingOf(operation, write, seen, circumstances)
  return { ...real, findingOf }
})

const firstSeedToBreak = async (law) => {
  for (let seed = 0; seed < 1000; seed++) if ((await explore(seed, 1)).failing[0]?.laws.includes(law)) return seed
}

test.each([
  [1, "a POST that XOS failed is sent again"],
  [2, "repeats are let through"],
  [3, "only the version is compared"],
  [4, "a 204 is believed"],
  [5, "a hold is never lifted"]
])(
  "law %i is found broken when %s",
  async (law, bug) => {
    planted.bug = bug
    const seed = await firstSeedToBreak(law)
    expect(seed).toBeDefined()
    planted.bug = undefined
    expect((await explore(seed, 1)).failing).toEqual([])
  },
  240_000
)

test("a failure shrinks to a short story with its seed", async () => {
  planted.bug = "a POST that XOS failed is sent again"
  const seed = await firstSeedToBreak(1)
  const story = await shrunk(seed)
  expect(story).toMatch(new RegExp(`^Seed ${seed}[^]*after the commit[^]*Law \\d: .*`))
  expect(story.split("the faults stop")[0].split("\n").length).toBeLessThan(20)
}, 240_000)
