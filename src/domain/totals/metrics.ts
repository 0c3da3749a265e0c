import * as BigDecimal from "effect/BigDecimal"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { type Checked, refuse, refuseName } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { type Field, type FieldKind, membersOf, rowShape } from "../contract/shapes.ts"
import { isMoney } from "../query/currency.ts"
import { type FieldPath, leafOf, nameOf, parsePath, pathTo } from "../query/paths.ts"
import { listed, quote } from "../text.ts"
import { microsOf } from "../values.ts"

export interface Metric {
  /** As the caller spelt it. */
  readonly label: string
  readonly kind: "count" | "sum" | "avg" | "min" | "max" | "hours"
  readonly operands: ReadonlyArray<FieldPath>
  /** The operand that is an amount of money, if one is. */
  readonly money: FieldPath | undefined
}

const FORMS =
  "The forms are count, sum(f), sum(f*g), avg(f), min(f), max(f) and hours(from,to), over the resource's own fields."

const GRAMMAR: ReadonlyArray<{ kind: Metric["kind"]; pattern: RegExp; over: ReadonlyArray<FieldKind> }> = [
  { kind: "count", pattern: /^count(?:\(\*?\))?$/i, over: [] },
  { kind: "sum", pattern: /^sum\(([\w.]+)(?:\*([\w.]+))?\)$/i, over: ["number"] },
  { kind: "avg", pattern: /^avg\(([\w.]+)\)$/i, over: ["number"] },
  { kind: "min", pattern: /^min\(([\w.]+)\)$/i, over: ["number", "instant", "date"] },
  { kind: "max", pattern: /^max\(([\w.]+)\)$/i, over: ["number", "instant", "date"] },
  { kind: "hours", pattern: /^hours\(([\w.]+),([\w.]+)\)$/i, over: ["instant"] }
]

/** A row's own fields, and the members of those that are objects. */
const measurable = (list: Operation): ReadonlyArray<FieldPath> =>
  [...rowShape(list).fields.values()].flatMap((field) => [
    pathTo(field),
    ...[...membersOf(list, field).fields.values()].map((member) => ({ ...pathTo(field), members: [member] }))
  ])

export const parseMetric = (list: Operation, label: string): Checked<Metric> =>
  Either.gen(function* () {
    const text = label.replace(/\s+/g, "")
    const form = GRAMMAR.find(({ pattern }) => pattern.test(text))
    if (!form) return yield* refuse(`Unknown metric ${quote(label)}. ${FORMS}`)
    const names = (form.pattern.exec(text) ?? []).slice(1).filter((name) => name !== undefined)
    const found = Either.all(names.map((name) => parsePath(list, name)))
    const operands = yield* Either.orElse(found, ({ message }) => refuseName(`${message} ${FORMS}`))
    if (operands.some(({ links }) => links.length > 0)) {
      return yield* refuse(`${quote(label)} would count a referenced row once for each row that refers to it. ${FORMS}`)
    }
    const unfit = operands.find((path) => !form.over.includes(leafOf(path).kind))
    if (unfit) {
      const fit = measurable(list).filter((path) => form.over.includes(leafOf(path).kind))
      return yield* refuse(
        `${quote(label)} cannot work: ${nameOf(unfit)} is of kind ${leafOf(unfit).kind}. ${form.kind} takes: ${listed(fit.map(nameOf)) || "no field here"}. ${FORMS}`
      )
    }
    const [amount, second] = operands.filter((path) => isMoney(leafOf(path)))
    if (second) return yield* refuse(`${quote(label)} multiplies money by money. ${FORMS}`)
    return { label, kind: form.kind, operands, money: amount }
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
  const amounts = operands.map((path, at) => amountOf(values[at], leafOf(path)))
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
