import type * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { Row } from "../../domain/json.ts"
import type { Fetched } from "../../domain/query/references.ts"
import { Groups } from "../../domain/totals/groups.ts"
import { parseTotals, type TotalsArguments } from "../../domain/totals/spec.ts"
import { CurrentCall, millisLeft } from "../../layers/CurrentCall.ts"
import { Pacer } from "../../layers/Pacer.ts"
import { type ReadError, ranOutOfTime } from "../../layers/Reader.ts"
import { LARGEST_PAGE, Rows } from "../../layers/Rows.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { authoriseReferences, followReferences } from "./references.ts"

/** Rows wait until there are this many, so that their references are looked up in full batches. */
const ROWS_PER_LOOKUP = 2000
const LAST_PAGE_MILLIS = 3000

/** Pages through every matching row and totals it. */
export const totalsResult = Effect.fnUntraced(function* (
  list: Operation,
  given: TotalsArguments,
  limit: number
): Effect.fn.Return<Row, ReadError, Rows | Pacer | WritePolicy> {
  const [{ stream }, { millisUntilRoom }, { authorise }, { progress }] = yield* Effect.all([
    Rows,
    Pacer,
    WritePolicy,
    CurrentCall
  ])
  yield* authorise(list)
  const spec = yield* parseTotals(list, given)
  yield* authoriseReferences(spec.references)

  const fetched: Fetched = new Map()
  const groups = new Groups(spec, fetched)
  let waiting: Array<Row> = []
  let scanned = 0
  const addWaiting = Effect.gen(function* () {
    yield* followReferences(waiting, spec.references, fetched)
    for (const row of waiting) groups.add(row)
    scanned += waiting.length
    waiting = []
  })
  let isCutShort = false
  const visit = Effect.fnUntraced(function* (rows: Chunk.Chunk<Row>) {
    waiting.push(...rows)
    const read = scanned + waiting.length
    if (rows.length > 0) yield* progress(read, undefined, `${read} rows read`)
    if (spec.references.length === 0 || waiting.length >= ROWS_PER_LOOKUP) yield* addWaiting
    isCutShort = rows.length === LARGEST_PAGE && (yield* millisUntilRoom(1)) + LAST_PAGE_MILLIS >= (yield* millisLeft)
    return !isCutShort
  })
  const complete = yield* Stream.runForEachWhile(Stream.chunks(stream(spec.query)), visit).pipe(
    Effect.map(() => !isCutShort),
    Effect.zipLeft(addWaiting),
    Effect.catchIf(
      (error) => scanned + waiting.length > 0 && ranOutOfTime(error),
      () => Effect.succeed(false)
    )
  )

  const all = groups.sorted()
  return {
    [complete ? "groups" : "partial_groups"]: all.slice(0, limit),
    group_count: all.length,
    scanned,
    complete,
    ...(spec.spread.length > 0 && {
      note: `A row counts once under each of its ${spec.spread.join(" and ")}, so the groups overlap.`
    }),
    ...(groups.unresolved > 0 && { unresolved: groups.unresolved }),
    ...(all.length > limit && { truncated: `Shows ${limit} of ${all.length} groups. Raise limit, or filter.` }),
    ...(!complete && {
      detail:
        "Time or the rate limit ran out, so these are not the totals. Split the filter, by date for example, into smaller scans."
    })
  }
})
