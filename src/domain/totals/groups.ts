import { isMasked, type Row } from "../json.ts"
import type { SortTerm } from "../query/query.ts"
import { type Fetched, keysIn, type Reference } from "../query/references.ts"
import { microsOf } from "../values.ts"
import { addTo, resultOf, type Tally } from "./metrics.ts"
import type { Dimension, FieldPath, TotalsSpec } from "./spec.ts"

interface Group {
  readonly values: ReadonlyArray<unknown>
  readonly currency: unknown
  readonly tallies: Array<Tally | undefined>
  count: number
  unpriced: number
  masked: number
}

const hasTests = ({ conditions, next }: Reference): boolean => conditions.length > 0 || next.some(hasTests)

/** A row with no reference has null in every referenced field, so it passes only tests for null. */
const nullPasses = ({ conditions, next }: Reference): boolean =>
  conditions.every(({ operator, value }) => operator === "is_null" && value === "true") && next.every(nullPasses)

const compareValues = (a: unknown, b: unknown): number => {
  const [x, y] =
    typeof a === "number" || typeof b === "number"
      ? [Number(a), Number(b)]
      : [microsOf(a) ?? String(a), microsOf(b) ?? String(b)]
  return x < y ? -1 : Number(x > y)
}

const byOrder =
  (order: ReadonlyArray<SortTerm>) =>
  (a: Row, b: Row): number => {
    for (const { descending, name } of order) {
      const [x, y] = [a[name], b[name]]
      if (x === y) continue
      if (x === null || y === null) return x === null ? 1 : -1
      const comparison = compareValues(x, y)
      if (comparison !== 0) return descending ? -comparison : comparison
    }
    return 0
  }

/** Running totals. It holds one entry for each group and no rows. */
export class Groups {
  /** Rows that depend on a referenced row that is gone or hidden. A filter leaves them out; a group has them under null. */
  unresolved = 0
  private readonly groups = new Map<string, Group>()

  constructor(
    private readonly spec: TotalsSpec,
    private readonly fetched: Fetched
  ) {}

  private follow(reference: Reference, key: unknown): Row | "fails" | "missing" {
    return this.fetched.get(reference)?.get(String(key)) ?? "missing"
  }

  /** Undefined when that depends on a row or a key that cannot be seen. */
  private passes(row: Row, tree: ReadonlyArray<Reference>): boolean | undefined {
    const verdicts = tree.filter(hasTests).map((reference) => {
      const keys = keysIn(row, reference)
      if (keys.length === 0) return isMasked(row[reference.field.name]) ? undefined : nullPasses(reference)
      const each = keys
        .map((key) => this.follow(reference, key))
        .map((target) => (target === "missing" ? undefined : target !== "fails" && this.passes(target, reference.next)))
      return each.includes(true) || (each.includes(undefined) ? undefined : false)
    })
    return !verdicts.includes(false) && (verdicts.includes(undefined) ? undefined : true)
  }

  /** Undefined when a referenced row is missing, as opposed to null when there is no reference. */
  private valueAt(row: Row, { field, links }: FieldPath): unknown {
    let current = row
    for (const link of links) {
      const key = current[link.field.name] ?? null
      if (key === null || isMasked(key)) return key
      const target = this.follow(link, key)
      if (typeof target === "string") return undefined
      current = target
    }
    return current[field.name] ?? null
  }

  private bucketed(value: unknown, { bucket, field }: Dimension): unknown {
    if (!bucket || typeof value !== "string") return value
    const millis = field.kind === "date" ? Number.NaN : Date.parse(value)
    const day = Number.isNaN(millis) ? value : this.spec.dayOf(millis)
    return bucket === "day" ? day : day.slice(0, 7)
  }

  add(row: Row, [name, ...others]: ReadonlyArray<string> = this.spec.spread): void {
    const items = name === undefined ? undefined : row[name]
    if (name === undefined) this.count(row)
    else if (!Array.isArray(items)) this.add(row, others)
    else for (const item of new Set(items.length > 0 ? items : [null])) this.add({ ...row, [name]: item }, others)
  }

  private count(row: Row): void {
    const { currency: currencyPath, dimensions, metrics, references } = this.spec
    const passes = this.passes(row, references)
    if (passes === undefined) this.unresolved++
    if (!passes) return
    const values = dimensions.map((dimension) => this.bucketed(this.valueAt(row, dimension), dimension))
    const currency = currencyPath ? this.valueAt(row, currencyPath) : null
    if (currency === undefined || values.includes(undefined)) this.unresolved++

    const key = JSON.stringify([currency, values])
    const group = this.groups.get(key) ?? { values, currency, tallies: [], count: 0, unpriced: 0, masked: 0 }
    this.groups.set(key, group)
    let unpriced = false
    let masked = false
    for (const [at, metric] of metrics.entries()) {
      if (metric.kind === "count") continue
      const operands = metric.operands.map(({ name }) => row[name])
      // Amounts in unknown currencies cannot be added to each other either.
      const tally =
        metric.money && typeof currency !== "string" ? undefined : addTo(group.tallies[at], metric, operands)
      if (tally) group.tallies[at] = tally
      else if (operands.some(isMasked)) masked = true
      else unpriced = true
    }
    group.count++
    group.unpriced += Number(unpriced)
    group.masked += Number(masked)
  }

  sorted(): ReadonlyArray<Row> {
    const { currency, dimensions, metrics, order } = this.spec
    const empty: Group = { values: [], currency: null, tallies: [], count: 0, unpriced: 0, masked: 0 }
    const groups = this.groups.size === 0 && dimensions.length === 0 ? [empty] : [...this.groups.values()]
    const measuresValues = metrics.some(({ kind }) => kind !== "count")
    return groups
      .map((group) => ({
        ...Object.fromEntries(dimensions.map(({ label }, at) => [label, group.values[at] ?? null])),
        ...(currency && { currency: group.currency ?? null }),
        ...Object.fromEntries(
          metrics.map((metric, at) => [
            metric.label,
            metric.kind === "count" ? group.count : resultOf(group.tallies[at], metric)
          ])
        ),
        ...(measuresValues && { unpriced: group.unpriced, masked: group.masked })
      }))
      .sort(byOrder(order))
  }
}
