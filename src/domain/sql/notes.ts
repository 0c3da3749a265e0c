// What a reader of the answer should know about the rows behind it.
import { groupBy } from "../json.ts"
import { counted, listed } from "../text.ts"
import { arithmeticNotes } from "../xos/arithmetic.ts"
import { cautionFor } from "../xos/cautions.ts"
import { summedIn } from "./expressions.ts"
import { type Contents, type Reckoning, type Used, usedIn } from "./guards.ts"
import type { Join, Plan, Scan, ScanColumn, Sum } from "./plan.ts"
import type { Found } from "./reads.ts"
import { type Column, columnNamed } from "./tables.ts"
import type { Usage } from "./usage.ts"

const archivedNotes = (contents: Contents, usage: Usage): ReadonlyArray<string> =>
  [...contents].flatMap(([table, rows]) => {
    const column = columnNamed(table, "archived")
    const count = rows.filter((row) => column?.valueIn(row) === true).length
    if (!column || count === 0) return []
    const advice = usage.named(table).includes(column) ? "" : ' "not archived" leaves them out.'
    return [`Read ${counted(count, "archived row")} of ${table.name}.${advice}`]
  })

const unpricedNotes = ({ column, rows, table }: Used): ReadonlyArray<string> => {
  const count = rows.filter((row) => column.valueIn(row) === null && !column.mask?.valueIn(row)).length
  return column.role === "money" && count > 0
    ? [
        `${table.name}.${column.name} is null (unpriced, not zero) in ${counted(count, "row")} that the query read. Sums and comparisons skip any that they meet.`
      ]
    : []
}

const maskedNotes = ({ column, rows, table }: Used): ReadonlyArray<string> => {
  const count = rows.filter((row) => column.mask?.valueIn(row)).length
  return count > 0
    ? [
        `${table.name}.${column.name} is hidden from this key in ${counted(count, "row")} that the query read. Sums and comparisons skip any that they meet.`
      ]
    : []
}

/** A time entry that is still open has no `clock_out`, and so adds nothing to a sum of hours. */
const skippedNotes = (found: Found, summed: ReadonlyArray<ScanColumn>): ReadonlyArray<string> =>
  summed.flatMap(({ column, scan }) => {
    const count = found.get(scan)?.filter((row) => column.valueIn(row) === null).length ?? 0
    return column.role !== "money" && !column.mask && count > 0
      ? [
          `${scan.table.name}.${column.name} is null in ${counted(count, "row")} that the query read. A sum or average that uses it skips those.`
        ]
      : []
  })

const ROUNDS_LINES = /round\(\(+(?:COALESCE\()?\w+\.(?:quantity|unit_price_minor)\b/

/** XOS rounds each line to a whole minor unit before it adds them up. */
const roundingNotes = (used: ReadonlyArray<Used>, { expressions }: Plan): ReadonlyArray<string> =>
  used.flatMap(({ column, rows, table }) => {
    const isPriced = used.some((other) => other.table === table && other.column.name === "unit_price_minor")
    if (column.name !== "quantity" || !isPriced || expressions.some((own) => ROUNDS_LINES.test(own))) return []
    return rows.some(({ row }) => Number(row.quantity) % 1 > 0 && typeof row.unit_price_minor === "number")
      ? [
          `XOS rounds each of ${table.name} before adding, and some quantities have fractions. For its totals to the cent, use sum(round(quantity * unit_price_minor)).`
        ]
      : []
  })

/** Some row of `from` matches several rows of `to` on all these equalities, which are between the same two scans. */
const matchesSeveral = (found: Found, joins: ReadonlyArray<Join>): boolean => {
  const tuplesOf = (side: "from" | "to"): ReadonlyArray<string> =>
    (joins[0] ? (found.get(joins[0][side].scan) ?? []) : [])
      .map((row) => joins.map((join) => join[side].column.valueIn(row)))
      .filter((values) => !values.includes(null))
      .map((values) => JSON.stringify(values))
  const matches = groupBy(tuplesOf("to"), (tuple) => tuple)
  return tuplesOf("from").some((tuple) => (matches.get(tuple)?.length ?? 0) > 1)
}

/** A CTE that is used twice has one scan, and two sets of rows in the join. */
const isSameUse = (a: ScanColumn, b: ScanColumn): boolean => a.scan === b.scan && a.through === b.through

/** Follows the joins outwards from the summed rows, to the first that makes several rows of one. */
const repeaterOf = (found: Found, joins: Sum["joins"], reached: ReadonlyArray<ScanColumn>): Scan | undefined => {
  const isReached = (side: ScanColumn): boolean => reached.some((own) => isSameUse(own, side))
  const outwards = joins.filter(({ from, to }) => isReached(from) && !isReached(to))
  const [first] = outwards
  if (!first) return undefined
  const alike = outwards.filter(({ from, to }) => isSameUse(from, first.from) && isSameUse(to, first.to))
  return matchesSeveral(found, alike) ? first.to.scan : repeaterOf(found, joins, [...reached, first.to])
}

const repeatNotes = (found: Found, { sums }: Plan): ReadonlyArray<string> =>
  sums.flatMap(({ joins, over, rows }) => {
    const repeater = repeaterOf(found, joins, rows)
    const summed = listed(new Set(over.map(({ column, scan }) => `${scan.table.name}.${column.name}`)))
    return repeater
      ? [
          `The join to ${repeater.table.name} repeats rows, so a sum, average or count of ${summed} takes some of them more than once. Total each table in a subquery before joining, or use count(distinct …).`
        ]
      : []
  })

export const notesOn = (
  contents: Contents,
  found: Found,
  { hasTotals, plan, summed, usage }: Reckoning
): ReadonlyArray<string> => {
  const used = usedIn(contents, usage)
  const fields = used.flatMap(({ column }) => column.source ?? [])
  const isCompared = ({ name }: Column): boolean =>
    plan.scans.some(({ conjuncts }) =>
      conjuncts.some((conjunct) => conjunct.includes(`.${name}`) && /[<>]/.test(conjunct))
    )
  return [
    ...repeatNotes(found, plan),
    ...skippedNotes(found, summed),
    ...(plan.expressions.some((own) => summedIn(own, ["sum"]).length > 0) ? roundingNotes(used, plan) : []),
    ...used
      .filter(({ column }) => hasTotals || isCompared(column))
      .flatMap((one) => [...unpricedNotes(one), ...maskedNotes(one)]),
    ...archivedNotes(contents, usage),
    ...[...contents.keys()].flatMap(({ list }) => [
      ...(hasTotals ? arithmeticNotes(list.resource, fields) : []),
      ...[cautionFor(list.id) ?? []].flat()
    ])
  ]
}
