import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { keyOf } from "../domain/contract/shapes.ts"
import { asRow, isRow, pick, type Row } from "../domain/json.ts"
import { routeOf, safeOrder } from "../domain/query/legs.ts"
import { type ListQuery, toParameters } from "../domain/query/query.ts"
import { BadResponse, InvalidParams } from "../errors/ToolError.ts"
import { type Position, START } from "./reading/cursor.ts"
import { type ReadError, type Reader, type Road, readerOver } from "./reading/read.ts"
import { WritePolicy } from "./WritePolicy.ts"
import { XosApi } from "./XosApi.ts"

export const LARGEST_PAGE = 200

export interface Page {
  readonly rows: ReadonlyArray<Row>
  /** Undefined exactly on the last page. */
  readonly next: Position | undefined
}

const fetchLeg = Effect.fnUntraced(function* (read: Reader, leg: ListQuery, after: string | undefined, limit: number) {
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
  read: Reader,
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

export class Pager extends Context.Tag("xos-mcp/Pager")<
  Pager,
  {
    /** Up to `limit` rows. Following `next` gives every matching row exactly once. */
    readonly page: (query: ListQuery, from: Position, limit: number) => Effect.Effect<Page, ReadError>
    /** Hands every matching row to `visit`, a page at a time, while it answers true. True if the end was reached. */
    readonly scan: <E, R>(
      query: ListQuery,
      visit: (rows: ReadonlyArray<Row>) => Effect.Effect<boolean, E, R>
    ) => Effect.Effect<boolean, ReadError | E, R>
  }
>() {
  static readonly layer: Layer.Layer<Pager, never, Road> = Layer.effect(
    this,
    Effect.map(Effect.all([WritePolicy, XosApi]), ([policy, api]) => {
      const read = readerOver(policy, api)
      return Pager.of({
        page: (query, from, limit) => fetchPage(read, query, from, limit),
        scan: (query, visit) =>
          Effect.gen(function* () {
            const safe = routeOf(query).unsafeField === undefined ? query : { ...query, sort: safeOrder(query) }
            let position: Position | undefined = START
            while (position) {
              const { next, rows }: Page = yield* fetchPage(read, safe, position, LARGEST_PAGE)
              if (!(yield* visit(rows))) return next === undefined
              position = next
            }
            return true
          })
      })
    })
  )
}
