import * as Either from "effect/Either"
import { badRequest, type Problem } from "../api/problems.ts"
import { isObject } from "../api/validation.ts"
import { compareRows, compareValues, type SortKey } from "../store/order.ts"
import type { Table } from "../store/table.ts"
import type { Row } from "../types.ts"
import { type Call, type Handler, present, selectedFields } from "./call.ts"
import { type Condition, type Filter, oneOf, parseFilter, storedField } from "./filters.ts"

type Order = ReadonlyArray<SortKey>

/** Up to this many rows found by an index are sorted afresh for each page; more would make paging quadratic. */
const INDEXED_ROWS_MAX = 2000

const parseOrder = ({ query, resource }: Call): Either.Either<Order, Problem> => {
  const terms = [...String(query.sort ?? resource.order).split(","), resource.key]
  const keys = terms.map((term) => ({ field: term.replace(/^-/, ""), descending: term.startsWith("-") }))
  const distinct = keys.filter((key, index) => keys.findIndex(({ field }) => field === key.field) === index)
  return Either.all(distinct.map((key) => Either.map(storedField(resource, key.field), () => key)))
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

const indexAfter = (rows: ReadonlyArray<Row>, last: Row, order: Order): number => {
  const compare = compareRows(order)
  let low = 0
  let high = rows.length
  while (low < high) {
    const middle = (low + high) >>> 1
    if (compare(rows[middle] ?? last, last) > 0) high = middle
    else low = middle + 1
  }
  return low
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

const impliedConditions = ({ params, query, resource }: Call): Array<Condition> => {
  const inPath = Object.entries(params).map(([name, value]) => oneOf(name, [value]))
  if (!resource.archivable || query.archived === "include") return inPath
  const holds = (row: Row) => Boolean(row.archived_at) === (query.archived === "only")
  return [...inPath, { field: "archived_at", holds }]
}

export const list: Handler = (call) =>
  Either.gen(function* () {
    const { db, query, resource } = call
    const names = yield* selectedFields(call)
    const order = yield* parseOrder(call)
    const last = yield* decodeCursor(query.cursor, order)
    // Validation has already held the filter to this shape.
    const conditions = [...(yield* parseFilter(resource, query.filter as Filter)), ...impliedConditions(call)]
    const limit = Number(query.limit)

    const rows = candidates(db.table(resource.name), conditions, order)
    const found: Array<Row> = []
    for (let index = last ? indexAfter(rows, last, order) : 0; index < rows.length && found.length <= limit; index++) {
      const row = rows[index]
      if (row && conditions.every(({ holds }) => holds(row)) && (!last || follows(row, last, order))) found.push(row)
    }

    const page = found.slice(0, limit)
    const endOfPage = found.length > limit ? page.at(-1) : undefined
    const data = page.map((row) => present(resource, row, names))
    return { body: { data, next_cursor: endOfPage === undefined ? null : encodeCursor(endOfPage, order) } }
  })
