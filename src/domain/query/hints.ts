// What XOS is told of a filter. A hint may let too many rows through, and must never keep a matching one back.
import type { Operation } from "../contract/Contract.ts"
import { isNeverNull } from "../contract/shapes.ts"
import { unaccentedPiece } from "./accents.ts"
import { type Condition, isSpan, spellingsIn } from "./conditions.ts"
import type { FieldPath } from "./paths.ts"

/** One `filter[field][operator]=value`. */
export interface Hint {
  readonly field: string
  readonly operator: string
  readonly value: string
  /** Honoured, it does the condition's whole work. */
  readonly exact: boolean
}

/** This many UUIDs make a URL of 6 KB, and common servers accept 8. */
export const VALUES_PER_REQUEST = 150
const LONGEST_FILTERS = 6500

/** XOS splits an `in` list at every comma and trims the parts, with no way to escape. */
export const survivesInList = (value: string): boolean =>
  value !== "" && !/[,"\\]/.test(value) && value === value.trim()

/** A plain column of the listed row. What XOS makes of a test on a masked value is not known. */
export const isColumn = ({ field, links, members }: FieldPath): boolean =>
  links.length === 0 &&
  members.length === 0 &&
  !field.maskable &&
  !field.derived &&
  field.kind !== "array" &&
  field.kind !== "other"

const hintsOf = (list: Operation, condition: Condition): ReadonlyArray<Hint> => {
  const { field } = condition.path
  const hint = (operator: string, value: unknown, exact = true): Hint => ({
    field: field.name,
    operator,
    value: String(value),
    exact
  })
  switch (condition.operator) {
    case "in": {
      const [only, ...others] = condition.values
      if (only !== undefined && others.length === 0)
        return isSpan(only) ? [hint("gte", only.from), hint("lt", only.until)] : [hint("eq", only)]
      const ends = condition.values.flatMap((value) => (isSpan(value) ? [value.from, value.until] : [String(value)]))
      if (!condition.values.some(isSpan)) return ends.every(survivesInList) ? [hint("in", ends.join(","))] : []
      ends.sort((a, b) => Date.parse(a) - Date.parse(b))
      return [hint("gte", ends[0], false), hint("lte", ends.at(-1), false)]
    }
    case "not_in": {
      // XOS's `ne` leaves out nulls, and a field may be null although the contract says not.
      const [only, ...others] = condition.values
      return only !== undefined && !isSpan(only) && isNeverNull(list, field.name)
        ? [hint("ne", only, others.length === 0)]
        : []
    }
    case "contains": {
      // Whether the database takes `É` for `é` depends on its locale, and a state's column may not be text at all.
      const spellings = condition.anyAccents ? [unaccentedPiece(condition.value)] : spellingsIn(condition)
      const [longest = ""] = spellings
        .flatMap((spelling) => spelling.split(/[^ -~]+/))
        .filter((piece) => spellings.every((spelling) => spelling.toLowerCase().includes(piece.toLowerCase())))
        .sort((a, b) => b.length - a.length)
      return longest === "" || field.knownChoices || field.name.endsWith("_state")
        ? []
        : [hint("contains", longest, !condition.anyAccents && spellings.includes(longest))]
    }
    case "is_null":
      return [hint("is_null", condition.value)]
    default:
      // The order of text is the database's own, and it refuses a fraction as the bound of a whole number.
      return field.kind === "text" || (field.whole && !Number.isInteger(condition.value))
        ? []
        : [hint(condition.operator, condition.value)]
  }
}

export const hintName = ({ field, operator }: Pick<Hint, "field" | "operator">): string =>
  `filter[${field}][${operator}]`

export interface Hints {
  readonly hints: ReadonlyArray<Hint>
  /** If XOS honours them, every row that it sends matches. */
  readonly exact: boolean
}

/** XOS keeps one value for each field and operator, so of two that collide the earlier condition's is sent. */
export const hintsFor = (
  list: Operation,
  conditions: ReadonlyArray<Condition>,
  refused: ReadonlySet<string>
): Hints => {
  const sent = new Map<string, Hint>()
  let room = list.takes("filter") ? LONGEST_FILTERS : 0
  let exact = true
  for (const condition of conditions) {
    const own = isColumn(condition.path) ? hintsOf(list, condition) : []
    if (own.length === 0) exact = false
    for (const hint of own) {
      const name = hintName(hint)
      const length = name.length + encodeURIComponent(hint.value.toWellFormed()).length
      const isSent = !refused.has(name) && !sent.has(name) && length <= room && !hint.value.includes("\0")
      if (isSent) sent.set(name, hint)
      if (isSent) room -= length
      if (!isSent || !hint.exact) exact = false
    }
  }
  return { hints: [...sent.values()], exact }
}

/** The values of a long `in`, in parts that each fit a request. */
export const inParts = <A>(values: ReadonlyArray<A>): ReadonlyArray<ReadonlyArray<A>> => {
  const parts: Array<Array<A>> = []
  let room = 0
  for (const value of values) {
    const length = encodeURIComponent(`${value},`.toWellFormed()).length
    // A value that cannot be in a list travels alone, as `eq`.
    const isAlone = !survivesInList(String(value))
    if (isAlone || length > room || parts.at(-1)?.length === VALUES_PER_REQUEST) {
      parts.push([])
      room = LONGEST_FILTERS - 500
    }
    parts.at(-1)?.push(value)
    room = isAlone ? 0 : room - length
  }
  return parts
}
