import { keyOf, rowShape } from "../contract/shapes.ts"
import type { Condition } from "./filter.ts"
import { type ListQuery, sortTermOf } from "./query.ts"

/**
 * XOS picks the next page by comparing with the last row's sort values, which loses every row that has null there.
 * So a query whose first sort field can be null is run as two legs: the rows with a value, then those without.
 */
export interface Route {
  readonly legs: ReadonlyArray<ListQuery>
  /** A later sort field that can be null. With one, only a first page can be trusted. */
  readonly unsafeField: string | undefined
}

const nullTest = (conditions: ReadonlyArray<Condition>, name: string): string | undefined =>
  conditions.find(({ field, operator }) => field === name && operator === "is_null")?.value

const canBeNull = ({ conditions, operation }: ListQuery, name: string): boolean =>
  (rowShape(operation).fields.get(name)?.nullable ?? rowShape(operation).open) &&
  nullTest(conditions, name) !== "false" &&
  !conditions.some(({ field, operator }) => field === name && operator !== "is_null" && operator !== "ne")

/** An order that pages safely, for when the caller's own leaves no field to sort by. */
export const safeOrder = (query: ListQuery): ReadonlyArray<string> => {
  const { operation } = query
  const sortable = [...rowShape(operation).fields.values()].filter(({ kind }) => kind !== "array" && kind !== "other")
  const names = [keyOf(operation), ...sortable.map(({ name }) => name)]
  return names.filter((name): name is string => name !== undefined && !canBeNull(query, name)).slice(0, 1)
}

export const routeOf = (query: ListQuery): Route => {
  const { conditions, operation } = query
  const asked = query.sort.length > 0 ? query.sort : operation.details.order
  // A field that is null on every row orders nothing, and would still break the cursor.
  const terms = asked.filter((term) => nullTest(conditions, sortTermOf(term).name) !== "true")
  const sortedBy = (sort: ReadonlyArray<string>): ListQuery => ({
    ...query,
    sort: sort.length > 0 ? sort : safeOrder(query)
  })
  const ordered = terms.length === asked.length ? query : sortedBy(terms)

  const [first, ...later] = terms.map((term) => sortTermOf(term).name)
  const unsafeField = later.find((name) => name !== first && canBeNull(query, name))
  if (first === undefined || !canBeNull(query, first)) return { legs: [ordered], unsafeField }
  if (!operation.takes("filter") || !operation.takes("sort")) return { legs: [ordered], unsafeField: first }

  const where = (leg: ListQuery, isNull: boolean): ListQuery => ({
    ...leg,
    conditions: [...conditions, { field: first, operator: "is_null", value: String(isNull) }]
  })
  const rest = terms.filter((term) => sortTermOf(term).name !== first)
  return { legs: [where(ordered, false), where(sortedBy(rest), true)], unsafeField }
}
