import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import { pathValues, type Target } from "../../domain/contract/routes.ts"
import { keyOf, rowShape } from "../../domain/contract/shapes.ts"
import { fitRow, mostThatFit } from "../../domain/fit.ts"
import { isRow, omit, pick, type Row, sizeOf } from "../../domain/json.ts"
import { type ListArguments, parseFields, parseListQuery, parseParameters } from "../../domain/query/query.ts"
import { type Fetched, includedFor, parseExpand, type Reference } from "../../domain/query/references.ts"
import { toTable } from "../../domain/query/table.ts"
import { XosConfig } from "../../layers/Config.ts"
import { type ReadError, type Reader, read } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { fromCursor, toCursor } from "./cursor.ts"
import { authoriseReferences, followReferences } from "./references.ts"

export const DEFAULT_PAGE = 25
const USUAL_CURSOR_LENGTH = 200

const withReferenceFields = (fields: ReadonlyArray<string>, tree: ReadonlyArray<Reference>): ReadonlyArray<string> =>
  fields.length === 0 ? fields : [...new Set([...fields, ...tree.map(({ field }) => field.name)])]

export interface PageArguments extends ListArguments {
  readonly limit?: number | undefined
  readonly cursor?: string | undefined
  readonly expand?: ReadonlyArray<string> | undefined
  readonly format?: "rows" | "table" | undefined
}

/** One page, within the size of a result. */
export const pageResult = Effect.fnUntraced(function* (
  operation: Operation,
  given: PageArguments
): Effect.fn.Return<Row, ReadError, XosConfig | Rows | WritePolicy> {
  const { maxResultChars: budget } = yield* XosConfig
  const { page } = yield* Rows
  yield* (yield* WritePolicy).authorise(operation)
  const tree = yield* parseExpand(operation, given.expand)
  const asked = yield* parseListQuery(operation, given)
  const query = { ...asked, fields: withReferenceFields(asked.fields, tree) }
  const from = yield* fromCursor(query, given.cursor)
  if (tree.length > 0) yield* authoriseReferences(tree)

  const fetched: Fetched = new Map()
  let limit = given.limit ?? DEFAULT_PAGE
  while (true) {
    const { next, rows } = yield* page(query, from, limit)
    if (tree.length > 0) yield* followReferences(rows, tree, fetched)
    const cursor = next ? toCursor(query, next) : null
    const render = (shown: ReadonlyArray<Row>): Row => ({
      ...(given.format === "table" ? toTable(shown) : { data: shown }),
      ...includedFor(shown, tree, fetched),
      next_cursor: cursor
    })
    const whole = render(rows)
    const [first] = rows
    if (!first || sizeOf(whole) <= budget) return whole
    if (rows.length === 1) return fitRow(first, budget, (row) => render([row]))
    if (rows.length > limit) return whole
    // Only XOS can make a cursor for the place where the page now ends, so the shorter page is asked for again.
    const room = budget - (cursor ? 0 : USUAL_CURSOR_LENGTH)
    limit = Math.max(
      1,
      mostThatFit(rows.length - 1, (count) => sizeOf(render(rows.slice(0, count))) <= room)
    )
  }
})

export interface RowArguments extends Target {
  readonly fields?: ReadonlyArray<string> | undefined
  readonly expand?: ReadonlyArray<string> | undefined
  readonly others?: Row | undefined
}

/** Any read that is not paged. Its `etag` works as `if_match` whatever `fields` asked for. */
export const rowResult = Effect.fnUntraced(function* (
  operation: Operation,
  given: RowArguments
): Effect.fn.Return<Row, ReadError, XosConfig | Rows | Reader | WritePolicy> {
  yield* (yield* WritePolicy).authorise(operation)
  const path = yield* pathValues(operation, given)
  const tree = yield* parseExpand(operation, given.expand)
  const fields = withReferenceFields(yield* parseFields(operation, given.fields), tree)
  const others = yield* parseParameters(operation, given.others ?? {})
  if (tree.length > 0) yield* authoriseReferences(tree)

  // Without `updated_at` in the reply XOS tags a hash of the narrowed body, which no PATCH accepts.
  const narrowThere = fields.length > 0 && operation.takes("fields") && rowShape(operation).fields.has("updated_at")
  const narrowing = narrowThere ? [["fields", [...new Set([...fields, "updated_at"])].join(",")] as const] : []
  const { data, etag } = yield* read(operation, path, [...others, ...narrowing])
  if (!isRow(data)) return { data, etag }

  const narrow = (row: Row): Row => (fields.length > 0 ? pick(row, new Set([keyOf(operation) ?? "", ...fields])) : row)
  const page = Array.isArray(data.data) && "next_cursor" in data ? data.data : undefined
  const rows = page ? page.filter(isRow).map(narrow) : [narrow(data)]
  const fetched: Fetched = new Map()
  if (tree.length > 0) yield* followReferences(rows, tree, fetched)
  const included = includedFor(rows, tree, fetched)
  return page
    ? { data: rows.length === page.length ? rows : page, ...included, ...omit(data, ["data"]) }
    : { data: rows[0], etag, ...included }
})
