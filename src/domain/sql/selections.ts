// What to ask `Rows` for, to read one scan.
import type { Operation } from "../contract/Contract.ts"
import { keyOf } from "../contract/shapes.ts"
import type { Test as FieldTest } from "../query/conditions.ts"
import { VALUES_PER_REQUEST } from "../query/hints.ts"
import { column, type Query, queryOf, where } from "../query/query.ts"
import { isScalar } from "../values/read.ts"
import type { Test } from "./pushdown.ts"
import { type Found, type Read, valuesIn } from "./reads.ts"

export interface TableFetch {
  readonly list: Operation
  readonly tests: ReadonlyArray<Test>
  /** Empty for all. */
  readonly fields: ReadonlyArray<string>
  /** XOS does not mark archived rows, so they are asked for apart from the others. */
  readonly archived: boolean
  readonly sort?: { readonly name: string; readonly descending: boolean }
}

export const isByKey = (list: Operation, { column, operator }: Test): boolean =>
  operator === "in" && column.source === keyOf(list)

/** A long list of values says more about a row than a short one, but is worth only so many requests. */
const MOST_VALUES_BY_CHOICE = 10 * VALUES_PER_REQUEST

/** `Rows` sends the first list that is too long for a request in parts, and as many other tests as then fit. */
const bestFirst = (list: Operation, tests: ReadonlyArray<Test>): ReadonlyArray<Test> => {
  const cost = (test: Test): number => {
    const { length } = test.values
    return isByKey(list, test) ? Number.NEGATIVE_INFINITY : length <= MOST_VALUES_BY_CHOICE ? -length : length
  }
  return tests.toSorted((a, b) => cost(a) - cost(b))
}

const allows = ({ operator, values }: Test, archived: boolean): boolean =>
  operator === "is_null" ? values[0] === false : values.includes(archived) === (operator === "in")

/** One for the rows that are not archived, and one for those that are. */
export const selectionsFor = (
  { by, scan }: Read,
  found: Found,
  own: ReadonlyArray<Test>,
  fields: ReadonlyArray<string>
): ReadonlyArray<TableFetch> => {
  const { list } = scan.table
  const byLinks = by.map(
    ({ from, to }): Test => ({ column: to.column, operator: "in", values: [...valuesIn(found, from)].filter(isScalar) })
  )
  const tests = bestFirst(list, [...own.filter(({ column }) => column.field), ...byLinks])
  return (list.takes("archived") ? [false, true] : [false])
    .filter((archived) => own.every((test) => test.column.role !== "archived" || allows(test, archived)))
    .map((archived) => ({ list, tests, fields, archived }))
}

const fieldTestOf = ({ operator, values }: Test): FieldTest => {
  const [value = ""] = values
  if (operator === "in" || operator === "not_in") return { operator, values }
  if (operator === "is_null") return { operator, value: value === true }
  return operator === "contains" ? { operator, value: String(value) } : { operator, value }
}

export const toQuery = ({ archived, fields, list, sort, tests }: TableFetch): Query =>
  queryOf(list, {
    conditions: tests.map((test) => where(list, test.column.source ?? "", fieldTestOf(test))),
    sort: sort ? [{ path: column(list, sort.name), descending: sort.descending }] : [],
    fields,
    archived: archived ? "only" : undefined
  })
