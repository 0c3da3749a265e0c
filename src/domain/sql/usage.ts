import type { Meeting } from "./amounts.ts"
import type { ResultColumn } from "./cells.ts"
import type { Ranking } from "./rankings.ts"
import type { Column, Table } from "./tables.ts"
import { withoutComments, withoutNullTests, wordsIn } from "./text.ts"

/** Which columns a query uses. */
export interface Usage {
  /** All that PostgreSQL may read. A `*` in a subquery brings in every column. */
  readonly needed: (table: Table) => ReadonlyArray<Column>
  /** Those of them that the query names or shows. */
  readonly named: (table: Table) => ReadonlyArray<Column>
  /** The column is money, and the query names no currency. */
  readonly lacksCurrency: (column: Column) => boolean
  /** A guard has to know the currency of the table's amounts. */
  readonly needsCurrency: (table: Table) => boolean
  /** The column can be masked, and the query does not name its mask. */
  readonly lacksMask: (column: Column) => boolean
  /** Either of those, or money that is ranked with no currency shown, so a guard has to see the column's values in all the rows. */
  readonly isGuarded: (column: Column) => boolean
}

export interface Mentions {
  readonly tables: ReadonlyArray<Table>
  readonly dependsOn: (table: Table, column: Column) => boolean
  readonly sql: string
  readonly totals: ReadonlyArray<Meeting>
  readonly rankings: ReadonlyArray<Ranking>
  readonly shown: ReadonlyArray<ResultColumn>
  readonly usesWholeRows: boolean
}

export const usageOf = ({ dependsOn, rankings, shown, sql, tables, totals, usesWholeRows }: Mentions): Usage => {
  const code = withoutComments(sql)
  const [words, valued] = [wordsIn(code), wordsIn(withoutNullTests(code))]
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
  const lacksCurrency = ({ name, role }: Column): boolean =>
    role === "money" && !mindsCurrency && (valued.has(name) || isShown(name) || !words.has(name) || usesWholeRows)
  const needsCurrency = (table: Table): boolean =>
    named(table).some(lacksCurrency) ||
    [...totals, ...rankings].some(({ amounts }) => amounts.some(({ scan }) => scan.table === table))
  const isRankedBlindly = (column: Column): boolean =>
    rankings.some(({ amounts, showsCurrency }) => !showsCurrency && amounts.some((own) => own.column === column))
  const lacksMask = ({ mask }: Column): boolean => mask !== undefined && !allNamed.includes(mask)
  return {
    needed,
    named,
    lacksCurrency,
    needsCurrency,
    lacksMask,
    isGuarded: (column) => lacksCurrency(column) || lacksMask(column) || isRankedBlindly(column)
  }
}
