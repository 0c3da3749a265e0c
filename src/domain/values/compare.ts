import type { Field } from "../contract/shapes.ts"
import { canonicalKey, microsOf } from "../values.ts"
import { isScalar } from "./read.ts"

export type Comparable = string | number | bigint

/** A stored value in a form that `===` and `<` judge rightly. Undefined if it is masked, or not of its field's kind. */
export const comparable = ({ kind }: Field, value: unknown): Comparable | undefined => {
  if (!isScalar(value)) return undefined
  switch (kind) {
    case "number":
      return Number.isNaN(Number(value)) ? undefined : Number(value)
    case "instant":
      return microsOf(value)
    case "uuid":
      return canonicalKey(String(value))
    default:
      return String(value)
  }
}

const byCodeUnit = (a: Comparable, b: Comparable): number => (a < b ? -1 : Number(a > b))

let collator: Intl.Collator | undefined

const alphabetically = (a: string, b: string): number => {
  collator ??= new Intl.Collator("en")
  return collator.compare(a, b) || byCodeUnit(a, b)
}

/** The ways in which a database may order text. The first is the one used where XOS gives no example. */
export const COLLATIONS = ["alphabetical", "code units", "declared"] as const

export type Collation = (typeof COLLATIONS)[number]

/** Ascending order of two values of one field. */
export const compare = (field: Field, a: Comparable, b: Comparable, collation: Collation = "alphabetical"): number => {
  if (typeof a !== "string" || typeof b !== "string") return byCodeUnit(a, b)
  // A field with no declared type may hold numbers or times, and they do not sort as text.
  if (field.kind === "other" && a !== "" && b !== "") {
    const [x, y] = [microsOf(a) ?? Number(a), microsOf(b) ?? Number(b)]
    return Number.isNaN(x) || Number.isNaN(y) ? alphabetically(a, b) : byCodeUnit(x, y)
  }
  if (field.kind !== "text" || collation === "code units") return byCodeUnit(a, b)
  const declared = collation === "declared" ? (field.knownChoices ?? []) : []
  return declared.indexOf(a) - declared.indexOf(b) || alphabetically(a, b)
}
