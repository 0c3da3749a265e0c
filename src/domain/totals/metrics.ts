import * as BigDecimal from "effect/BigDecimal"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { type Checked, refuse, refuseName } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { type Field, type FieldKind, rowShape } from "../contract/shapes.ts"
import { findField } from "../query/filter.ts"
import { listed, quote } from "../text.ts"
import { microsOf } from "../values.ts"

export interface Metric {
  /** As the caller spelt it. */
  readonly label: string
  readonly kind: "count" | "sum" | "avg" | "min" | "max" | "hours"
  readonly operands: ReadonlyArray<Field>
  readonly money: boolean
}

const FORMS =
  "The forms are count, sum(f), sum(f*g), avg(f), min(f), max(f) and hours(from,to), over the resource's own fields."

const GRAMMAR: ReadonlyArray<{ kind: Metric["kind"]; pattern: RegExp; over: ReadonlyArray<FieldKind> }> = [
  { kind: "count", pattern: /^count(?:\(\*?\))?$/i, over: [] },
  { kind: "sum", pattern: /^sum\((\w+)(?:\*(\w+))?\)$/i, over: ["number"] },
  { kind: "avg", pattern: /^avg\((\w+)\)$/i, over: ["number"] },
  { kind: "min", pattern: /^min\((\w+)\)$/i, over: ["number", "instant", "date"] },
  { kind: "max", pattern: /^max\((\w+)\)$/i, over: ["number", "instant", "date"] },
  { kind: "hours", pattern: /^hours\((\w+),(\w+)\)$/i, over: ["instant"] }
]

const isMoney = ({ name }: Field): boolean => name.endsWith("_minor")

export const parseMetric = (list: Operation, label: string): Checked<Metric> =>
  Either.gen(function* () {
    const text = label.replace(/\s+/g, "")
    const form = GRAMMAR.find(({ pattern }) => pattern.test(text))
    if (!form) return yield* refuse(`Unknown metric ${quote(label)}. ${FORMS}`)
    const names = (form.pattern.exec(text) ?? []).slice(1).filter((name) => name !== undefined)
    const found = Either.all(names.map((name) => findField(list, name)))
    const operands = yield* Either.orElse(found, ({ message }) => refuseName(`${message} ${FORMS}`))
    const unfit = operands.find(({ kind }) => !form.over.includes(kind))
    if (unfit) {
      const fit = [...rowShape(list).fields.values()]
        .filter(({ kind }) => form.over.includes(kind))
        .map(({ name }) => name)
      return yield* refuse(
        `${quote(label)} cannot work: ${unfit.name} is of kind ${unfit.kind}. ${form.kind} takes: ${listed(fit) || "no field here"}. ${FORMS}`
      )
    }
    if (operands.filter(isMoney).length > 1) return yield* refuse(`${quote(label)} multiplies money by money. ${FORMS}`)
    return { label, kind: form.kind, operands, money: operands.some(isMoney) }
  })

/** One metric's running value in one group. */
export interface Tally {
  readonly count: number
  readonly amount: BigDecimal.BigDecimal
  /** For min and max: the winning value, as XOS spelt it. */
  readonly best?: unknown
}

const amountOf = (value: unknown, { kind }: Field): BigDecimal.BigDecimal | undefined => {
  if (kind !== "number") {
    const micros = microsOf(kind === "date" ? `${value}T00:00Z` : value)
    return micros === undefined ? undefined : BigDecimal.fromBigInt(micros)
  }
  if (typeof value === "number")
    return Number.isSafeInteger(value) ? BigDecimal.fromBigInt(BigInt(value)) : BigDecimal.unsafeFromNumber(value)
  return typeof value === "string" && value !== "" ? Option.getOrUndefined(BigDecimal.fromString(value)) : undefined
}

/** Adds a row's values to a tally. Undefined if one of them is no value: null and masked are never zero. */
export const addTo = (
  tally: Tally | undefined,
  { kind, money, operands }: Metric,
  values: ReadonlyArray<unknown>
): Tally | undefined => {
  const amounts = operands.map((field, at) => amountOf(values[at], field))
  const [first, second] = amounts
  if (!first || amounts.includes(undefined)) return undefined
  if (kind === "min" || kind === "max") {
    const wins = !tally || BigDecimal.Order(first, tally.amount) === (kind === "min" ? -1 : 1)
    return wins ? { count: 1, amount: first, best: values[0] } : tally
  }
  const combined = second
    ? kind === "hours"
      ? BigDecimal.subtract(second, first)
      : BigDecimal.multiply(first, second)
    : first
  const amount = money && second ? BigDecimal.round(combined, { mode: "half-from-zero", scale: 0 }) : combined
  return { count: (tally?.count ?? 0) + 1, amount: tally ? BigDecimal.sum(tally.amount, amount) : amount }
}

const MICROS_PER_HOUR = 3_600_000_000n

const quotient = (amount: BigDecimal.BigDecimal, by: bigint): number =>
  BigDecimal.unsafeToNumber(BigDecimal.unsafeDivide(amount, BigDecimal.fromBigInt(by)))

/** A sum of nothing is null. A sum that a JSON number cannot hold exactly is given as text. */
export const resultOf = (tally: Tally | undefined, { kind }: Metric): unknown => {
  if (!tally) return null
  if (kind === "min" || kind === "max") return tally.best
  if (kind === "avg") return quotient(tally.amount, BigInt(tally.count))
  if (kind === "hours") return quotient(tally.amount, MICROS_PER_HOUR)
  const number = BigDecimal.unsafeToNumber(tally.amount)
  const isExact = Number.isFinite(number) && BigDecimal.equals(BigDecimal.unsafeFromNumber(number), tally.amount)
  return isExact ? number : BigDecimal.format(tally.amount)
}
