import * as Either from "effect/Either"
import { type Checked, refuse, refuseName } from "../checked.ts"
import { memoise, type Operation } from "../contract/Contract.ts"
import { type PathValues, pathValues, type Target } from "../contract/routes.ts"
import { type Field, fieldOf, membersOf, rowShape } from "../contract/shapes.ts"
import type { Row } from "../json.ts"
import { findName } from "../names.ts"
import { listed, quote } from "../text.ts"
import { isScalar } from "../values/read.ts"
import type { Calendar } from "../values/time.ts"
import type { Condition, Test } from "./conditions.ts"
import { parseFilter } from "./filter.ts"
import { type SortTerm, splitSortTerm } from "./order.ts"
import { type FieldPath, findField, isPlural, leafOf, nameOf, ownerOf, parsePath, pathTo } from "./paths.ts"

export type QueryParameters = ReadonlyArray<readonly [name: string, value: string]>

/** Which rows, in which order, with which fields. */
export interface Query {
  readonly operation: Operation
  readonly path: PathValues
  readonly conditions: ReadonlyArray<Condition>
  /** Empty for any order. */
  readonly sort: ReadonlyArray<SortTerm>
  /** Empty for all. The key always comes too. */
  readonly fields: ReadonlyArray<string>
  /** Left out, archived rows are hidden. */
  readonly archived: "include" | "only" | undefined
  /** The operation's own query parameters. */
  readonly others: QueryParameters
}

/** The path to a field of the list's own rows, by its exact name. */
export const column = (list: Operation, name: string): FieldPath =>
  pathTo(rowShape(list).fields.get(name) ?? fieldOf(list, name, {}))

/** The order of a list when none is asked for, as far as its contract is right about that. */
export const defaultOrder: (list: Operation) => ReadonlyArray<SortTerm> = memoise((list: Operation) =>
  list.details.order
    .map(splitSortTerm)
    .filter(({ name }) => rowShape(list).fields.has(name))
    .map(({ descending, name }) => ({ descending, path: column(list, name) }))
)

/** A condition from values that already have the field's type. Nothing is looked up or respelt. */
export const where = (list: Operation, name: string, test: Test): Condition => ({ ...test, path: column(list, name) })

/** A query from parts that are already checked. With none, it is every row that is not archived. */
export const queryOf = (operation: Operation, parts: Partial<Omit<Query, "operation">> = {}): Query => ({
  operation,
  path: {},
  conditions: [],
  sort: [],
  fields: [],
  archived: undefined,
  others: [],
  ...parts
})

/** Every path that a query reads in order to choose its rows and to sort them. */
export const pathsIn = ({ conditions, sort }: Query): ReadonlyArray<FieldPath> =>
  [...conditions, ...sort].map(({ path }) => path)

export const parseFields = (
  operation: Operation,
  given: ReadonlyArray<string> = []
): Checked<ReadonlyArray<string>> => {
  if (given.includes("*")) return Either.right([])
  const findWhole = (name: string): Checked<Field> => {
    const path = name.includes(".") ? Either.getOrUndefined(parsePath(operation, name)) : undefined
    if (!path) return findField(operation, name)
    const chain = path.links.map(({ field }) => field.name).join(".")
    return chain === ""
      ? Either.right(path.field)
      : refuse(`fields takes the row's own fields. For ${nameOf(path)}, use expand: "${chain}".`)
  }
  return Either.map(Either.all(given.map(findWhole)), (found) => [...new Set(found.map(({ name }) => name))])
}

const parseSortTerm = (list: Operation, given: string): Checked<SortTerm> => {
  const { descending, name } = splitSortTerm(given)
  return Either.flatMap(parsePath(list, name), (path) => {
    const members = [...membersOf(ownerOf(list, path), leafOf(path)).fields.keys()].map(
      (member) => `${nameOf(path)}.${member}`
    )
    if (members.length > 0)
      return refuse(`${nameOf(path)} is an object. Sort by one of its members: ${listed(members)}.`)
    return isPlural(path)
      ? refuse(`${nameOf(path)} has several values in a row, so it gives no order.`)
      : Either.right({ descending, path })
  })
}

/** Query parameters by name. XOS ignores those that it does not know, and would answer as if unfiltered. */
export const parseParameters = (operation: Operation, given: Row): Checked<QueryParameters> =>
  Either.gen(function* () {
    const declared = operation.parameters.filter((parameter) => parameter.in === "query")
    const parameters = new Map<string, string>()
    for (const [spelt, value] of Object.entries(given)) {
      if (value === undefined || value === null || value === "") continue
      const found = findName(
        `query parameter of ${operation.id}`,
        spelt,
        declared.map(({ name }) => name)
      )
      if (Either.isLeft(found) && operation.paged && Either.isRight(findField(operation, spelt))) {
        return yield* refuseName(`${found.left.message} To select by that field, use "filter": {${quote(spelt)}: …}.`)
      }
      const parts: ReadonlyArray<unknown> = [value].flat()
      const name = yield* found
      if (!parts.every(isScalar))
        return yield* refuse(`query.${name} takes text, a number or a boolean, not ${quote(value)}.`)
      parameters.set(name, parts.join(","))
    }
    const missing = declared.filter(({ name, required }) => required && !parameters.has(name)).map(({ name }) => name)
    if (missing.length > 0)
      return yield* refuse(`${operation.id} needs ${listed(missing)} in the \`query\` of xos_read.`)
    return [...parameters].sort(([a], [b]) => (a < b ? -1 : 1))
  })

export interface ListRequest extends Target {
  readonly filter?: Row | undefined
  readonly sort?: ReadonlyArray<string> | undefined
  readonly fields?: ReadonlyArray<string> | undefined
  readonly archived?: Query["archived"]
  readonly others?: Row | undefined
}

/** A query with every name checked and every value read. Names of rows, and free text, are still as they were typed. */
export const parseQuery = (operation: Operation, given: ListRequest, calendar?: Calendar): Checked<Query> =>
  Either.gen(function* () {
    if (given.archived === "only" && !operation.takes("archived")) {
      const how = rowShape(operation).fields.has("archived_at")
        ? 'Filter by {"archived_at": {"is_null": false}}.'
        : "Leave it out."
      return yield* refuseName(`${operation.id} hides no archived rows, so it takes no \`archived\`. ${how}`)
    }
    return {
      operation,
      path: yield* pathValues(operation, given),
      sort: yield* Either.all((given.sort ?? []).map((term) => parseSortTerm(operation, term))),
      fields: yield* parseFields(operation, given.fields),
      archived: given.archived,
      others: yield* parseParameters(operation, given.others ?? {}),
      conditions: yield* parseFilter(operation, given.filter ?? {}, calendar)
    }
  })
