// A story is plain data, drawn from one seed, so that a failing one can be shrunk and told.
import * as fc from "effect/FastCheck"

export const ROWS = 5

const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })))
const row = fc.nat(ROWS - 1)
const rows = fc.uniqueArray(row, { minLength: 1, maxLength: ROWS, size: "max" })

/** What a person asks the agent for. Each is wanted once. */
const job = weighted(
  [4, fc.record({ kind: fc.constant("shift"), rows })],
  [2, fc.record({ kind: fc.constant("describe"), rows })],
  [3, fc.record({ kind: fc.constant("create several"), count: fc.integer({ min: 1, max: 3 }) })],
  [2, fc.record({ kind: fc.constantFrom("delete", "duplicate", "start", "start and shift", "bulk"), rows })],
  [1, fc.record({ kind: fc.constant("create and rename") })],
  [1, fc.record({ kind: fc.constant("create from a sheet"), count: fc.integer({ min: 1, max: 3 }) })],
  [1, fc.record({ kind: fc.constantFrom("describe from a sheet", "shift by a query"), rows })],
  [3, fc.record({ kind: fc.constant("create one"), keyed: fc.boolean() })],
  [2, fc.record({ kind: fc.constantFrom("update one", "delete one", "duplicate one", "start one"), row })]
)

/** What the agent does about a job. It never redoes one that it has been told is done, and never passes `repeat`. */
const move = fc.record({
  job: fc.nat(2),
  does: weighted(
    [4, fc.constant("asks afresh")],
    [4, fc.constant("applies again")],
    [1, fc.constant("only plans")],
    [2, fc.constant("plans twice")],
    [2, fc.constant("undoes")],
    [1, fc.constant("only plans an undo")],
    [1, fc.constant("applies the undo")]
  ),
  process: weighted([3, fc.constant(0)], [1, fc.constant(1)]),
  waits: weighted([4, fc.constant(true)], [1, fc.constant(false)])
})

export const FAULTS = {
  "is dropped before the commit": { kind: "dropBefore" },
  "is dropped after the commit": { kind: "dropAfter" },
  "meets a 429": { kind: "status", status: 429, retryAfter: 2 },
  "meets a long 429": { kind: "status", status: 429, retryAfter: 600 },
  "meets a 502": { kind: "status", status: 502 },
  "meets a 502 after the commit": { kind: "status", status: 502, when: "after" },
  "meets a 500": { kind: "status", status: 500 },
  "meets a 500 after the commit": { kind: "status", status: 500, when: "after" },
  "meets a 400 after the commit": { kind: "status", status: 400, when: "after" },
  "is still running": { kind: "stillRunning" },
  "is answered 204 without effect": { kind: "silent" }
}

const fault = fc.constantFrom(...Object.keys(FAULTS))

const colleague = weighted(
  [5, fc.record({ colleague: fc.constant("edits"), row, field: fc.constantFrom("due_at", "description", "title") })],
  [1, fc.record({ colleague: fc.constantFrom("deletes", "restores", "restores and deletes"), row })],
  [1, fc.record({ colleague: fc.constant("renames the newest calendar") })]
)

const accident = fc.record({
  accident: fc.constantFrom(
    "the call is cancelled",
    "the call is cancelled as its result leaves",
    "the process crashes",
    "the process is suspended",
    "the key is rotated",
    "the clock is set back an hour",
    "the clock jumps an hour ahead"
  )
})

const atSomeMoments = (moments, most, what) =>
  fc.array(fc.record({ at: fc.nat(moments), what }), { maxLength: most, size: "max" })

export const stories = fc.record({
  departures: fc.record({
    ignoresIfMatch: fc.boolean(),
    versionStandsStill: weighted([3, fc.constant(false)], [1, fc.constant(true)])
  }),
  jobs: fc.array(job, { minLength: 1, maxLength: 3 }),
  moves: fc.array(move, { minLength: 1, maxLength: 8, size: "max" }),
  /** By the number of the write request, and of the read. */
  writeFaults: atSomeMoments(10, 6, fault),
  readFaults: atSomeMoments(30, 3, fault),
  /** By the number of the moment: each request and each entry in the journal is one. */
  events: atSomeMoments(60, 7, fc.oneof(colleague, accident)),
  /** XOS keeps no Idempotency-Keys for such a key. */
  hasNoOrganization: weighted([11, fc.constant(false)], [1, fc.constant(true)])
})

export const storyOf = (seed) => fc.sample(stories, { seed, numRuns: 1, unbiased: true })[0]
