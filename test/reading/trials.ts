// One seeded trial: list, aggregate and a plan's rows each equal the oracle's, or the call is refused with its cause.
import assert from "node:assert/strict"
import { Chunk, Effect, Schema, Stream } from "effect"
import { tools as allTools, defineTool } from "../../src/index.ts"
import { Rows } from "../../src/layers/Rows.ts"
import { select } from "../../src/programs/read/select.ts"
import { inNamedZone } from "../../src/programs/read/zone.ts"
import { findStandard, object } from "../../src/tools/inputs.ts"
import { inProcess } from "../support/inProcess.ts"
import { dayIn, departuresOf, dice, fillRecords, isSorted, queryOf } from "./oracle.ts"

const QUERIES_IN_A_TRIAL = 4

/** The refusals that a trial's data can rightly cause. Any other ending is a fault. */
const CAUSES = /may lose the rows whose \w+ is null|cursor would skip some|led to no row of people/

class Refused extends Error {}

const ids = (rows) => rows.map(({ id }) => id).sort()

/** No tool of the server's own shows a sorted stream whole. */
const streamTool = defineTool({
  name: "stream",
  description: "The ids of the records that a selection streams.",
  annotations: { readOnlyHint: true },
  input: Schema.Struct({ selection: object(), zone: Schema.String }),
  run: ({ selection, zone }) =>
    Effect.gen(function* () {
      const query = yield* inNamedZone(select(yield* findStandard("records", "list"), selection), zone)
      const rows = yield* Stream.runCollect((yield* Rows).stream(query))
      return { ids: Chunk.toArray(rows).map(({ id }) => id) }
    })
})

const sortOf = (terms) => terms.map(({ descending, field }) => `${descending ? "-" : ""}${field}`)

const checkStream = async (ask, _, { rows, selection, terms, zone }) => {
  const stored = new Map(rows.map((row) => [row.id, row]))
  const streamed = await ask("stream", { selection: { ...selection, sort: sortOf(terms) }, zone })
  assert.deepEqual(streamed.ids.toSorted(), ids(rows))
  assert(
    isSorted(
      streamed.ids.map((id) => stored.get(id)),
      terms
    ),
    "the rows are out of order"
  )
}

const checkList = async (ask, { one }, { rows, selection, terms, zone }) => {
  const sort = sortOf(terms)
  const limits = rows.length > 60 ? [37, 120, 200] : [1, 2, 7, 25, 200]
  const fields = one([undefined, "id", "title,progress_pct,wbs_code,owner_party_id"])
  const stored = new Map(rows.map((row) => [row.id, row]))
  const given = []
  let cursor
  do {
    const page = await ask("xos_list", {
      resource: "records",
      ...selection,
      time_zone: zone,
      sort,
      fields,
      limit: one(limits),
      cursor
    })
    for (const row of page.data) assert.deepEqual({ ...stored.get(row.id), ...row }, stored.get(row.id))
    given.push(...page.data.map(({ id }) => stored.get(id)))
    assert(isSorted(given, terms), "the rows are out of order")
    assert(given.length <= rows.length, "a row came twice")
    cursor = page.next_cursor
  } while (cursor)
  assert.deepEqual(ids(given), ids(rows))
}

const checkTotals = async (ask, _, { rows, selection, zone }) => {
  const { complete, groups } = await ask("xos_aggregate", {
    resource: "records",
    ...selection,
    time_zone: zone,
    group_by: "day(due_at),wbs_code",
    metrics: ["count", "sum(progress_pct)"],
    limit: 1000
  })
  const expected = {}
  for (const { due_at, progress_pct, wbs_code } of rows) {
    const key = `${due_at && dayIn(zone, due_at)} ${wbs_code}`
    const [count, sum, nulls] = expected[key] ?? [0, null, 0]
    expected[key] = progress_pct === null ? [count + 1, sum, nulls + 1] : [count + 1, sum + progress_pct, nulls]
  }
  const shown = groups.map((group) => [
    `${group["day(due_at)"]} ${group.wbs_code}`,
    [group.count, group["sum(progress_pct)"], group.nulls?.["sum(progress_pct)"] ?? 0]
  ])
  assert.deepEqual([complete, Object.fromEntries(shown)], [true, expected])
}

/** Small plans are applied, which shows every row that they hold. */
const checkPlan = async (ask, { below }, { rows, selection, zone }, sandbox) => {
  if (!selection.filter) return
  const body = { description: `Mark ${below(1e9)}` }
  const plan = await ask("xos_plan", {
    time_zone: zone,
    steps: [{ operation_id: "records.update", ...selection, body }]
  })
  assert.equal(plan.writes, rows.length)
  if (rows.length === 0 || rows.length > 12) return
  await ask("xos_apply", { plan_id: plan.plan_id })
  assert.deepEqual(
    ids(sandbox.rows("records").filter(({ description }) => description === body.description)),
    ids(rows)
  )
}

const CHECKS = { list: checkList, stream: checkStream, aggregate: checkTotals, plan: checkPlan }

/** Adds to `tally` how each call ended, and throws on a third outcome. */
export const runTrial = async (sandbox, seed, tally, tools = Object.keys(CHECKS)) => {
  const roll = dice(seed)
  const related = fillRecords(sandbox, roll)
  const departures = departuresOf(roll)
  const peopleDepartures = roll.one([undefined, { ignoresFilters: true }, { onlyFiltersAndSortsBy: ["created_at"] }])
  sandbox.setDepartures("records", departures)
  sandbox.setDepartures("people", peopleDepartures)
  const settings = { write: ["records"], maxResultChars: roll.one([40_000, 400_000]) }
  const { call, close } = await inProcess(sandbox, settings, { toolList: [...allTools, streamTool] })
  let last
  const ask = async (name, args) => {
    last = { name, args }
    const { body, kind, text } = await call(name, args)
    if (kind === "ok") return body
    throw kind !== "broken" && CAUSES.test(text) ? new Refused(text) : new Error(text)
  }
  try {
    for (let count = 0; count < QUERIES_IN_A_TRIAL; count++) {
      const query = queryOf(roll, sandbox, related)
      for (const tool of tools) {
        await CHECKS[tool](ask, roll, query, sandbox).then(
          () => tally.equal++,
          (error) => (error instanceof Refused ? tally.refused++ : Promise.reject(error))
        )
      }
    }
  } catch (cause) {
    const story = JSON.stringify({ departures, peopleDepartures, last }, (_, value) =>
      value?.length > 20 && Array.isArray(value) ? "many" : value
    )
    throw new Error(`Seed ${seed}: ${String(cause.message).slice(0, 300)} ${story}`, { cause })
  } finally {
    await close()
  }
}
