import type { ResultColumn } from "./cells.ts"
import type { Column, Table } from "./tables.ts"

/** Which columns a query uses. */
export interface Usage {
  /** All that PostgreSQL may read. A `*` in a subquery brings in every column. */
  readonly needed: (table: Table) => ReadonlyArray<Column>
  /** Those of them that the query names or shows. */
  readonly named: (table: Table) => ReadonlyArray<Column>
  /** The column is money, and the query names no currency. */
  readonly lacksCurrency: (column: Column) => boolean
  /** The column can be masked, and the query does not name its mask. */
  readonly lacksMask: (column: Column) => boolean
  /** Either of those, so a guard has to see the column's values in all the rows. */
  readonly isGuarded: (column: Column) => boolean
}

export interface Mentions {
  readonly tables: ReadonlyArray<Table>
  readonly dependsOn: (table: Table, column: Column) => boolean
  readonly words: ReadonlySet<string>
  readonly shown: ReadonlyArray<ResultColumn>
  readonly usesWholeRows: boolean
}

export const usageOf = ({ dependsOn, shown, tables, usesWholeRows, words }: Mentions): Usage => {
  const isShown = (name: string): boolean => shown.some((column) => column.name === name)
  const needed = (table: Table): ReadonlyArray<Column> =>
    table.columns.filter((column) => usesWholeRows || dependsOn(table, column))
  const named = (table: Table): ReadonlyArray<Column> =>
    needed(table).filter(({ name }) => words.has(name) || isShown(name))
  const allNamed = tables.flatMap(named)
  // A total such as an invoice's is an object that holds its own currency.
  const showsObjects = words.has("currency") || shown.some(({ kind }) => kind === "json")
  const mindsCurrency = allNamed.some(
    ({ role, type }) =>
      role === "currency" || role === "parent's currency" || (role === "money" && type === "jsonb" && showsObjects)
  )
  const lacksCurrency = ({ role }: Column): boolean => role === "money" && !mindsCurrency
  const lacksMask = ({ mask }: Column): boolean => mask !== undefined && !allNamed.includes(mask)
  return { needed, named, lacksCurrency, lacksMask, isGuarded: (column) => lacksCurrency(column) || lacksMask(column) }
}
