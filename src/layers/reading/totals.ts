import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { Row } from "../../domain/json.ts"
import type { Fetched } from "../../domain/query/references.ts"
import { Groups } from "../../domain/totals/groups.ts"
import { parseTotals, type TotalsArguments } from "../../domain/totals/spec.ts"
import { CurrentCall, millisLeft } from "../CurrentCall.ts"
import { Pager } from "../Pager.ts"
import { WritePolicy } from "../WritePolicy.ts"
import { XosApi } from "../XosApi.ts"
import { authoriseReferences, followReferences } from "./lookup.ts"
import { type ReadError, type Road, ranOutOfTime } from "./read.ts"

/** Rows wait until there are this many, so that their references are looked up in full batches. */
const ROWS_PER_LOOKUP = 2000
const LAST_PAGE_MILLIS = 3000

/** Pages through every matching row and totals it. */
export const totalsResult = Effect.fnUntraced(function* (
  list: Operation,
  given: TotalsArguments,
  limit: number
): Effect.fn.Return<Row, ReadError, Pager | Road> {
  const [{ scan }, { millisUntilRoom }, { authorise }, { progress }] = yield* Effect.all([
    Pager,
    XosApi,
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
  const visit = Effect.fnUntraced(function* (rows: ReadonlyArray<Row>) {
    waiting.push(...rows)
    const read = scanned + waiting.length
    if (rows.length > 0) yield* progress(read, undefined, `${read} rows read`)
    if (spec.references.length === 0 || waiting.length >= ROWS_PER_LOOKUP) yield* addWaiting
    return (yield* millisUntilRoom(1)) + LAST_PAGE_MILLIS < (yield* millisLeft)
  })
  const complete = yield* scan(spec.query, visit).pipe(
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
