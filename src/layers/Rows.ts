import * as Chunk from "effect/Chunk"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import type { Operation } from "../domain/contract/Contract.ts"
import type { PathValues } from "../domain/contract/routes.ts"
import { keyOf } from "../domain/contract/shapes.ts"
import { asRow, isRow, pick, type Row } from "../domain/json.ts"
import { type Condition, survivesInList } from "../domain/query/filter.ts"
import { routeOf, safeOrder } from "../domain/query/legs.ts"
import { type ListQuery, toParameters } from "../domain/query/query.ts"
import { canonicalKey } from "../domain/values.ts"
import { BadResponse, InvalidParams } from "../errors/ToolError.ts"
import { type ReadError, Reader } from "./Reader.ts"

export type Query = ListQuery

type Read = Reader["Type"]["read"]

/** Where a page starts: in which leg of the query, and after which of the API's own cursors. */
export interface Position {
  readonly leg: number
  readonly after: string | undefined
}

export const START: Position = { leg: 0, after: undefined }

// This many UUIDs make a URL of 6 KB, and common servers accept 8.
const KEYS_PER_REQUEST = 150
const REQUESTS_SIDE_BY_SIDE = 8

export interface Lookup {
  readonly list: Operation
  readonly key: string
  readonly path?: PathValues
  readonly fields?: ReadonlyArray<string>
  readonly conditions?: ReadonlyArray<Condition>
}

export const LARGEST_PAGE = 200

export interface Page {
  readonly rows: ReadonlyArray<Row>
  /** Undefined exactly on the last page. */
  readonly next: Position | undefined
}

const fetchLeg = Effect.fnUntraced(function* (read: Read, leg: ListQuery, after: string | undefined, limit: number) {
  const { fields, operation, path } = leg
  const { data } = yield* read(operation, path, [
    ...toParameters(leg),
    ...(operation.takes("limit") ? [["limit", String(limit)] as const] : []),
    ...(after === undefined ? [] : [["cursor", after] as const])
  ])
  const { data: rows, next_cursor: cursor } = asRow(data)
  if (!Array.isArray(rows) || !rows.every(isRow) || (cursor && cursor === after)) {
    return yield* new BadResponse({
      detail: `${operation.id} answered with something that is not the next page of rows.`
    })
  }
  const narrowHere = fields.length > 0 && !operation.takes("fields")
  return {
    rows: narrowHere ? rows.map((row) => pick(row, [keyOf(operation) ?? "", ...fields])) : rows,
    after: typeof cursor === "string" && cursor !== "" ? cursor : undefined
  }
})

const fetchPage = Effect.fnUntraced(function* (
  read: Read,
  query: ListQuery,
  from: Position,
  limit: number
): Effect.fn.Return<Page, ReadError> {
  const { legs, unsafeField } = routeOf(query)
  const rows: Array<Row> = []
  let next: Position | undefined
  for (const [index, leg] of legs.entries()) {
    if (index < from.leg || next) continue
    const room = limit - rows.length
    // With no room left, one row is still fetched, to learn whether there is another page.
    const fetched = yield* fetchLeg(read, leg, index === from.leg ? from.after : undefined, Math.max(room, 1))
    if (room > 0) rows.push(...fetched.rows)
    if (room > 0 ? fetched.after !== undefined : fetched.rows.length > 0) {
      next = { leg: index, after: room > 0 ? fetched.after : undefined }
    }
  }
  if (next && unsafeField !== undefined) {
    const message = `These rows need more than one page, and XOS would lose those whose ${unsafeField} is null. Sort by ${unsafeField} first or not at all, or add the filter {"${unsafeField}": {"is_null": false}}.`
    return yield* new InvalidParams({ message })
  }
  return { rows, next }
})

const batchesOf = (key: string, keys: ReadonlyArray<string>): ReadonlyArray<Condition> => {
  const listable = keys.filter(survivesInList)
  return [
    ...Array.from({ length: Math.ceil(listable.length / KEYS_PER_REQUEST) }, (_, at) => ({
      field: key,
      operator: "in",
      value: listable.slice(at * KEYS_PER_REQUEST, (at + 1) * KEYS_PER_REQUEST).join(",")
    })),
    ...keys.filter((value) => !survivesInList(value)).map((value) => ({ field: key, operator: "eq", value }))
  ]
}

/** The one source of listed rows. */
export class Rows extends Context.Tag("xos-mcp/Rows")<
  Rows,
  {
    /** Up to `limit` rows. Following `next` gives every matching row exactly once. */
    readonly page: (query: Query, from: Position, limit: number) => Effect.Effect<Page, ReadError>
    /** Every matching row, fetched a page at a time as the stream is pulled. */
    readonly stream: (query: Query) => Stream.Stream<Row, ReadError>
    /** The rows with these keys, archived ones too, in as few requests as possible. */
    readonly lookUp: (lookup: Lookup, keys: ReadonlyArray<string>) => Effect.Effect<ReadonlyMap<string, Row>, ReadError>
  }
>() {
  static readonly layer: Layer.Layer<Rows, never, Reader> = Layer.effect(
    this,
    Effect.map(Reader, ({ read }) => {
      const stream = (query: Query): Stream.Stream<Row, ReadError> => {
        const safe = routeOf(query).unsafeField === undefined ? query : { ...query, sort: safeOrder(query) }
        return Stream.paginateChunkEffect(START, (from) =>
          Effect.map(fetchPage(read, safe, from, LARGEST_PAGE), ({ next, rows }) => [
            Chunk.fromIterable(rows),
            Option.fromNullable(next)
          ])
        )
      }
      const lookUp: Rows["Type"]["lookUp"] = Effect.fn("Rows.lookUp")(function* (
        { conditions = [], fields = [], key, list, path = {} },
        keys
      ) {
        const others = list.takes("archived") ? [["archived", "include"] as const] : []
        const batches = yield* Effect.forEach(
          batchesOf(key, keys),
          (batch) =>
            Stream.runCollect(
              stream({ operation: list, path, conditions: [...conditions, batch], sort: [], fields, others })
            ),
          { concurrency: REQUESTS_SIDE_BY_SIDE }
        )
        return new Map(batches.flatMap((rows) => [...rows]).map((row) => [canonicalKey(String(row[key])), row]))
      })
      return Rows.of({ page: (query, from, limit) => fetchPage(read, query, from, limit), stream, lookUp })
    })
  )
}
