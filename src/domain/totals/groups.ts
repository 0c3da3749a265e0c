import { groupBy, isMasked, type Row } from "../json.ts"
import { type FieldPath, leafOf, nameOf } from "../query/paths.ts"
import { type Related, UNSEEN } from "../query/Related.ts"
import { microsOf } from "../values.ts"
import { addTo, resultOf, type Tally } from "./metrics.ts"
import type { Dimension, GroupOrder, TotalsSpec } from "./spec.ts"

interface Group {
  readonly values: ReadonlyArray<unknown>
  /** For each dimension that is a name, the key of the row that has it. */
  readonly identities: ReadonlyArray<unknown>
  readonly currency: unknown
  readonly tallies: Array<Tally | undefined>
  /** For each metric, the rows left out of it for a null. */
  readonly nulls: Array<number>
  count: number
  unpriced: number
  masked: number
}

const newGroup = (parts: Pick<Group, "values" | "identities" | "currency">): Group => ({
  ...parts,
  tallies: [],
  nulls: [],
  count: 0,
  unpriced: 0,
  masked: 0
})

const compareValues = (a: unknown, b: unknown): number => {
  const [x, y] =
    typeof a === "number" || typeof b === "number"
      ? [Number(a), Number(b)]
      : [microsOf(a) ?? String(a), microsOf(b) ?? String(b)]
  return x < y ? -1 : Number(x > y)
}

const byOrder =
  (order: ReadonlyArray<GroupOrder>) =>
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
  /** Rows that depend on a referenced row that is gone or hidden. They are grouped under null. */
  unresolved = 0
  private readonly groups = new Map<string, Group>()
  private readonly days: Intl.DateTimeFormat | undefined

  constructor(
    private readonly spec: TotalsSpec,
    private readonly related: Related,
    timeZone: string | undefined
  ) {
    // Sweden writes dates as ISO 8601 does.
    this.days = timeZone === undefined ? undefined : new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short" })
  }

  private bucketed(value: unknown, { bucket, path }: Dimension): unknown {
    if (!bucket || typeof value !== "string") return value
    const millis = leafOf(path).kind === "date" ? Number.NaN : Date.parse(value)
    const day = Number.isNaN(millis) ? value : this.days?.format(millis)
    return bucket === "day" ? day : day?.slice(0, 7)
  }

  add(row: Row, [name, ...others]: ReadonlyArray<string> = this.spec.spread): void {
    const items = name === undefined ? undefined : row[name]
    if (name === undefined) this.count(row)
    else if (!Array.isArray(items)) this.add(row, others)
    else for (const item of new Set(items.length > 0 ? items : [null])) this.add({ ...row, [name]: item }, others)
  }

  private groupOf(row: Row): Group {
    const { currency: currencyPath, dimensions } = this.spec
    let isUnresolved = false
    const at = (path: FieldPath | undefined): unknown => {
      const value = path ? this.related.valuesAt(row, path)[0] : null
      isUnresolved ||= value === UNSEEN
      return value === UNSEEN ? null : value
    }
    const values = dimensions.map((dimension) => this.bucketed(at(dimension.path), dimension))
    const identities = dimensions.map(({ identity }, index) => (values[index] === null ? null : at(identity)))
    const currency = at(currencyPath)
    this.unresolved += Number(isUnresolved)

    const key = JSON.stringify([currency, values, identities])
    const group = this.groups.get(key) ?? newGroup({ values, identities, currency })
    this.groups.set(key, group)
    return group
  }

  private count(row: Row): void {
    const group = this.groupOf(row)
    let [unpriced, masked] = [false, false]
    for (const [at, metric] of this.spec.metrics.entries()) {
      if (metric.kind === "count") continue
      const operands = metric.operands.map((path) => this.related.valuesAt(row, path)[0])
      // Amounts in unknown currencies cannot be added to each other either.
      const tally =
        metric.money && typeof group.currency !== "string" ? undefined : addTo(group.tallies[at], metric, operands)
      if (tally) group.tallies[at] = tally
      else if (operands.some(isMasked)) masked = true
      else {
        group.nulls[at] = (group.nulls[at] ?? 0) + 1
        unpriced ||= metric.money !== undefined
      }
    }
    group.count++
    group.unpriced += Number(unpriced)
    group.masked += Number(masked)
  }

  sorted(): ReadonlyArray<Row> {
    const { currency, dimensions, metrics, order } = this.spec
    const empty = newGroup({ values: [], identities: [], currency: null })
    const groups = this.groups.size === 0 && dimensions.length === 0 ? [empty] : [...this.groups.values()]
    // A name that several rows have is shown with each one's key.
    const identityColumns = dimensions.map(({ identity }, at) => {
      const bearers = groupBy(identity ? groups : [], ({ values }) => values[at])
      const shared = new Set(
        [...bearers]
          .filter(([, own]) => own.some(({ identities }) => identities[at] !== own[0]?.identities[at]))
          .map(([name]) => name)
      )
      return (group: Group): Row =>
        identity && shared.has(group.values[at]) ? { [nameOf(identity)]: group.identities[at] } : {}
    })
    return groups
      .map((group): Row => {
        const nulls = metrics.flatMap(({ label }, at) => (group.nulls[at] ? [[label, group.nulls[at]]] : []))
        return {
          ...Object.fromEntries(dimensions.map(({ label }, at) => [label, group.values[at] ?? null])),
          ...Object.assign({}, ...identityColumns.map((shown) => shown(group))),
          ...(currency && { currency: group.currency ?? null }),
          ...Object.fromEntries(
            metrics.map((metric, at) => [
              metric.label,
              metric.kind === "count" ? group.count : resultOf(group.tallies[at], metric)
            ])
          ),
          ...(nulls.length > 0 && { nulls: Object.fromEntries(nulls) }),
          ...(currency && { unpriced: group.unpriced }),
          ...(metrics.some(({ kind }) => kind !== "count") && { masked: group.masked })
        }
      })
      .sort(byOrder(order))
  }
}
