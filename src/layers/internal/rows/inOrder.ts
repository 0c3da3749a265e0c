// A query's rows in order: by XOS where it keeps the order, and sorted here where it does not.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import type { Row } from "../../../domain/json.ts"
import { hintsFor, isColumn } from "../../../domain/query/hints.ts"
import { byPlace, checkSortable, type Place, placeOf, spellSortTerm } from "../../../domain/query/order.ts"
import { nameOf } from "../../../domain/query/paths.ts"
import { defaultOrder, type Query, where } from "../../../domain/query/query.ts"
import type { Related } from "../../../domain/query/Related.ts"
import { InvalidParams } from "../../../errors/ToolError.ts"
import { type ReadError, ranOutOfTime } from "../../Reader.ts"
import type { Batch } from "./check.ts"
import { identities, isFresh, type Position, START, type Stretch } from "./position.ts"
import { LARGEST_PAGE, type OrderNotKept, sortName } from "./requests.ts"
import { type Demand, type Leg, sortedByXos } from "./sortedByXos.ts"
import type { Source } from "./source.ts"

/** One query's reading, as the rest of `Rows` provides it. */
export interface RowSource {
  readonly source: Source
  readonly related: Related
  readonly check: (rows: ReadonlyArray<Row>) => Effect.Effect<Batch, ReadError>
  /** The matching rows of another query over the same list, in any order. */
  readonly unordered: (query: Query) => Stream.Stream<Batch, ReadError>
}

const legAt = ({ conditions, operation, sort }: Query, { nulls = [] }: Position): Leg => {
  const own = nulls.map((name) => where(operation, name, { operator: "is_null", value: true }))
  const alwaysNull = [...own, ...conditions]
    .filter((test) => test.operator === "is_null" && test.value)
    .map(({ path }) => nameOf(path))
  const terms = sort.length > 0 ? sort : defaultOrder(operation)
  const names = terms.map(({ path }) => nameOf(path))
  // A field that is null on every row orders nothing, and would still break XOS's cursor.
  const order = terms.filter(({ path }, at) => !alwaysNull.includes(nameOf(path)) && names.indexOf(nameOf(path)) === at)
  return { conditions: own, order, isAsked: sort.length > 0 && order.length > 0 }
}

const MOST_ROWS_SORTED = 120_000

/** Reads all the rows of a leg, and keeps the first `size` of those that are still to come. */
const sortedHere = Effect.fnUntraced(function* (
  { related, source, unordered }: RowSource,
  { conditions, order }: Leg,
  { here = "alphabetical", nulls, past }: Position,
  size: number
): Effect.fn.Return<Stretch & Pick<Batch, "unresolved">, ReadError> {
  const { key, query } = source
  const [identify, inOrder] = [identities(key), byPlace(order, here)]
  const tooMany = (why: string): InvalidParams =>
    new InvalidParams({
      message: `XOS cannot be relied on to sort ${query.operation.resource} by ${order.map(spellSortTerm).join() || "key"}, so all the matching rows have to be read and sorted here, and ${why}. Narrow the filter, or sort by another field.`
    })
  let kept: Array<{ readonly row: Row; readonly place: Place }> = []
  let unresolved = 0
  const leading = (): typeof kept => kept.sort((a, b) => inOrder(a.place, b.place)).slice(0, size + 1)

  yield* Stream.runForEach(
    unordered({ ...query, conditions: [...query.conditions, ...conditions], sort: order }),
    Effect.fnUntraced(function* (batch) {
      const placed = batch.rows.map((row) => ({ row, place: placeOf(row, identify(row), order, related) }))
      yield* checkSortable(
        placed.map(({ place }) => place),
        order
      )
      kept.push(...placed.filter(({ place }) => past === undefined || inOrder(place, past) > 0))
      unresolved += batch.unresolved
      if (kept.length > size + 1) kept = leading()
      if (kept.length > MOST_ROWS_SORTED) return yield* tooMany(`there are over ${MOST_ROWS_SORTED}`)
    })
  ).pipe(Effect.mapError((error) => (ranOutOfTime(error) ? tooMany("time or the rate limit ran out") : error)))

  const sorted = leading()
  const positionAfter = (index: number): Position => ({ nulls, here, past: sorted[index]?.place })
  const next = sorted.length > size ? positionAfter(size - 1) : undefined
  return { rows: sorted.slice(0, size).map(({ row }) => row), positionAfter, next, unresolved }
})

/** A stretch with only its matching rows. */
interface Matches extends Stretch, Batch {}

const matchesAt = Effect.fnUntraced(function* (
  reading: RowSource,
  from: Position,
  demand: Demand
): Effect.fn.Return<Matches, ReadError | OrderNotKept> {
  const { check, source } = reading
  const { key, lessons, query } = source
  const leg = legAt(query, from)
  const here = Effect.map(
    Effect.suspend(() => sortedHere(reading, leg, from, demand.isForGood ? Number.POSITIVE_INFINITY : demand.size)),
    (stretch) => ({ ...stretch, read: stretch.rows.length })
  )
  const xosCanSort =
    key !== undefined &&
    query.operation.takes("sort") &&
    leg.order.every((term) => isColumn(term.path) && !lessons.useless.has(sortName(term)))
  if (from.here || (leg.isAsked && !xosCanSort && isFresh(from))) return yield* here

  const there = Effect.flatMap(sortedByXos(source, leg, from, demand), (stretch) =>
    Effect.map(check(stretch.rows), (batch): Matches => {
      const isLast = (index: number): boolean => index === stretch.rows.length - 1 && stretch.next !== undefined
      const after = (index: number): Position => (isLast(index) && stretch.next) || stretch.positionAfter(index)
      return {
        ...batch,
        next: stretch.next,
        positionAfter: (index) => after(stretch.rows.indexOf(batch.rows[index] ?? {}))
      }
    })
  )
  return yield* isFresh(from) ? Effect.catchTag(there, "OrderNotKept", () => here) : there
})

const startAgain = ({ why }: OrderNotKept): InvalidParams =>
  new InvalidParams({
    message: `These rows cannot be read on in this order: ${why}. Start again without a cursor, and they will be sorted here.`
  })

/** Every matching row of a sorted query. */
export const inOrder = (reading: RowSource): Stream.Stream<Batch, ReadError> =>
  Stream.paginateEffect(START, (from) =>
    (from === START ? Effect.succeed([]) : reading.source.narrowing).pipe(
      Effect.flatMap((narrowing) => matchesAt(reading, from, { size: LARGEST_PAGE, narrowing, isForGood: true })),
      Effect.catchTag("OrderNotKept", startAgain),
      Effect.map((matches) => [matches, Option.fromNullable(matches.next)])
    )
  )

export interface Page {
  readonly rows: ReadonlyArray<Row>
  /** Where to go on after the first `count` rows. Undefined when no row is left. */
  readonly after: (count: number) => Position | undefined
  readonly unresolved: number
  /** Time or the rate limit ran out before the page was full. */
  readonly paused: boolean
}

const fill = Effect.fnUntraced(function* (
  reading: RowSource,
  from: Position,
  limit: number
): Effect.fn.Return<Page, ReadError | OrderNotKept> {
  const { lessons, narrowing, query } = reading.source
  const found: Array<{ readonly row: Row; readonly after: () => Position }> = []
  let isExact = hintsFor(query.operation, query.conditions, lessons.useless).exact
  let next: Position | undefined = from
  let [unresolved, paused] = [0, false]
  // A full page that ends where the nulls begin looks on, to learn whether there are any.
  while (next && !paused && (found.length < limit || (found.length === limit && isFresh(next)))) {
    const at: Position = next
    const size = isExact ? Math.max(1, limit - found.length) : LARGEST_PAGE
    const matches: Matches | undefined = yield* (at === from ? Effect.succeed([]) : narrowing).pipe(
      Effect.flatMap((hints) => matchesAt(reading, at, { size, narrowing: hints, isForGood: false })),
      Effect.catchIf(
        (error) => at !== from && error._tag !== "OrderNotKept" && ranOutOfTime(error),
        () => Effect.succeed(undefined)
      )
    )
    paused = matches === undefined
    if (!matches) break
    found.push(...matches.rows.map((row, index) => ({ row, after: () => matches.positionAfter(index) })))
    isExact &&= matches.rows.length === matches.read && (matches.read > 0 || at.past !== undefined)
    unresolved += matches.unresolved
    next = matches.next
  }
  const rows = found.slice(0, limit).map(({ row }) => row)
  return { rows, after: (count) => (count < found.length ? found[count - 1]?.after() : next), unresolved, paused }
})

/** Up to `limit` matching rows. If XOS's order fails part of the way into a first page, the page is sorted here instead. */
export const pageAt = (reading: RowSource, from: Position, limit: number): Effect.Effect<Page, ReadError> =>
  fill(reading, from, limit).pipe(
    Effect.catchIf(
      (error) => error._tag === "OrderNotKept" && isFresh(from),
      () => fill(reading, { nulls: from.nulls, here: "alphabetical" }, limit)
    ),
    Effect.catchTag("OrderNotKept", startAgain)
  )
