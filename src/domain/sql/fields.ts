// Which fields to ask XOS for.

import * as Either from "effect/Either"
import type { Operation } from "../contract/Contract.ts"
import { currencyOf } from "../query/currency.ts"
import type { FieldPath } from "../query/paths.ts"
import type { Referent } from "../query/references.ts"
import { type Column, rowKeyOf, type Table } from "./tables.ts"
import type { Usage } from "./usage.ts"

/** The columns that the query reads, and those that the guards and notes on them read. */
export const columnsRead = (table: Table, { needed, needsCurrency }: Usage): ReadonlyArray<Column> => {
  const hasBareMoney = needsCurrency(table)
  return table.columns.filter(
    (column) =>
      needed(table).includes(column) || column.name === "archived" || (column.name === "currency" && hasBareMoney)
  )
}

/** Where the table's currency is, if the query needs it and it is not on the rows themselves. */
export const parentCurrencyPath = (table: Table, usage: Usage): FieldPath | undefined =>
  columnsRead(table, usage).some(({ role }) => role === "parent's currency")
    ? Either.getOrUndefined(currencyOf(table.list))
    : undefined

/** The parents on the way to a table's currency, each with the field that is wanted of it. */
export const parentsOf = ({ field, links }: FieldPath): ReadonlyArray<Referent & { readonly wanted: string }> =>
  links.map(({ key, list }, at) => ({ key, list, wanted: (links[at + 1]?.field ?? field).name }))

/** What other tables will want of this one's rows to find their currency. It saves looking the same rows up again. */
const fieldsForChildren = (list: Operation, tables: ReadonlyArray<Table>, usage: Usage): ReadonlyArray<string> =>
  tables
    .flatMap((table) => parentCurrencyPath(table, usage) ?? [])
    .flatMap(parentsOf)
    .flatMap((parent) => (parent.list === list ? [parent.wanted] : []))

/** Empty for all. Rows with no key are read whole, as nothing less tells them apart. */
export const fieldsOf = (table: Table, tables: ReadonlyArray<Table>, usage: Usage): ReadonlyArray<string> => {
  const key = rowKeyOf(table)
  const sources = columnsRead(table, usage).flatMap(({ source }) => source ?? [])
  return key === undefined ? [] : [...new Set([key, ...sources, ...fieldsForChildren(table.list, tables, usage)])]
}
