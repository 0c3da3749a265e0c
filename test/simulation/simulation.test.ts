import { afterAll, expect, test } from "vitest"
import { explore, shrunk, simulate, stopEngine } from "./simulate.ts"
import { storyOf } from "./story.ts"

afterAll(stopEngine)

test("300 histories break no law, and between them reach every kind of ending", async () => {
  const { endings, failing } = await explore(0, 300)
  expect(failing.length > 0 ? await shrunk(failing[0].seed) : "").toBe("")
  expect([...endings.keys()]).toEqual(
    expect.arrayContaining([
      ...["ok", "plan_failed", "possible_repeat", "unheard"].map((ending) => `xos_apply ${ending}`),
      ...["ok", "api_error", "possible_repeat", "unheard"].map((ending) => `xos_create ${ending}`),
      ...["plan", "update", "action", "delete"].map((tool) => `xos_${tool} ok`),
      "xos_plan possible_repeat"
    ])
  )
}, 240_000)

test.each([
  [13540, "a plan is suspended while it is admitted, and its twin is left in doubt"],
  [13616, "a plan is suspended while it is admitted, and its twin stops halfway"],
  [17723, "a plan is made while its twin is suspended, and applied after that has ended"],
  [17793, "a plan is made after its twin's process crashed, and applied after that has ended"],
  [13863, "a colleague edits a row between two tries at a bulk update"],
  [16119, "a cancelled undo is suspended with its writes on their way"],
  [49569, "a colleague edits a row again while its filter is being run"],
  [29922, "a create is undone while it waits to be retried"]
])("seed %i breaks no law: %s", async (seed) => {
  expect((await explore(seed, 1)).failing).toEqual([])
})

test("a crash between a result and the record of its late cancellation is counted as excused", async () => {
  expect(await explore(30203, 1)).toMatchObject({ failing: [], excused: 1 })
})

test("an edit during a suspension is lost only to a request that had already left", async () => {
  for (let at = 0; at < 10; at++) {
    const { faults } = await simulate({
      departures: { ignoresIfMatch: true, versionStandsStill: true },
      jobs: [{ kind: "describe", rows: [0] }],
      moves: [{ job: 0, does: "asks afresh", process: 0, waits: true }],
      writeFaults: [],
      readFaults: [],
      events: [
        { at, what: { accident: "the process is suspended" } },
        { at, what: { colleague: "edits", row: 0, field: "description" } }
      ]
    })
    expect(faults, `at moment ${at}`).toEqual([])
  }
})

test("one seed gives one history", async () => {
  const told = async (seed) => (await simulate(storyOf(seed))).told
  for (const seed of [1, 2, 3]) expect(await told(seed)).toEqual(await told(seed))
  expect(await told(1)).not.toEqual(await told(2))
})
