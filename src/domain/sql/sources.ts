import type { Operation } from "../contract/Contract.ts"
import type { Contents, Reckoning } from "./guards.ts"
import type { Column, TableRow } from "./tables.ts"

/** A table that an answer was worked out from. */
export interface Source {
  readonly list: Operation
  /** All that PostgreSQL may have read. */
  readonly columns: ReadonlyArray<Column>
  /** The fields behind those that the query names or shows. */
  readonly fields: ReadonlyArray<string>
  /** How many times the query reads it. */
  readonly scans: number
  readonly rows: ReadonlyArray<TableRow>
}

export const sourcesIn = (contents: Contents, { plan, usage }: Reckoning): ReadonlyArray<Source> =>
  [...contents].map(([table, rows]) => ({
    list: table.list,
    columns: usage.needed(table),
    fields: [...new Set(usage.named(table).flatMap(({ source }) => source ?? []))],
    scans: plan.scans.filter((scan) => scan.table === table).length,
    rows
  }))
