import * as Either from "effect/Either"
import { type Checked, refuse, refuseName } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { type PathValues, pathValues, type Target } from "../contract/routes.ts"
import type { Row } from "../json.ts"
import { findName } from "../names.ts"
import { listed, quote } from "../text.ts"
import { type Condition, findField, isScalar, parseFilter } from "./filter.ts"

export type QueryParameters = ReadonlyArray<readonly [name: string, value: string]>

/** Which rows, in which order, with which fields. Every name in it has been checked against the contract. */
export interface ListQuery {
  readonly operation: Operation
  readonly path: PathValues
  readonly conditions: ReadonlyArray<Condition>
  /** Terms as XOS spells them, `-` for descending. Empty for the default order. */
  readonly sort: ReadonlyArray<string>
  /** Empty for all. */
  readonly fields: ReadonlyArray<string>
  readonly others: QueryParameters
}

export interface SortTerm {
  readonly name: string
  readonly descending: boolean
}

/** `-due_at`, and also `due_at desc`, `due_at:desc` and `+due_at`. */
export const sortTermOf = (term: string): SortTerm => {
  const direction = /[\s:.](asc|desc)(?:ending)?$/i.exec(term)
  return {
    name: term.slice(0, direction?.index).replace(/^[+-]/, "").trim(),
    descending: term.startsWith("-") || direction?.[1]?.toLowerCase() === "desc"
  }
}

export const parseFields = (operation: Operation, given: ReadonlyArray<string> = []): Checked<ReadonlyArray<string>> =>
  given.includes("*")
    ? Either.right([])
    : Either.map(Either.all(given.map((name) => findField(operation, name))), (found) => [
        ...new Set(found.map(({ name }) => name))
      ])

const parseSort = (operation: Operation, given: ReadonlyArray<string>): Checked<ReadonlyArray<string>> =>
  Either.all(
    given
      .map(sortTermOf)
      .map(({ descending, name }) =>
        Either.map(findField(operation, name), (field) => `${descending ? "-" : ""}${field.name}`)
      )
  )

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
      if (Either.isLeft(found) && operation.takes("filter") && Either.isRight(findField(operation, spelt))) {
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

export interface ListArguments extends Target {
  readonly filter?: Row | undefined
  readonly sort?: ReadonlyArray<string> | undefined
  readonly fields?: ReadonlyArray<string> | undefined
  readonly others?: Row | undefined
}

export const parseListQuery = (operation: Operation, given: ListArguments): Checked<ListQuery> =>
  Either.gen(function* () {
    const query = {
      operation,
      path: yield* pathValues(operation, given),
      conditions: yield* parseFilter(operation, Object.entries(given.filter ?? {})),
      sort: yield* parseSort(operation, given.sort ?? []),
      fields: yield* parseFields(operation, given.fields),
      others: yield* parseParameters(operation, given.others ?? {})
    }
    const used = { filter: query.conditions, sort: query.sort }
    const ignored = Object.entries(used).find(([name, value]) => value.length > 0 && !operation.takes(name))
    return ignored
      ? yield* refuseName(`${operation.id} takes no ${ignored[0]}; XOS would ignore it. Leave it out.`)
      : query
  })

export const toParameters = ({ conditions, fields, operation, others, sort }: ListQuery): QueryParameters => [
  ...conditions.map(({ field, operator, value }) => [`filter[${field}][${operator}]`, value] as const),
  ...(sort.length > 0 ? [["sort", sort.join(",")] as const] : []),
  ...(fields.length > 0 && operation.takes("fields") ? [["fields", fields.join(",")] as const] : []),
  ...others
]
