import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Ref from "effect/Ref"
import * as Stream from "effect/Stream"
import type { Operation } from "../domain/contract/Contract.ts"
import { keyOf } from "../domain/contract/shapes.ts"
import { asText, pick, type Row } from "../domain/json.ts"
import { nameOf } from "../domain/query/paths.ts"
import { pathsIn, type Query, queryOf } from "../domain/query/query.ts"
import { Related } from "../domain/query/Related.ts"
import { inSpan } from "../domain/spans.ts"
import { counted } from "../domain/text.ts"
import { note, steadyMillis } from "./CurrentCall.ts"
import { type Batch, checkResolved, type Follow } from "./internal/rows/check.ts"
import { type Page, pageAt } from "./internal/rows/inOrder.ts"
import { type Lookup, makeMatching } from "./internal/rows/matching.ts"
import { type Position, START } from "./internal/rows/position.ts"
import { LARGEST_PAGE, withNulls } from "./internal/rows/requests.ts"
import { type ReadError, Reader } from "./Reader.ts"

export type { Batch, Lookup, Page, Position, Query }
export { LARGEST_PAGE, START, withNulls }

/** A project in another zone may be added at any time. */
const ZONES_KEPT_MILLIS = 600_000

/** A row with only the fields that were asked for, and its key. */
export const narrowed = ({ fields, operation }: Pick<Query, "fields" | "operation">, row: Row): Row =>
  fields.length === 0 ? row : pick(row, new Set([keyOf(operation) ?? "", ...fields]))

export const noteUnresolved = (count: number): Effect.Effect<void> =>
  count === 0
    ? Effect.void
    : note(`The filter leaves out ${counted(count, "row")} whose referenced row is gone, or hidden from this key.`)

/** No row came, or fewer than the keys that were asked for. */
const fallsShort = ({ conditions, operation }: Query, count: number): boolean =>
  count === 0 ||
  conditions.some(
    (test) => test.operator === "in" && nameOf(test.path) === keyOf(operation) && count < test.values.length
  )

/**
 * The one source of listed rows. Every row is tested here against the query, whatever XOS made of it, and what XOS
 * ignores or refuses is done here. `related` is for a caller that follows references of its own: it must have been made
 * with the query's paths too, and then no row is fetched twice.
 */
export class Rows extends Context.Tag("xos-mcp/Rows")<
  Rows,
  {
    /** Every matching row once: in order if the query has a sort, and else from several requests side by side. */
    readonly stream: (query: Query) => Stream.Stream<Row, ReadError>
    /** The same rows as they arrive, with at least the query's fields, and with how many were read to find them. */
    readonly batches: (query: Query, related?: Related) => Stream.Stream<Batch, ReadError>
    /** Up to `limit` rows, with at least the query's fields. Going on from each page gives every matching row once. */
    readonly page: (query: Query, from: Position, limit: number, related?: Related) => Effect.Effect<Page, ReadError>
    /** The rows with these values of a field, by that value. Archived rows are among them. */
    readonly lookUp: (lookup: Lookup, keys: ReadonlyArray<string>) => Effect.Effect<ReadonlyMap<string, Row>, ReadError>
    /** Fetches into `related` the referenced rows that these paths pass through. */
    readonly follow: Follow
    /** As `follow`, for one page. A short list further along a path is read whole meanwhile, which saves a round trip. */
    readonly expand: Follow
    /** The time zones of the projects that this caller can see. */
    readonly projectZones: (projects: Operation) => Effect.Effect<ReadonlyArray<string>, ReadError>
  }
>() {
  static readonly layer: Layer.Layer<Rows, never, Reader> = Layer.effect(
    this,
    Effect.gen(function* () {
      const matching = makeMatching(yield* Reader)
      const zones = yield* Ref.make({ names: Arr.empty<string>(), until: Number.NEGATIVE_INFINITY })
      const relatedFor = (query: Query): Related => new Related(pathsIn(query))

      /** The answer stands without this hint, so a failure to look is no failure of the call. */
      const noteArchived = (query: Query, count: number): Effect.Effect<void> =>
        query.archived === undefined && query.operation.takes("archived") && fallsShort(query, count)
          ? matching.batches({ ...query, sort: [], archived: "only" }, relatedFor(query)).pipe(
              Stream.find(({ rows }) => rows.length > 0),
              Stream.runForEach(() =>
                note('Archived rows match, and are left out. To have them, pass archived: "include".')
              ),
              Effect.ignore
            )
          : Effect.void

      const batches: Rows["Type"]["batches"] = (query, related = relatedFor(query)) =>
        Stream.suspend(() => {
          let count = 0
          const counting = Stream.map(matching.batches(query, related), (batch) => {
            count += batch.rows.length
            return batch
          })
          const atTheEnd = Effect.suspend(() => Effect.zipRight(checkResolved(related), noteArchived(query, count)))
          return Stream.concat(counting, Stream.execute(atTheEnd))
        })

      const stream: Rows["Type"]["stream"] = (query) =>
        Stream.suspend(() => {
          let unresolved = 0
          const rows = Stream.mapConcat(batches(query), (batch) => {
            unresolved += batch.unresolved
            return batch.rows.map((row) => narrowed(query, row))
          })
          return Stream.concat(rows, Stream.execute(Effect.suspend(() => noteUnresolved(unresolved))))
        })

      const page: Rows["Type"]["page"] = Effect.fnUntraced(function* (query, from, limit, related) {
        const reading = yield* matching.readingOf(query, related ?? relatedFor(query))
        const found = yield* pageAt(reading, from, limit)
        if (from === START && found.after(found.rows.length) === undefined) {
          yield* checkResolved(reading.related)
          yield* noteArchived(query, found.rows.length)
        }
        return found
      }, inSpan("Rows.page"))

      const projectZones: Rows["Type"]["projectZones"] = Effect.fn("Rows.projectZones")(function* (projects) {
        const [known, now] = [yield* Ref.get(zones), yield* steadyMillis]
        if (now < known.until) return known.names
        const rows = yield* Stream.runCollect(stream(queryOf(projects, { fields: ["time_zone"], archived: "include" })))
        const names = [...new Set([...rows].map((row) => asText(row.time_zone)))].filter((name) => name !== "").sort()
        return yield* Effect.as(Ref.set(zones, { names, until: now + ZONES_KEPT_MILLIS }), names)
      })

      const { expand, follow, lookUp } = matching
      return Rows.of({ stream, batches, page, lookUp, follow, expand, projectZones })
    })
  )
}
