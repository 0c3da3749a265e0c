// What a filter means. XOS is only ever given hints: this is what decides whether a row matches.
import { memoise } from "../contract/Contract.ts"
import type { Field } from "../contract/shapes.ts"
import type { Row } from "../json.ts"
import { type Comparable, comparable, compare } from "../values/compare.ts"
import type { Operand, Scalar } from "../values/read.ts"
import { loosely } from "../values/spelling.ts"
import type { Span } from "../values/time.ts"
import { type FieldPath, valueFieldOf } from "./paths.ts"
import { type Related, UNSEEN } from "./Related.ts"

export type Test =
  | { readonly operator: "in" | "not_in"; readonly values: ReadonlyArray<Operand> }
  | { readonly operator: "lt" | "lte" | "gt" | "gte"; readonly value: Scalar }
  | {
      readonly operator: "contains"
      readonly value: string
      /** Other spellings of the text. A value that has any of them passes. */
      readonly also?: ReadonlyArray<string>
      /** Every spelling passes. This is for a list that is too long to gather its spellings first. */
      readonly anyAccents?: boolean
    }
  | { readonly operator: "is_null"; readonly value: boolean }

/** A test of the values at a path, which are already of the field's type. */
export type Condition = Test & {
  readonly path: FieldPath
  /** What was typed and what it was taken as, for each state or code that was spelt otherwise. */
  readonly respelt?: ReadonlyArray<readonly [typed: string, stored: string]>
}

export const isSpan = (operand: Operand): operand is Span => typeof operand === "object"

export const spellingsIn = ({ also = [], value }: Extract<Test, { operator: "contains" }>): ReadonlyArray<string> =>
  [value, ...also].map((spelling) => spelling.normalize("NFC"))

/** Whether a row with null there meets the test. */
export const admitsNull = (test: Test): boolean =>
  test.operator === "not_in" || (test.operator === "is_null" && test.value)

/** As `compare`, but against a bound neither case nor accents count: `lte "m"` takes in `M`. */
const compareToBound = (field: Field, value: Comparable, bound: Comparable): number =>
  field.kind === "text" ? compare(field, loosely(String(value)), loosely(String(bound))) : compare(field, value, bound)

/** Whether two of one field's tests are bounds with nothing between them. */
export const leavesNoRoom = (field: Field, tests: ReadonlyArray<Test>): boolean =>
  tests.some((low) =>
    tests.some((high) => {
      if ((low.operator !== "gt" && low.operator !== "gte") || (high.operator !== "lt" && high.operator !== "lte"))
        return false
      const [from, to] = [comparable(field, low.value), comparable(field, high.value)]
      const isClosed = low.operator === "gte" && high.operator === "lte"
      return (
        from !== undefined && to !== undefined && ORDERINGS[isClosed ? "gt" : "gte"](compareToBound(field, from, to))
      )
    })
  )

const ORDERINGS = {
  lt: (difference: number) => difference < 0,
  lte: (difference: number) => difference <= 0,
  gt: (difference: number) => difference > 0,
  gte: (difference: number) => difference >= 0
}

/** With a space at either end kept, as it marks the end of a word. */
const looselySpaced = (text: string): string => loosely(`|${text}|`).slice(1, -1)

/** The test of one value that is not null. For `not_in` it is that of `in`. */
const testOf = memoise((condition: Condition): ((value: Comparable) => boolean) => {
  const field = valueFieldOf(condition.path)
  const against = (operator: keyof typeof ORDERINGS, operand: Scalar): ((value: Comparable) => boolean) => {
    const bound = comparable(field, operand)
    return (value) => bound !== undefined && ORDERINGS[operator](compareToBound(field, value, bound))
  }
  switch (condition.operator) {
    case "is_null":
      return () => !condition.value
    case "contains": {
      const [texts, loose] = [spellingsIn(condition).map((text) => text.toLowerCase()), looselySpaced(condition.value)]
      // `é` may be stored as one character or as two.
      const isIn = (stored: string): boolean =>
        texts.some((text) => stored.includes(text) || stored.normalize("NFC").includes(text))
      return (value) =>
        condition.anyAccents ? looselySpaced(String(value)).includes(loose) : isIn(String(value).toLowerCase())
    }
    case "in":
    case "not_in": {
      const values = new Set(condition.values.map((operand) => comparable(field, operand)))
      const spans = condition.values
        .filter(isSpan)
        .map(({ from, until }) => [against("gte", from), against("lt", until)])
      return (value) => values.has(value) || spans.some((bounds) => bounds.every((within) => within(value)))
    }
    default:
      return against(condition.operator, condition.value)
  }
})

/** `unseen`: it depends on a referenced row that is gone or hidden. `unknown`: on a value that is masked or unreadable. */
export type Verdict = "yes" | "no" | "unseen" | "unknown"

const judgeValue = (condition: Condition, value: unknown): Verdict => {
  if (value === UNSEEN) return "unseen"
  if (value === null) return condition.operator === "is_null" && condition.value ? "yes" : "no"
  const isWholeObject = condition.operator === "is_null" && typeof value === "object" && !("masked" in value)
  const readable = isWholeObject ? "" : comparable(valueFieldOf(condition.path), value)
  if (readable === undefined) return "unknown"
  return testOf(condition)(readable) ? "yes" : "no"
}

/** Where a path has several values, one that fits is enough; for `not_in`, none may be among those given. */
export const judge = (condition: Condition, row: Row, related: Related): Verdict => {
  const verdicts = related.valuesAt(row, condition.path).map((value) => judgeValue(condition, value))
  const verdict = (["yes", "unknown", "unseen"] as const).find((one) => verdicts.includes(one)) ?? "no"
  if (condition.operator !== "not_in" || verdict === "unknown" || verdict === "unseen") return verdict
  return verdict === "yes" ? "no" : "yes"
}
