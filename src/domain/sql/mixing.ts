// Whether a total, an order or a comparison takes one currency for another, judged on the rows that can reach it.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { groupBy } from "../json.ts"
import { comparedAcross } from "../query/currency.ts"
import { listed } from "../text.ts"
import type { Meeting } from "./amounts.ts"
import type { Contents } from "./guards.ts"
import type { Join, Scan, ScanColumn } from "./plan.ts"
import type { Ranking } from "./rankings.ts"
import type { Found } from "./reads.ts"
import { columnNamed, rowKeyOf, type TableRow } from "./tables.ts"
import type { Top } from "./top.ts"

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

/** The currencies of one amount, for each group of its rows. */
const currenciesOf = (
  contents: Contents,
  found: Found,
  { column, scan }: ScanColumn,
  { joins, keys, pinned }: Meeting
): ReadonlyArray<ReadonlyArray<string>> => {
  const [currency, key] = [columnNamed(scan.table, "currency"), rowKeyOf(scan.table)]
  const idOf = ({ row }: TableRow): unknown => (key ? row[key] : JSON.stringify(row))
  // Only the table's contents have been given their parents' currencies.
  const currencies = new Map(contents.get(scan.table)?.map((row) => [idOf(row), currency?.valueIn(row)]))
  const partners = partnersOf(found, joins, new Map([[scan, (row: TableRow) => row]]))
  const required = [...partners].filter(([{ alias }]) => pinned.includes(alias))
  const groupOf = (row: TableRow): string =>
    JSON.stringify(
      keys.map((own) => {
        const partner = partners.get(own.scan)?.(row)
        return partner && own.column.valueIn(partner)
      })
    )
  const counting = (found.get(scan) ?? []).filter(
    (row) => column.valueIn(row) !== null && required.every(([, partner]) => partner(row))
  )
  return [...groupBy(counting, groupOf).values()].map((rows) =>
    rows.map((row) => currencies.get(idOf(row))).filter((code) => typeof code === "string")
  )
}

/** The currencies of the first group that has several. */
const mixedIn = (contents: Contents, found: Found, meeting: Meeting): ReadonlyArray<string> | undefined => {
  const groups = meeting.amounts.flatMap((amount) => currenciesOf(contents, found, amount, meeting))
  return (meeting.keys.length === 0 ? [groups.flat()] : groups)
    .map((codes) => [...new Set(codes)].sort())
    .find(({ length }) => length > 1)
}

const namesOf = ({ amounts }: Meeting): string =>
  listed(new Set(amounts.map(({ column, scan }) => `${scan.table.name}.${column.name}`)))

interface Money {
  readonly totals: ReadonlyArray<Meeting>
  readonly rankings: ReadonlyArray<Ranking>
  readonly top: Top | undefined
}

export const checkMixing = (contents: Contents, found: Found, { rankings, totals }: Money): Checked<void> => {
  for (const total of totals) {
    const mixed = mixedIn(contents, found, total)
    if (!mixed) continue
    return refuse(
      `A sum, average, minimum or maximum of ${namesOf(total)} would take several currencies (${listed(mixed)}) together. Put "currency" in that total's own GROUP BY or PARTITION BY, outside any ROLLUP, or keep to one currency with WHERE.`
    )
  }
  for (const ranking of rankings) {
    const mixed = !ranking.showsCurrency && mixedIn(contents, found, ranking)
    if (!mixed) continue
    return refuse(
      `${namesOf(ranking)} would be compared or sorted across several currencies (${listed(mixed)}), and the result would not show them. Keep to one currency with WHERE, or select "currency" too.`
    )
  }
  return Either.void
}

/** For a result that shows its currencies. Where XOS picked the rows by amount, the others' currencies are not known. */
export const mixingNotes = (contents: Contents, found: Found, { rankings, top }: Money): ReadonlyArray<string> =>
  rankings.flatMap((ranking) => {
    const mixed = ranking.showsCurrency ? mixedIn(contents, found, ranking) : undefined
    const wasPicked = ranking.isFilter || ranking.amounts.some(({ column }) => column === top?.order?.column)
    return mixed || (ranking.showsCurrency && wasPicked)
      ? [`${comparedAcross(namesOf(ranking), mixed)} Keep to one currency with WHERE, or order by currency first.`]
      : []
  })
