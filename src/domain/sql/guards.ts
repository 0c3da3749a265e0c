// Answers that would be true of the tables and false of the business. Each is judged on the rows that can reach it.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { counted, listed } from "../text.ts"
import type { Plan, ScanColumn } from "./plan.ts"
import { type Column, columnNamed, type Table, type TableRow } from "./tables.ts"
import type { Usage } from "./usage.ts"

export type Contents = ReadonlyMap<Table, ReadonlyArray<TableRow>>

export interface Used {
  readonly table: Table
  readonly column: Column
  readonly rows: ReadonlyArray<TableRow>
}

export const usedIn = (contents: Contents, usage: Usage): ReadonlyArray<Used> =>
  [...contents].flatMap(([table, rows]) => usage.named(table).map((column) => ({ table, column, rows })))

const checkMasks = (guarded: ReadonlyArray<Used>): Checked<void> => {
  for (const { column, rows, table } of guarded) {
    const masked = rows.filter((row) => column.mask?.valueIn(row)).length
    if (masked === 0) continue
    return refuse(
      `${table.name}.${column.name} is hidden from this key in ${counted(masked, "row")}, where it reads as null, so the answer would be wrong. Select or group by ${column.mask?.name} as well, or leave those rows out with "not ${column.mask?.name}".`
    )
  }
  return Either.void
}

const checkCurrencies = (money: ReadonlyArray<Used>, hasTotals: boolean): Checked<void> => {
  const currencies = new Set(
    money.flatMap(({ column, rows, table }) => {
      const currency = columnNamed(table, "currency")
      return rows.filter((row) => column.valueIn(row) !== null).map((row) => currency?.valueIn(row) ?? null)
    })
  )
  const names = listed(money.map(({ column, table }) => `${table.name}.${column.name}`))
  if (currencies.delete(null) && hasTotals) {
    return refuse(
      `The currency of some amounts in ${names} is not known, so they cannot be totalled. Group by the currency of this table, or of one that it joins to.`
    )
  }
  if (currencies.size <= 1) return Either.void
  return refuse(
    `The amounts in ${names} are in several currencies (${listed([...currencies].map(String).sort())}), which cannot be added or compared. Select, group by or filter on the column "currency".`
  )
}

export interface Reckoning {
  readonly plan: Plan
  readonly usage: Usage
  readonly hasTotals: boolean
  readonly summed: ReadonlyArray<ScanColumn>
}

/** Refuses a query that would take a hidden value for none, or one currency for another. */
export const checkGuards = (contents: Contents, { hasTotals, usage }: Reckoning): Checked<void> => {
  const used = usedIn(contents, usage)
  const money = used.filter(({ column }) => usage.lacksCurrency(column))
  return Either.flatMap(checkMasks(used.filter(({ column }) => usage.lacksMask(column))), () =>
    checkCurrencies(money, hasTotals)
  )
}
