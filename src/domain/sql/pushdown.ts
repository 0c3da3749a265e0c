// Turns the conjuncts of a scan's filter into tests that XOS can be asked to make.
import { hasAccents, unaccentedPieceOfPattern } from "../query/accents.ts"
import type { Test as FieldTest } from "../query/conditions.ts"
import type { Scalar } from "../values/read.ts"
import {
  asColumn,
  asComparison,
  type Comparison,
  columnsIn,
  hasSubquery,
  isConstant,
  literal,
  unquoted,
  unwrapped
} from "./expressions.ts"
import type { Scan } from "./plan.ts"
import { type Column, columnNamed } from "./tables.ts"

type Operator = FieldTest["operator"]

export interface Test {
  readonly column: Column
  readonly operator: Operator
  /** One value, except for `in` and `not_in`. */
  readonly values: ReadonlyArray<Scalar>
}

/** A test whose values are known, or are the array that PostgreSQL makes of an expression. */
export type Proposal = Omit<Test, "values"> & { readonly values: ReadonlyArray<Scalar> | string }

export interface Conjunct {
  readonly text: string
  readonly proposals: ReadonlyArray<Proposal>
  /** The rows that pass the proposals are just those that pass the conjunct. Otherwise there may be more. */
  readonly isExact: boolean
}

type Pushable = Omit<Conjunct, "text">

const UNREAD: Pushable = { proposals: [], isExact: false }
const OPERATORS: Readonly<Record<string, Operator>> = {
  "=": "in",
  "= ANY": "in",
  "<>": "not_in",
  "<> ALL": "not_in",
  "<": "lt",
  "<=": "lte",
  ">": "gt",
  ">=": "gte"
}
const ORDERED = ["numeric", "integer", "timestamptz", "date"]
const SCALAR = [...ORDERED, "uuid", "text", "boolean"]

const itemsOf = ({ operator, right }: Comparison): string =>
  `unnest(${operator.includes(" ") ? right : `array[${right}]`}) item`

/** The values in the column's own type, with null for any that the cast would change. */
const exactValues = ({ type }: Column, comparison: Comparison): string => {
  const cast = `item::${type === "integer" ? "numeric" : type}`
  return `array(select case when ${cast} = item then ${cast} end from ${itemsOf(comparison)})`
}

/** Beyond ASCII, XOS and the engine may not fold case alike. */
const longestAsciiRun = (pattern: string): string | undefined =>
  (pattern.normalize("NFC").match(/[a-z0-9](?:[a-z0-9 .-]*[a-z0-9])?/gi) ?? []).sort((a, b) => b.length - a.length)[0]

/** A piece that every match holds. ILIKE finds other accents too, unless the pattern has its own. */
const containing = (column: Column, { operator, right }: Comparison): Pushable => {
  const text = /^('.*')::text$/s.exec(right)?.[1]
  const pattern = unquoted(text ?? "")
  const piece =
    operator === "~~*" && !hasAccents(pattern) ? unaccentedPieceOfPattern(pattern) : longestAsciiRun(pattern)
  return piece && literal(pattern) === text && column.isFreeText
    ? { proposals: [{ column, operator: "contains", values: [piece] }], isExact: false }
    : UNREAD
}

const compared = (column: Column, comparison: Comparison): Pushable => {
  if (comparison.operator.startsWith("~~")) return containing(column, comparison)
  const operator = OPERATORS[comparison.operator]
  // Text is never pushed as a range: XOS's collation may not be the engine's.
  if (!operator || !(operator === "in" || operator === "not_in" ? SCALAR : ORDERED).includes(column.type)) return UNREAD
  // `<> ALL` of an empty list is true even of null. Such a list is never sent, and this must not be sent without it.
  const hasValue: Proposal = {
    column,
    operator: "is_null",
    values: `array(select false from ${itemsOf(comparison)} limit 1)`
  }
  const proposal = { column, operator, values: exactValues(column, comparison) }
  return { proposals: operator === "not_in" ? [proposal, hasValue] : [proposal], isExact: true }
}

interface Floored {
  readonly inner: string
  readonly zone: string
  /** How far the instant can lie after what the expression makes of it. */
  readonly spans: ReadonlyArray<string>
}

const SPANS: Readonly<Record<string, string>> = {
  hour: "1 hour",
  day: "1 day",
  week: "7 days",
  month: "31 days",
  quarter: "92 days",
  year: "366 days"
}

/** Looks through `::date`, `date()`, `date_trunc()` and one `AT TIME ZONE`. */
const floored = (expression: string, spans: ReadonlyArray<string> = []): Floored => {
  const dated = /^\((.*)\)::date$|^date\((.*)\)$/s.exec(expression)
  if (dated) return floored(dated[1] ?? dated[2] ?? "", [...spans, "1 day"])
  const [, unit = "", truncated = ""] = /^date_trunc\('(\w+)'::text, (.*)\)$/s.exec(expression) ?? []
  if (Object.hasOwn(SPANS, unit)) return floored(truncated, [...spans, SPANS[unit] ?? ""])
  const [, inner = expression, zone = "current_setting('TimeZone')"] =
    /^\((.*) AT TIME ZONE ('[\w/+-]+'::text)\)$/s.exec(expression) ?? []
  return { inner, zone, spans }
}

/** A comparison of an instant's local day or time, as a range of instants. The margin covers a change of the clocks. */
const withinDays = (column: Column, { spans, zone }: Floored, comparison: Comparison): Pushable => {
  const bound = (operator: Operator, local: string, margin: string): Proposal => ({
    column,
    operator,
    values: `array(select ((${local}) at time zone ${zone}) ${margin} interval '2 hours' from ${itemsOf(comparison)})`
  })
  const from = bound("gte", "min(item::timestamp)", "-")
  const until = bound("lt", ["max(item::timestamp)", ...spans.map((span) => `interval '${span}'`)].join(" + "), "+")
  const bounds = { in: [from, until], gt: [from], gte: [from], lt: [until], lte: [until] }
  const proposals = Object.entries(bounds).find(([operator]) => operator === OPERATORS[comparison.operator])?.[1]
  return { proposals: proposals ?? [], isExact: false }
}

const read = (conjunct: string, columnOf: (expression: string | undefined) => Column | undefined): Pushable => {
  const exactly = (column: Column, operator: Operator, value: boolean): Pushable =>
    SCALAR.includes(column.type) ? { proposals: [{ column, operator, values: [value] }], isExact: true } : UNREAD
  const [, negated, tested, nullTest] = /^(NOT )?(.*?)( IS NULL| IS NOT NULL)?$/s.exec(unwrapped(conjunct)) ?? []
  const alone = columnOf(tested)
  if (alone && !nullTest) return exactly(alone, "in", !negated)
  if (alone && !negated) return exactly(alone, "is_null", nullTest === " IS NULL")

  const comparison = asComparison(conjunct)
  if (!comparison || !isConstant(comparison.right)) return UNREAD
  const bare = columnOf(comparison.left)
  if (bare) return compared(bare, comparison)
  // Not `upper`, which makes SS of ß.
  const folded = columnOf(/^lower\((.*)\)$/s.exec(comparison.left)?.[1])
  if (folded) return /^(?:=|~~\*?)$/.test(comparison.operator) ? containing(folded, comparison) : UNREAD
  const day = floored(comparison.left)
  const instant = columnOf(day.inner)
  return instant?.type === "timestamptz" ? withinDays(instant, day, comparison) : UNREAD
}

/**
 * The conjuncts that depend on nothing but the scan's own row. Those on a `guarded` column are left out: the rows that
 * they would drop, masked or in another currency, are the ones that a guard has to see.
 */
export const ownConjuncts = (scan: Scan, isGuarded: (column: Column) => boolean): ReadonlyArray<Conjunct> => {
  const isOwn = (text: string): boolean =>
    !hasSubquery(text) &&
    columnsIn(text).every(({ alias, name }) => {
      const column = columnNamed(scan.table, name)
      return alias === scan.alias && column !== undefined && !isGuarded(column)
    })
  const pushable = (expression: string | undefined): Column | undefined => {
    const column = columnNamed(scan.table, asColumn(expression ?? "")?.name)
    return column?.field || column?.role === "archived" ? column : undefined
  }
  return scan.conjuncts.filter(isOwn).map((text) => ({ text, ...read(text, pushable) }))
}

const DATED = /^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?$/

/** `Rows` reads the value as the engine does. A number that JSON cannot hold exactly arrives here as text. */
export const canBeSent = ({ column: { type }, operator }: Proposal, value: unknown): value is Scalar => {
  if (type === "boolean" || operator === "is_null") return typeof value === "boolean"
  if (type === "numeric" || type === "integer") return typeof value === "number"
  return typeof value === "string" && (!ORDERED.includes(type) || DATED.test(value))
}
