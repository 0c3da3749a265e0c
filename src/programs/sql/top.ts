// Reads only as far as a LIMIT needs.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isNeverNull } from "../../domain/contract/shapes.ts"
import type { TableFetch } from "../../domain/sql/selections.ts"
import type { TableRow } from "../../domain/sql/tables.ts"
import type { Order, Top } from "../../domain/sql/top.ts"
import { sameValue } from "../../domain/values.ts"
import type { Fetcher, Fetching } from "./fetcher.ts"

/** `Rows` sorts nulls last. To come first, the rows that have one are a selection of their own. */
const inOrder = (selection: TableFetch, order: Order | undefined): ReadonlyArray<TableFetch> => {
  if (!order) return [selection]
  const { column, descending, nullsFirst } = order
  const name = column.source ?? ""
  const sorted = { ...selection, sort: { name, descending } }
  const rulesOutNull = selection.tests.some((test) => test.column === column && test.values[0] !== true)
  if (!nullsFirst || rulesOutNull || isNeverNull(selection.list, name)) return [sorted]
  const where = (part: TableFetch, isNull: boolean): TableFetch => ({
    ...part,
    tests: [...part.tests, { column, operator: "is_null", values: [isNull] }]
  })
  return [where(selection, true), where(sorted, false)]
}

/** The selection's first rows among those that `keep` keeps. */
export const readTop = (
  fetcher: Fetcher,
  { count, order }: Top,
  selection: TableFetch,
  keep: (rows: ReadonlyArray<TableRow>) => Fetching<ReadonlyArray<TableRow>>
): Fetching<ReadonlyArray<TableRow>> => {
  const tiesWithLast = (rows: ReadonlyArray<TableRow>, row: TableRow | undefined): boolean => {
    const last = rows[count - 1]
    return !!(order?.needsTies && last && row) && sameValue(order.column.valueIn(last), order.column.valueIn(row))
  }
  return Stream.fromIterable(inOrder(selection, order)).pipe(
    Stream.flatMap(fetcher.pages),
    Stream.mapEffect(keep),
    Stream.runFoldWhile(
      [] as ReadonlyArray<TableRow>,
      (rows) => rows.length < count || tiesWithLast(rows, rows.at(-1)),
      (rows, page) => rows.concat(page)
    ),
    Effect.map((rows) => rows.filter((row, at) => at < count || tiesWithLast(rows, row)))
  )
}
