import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Operation } from "../../domain/contract/Contract.ts"
import { keyOf } from "../../domain/contract/shapes.ts"
import { asText, type Row } from "../../domain/json.ts"
import { comparedAcross } from "../../domain/query/currency.ts"
import { nameOf, rootOf } from "../../domain/query/paths.ts"
import { pathsIn } from "../../domain/query/query.ts"
import { Related } from "../../domain/query/Related.ts"
import { Groups } from "../../domain/totals/groups.ts"
import { needsZone, parseTotals, rankedAmount, type TotalsArguments } from "../../domain/totals/spec.ts"
import { arithmeticNotes } from "../../domain/xos/arithmetic.ts"
import { cautionFor } from "../../domain/xos/cautions.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { CurrentCall, note } from "../../layers/CurrentCall.ts"
import { ranOutOfTime } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { WantedIds } from "./knownIds.ts"
import { authoriseLinks, type ListRequest, select } from "./select.ts"
import { callZone } from "./zone.ts"

/** Reads every matching row and totals it. */
export const totalsResult = Effect.fnUntraced(function* (
  list: Operation,
  { archived, filter, path, ...given }: TotalsArguments & Pick<ListRequest, "archived" | "filter" | "path">,
  limit: number
): Effect.fn.Return<Row, ToolError, ReadServices> {
  const [rows, { progress }] = [yield* Rows, yield* CurrentCall]
  yield* (yield* WritePolicy).authorise(list)
  const spec = yield* parseTotals(list, given)
  yield* authoriseLinks(spec.paths)
  const zone = needsZone(spec) ? yield* callZone : undefined
  const fields = [keyOf(list) ?? [], spec.paths.map((one) => rootOf(one).name)].flat()
  const query = { ...(yield* select(list, { archived, filter, path })), fields }

  const paths = [...pathsIn(query), ...spec.paths]
  const related = new Related(paths)
  const groups = new Groups(spec, related, zone)
  const wanted = new WantedIds(query)
  let [scanned, leftOut] = [0, 0]
  const complete = yield* Stream.runForEach(
    rows.batches(query, related),
    Effect.fnUntraced(function* (batch) {
      yield* rows.follow(related, batch.rows, spec.paths)
      for (const row of batch.rows) groups.add(row)
      wanted.see(batch.rows, related)
      scanned += batch.read
      leftOut += batch.unresolved
      if (batch.read > 0) yield* progress(scanned, undefined, `${scanned} rows read`)
    })
  ).pipe(
    Effect.as(true),
    Effect.catchIf(
      (error) => scanned > 0 && ranOutOfTime(error),
      () => Effect.succeed(false)
    )
  )
  if (complete) yield* wanted.check()

  if (spec.metrics.some(({ kind }) => kind !== "count"))
    yield* Effect.forEach(arithmeticNotes(list.resource, paths.map(nameOf)), note)
  const [all, unresolved, caution] = [groups.sorted(), leftOut + groups.unresolved, cautionFor(list.id)]
  const [ranked, codes] = [rankedAmount(spec), new Set(all.flatMap(({ currency }) => asText(currency) || []))]
  // With one group for each currency, the order ranks nothing.
  if (ranked && codes.size > 1 && all.length > Math.min(codes.size, limit))
    yield* note(`${comparedAcross(ranked, [...codes])} Sort by "currency,-${ranked}" to rank within each.`)
  return {
    [complete ? "groups" : "partial_groups"]: all.slice(0, limit),
    group_count: all.length,
    scanned,
    complete,
    ...(spec.spread.length > 0 && {
      note: `A row counts once under each of its ${spec.spread.join(" and ")}, so the groups overlap.`
    }),
    ...(unresolved > 0 && { unresolved }),
    ...(caution && { caution }),
    ...(all.length > limit && { truncated: `Shows ${limit} of ${all.length} groups. Raise limit, or filter.` }),
    ...(!complete && {
      detail:
        "Time or the rate limit ran out, so these are not the totals. Split the filter, by date for example, into smaller scans."
    })
  }
})
