// Whether a total adds one currency to another, judged on the rows that can reach it.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { groupBy } from "../json.ts"
import { listed } from "../text.ts"
import type { Contents } from "./guards.ts"
import type { Join, Scan } from "./plan.ts"
import type { Found } from "./reads.ts"
import { columnNamed, rowKeyOf, type TableRow } from "./tables.ts"
import type { Total } from "./totals.ts"

type Partners = ReadonlyMap<Scan, (row: TableRow) => TableRow | undefined>

/** For each scan that the joins reach, the way from a summed row to a row that it is joined to there. */
const partnersOf = (found: Found, joins: ReadonlyArray<Join>, reached: Partners): Partners => {
  const next = joins.find(({ from, to }) => reached.has(from.scan) && !reached.has(to.scan))
  if (!next) return reached
  const { from, to } = next
  const byValue = new Map(found.get(to.scan)?.map((row) => [to.column.valueIn(row), row]))
  const partner = (row: TableRow): TableRow | undefined => {
    const source = reached.get(from.scan)?.(row)
    return source && byValue.get(from.column.valueIn(source) ?? undefined)
  }
  return partnersOf(found, joins, new Map([...reached, [to.scan, partner]]))
}

/** The currencies of the first group that has several. */
const mixedIn = (contents: Contents, found: Found, { amount, joins, keys }: Total): ReadonlyArray<string> => {
  const { column, scan } = amount
  const [currency, key] = [columnNamed(scan.table, "currency"), rowKeyOf(scan.table)]
  const idOf = ({ row }: TableRow): unknown => (key ? row[key] : JSON.stringify(row))
  // Only the table's contents have been given their parents' currencies.
  const currencies = new Map(contents.get(scan.table)?.map((row) => [idOf(row), currency?.valueIn(row)]))
  const partners = partnersOf(found, joins, new Map([[scan, (row: TableRow) => row]]))
  const groupOf = (row: TableRow): string =>
    JSON.stringify(
      keys.map((own) => {
        const partner = partners.get(own.scan)?.(row)
        return partner && own.column.valueIn(partner)
      })
    )
  const priced = (found.get(scan) ?? []).filter((row) => column.valueIn(row) !== null)
  const inGroups = [...groupBy(priced, groupOf).values()].map((rows) => [
    ...new Set(rows.map((row) => currencies.get(idOf(row))).filter((code) => typeof code === "string"))
  ])
  return inGroups.find(({ length }) => length > 1) ?? []
}

export const checkTotals = (contents: Contents, found: Found, totals: ReadonlyArray<Total>): Checked<void> => {
  for (const total of totals) {
    const mixed = mixedIn(contents, found, total)
    if (mixed.length === 0) continue
    const { column, scan } = total.amount
    return refuse(
      `A sum or average of ${scan.table.name}.${column.name} would add several currencies (${listed(mixed.toSorted())}) together. Put "currency" in that total's own GROUP BY or PARTITION BY, outside any ROLLUP, or keep to one currency with WHERE.`
    )
  }
  return Either.void
}
