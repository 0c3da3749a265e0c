// The two jobs that put rows into the engine: sifting one scan's rows by its own filter, and running the query.
import * as Effect from "effect/Effect"
import { type Result, readResult } from "../../domain/sql/cells.ts"
import { columnsIn, identifier } from "../../domain/sql/expressions.ts"
import type { Contents } from "../../domain/sql/guards.ts"
import type { Scan } from "../../domain/sql/plan.ts"
import { AS_READER, copyRows, createTables, script, setZone } from "../../domain/sql/statements.ts"
import type { Column, Table, TableRow } from "../../domain/sql/tables.ts"
import { printable } from "../../domain/text.ts"
import { BadResponse } from "../../errors/ToolError.ts"
import type { EngineError, Execute } from "../../layers/SqlEngine.ts"
import type { Inspection, Question } from "./inspect.ts"

export type ComputeError = EngineError | BadResponse

/** Below this, statistics and indexes cost more than they save. */
const MANY_ROWS = 500

const load = (
  execute: Execute,
  { list, name }: Table,
  columns: ReadonlyArray<Column>,
  rows: ReadonlyArray<TableRow>
): Effect.Effect<void, ComputeError> =>
  Effect.forEach(copyRows(name, columns, rows), execute, { discard: true }).pipe(
    Effect.catchTag(
      "SqlError",
      ({ message }) =>
        new BadResponse({
          detail: `${list.id} gave a value that its contract does not allow: ${printable(message.slice(0, 200))}.`
        })
    )
  )

/** The rows that pass these conjuncts in any of the zones. */
export const sift = Effect.fnUntraced(function* (
  execute: Execute,
  { alias, table }: Scan,
  conjuncts: ReadonlyArray<string>,
  rows: ReadonlyArray<TableRow>,
  zones: ReadonlyArray<string>
): Effect.fn.Return<ReadonlyArray<TableRow>, ComputeError> {
  const names = conjuncts.flatMap(columnsIn).map(({ name }) => name)
  const places = new Map(rows.map((row, at) => [row, at]))
  const place: Column = { name: "row number", type: "integer", source: undefined, valueIn: (row) => places.get(row) }
  const columns = [place, ...table.columns.filter(({ name }) => names.includes(name))]
  yield* execute(script(createTables([{ ...table, columns }])))
  yield* load(execute, table, columns, rows)
  const passing = new Set<number>()
  for (const zone of zones) {
    yield* execute(script([AS_READER, setZone(zone)]))
    const found = yield* execute(
      `select array(select "row number" from ${identifier(table.name)} ${identifier(alias)} where ${conjuncts.join(" and ")})::text`
    )
    for (const [at] of String(found.rows[0]?.[0]).matchAll(/\d+/g)) passing.add(Number(at))
  }
  return rows.filter((_, at) => passing.has(at))
})

export interface Computed extends Result {
  /** All the result's rows, whether or not they are in `rows`. */
  readonly rowCount: number
}

/** The query's first `limit` rows, as it runs in each of the zones. */
export const compute = Effect.fnUntraced(function* (
  execute: Execute,
  { sql, zones }: Question,
  { plan, tables, usage }: Inspection,
  contents: Contents,
  limit: number
): Effect.fn.Return<ReadonlyArray<Computed>, ComputeError> {
  if (tables.length > 0) yield* execute(script(createTables(tables)))
  const preparing: Array<string> = []
  for (const [table, rows] of contents) {
    // `count(*)` uses no column, and a row needs one.
    const columns = usage.needed(table).length > 0 ? usage.needed(table) : table.columns.slice(0, 1)
    yield* load(execute, table, columns, rows)
    if (rows.length < MANY_ROWS) continue
    const indexed = new Set(plan.lookedUp.filter(({ scan }) => scan.table === table).map(({ column }) => column.name))
    preparing.push(
      ...[...indexed].map((name) => `create index on ${identifier(table.name)} (${identifier(name)})`),
      `analyze ${identifier(table.name)} (${columns.map(({ name }) => identifier(name))})`
    )
  }
  const runIn = Effect.fnUntraced(function* (zone: string, at: number) {
    yield* execute(script([...(at === 0 ? preparing : ["close answer"]), AS_READER, setZone(zone)]))
    yield* execute(`declare answer no scroll cursor for ${sql}`)
    const first = yield* execute(`fetch ${limit} from answer`)
    const further = first.count < limit ? 0 : (yield* execute("move all in answer")).count
    return { ...readResult(first), rowCount: first.count + further }
  })
  return yield* Effect.forEach(zones, runIn)
})
