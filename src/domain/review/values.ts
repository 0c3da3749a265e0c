// Going over the values of a review: to cut it down to samples, and to give its references their names.
import * as Arr from "effect/Array"
import type { Fact, Pattern, Review, ReviewRow, ReviewStep, Value } from "./Review.ts"

const ITEMS_SHOWN = 5

/** Changes each value of these steps, and then each value inside it. */
export const mapSteps = (
  steps: ReadonlyArray<ReviewStep>,
  change: (value: Value) => Value
): ReadonlyArray<ReviewStep> => {
  const value = (given: Value): Value => {
    const changed = change(given)
    if (changed.kind === "list") return { ...changed, items: changed.items.map(value) }
    return changed.kind === "object" ? { ...changed, members: changed.members.map(fact) } : changed
  }
  const fact = (given: Fact): Fact => ({ ...given, value: value(given.value) })
  const pattern = (given: Pattern): Pattern =>
    given.kind === "values"
      ? { ...given, values: given.values.map((one) => ({ ...one, value: value(one.value) })) }
      : given
  const row = (given: ReviewRow): ReviewRow => ({
    ...given,
    facts: given.facts.map(fact),
    changes: given.changes.map(({ after, before, field }) => ({
      field,
      ...(before && { before: value(before) }),
      after: value(after)
    }))
  })
  return steps.map((step) => ({
    ...step,
    fields: step.fields.map((summary) => ({ ...summary, pattern: pattern(summary.pattern) })),
    rows: step.rows.map(row)
  }))
}

export const valuesIn = (steps: Review["steps"]): ReadonlyArray<Value> => {
  const found: Array<Value> = []
  mapSteps(steps, (value) => {
    found.push(value)
    return value
  })
  return found
}

/** The names of the fields inside a value, at any depth. */
export const shapeOf = (value: Value): ReadonlyArray<string> => {
  if (value.kind === "list") return [...new Set(value.items.flatMap(shapeOf))]
  if (value.kind !== "object") return []
  return value.members.flatMap(({ field, value: inner }) => [
    field,
    ...shapeOf(inner).map((name) => `${field}.${name}`)
  ])
}

/** The first few, and any later one that has a field which none before it has. */
export const telling = <A>(
  all: ReadonlyArray<A>,
  few: number,
  fieldsOf: (one: A) => ReadonlyArray<string>
): ReadonlyArray<A> => {
  const seen = new Set<string>()
  return all.filter((one, at) => {
    const known = seen.size
    for (const field of fieldsOf(one)) seen.add(field)
    return at < few || seen.size > known
  })
}

const shortened = (value: Value): Value => {
  if (value.kind !== "list") return value
  const items = telling(value.items, ITEMS_SHOWN, shapeOf)
  return items.length < value.items.length ? { kind: "list", items, more: value.items.length - items.length } : value
}

/** How many of a step's rows to keep. */
export interface Sampling {
  /** A step with no more rows than this keeps them all. */
  readonly upTo: number
  readonly otherwise: number
}

/** Samples from the start to the end of each step, and long lists cut short. The summaries still cover every row. */
export const sampled = (steps: Review["steps"], { otherwise, upTo }: Sampling): Review["steps"] => {
  const samplesOf = (rows: ReadonlyArray<ReviewRow>): ReadonlyArray<ReviewRow> => {
    const stride = (rows.length - 1) / Math.max(1, otherwise - 1)
    return rows.length <= upTo ? rows : Arr.makeBy(otherwise, (at) => rows[Math.round(at * stride)] ?? []).flat()
  }
  return mapSteps(
    steps.map((step) => ({ ...step, rows: samplesOf(step.rows) })),
    shortened
  )
}
