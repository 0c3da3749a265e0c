import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Row } from "../json.ts"
import { quote } from "../text.ts"
import { microsOf } from "../values.ts"

/** `hire_ends_at` for hire_starts_at, `end_date` for start_date, `valid_to` for valid_from. */
const endsOf = (start: string): ReadonlyArray<string> =>
  [
    start.replace(/(?<=^|_)start(s?)(?=_)/, "end$1"),
    start.replace(/_from$/, "_to"),
    start.replace(/_from$/, "_until")
  ].filter((end) => end !== start)

const isDay = (value: unknown): value is string => typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value)

const isBefore = (one: unknown, other: unknown): boolean => {
  const [first, second] = [microsOf(one), microsOf(other)]
  return first !== undefined && second !== undefined ? first < second : isDay(one) && isDay(other) && one < other
}

/** Refuses a write that leaves a row ending before it starts. A span that the write does not touch is not its concern. */
export const checkSpans = (body: Row, row: Row | undefined): Checked<void> => {
  const after = { ...row, ...body }
  const reversed = Object.keys(after)
    .flatMap((start) => endsOf(start).map((end) => ({ start, end })))
    .find(({ end, start }) => (start in body || end in body) && isBefore(after[end], after[start]))
  if (!reversed) return Either.void
  const { end, start } = reversed
  return refuse(`It would end before it starts: ${start} ${quote(after[start])}, ${end} ${quote(after[end])}.`)
}
