import * as Either from "effect/Either"
import { badRequest, type Problem } from "../api/problems.ts"
import { isObject } from "../api/validation.ts"
import { compareRows, compareValues, firstIndex, type SortKey } from "../store/order.ts"
import type { Table } from "../store/table.ts"
import type { Row } from "../types.ts"
import type { Call, Handler } from "./call.ts"
import { type Condition, oneOf, parseFilter, storedField } from "./filters.ts"
import { present, selectedFields } from "./present.ts"

type Order = ReadonlyArray<SortKey>

/** Up to this many rows found by an index are sorted afresh for each page; more would make paging quadratic. */
const INDEXED_ROWS_MAX = 2000

const sortKeys = (sort: string): Array<SortKey> =>
  sort.split(",").map((term) => ({ field: term.replace(/^-/, ""), descending: term.startsWith("-") }))

const parseOrder = ({ departures, query, resource }: Call): Either.Either<Order, Problem> => {
  const asked = typeof query.sort === "string" && !departures.ignoresSort ? sortKeys(query.sort) : []
  const keys = [...(asked.length > 0 ? asked : sortKeys(resource.order)), ...sortKeys(resource.key)]
  return Either.map(Either.all(asked.map(({ field }) => storedField(resource, departures, field))), () =>
    keys.filter((key, index) => keys.findIndex(({ field }) => field === key.field) === index)
  )
}

const encodeCursor = (row: Row, order: Order): string =>
  Buffer.from(JSON.stringify(Object.fromEntries(order.map(({ field }) => [field, row[field]])))).toString("base64url")

const decodeCursor = (cursor: unknown, order: Order): Either.Either<Row | undefined, Problem> => {
  if (typeof cursor !== "string") return Either.right(undefined)
  const last = Either.getOrUndefined(Either.try((): unknown => JSON.parse(Buffer.from(cursor, "base64url").toString())))
  return isObject(last) && Object.keys(last).join() === order.map(({ field }) => field).join()
    ? Either.right(last)
    : Either.left(badRequest("The cursor is damaged, or was made for another sort."))
}

/** The keyset condition as SQL evaluates it. No comparison with null is true, which is how paging loses rows. */
const follows = (row: Row, last: Row, order: Order): boolean => {
  for (const { descending, field } of order) {
    if (row[field] === null || last[field] === null) return false
    const difference = compareValues(row[field], last[field])
    if (difference !== 0) return difference < 0 === descending
  }
  return false
}

/** The stretch of sorted rows that a page can come from: after the cursor, and within any range on the first key. */
const stretchOf = (
  rows: ReadonlyArray<Row>,
  conditions: ReadonlyArray<Condition>,
  order: Order,
  last: Row | undefined
): { start: number; end: number } => {
  const compare = compareRows(order)
  let start = last === undefined ? 0 : firstIndex(rows, (row) => compare(row, last) > 0)
  let end = rows.length
  const leading = order.slice(0, 1)
  const compareLeading = compareRows(leading)
  for (const { bound, field } of conditions) {
    if (bound === undefined || field !== leading[0]?.field) continue
    const edge = { [field]: bound.value }
    const opens = (bound.side === "lower") !== leading[0].descending
    const index = firstIndex(rows, (row) => (opens ? compareLeading(row, edge) >= 0 : compareLeading(row, edge) > 0))
    if (opens) start = Math.max(start, index)
    else end = Math.min(end, index)
  }
  return { start, end }
}

const candidates = (table: Table, conditions: ReadonlyArray<Condition>, order: Order): ReadonlyArray<Row> => {
  for (const { field, values } of conditions) {
    const groups = values?.map((value) => table.matching(field, value))
    if (groups !== undefined && groups.reduce((count, rows) => count + rows.size, 0) <= INDEXED_ROWS_MAX) {
      return groups.flatMap((rows) => [...rows]).sort(compareRows(order))
    }
  }
  return table.sorted(order)
}

const impliedConditions = ({ departures, params, query, resource }: Call): Array<Condition> => {
  const inPath = Object.entries(params).map(([name, value]) => oneOf(name, [value]))
  const shown = Object.entries(departures.hiddenRows ?? {}).map(([field, hidden]) => ({
    field,
    holds: (row: Row) => !hidden.includes(row[field])
  }))
  if (!resource.archivable || query.archived === "include") return [...inPath, ...shown]
  const holds = (row: Row) => Boolean(row.archived_at) === (query.archived === "only")
  return [...inPath, ...shown, { field: "archived_at", holds }]
}

export const list: Handler = (call) =>
  Either.gen(function* () {
    const { db, departures, query, resource } = call
    const names = yield* selectedFields(call)
    const order = yield* parseOrder(call)
    const cursorOrder = departures.timeOnlyCursor ? order.slice(0, 1) : order
    const last = yield* decodeCursor(query.cursor, cursorOrder)
    const conditions = [...(yield* parseFilter(call)), ...impliedConditions(call)]
    const limit = Number(query.limit)

    const rows = candidates(db.table(resource.name), conditions, order)
    const { end, start } = stretchOf(rows, conditions, cursorOrder, last)
    const isWanted = (row: Row) =>
      conditions.every(({ holds }) => holds(row)) && (last === undefined || follows(row, last, cursorOrder))
    // A row beyond the page shows that another page follows. A time-only cursor is given without that look ahead.
    const enough = departures.timeOnlyCursor ? limit : limit + 1
    const found: Array<Row> = []
    for (let index = start; index < end && found.length < enough; index++) {
      const row = rows[index]
      if (row && isWanted(row)) found.push(row)
    }

    const page = found.slice(0, limit)
    const endOfPage = found.length === enough ? page.at(-1) : undefined
    const data = page.map((row) => present(call, row, names))
    return { body: { data, next_cursor: endOfPage === undefined ? null : encodeCursor(endOfPage, cursorOrder) } }
  })
