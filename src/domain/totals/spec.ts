import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { type Field, rowShape } from "../contract/shapes.ts"
import { groupBy, type Row } from "../json.ts"
import { findName } from "../names.ts"
import { findField, parseFilter } from "../query/filter.ts"
import { type ListQuery, parseListQuery, type SortTerm, sortTermOf } from "../query/query.ts"
import { addChain, type Reference, targetsOf } from "../query/references.ts"
import { listed, quote } from "../text.ts"
import { type Metric, parseMetric } from "./metrics.ts"

/** A field of the scanned row, or of a row reached from it through `links`. */
export interface FieldPath {
  readonly links: ReadonlyArray<Reference>
  readonly field: Field
}

export interface Dimension extends FieldPath {
  readonly label: string
  readonly bucket: "day" | "month" | undefined
}

export interface TotalsSpec {
  readonly query: ListQuery
  readonly references: ReadonlyArray<Reference>
  readonly dimensions: ReadonlyArray<Dimension>
  readonly metrics: ReadonlyArray<Metric>
  /** List fields that are grouped by. A row counts once under each of its items. */
  readonly spread: ReadonlyArray<string>
  /** Where a row's currency is, if any metric is money. */
  readonly currency: FieldPath | undefined
  readonly order: ReadonlyArray<SortTerm>
  readonly dayOf: (millis: number) => string
}

export interface TotalsArguments {
  readonly path?: Row | undefined
  readonly filter?: Row | undefined
  readonly group_by?: ReadonlyArray<string> | undefined
  readonly metrics?: ReadonlyArray<string> | undefined
  readonly sort?: ReadonlyArray<string> | undefined
  readonly archived?: string | undefined
  readonly time_zone?: string | undefined
}

const linksTo = (
  tree: Array<Reference>,
  list: Operation,
  segments: ReadonlyArray<string>
): Checked<ReadonlyArray<Reference>> =>
  Either.flatMap(addChain(tree, list, segments), (links) => {
    const many = links.slice(1).find(({ field }) => field.kind === "array")
    return many
      ? refuse(
          `${many.field.name} holds several references, and only a list on the scanned rows themselves can be followed.`
        )
      : Either.right(links)
  })

const fieldPath = (tree: Array<Reference>, list: Operation, text: string): Checked<FieldPath> =>
  Either.gen(function* () {
    const segments = text.split(".")
    const links = yield* linksTo(tree, list, segments.slice(0, -1))
    const field = yield* findField(links.at(-1)?.target ?? list, segments.at(-1)?.trim() ?? "")
    links.at(-1)?.wanted.add(field.name)
    return { links, field }
  })

const dimension = (tree: Array<Reference>, list: Operation, label: string): Checked<Dimension> =>
  Either.gen(function* () {
    const [, name, inner] = /^(\w+) ?\((.*)\)$/.exec(label) ?? []
    const bucket = (["day", "month"] as const).find((known) => known === name?.toLowerCase())
    if (name !== undefined && !bucket) {
      return yield* refuse(`Cannot group by ${quote(label)}. group_by takes f, reference_id.f, day(f) and month(f).`)
    }
    const path = yield* fieldPath(tree, list, inner ?? label)
    if (bucket && path.field.kind !== "instant" && path.field.kind !== "date") {
      return yield* refuse(`${label} needs a date or a time, and ${path.field.name} is of kind ${path.field.kind}.`)
    }
    return { ...path, label, bucket }
  })

const currencyFieldOf = (list: Operation): string | undefined =>
  ["currency_code", "currency"].find((name) => rowShape(list).fields.has(name))

const currencyPath = (tree: Array<Reference>, list: Operation): Checked<FieldPath> => {
  const own = currencyFieldOf(list)
  if (own) return fieldPath(tree, list, own)
  const parents = [...rowShape(list).fields.values()]
    .filter(({ kind, name, nullable }) => !nullable && kind !== "array" && name !== "org_id")
    .flatMap((field) => {
      const [target, ...others] = targetsOf(list, field)
      const currency = target && others.length === 0 && currencyFieldOf(target)
      return currency ? [`${field.name}.${currency}`] : []
    })
  // Nearly everything belongs to a project, whose currency gives way to that of a nearer parent.
  const [only, ...others] = parents.length > 1 ? parents.filter((path) => !path.startsWith("project_id.")) : parents
  if (only && others.length === 0) return fieldPath(tree, list, only)
  const why = only ? `it could be ${listed(parents)}` : "neither they nor a required parent have one"
  return refuse(
    `Money is never added across currencies, and the currency of ${list.resource} rows is not known: ${why}. Use count, or xos_list.`
  )
}

const dayFormat = (timeZone: string | undefined): Checked<(millis: number) => string> => {
  if (timeZone === undefined) return Either.right((millis) => new Date(millis).toISOString().slice(0, 10))
  // Sweden writes dates as ISO 8601 does.
  const format = Either.try(() => new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short" }))
  return Either.isRight(format)
    ? Either.right((millis) => format.right.format(millis))
    : refuse(`Unknown time_zone ${quote(timeZone)}. Give an IANA name such as America/New_York.`)
}

const defaultOrder = (
  dimensions: ReadonlyArray<Dimension>,
  metrics: ReadonlyArray<Metric>
): ReadonlyArray<SortTerm> => [
  ...dimensions.filter(({ bucket }) => bucket).map(({ label }) => ({ name: label, descending: false })),
  ...metrics.slice(0, 1).map(({ label }) => ({ name: label, descending: true }))
]

export const parseTotals = (list: Operation, given: TotalsArguments): Checked<TotalsSpec> =>
  Either.gen(function* () {
    const references: Array<Reference> = []
    const metrics = yield* Either.all(
      [...new Set(given.metrics?.length ? given.metrics : ["count"])].map((text) => parseMetric(list, text))
    )
    const dimensions = yield* Either.all(
      [...new Set(given.group_by)].map((label) => dimension(references, list, label))
    )
    const currency = metrics.some(({ money }) => money) ? yield* currencyPath(references, list) : undefined

    // A test on a referenced row travels with that row's lookup, so XOS judges it as it does any other filter.
    const tests = groupBy(Object.entries(given.filter ?? {}), ([name]) => name.slice(0, name.lastIndexOf(".") + 1))
    for (const [prefix, entries] of tests) {
      const link = (yield* linksTo(references, list, prefix.split(".").slice(0, -1))).at(-1)
      const own = entries.map(([name, test]) => [name.slice(prefix.length), test] as const)
      const conditions = link ? yield* parseFilter(link.target, own) : []
      if (conditions.some((a) => link?.conditions.some((b) => a.field === b.field && a.operator === b.operator))) {
        return yield* refuse(
          `filter tests the same field under ${quote(prefix)} twice, in two spellings. Give it once.`
        )
      }
      link?.conditions.push(...conditions)
    }

    const labels = [...dimensions.map(({ label }) => label), ...metrics.map(({ label }) => label)]
    const sortable = [...labels, ...(currency ? ["currency"] : [])]
    const order = yield* Either.all(
      (given.sort ?? [])
        .map(sortTermOf)
        .map((term) => Either.map(findName("sort key", term.name, sortable), (name) => ({ ...term, name })))
    )
    const needed = [
      ...metrics.flatMap(({ operands }) => operands),
      ...[...dimensions, ...(currency ? [currency] : [])]
        .filter(({ links }) => links.length === 0)
        .map(({ field }) => field),
      ...references.map(({ field }) => field)
    ].map(({ name }) => name)
    const query = yield* parseListQuery(list, {
      path: given.path,
      filter: Object.fromEntries(tests.get("") ?? []),
      fields: needed.length > 0 ? needed : [...rowShape(list).fields.keys()].slice(0, 1),
      others: { archived: given.archived }
    })
    return {
      query,
      references,
      dimensions,
      spread: [
        ...new Set(
          dimensions
            .map(({ field, links }) => links[0]?.field ?? field)
            .filter(({ kind }) => kind === "array")
            .map(({ name }) => name)
        )
      ],
      metrics,
      currency,
      order: [
        ...(order.length > 0 ? order : defaultOrder(dimensions, metrics)),
        ...sortable.map((name) => ({ name, descending: false }))
      ],
      dayOf: yield* dayFormat(given.time_zone)
    }
  })
