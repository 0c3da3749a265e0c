import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { findName } from "../names.ts"
import { currencyOfAmount } from "../query/currency.ts"
import { splitSortTerm } from "../query/order.ts"
import { type FieldPath, isPlural, leafOf, nameOf, parsePath, rootOf } from "../query/paths.ts"
import { nameFields } from "../query/references.ts"
import { listed, quote } from "../text.ts"
import { type Metric, parseMetric } from "./metrics.ts"

export interface Dimension {
  readonly label: string
  readonly path: FieldPath
  readonly bucket: "day" | "month" | undefined
  /** For a referenced row's name: the reference itself, which keeps namesakes apart. */
  readonly identity: FieldPath | undefined
}

export interface GroupOrder {
  readonly name: string
  readonly descending: boolean
}

export interface TotalsSpec {
  readonly dimensions: ReadonlyArray<Dimension>
  readonly metrics: ReadonlyArray<Metric>
  /** List fields that are grouped by. A row counts once under each of its items. */
  readonly spread: ReadonlyArray<string>
  /** Where a row's currency is, if any metric is money. */
  readonly currency: FieldPath | undefined
  readonly order: ReadonlyArray<GroupOrder>
  /** Everything that is read of a row. */
  readonly paths: ReadonlyArray<FieldPath>
}

export interface TotalsArguments {
  readonly group_by?: ReadonlyArray<string> | undefined
  readonly metrics?: ReadonlyArray<string> | undefined
  readonly sort?: ReadonlyArray<string> | undefined
}

const identityOf = ({ field, links }: FieldPath): FieldPath | undefined => {
  const last = links.at(-1)
  return last && nameFields(last.list).includes(field.name)
    ? { links: links.slice(0, -1), field: last.field, members: [] }
    : undefined
}

const parseDimension = (list: Operation, label: string): Checked<Dimension> =>
  Either.gen(function* () {
    const [, name, inner] = /^(\w+) ?\((.*)\)$/.exec(label) ?? []
    const bucket = (["day", "month"] as const).find((known) => known === name?.toLowerCase())
    if (name !== undefined && !bucket) {
      return yield* refuse(`Cannot group by ${quote(label)}. group_by takes f, reference_id.f, day(f) and month(f).`)
    }
    const path = yield* parsePath(list, inner ?? label)
    const { kind } = leafOf(path)
    if (bucket && kind !== "instant" && kind !== "date") {
      return yield* refuse(`${label} needs a date or a time, and ${nameOf(path)} is of kind ${kind}.`)
    }
    const isOwnField = path.links.length === 0 && path.members.length === 0
    if (!isOwnField && isPlural({ ...path, links: path.links.slice(1) })) {
      return yield* refuse(
        `${nameOf(path)} passes through several references or values, and only a list on the scanned rows themselves can be grouped by.`
      )
    }
    return { label, path, bucket, identity: identityOf(path) }
  })

const currencyFor = (list: Operation, metrics: ReadonlyArray<Metric>): Checked<FieldPath | undefined> =>
  Either.flatMap(
    Either.all(metrics.flatMap(({ money }) => (money ? [currencyOfAmount(list, money)] : []))),
    (paths) => {
      const names = new Set(paths.map(nameOf))
      return names.size > 1
        ? refuse(
            `These amounts have their currencies in different places (${listed(names)}). Total them in separate calls.`
          )
        : Either.right(paths[0])
    }
  )

const defaultOrder = (
  dimensions: ReadonlyArray<Dimension>,
  metrics: ReadonlyArray<Metric>
): ReadonlyArray<GroupOrder> => [
  ...dimensions.filter(({ bucket }) => bucket).map(({ label }) => ({ name: label, descending: false })),
  ...metrics.slice(0, 1).map(({ label }) => ({ name: label, descending: true }))
]

export const parseTotals = (list: Operation, given: TotalsArguments): Checked<TotalsSpec> =>
  Either.gen(function* () {
    const asked = given.metrics?.length ? given.metrics : ["count"]
    const metrics = yield* Either.all([...new Set(asked)].map((text) => parseMetric(list, text)))
    const dimensions = yield* Either.all([...new Set(given.group_by)].map((label) => parseDimension(list, label)))
    const currency = yield* currencyFor(list, metrics)

    const sortable = [...[...dimensions, ...metrics].map(({ label }) => label), ...(currency ? ["currency"] : [])]
    const order = yield* Either.all(
      (given.sort ?? [])
        .map(splitSortTerm)
        .map((term) => Either.map(findName("sort key", term.name, sortable), (name) => ({ ...term, name })))
    )
    const lists = dimensions.map(({ path }) => rootOf(path)).filter(({ kind }) => kind === "array")
    return {
      dimensions,
      metrics,
      spread: [...new Set(lists.map(({ name }) => name))],
      currency,
      order: [
        ...(order.length > 0 ? order : defaultOrder(dimensions, metrics)),
        ...sortable.map((name) => ({ name, descending: false }))
      ],
      paths: [
        ...metrics.flatMap(({ operands }) => operands),
        ...dimensions.map(({ path }) => path),
        ...(currency ? [currency] : [])
      ]
    }
  })

/** An instant falls on a day only in some zone. */
export const needsZone = ({ dimensions }: TotalsSpec): boolean =>
  dimensions.some(({ bucket, path }) => bucket && leafOf(path).kind === "instant")

/** The money metric that puts the groups in order, if one does. */
export const rankedAmount = ({ metrics, order }: TotalsSpec): string | undefined =>
  metrics.find(({ label, money }) => money && label === order[0]?.name)?.label
