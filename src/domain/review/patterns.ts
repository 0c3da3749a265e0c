// Sums up a step's rows field by field, in such a way that one odd row among hundreds still shows.
import { groupBy } from "../json.ts"
import { oncePerKey } from "./format.ts"
import type { FieldChange, FieldSummary, Instant, Money, Pattern, Range, ReviewRow, Total, Value } from "./Review.ts"
import { shapeOf, telling } from "./values.ts"

/** More than any lifecycle has states. */
const VALUES_SHOWN = 12
/** When there are more than that, a few stand for the rest. */
const EXAMPLES_SHOWN = 3
/** A sum of these would read as what the rows come to, which it is not. */
const PER_UNIT = /(^|_)(price|rate)_minor$/
const DAY_MILLIS = 86_400_000

const rangeOf = (numbers: ReadonlyArray<number>): Range<number> => ({
  least: Math.min(...numbers),
  most: Math.max(...numbers)
})

const isTime = (value: Value | undefined): value is Extract<Value, { iso: string }> =>
  value?.kind === "instant" || value?.kind === "date"

const magnitudeOf = (value: Value | undefined): number => {
  if (isTime(value)) return Date.parse(value.iso)
  if (value?.kind === "money") return value.minor
  return value?.kind === "number" ? value.number : Number.NaN
}

const wallClockOf = oncePerKey((timeZone) => new Intl.DateTimeFormat("en", { timeZone, timeStyle: "medium" }))

const timeOfDay = ({ iso, zone }: Instant): string => wallClockOf(zone).format(new Date(iso))

const moved = (changes: ReadonlyArray<FieldChange>): Pattern => {
  const millis = changes.map(({ after, before }) => magnitudeOf(after) - magnitudeOf(before))
  // A day later is 23 or 25 hours later where the clocks change.
  const isByDays = changes.every(
    ({ after, before }, at) =>
      after.kind !== "instant" ||
      before?.kind !== "instant" ||
      (Math.abs(millis[at] ?? 0) > DAY_MILLIS / 2 && timeOfDay(after) === timeOfDay(before))
  )
  return isByDays
    ? { kind: "moved", unit: "days", ...rangeOf(millis.map((each) => Math.round(each / DAY_MILLIS))) }
    : { kind: "moved", unit: "millis", ...rangeOf(millis) }
}

const isMoney = (value: Value | undefined): value is Money => value?.kind === "money"

/** One total for each field and currency. Unit prices, rates and amounts in an unknown currency are never added. */
export const totalsOf = (changes: ReadonlyArray<FieldChange>): ReadonlyArray<Total> => {
  const amounts = changes.flatMap(({ after, before, field }) =>
    isMoney(after) && after.currency !== null && !PER_UNIT.test(field) ? [{ field, before, after }] : []
  )
  return [...groupBy(amounts, ({ after, field }) => `${field} ${after.currency}`).values()].flatMap((alike) => {
    const [first] = alike
    if (!first) return []
    const sumOf = (minors: ReadonlyArray<number>): Money => ({
      ...first.after,
      minor: minors.reduce((a, b) => a + b, 0)
    })
    const olds = alike.flatMap(({ before }) =>
      isMoney(before) && before.currency === first.after.currency ? before.minor : []
    )
    return {
      field: first.field,
      ...(olds.length === alike.length && { before: sumOf(olds) }),
      after: sumOf(alike.map(({ after }) => after.minor)),
      largest: alike.map(({ after }) => after).reduce((a, b) => (Math.abs(b.minor) > Math.abs(a.minor) ? b : a))
    }
  })
}

const spanOf = (values: ReadonlyArray<Value>): Range<Value> => ({
  least: values.reduce((a, b) => (magnitudeOf(b) < magnitudeOf(a) ? b : a)),
  most: values.reduce((a, b) => (magnitudeOf(b) > magnitudeOf(a) ? b : a))
})

const currencyOf = (value: Value | undefined): string | null => (isMoney(value) ? value.currency : null)

const amounts = (changes: ReadonlyArray<FieldChange>): Pattern => {
  const totals = totalsOf(changes)
  const ratios = changes
    .filter(({ after, before }) => magnitudeOf(after) !== 0 || magnitudeOf(before) !== 0)
    .map(({ after, before }) => magnitudeOf(after) / magnitudeOf(before) - 1)
  const isComparable =
    ratios.length > 0 &&
    ratios.every(Number.isFinite) &&
    changes.every(({ after, before }) => currencyOf(after) === currencyOf(before))
  const perUnit = changes.filter(({ field }) => PER_UNIT.test(field)).map(({ after }) => after)
  const spans = [...groupBy(perUnit, currencyOf).values()].map(spanOf)
  return { kind: "amounts", totals, spans, ...(isComparable && { ratio: rangeOf(ratios) }) }
}

/** Changes of one sort can be told in one phrase. */
const sortOf = ({ after, before }: FieldChange): "moved" | "amounts" | "between" | "cleared" | "values" => {
  if (isTime(after) && before?.kind === after.kind) return "moved"
  if (isMoney(after) && after.currency !== null) return "amounts"
  if (after.kind === "null") return "cleared"
  return Number.isNaN(magnitudeOf(after)) ? "values" : "between"
}

const patternOf = (sort: ReturnType<typeof sortOf>, changes: ReadonlyArray<FieldChange>): Pattern => {
  const news = changes.map(({ after }) => after)
  const counts = [...groupBy(news, (value) => JSON.stringify(value)).values()]
    .flatMap((same) => same.slice(0, 1).map((value) => ({ value, rows: same.length })))
    .sort((a, b) => b.rows - a.rows)
  const move = sort === "moved" ? moved(changes) : undefined
  if (move?.kind === "moved" && (move.least === move.most || counts.length > 1)) return move
  if (sort === "amounts" && counts.length > 1) return amounts(changes)
  if (sort === "between" && counts.length > EXAMPLES_SHOWN) return { kind: "between", ...spanOf(news) }
  const isFreeText =
    counts.length === news.length &&
    changes.every(({ after, field }) => after.kind === "text" && !field.endsWith("_state"))
  const few = isFreeText || counts.length > VALUES_SHOWN ? EXAMPLES_SHOWN : VALUES_SHOWN
  const values = telling(counts, few, ({ value }) => shapeOf(value))
  return { kind: "values", values, others: counts.length - values.length }
}

/** Rows that all get one time are told of once, though only some of them had a time before. */
const bySort = (
  changes: ReadonlyArray<FieldChange>
): ReadonlyMap<ReturnType<typeof sortOf>, ReadonlyArray<FieldChange>> => {
  const times = changes.filter(({ after }) => isTime(after))
  const isOneTime = new Set(times.map(({ after }) => magnitudeOf(after))).size === 1
  const isSet = isOneTime && times.some((change) => sortOf(change) !== "moved")
  return groupBy(changes, (change) => (isSet && isTime(change.after) ? "values" : sortOf(change)))
}

export const summariesOf = (rows: ReadonlyArray<ReviewRow>): ReadonlyArray<FieldSummary> =>
  [
    ...groupBy(
      rows.flatMap(({ changes }) => changes),
      ({ field }) => field
    )
  ].flatMap(([field, changes]) =>
    [...bySort(changes)].map(([sort, alike]) => ({
      field,
      rows: alike.length,
      pattern: patternOf(sort, alike)
    }))
  )
