// One stretch of rows in XOS's order, for as long as that order can be relied on.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../../domain/checked.ts"
import type { Row } from "../../../domain/json.ts"
import type { Condition } from "../../../domain/query/conditions.ts"
import { edgeOf } from "../../../domain/query/edge.ts"
import {
  byPlace,
  byTerms,
  checkSortable,
  collationOf,
  type Place,
  placeOf,
  type SortTerm
} from "../../../domain/query/order.ts"
import { column, defaultOrder, where } from "../../../domain/query/query.ts"
import { Related } from "../../../domain/query/Related.ts"
import type { ReadError } from "../../Reader.ts"
import { identities, isFresh, type Position, START, type Stretch } from "./position.ts"
import { losesNulls, mayMatchNull, proveNoNulls, proveOrder } from "./proof.ts"
import { LARGEST_PAGE, type OrderNotKept } from "./requests.ts"
import { type Ask, type Fetched, isKnownNullable, type Source } from "./source.ts"

/** The rows of a query that are null in some of its leading sort fields, or in none. */
export interface Leg {
  readonly conditions: ReadonlyArray<Condition>
  /** What is left of the order that was asked for, or else of the list's own. */
  readonly order: ReadonlyArray<SortTerm>
  /** The order was asked for, and so has to be right. */
  readonly isAsked: boolean
}

export interface Demand {
  /** How many rows to ask XOS for. */
  readonly size: number
  /** Hints beyond the query's own. */
  readonly narrowing: ReadonlyArray<Condition>
  /** The reader cannot start again, so whatever could go wrong later is looked into now. */
  readonly isForGood: boolean
}

const placesOf = ({ key }: Source, { order }: Leg, rows: ReadonlyArray<Row>): ReadonlyArray<Place> => {
  const [identify, related] = [identities(key), new Related([])]
  return rows.map((row) => placeOf(row, identify(row), order, related))
}

/** From this many rows to pass over, it pays to get XOS's cursor for their end. */
const MANY_TO_SKIP = 50

const askFor = (source: Source, leg: Leg, { after, skip = 0 }: Position, { narrowing, size }: Demand): Ask => {
  const { key, query } = source
  const isListsOwn =
    query.sort.length === 0 && leg.order.length === defaultOrder(query.operation).length && leg.conditions.length === 0
  const byKey = key === undefined ? [] : [{ path: column(query.operation, key), descending: false }]
  // One row shows no direction, and without a key the last row of a page is held back.
  const enough = key === undefined ? size + 1 : Math.max(size, leg.isAsked ? 2 : 1)
  return {
    conditions: [...leg.conditions, ...narrowing],
    sort: isListsOwn ? [] : leg.order.length > 0 ? leg.order : byKey,
    after,
    limit: skip >= MANY_TO_SKIP && size < LARGEST_PAGE ? skip : Math.min(LARGEST_PAGE, skip + enough)
  }
}

/** How many of these rows were given already. The last one given may be gone by now. */
const countGiven = (places: ReadonlyArray<Place>, past: Place | undefined, { order }: Leg): Checked<number> => {
  if (past === undefined) return Either.right(0)
  const found = places.findIndex((place) => byPlace(order)(place, past) === 0)
  if (found >= 0) return Either.right(found + 1)
  const collation = collationOf(places, (candidate) => byPlace(order, candidate))
  return collation
    ? Either.right(places.filter((place) => byPlace(order, collation)(place, past) <= 0).length)
    : refuse("The rows have changed since this cursor was made, and its place is lost. Start again without it.")
}

/** A leg that came in one page. It is sorted here, whatever XOS made of the order. */
const sortWhole = (
  source: Source,
  leg: Leg,
  from: Position,
  rows: ReadonlyArray<Row>,
  next: Position | undefined
): Checked<Stretch> => {
  const places = placesOf(source, leg, rows)
  const valued = places.filter((place) => !place.includes(null))
  const here = collationOf(valued, (candidate) => byTerms(leg.order, candidate)) ?? "alphabetical"
  const inOrder = byPlace(leg.order, here)
  const sorted = rows.map((row, at) => ({ row, place: places[at] ?? [] })).sort((a, b) => inOrder(a.place, b.place))
  return Either.map(checkSortable(places, leg.order), () => ({
    rows: sorted.map(({ row }) => row),
    positionAfter: (index) => ({ nulls: from.nulls, here, past: sorted[index]?.place }),
    next
  }))
}

/** The fields that XOS's pages go by, without the key that ends them. */
const orderNames = ({ key, query }: Source, leg: Leg, from: Position, page: Fetched): ReadonlyArray<string> =>
  leg.isAsked
    ? leg.order.map(({ path }) => path.field.name)
    : (from.by ?? Object.keys(page.edge ?? edgeOf(query.operation, from.after) ?? {}).filter((name) => name !== key))

/**
 * A descending order begins with its nulls, and a cursor that stands on one leads nowhere. So its first page is a large
 * one, to get past them, and if that is not enough they are filtered out.
 */
const fetchValued = Effect.fnUntraced(function* (source: Source, leg: Leg, from: Position, demand: Demand) {
  const [first] = leg.order
  const mayLeadWithNulls = first?.descending && !from.after && isKnownNullable(source, first.path.field.name)
  const ask = askFor(source, leg, from, mayLeadWithNulls ? { ...demand, size: LARGEST_PAGE } : demand)
  const page = yield* source.fetch(ask)
  const [leading = ""] = orderNames(source, leg, from, page)
  const isStuck = ({ cursor, rows }: Fetched): boolean =>
    cursor !== undefined && rows[0]?.[leading] === null && rows.at(-1)?.[leading] === null
  if (from.after || !isStuck(page)) return { ask, page, hidesNulls: false }

  const hasValue = where(source.query.operation, leading, { operator: "is_null", value: false })
  const narrower = { ...ask, conditions: [hasValue, ...ask.conditions], limit: LARGEST_PAGE }
  const again = yield* source.fetch(narrower)
  if (isStuck(again)) return yield* losesNulls(source, leading)
  return { ask: narrower, page: { ...again, edge: again.edge ?? page.edge }, hidesNulls: true }
})

/** XOS still pages by the field whose nulls are wanted, so they cannot be reached. That matters unless there are none. */
const withoutNullLeg = (source: Source, name: string): Effect.Effect<Stretch, OrderNotKept> =>
  isKnownNullable(source, name)
    ? losesNulls(source, name)
    : Effect.succeed({ rows: [], positionAfter: () => START, next: undefined })

export const sortedByXos = Effect.fnUntraced(function* (
  source: Source,
  leg: Leg,
  from: Position,
  demand: Demand
): Effect.fn.Return<Stretch, ReadError | OrderNotKept> {
  const { ask, hidesNulls, page } = yield* fetchValued(source, leg, from, demand)
  const names = orderNames(source, leg, from, page)
  const [leading, ...later] = names
  const { nulls = [] } = from
  const unchanged = names.find((name) => nulls.includes(name))
  if (unchanged !== undefined) return yield* withoutNullLeg(source, unchanged)
  const isWhole = isFresh(from) && page.cursor === undefined
  const splitsAt = isWhole && !hidesNulls ? undefined : leading
  const hasValue = (row: Row | undefined): boolean => splitsAt === undefined || row?.[splitsAt] !== null
  if (splitsAt !== undefined && !page.rows.every(hasValue)) source.lessons.nullable.add(splitsAt)
  const rows = page.rows.filter((row) => hasValue(row) && nulls.every((name) => row[name] === null))
  const nullLeg = splitsAt !== undefined && mayMatchNull(source, splitsAt) ? { nulls: [...nulls, splitsAt] } : undefined
  if (isWhole && leg.isAsked) return yield* sortWhole(source, leg, from, rows, nullLeg)

  const gap = later.find((name) => page.cursor && page.rows.some((row) => hasValue(row) && row[name] === null))
  if (gap !== undefined) return yield* losesNulls(source, gap)
  if (leg.isAsked && isFresh(from))
    yield* proveOrder(source, ask, page, placesOf(source, leg, page.rows.filter(hasValue)))
  const suspects = later.filter((name) => mayMatchNull(source, name))
  const isDue = !isFresh(from) || demand.isForGood || suspects.some((name) => isKnownNullable(source, name))
  const probes = !from.probed && !isWhole && isDue && suspects.length > 0
  if (probes) yield* proveNoNulls(source, leg.conditions, suspects)

  const places = placesOf(source, leg, rows)
  const given = yield* countGiven(places, from.past, leg)
  const onward = { nulls: from.nulls, probed: probes || from.probed || undefined }
  const isBehind =
    from.past !== undefined && given === rows.length && byPlace(leg.order)(places.at(-1) ?? [], from.past) !== 0
  const by = !leg.isAsked && !from.after && names.some((name) => mayMatchNull(source, name)) ? names : undefined
  return {
    rows: rows.slice(given),
    positionAfter: (index) => ({
      ...onward,
      after: from.after,
      by,
      past: places[given + index],
      skip: given + index + 1
    }),
    next:
      page.cursor && hasValue(page.rows.at(-1))
        ? { ...onward, after: page.cursor, past: isBehind ? from.past : undefined }
        : nullLeg
  }
})
