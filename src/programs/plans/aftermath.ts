// Tells, in a plan's notes, of the clashes that it would leave. XOS neither prevents nor mends them.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Contract } from "../../domain/contract/Contract.ts"
import { asText, isRow, type Row } from "../../domain/json.ts"
import {
  afterEdits,
  doubleBookings,
  earlyTasks,
  editsOf,
  isNew,
  keysThatSet,
  millisOf
} from "../../domain/plans/clashes.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import type { Condition } from "../../domain/query/conditions.ts"
import { queryOf, where } from "../../domain/query/query.ts"
import { counted, listed, quote } from "../../domain/text.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { note } from "../../layers/CurrentCall.ts"
import { Rows } from "../../layers/Rows.ts"
import type { Planning } from "./chosen.ts"

const MOST_NAMED = 5
const TIMES = ["starts_at", "ends_at"]
const WORKERS = [
  { field: "membership_id", resource: "memberships" },
  { field: "engagement_id", resource: "engagements" }
]

/** The rows of a resource that have one of these values in a field. None if XOS has no such resource. */
const rowsWith = Effect.fnUntraced(function* (
  { operations }: Contract,
  [resource, field]: readonly [resource: string, field: string],
  among: ReadonlyArray<unknown>,
  also: ReadonlyArray<readonly [field: string, operator: "lt" | "gt", value: string]> = []
) {
  const [list, values] = [
    operations.get(`${resource}.list`),
    [...new Set(among.map(asText))].filter((value) => value !== "")
  ]
  if (!list || values.length === 0) return []
  const conditions: ReadonlyArray<Condition> = [
    where(list, field, { operator: "in", values }),
    ...also.map(([name, operator, value]) => where(list, name, { operator, value }))
  ]
  return [...(yield* Stream.runCollect((yield* Rows).stream(queryOf(list, { conditions, archived: "include" }))))]
})

const byId = (rows: ReadonlyArray<Row>): ReadonlyMap<string, Row> => new Map(rows.map((row) => [String(row.id), row]))

/** These rows as they are before the plan. Those that planning has read are not read again. */
const rowsBefore = Effect.fnUntraced(function* (
  contract: Contract,
  writes: ReadonlyArray<Proposed>,
  resource: string,
  ids: ReadonlyArray<unknown>
) {
  const read = byId(
    writes.flatMap(({ operation, row }) => (row && operation.resource === resource ? [row] : [])).reverse()
  )
  const unread = ids.filter((id) => !read.has(String(id)) && !isNew(String(id)))
  return byId([
    ...[...read.values()].filter((row) => "id" in row),
    ...(yield* rowsWith(contract, [resource, "id"], unread))
  ])
})

const noteEarlyTasks = Effect.fnUntraced(function* (contract: Contract, writes: ReadonlyArray<Proposed>) {
  const edits = editsOf(writes, "records")
  const moved = keysThatSet(edits, TIMES).filter((key) => !isNew(key))
  const ends = ["predecessor_id", "successor_id"]
  const found = yield* Effect.forEach(ends, (end) => rowsWith(contract, ["recordDependencies", end], moved), {
    concurrency: ends.length
  })
  const dropped = editsOf(writes, "recordDependencies")
  const dependencies = [...byId(found.flat())].filter(([id]) => dropped.get(id) !== null).map(([, row]) => row)
  const linked = dependencies.flatMap((dependency) => ends.map((end) => dependency[end]))
  const early = earlyTasks(dependencies, yield* rowsBefore(contract, writes, "records", linked), edits)
  const told = early.map(
    ({ minutes, predecessor, successor }) =>
      `${quote(successor.title)} by ${minutes} min for ${quote(predecessor.title)}`
  )
  if (told.length > 0)
    yield* note(
      `XOS does not move dependent tasks. This plan leaves ${counted(told.length, "successor")} too early: ${listed(told, MOST_NAMED)}.`
    )
})

/** The memberships and engagements of whoever works these shifts: one person may have several. */
const workersOf = Effect.fnUntraced(function* (contract: Contract, shifts: ReadonlyArray<Row>) {
  const each = (
    find: (worker: (typeof WORKERS)[number]) => Planning<ReadonlyArray<Row>>
  ): Planning<ReadonlyArray<ReadonlyArray<Row>>> => Effect.forEach(WORKERS, find, { concurrency: WORKERS.length })
  const named = yield* each(({ field, resource }) =>
    rowsWith(
      contract,
      [resource, "id"],
      shifts.map((shift) => shift[field])
    )
  )
  const people = named.flat().map(({ person_id }) => person_id)
  const all = yield* each(({ resource }) => rowsWith(contract, [resource, "person_id"], people))
  return WORKERS.map(({ field }, at) => ({ field, rows: byId([...(named[at] ?? []), ...(all[at] ?? [])]) }))
})

const noteDoubleBookings = Effect.fnUntraced(function* (contract: Contract, writes: ReadonlyArray<Proposed>) {
  const edits = editsOf(writes, "shifts")
  const keys = keysThatSet(edits, [...TIMES, ...WORKERS.map(({ field }) => field)])
  const own = yield* rowsBefore(contract, writes, "shifts", keys)
  const after = afterEdits(own, edits)
  const changed = keys.map((key) => after.get(key)).filter(isRow)
  const times = changed.flatMap((shift) => TIMES.map((name) => millisOf(shift, name))).filter(Number.isFinite)
  if (times.length === 0) return

  const workers = yield* workersOf(contract, changed)
  const meanwhile = [
    ["starts_at", "lt", new Date(Math.max(...times)).toISOString()],
    ["ends_at", "gt", new Date(Math.min(...times)).toISOString()]
  ] as const
  const others = yield* Effect.forEach(
    workers,
    ({ field, rows }) =>
      rowsWith(contract, ["shifts", field], [...rows.keys(), ...changed.map((shift) => shift[field])], meanwhile),
    { concurrency: workers.length }
  )
  const personOf = (shift: Row | undefined): string | undefined =>
    workers
      .map(({ field, rows }) => asText(rows.get(asText(shift?.[field]))?.person_id) || asText(shift?.[field]))
      .find((id) => id !== "")
  const clashes = doubleBookings(new Map([...byId(others.flat()), ...own]), edits, personOf)
  if (clashes.length === 0) return

  const shown = clashes.slice(0, MOST_NAMED).map(({ person }) => person)
  const people = byId(yield* Effect.orElseSucceed(rowsWith(contract, ["people", "id"], shown), () => []))
  const told = clashes.map(
    ({ from, person }) =>
      `${quote(people.get(person)?.full_name ?? person)} at ${new Date(from).toISOString().slice(0, 16)}Z`
  )
  yield* note(`XOS allows double bookings. This plan makes ${told.length}: ${listed(told, MOST_NAMED)}.`)
})

/** The plan stands without these notes, so a failure to look is told and is no failure of the call. */
export const noteAftermath = (writes: ReadonlyArray<Proposed>): Planning<void> =>
  Effect.gen(function* () {
    const contract = yield* (yield* Catalog).contract
    yield* Effect.catchAll(noteEarlyTasks(contract, writes), () =>
      note("Could not check whether dependent tasks are left too early.")
    )
    yield* Effect.catchAll(noteDoubleBookings(contract, writes), () => note("Could not check for double bookings."))
  })
