import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import { asText, type Row } from "../../domain/json.ts"
import type { FieldPath } from "../../domain/query/paths.ts"
import { Related } from "../../domain/query/Related.ts"
import { parentsOf } from "../../domain/sql/fields.ts"
import type { TableRow } from "../../domain/sql/tables.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { Rows } from "../../layers/Rows.ts"

/** The rows of a resource that the query has read already. */
export type AtHand = (list: Operation) => ReadonlyArray<Row>

/** Gives each line the currency of its order, budget or invoice. Only parents that are not at hand are looked up. */
export const withParentCurrency = Effect.fnUntraced(function* (
  path: FieldPath,
  lines: ReadonlyArray<TableRow>,
  atHand: AtHand
): Effect.fn.Return<ReadonlyArray<TableRow>, ToolError, Rows> {
  const related = new Related([path])
  for (const { key, list, wanted } of parentsOf(path)) {
    const known = new Map(atHand(list).flatMap((row) => (wanted in row ? [[String(row[key]), row] as const] : [])))
    related.add({ key, list, fields: [wanted], keys: [...known.keys()] }, known)
  }
  yield* (yield* Rows).follow(
    related,
    lines.map(({ row }) => row),
    [path]
  )
  return lines.map((line) => ({ ...line, parentCurrency: asText(related.valuesAt(line.row, path)[0]) || null }))
})
