import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { bodyFieldsOf, checkBody } from "../contract/body.ts"
import type { Operation } from "../contract/Contract.ts"
import { fillPath, type PathValues, pathValues, standardOperation, type Target } from "../contract/routes.ts"
import { keyOf, rowReaderOf, rowShape } from "../contract/shapes.ts"
import type { Row } from "../json.ts"
import { findName, findNamed } from "../names.ts"
import { type Query as ListQuery, parseQuery as parseListQuery } from "../query/query.ts"
import { quote } from "../text.ts"
import { parseShift, type Shift, type ShiftArguments } from "./shift.ts"
import { isConfidentialField } from "./withhold.ts"

export interface StepArguments extends Target {
  readonly operation_id: string
  readonly filter?: Row | undefined
  readonly body?: Row | undefined
  readonly shift?: ShiftArguments | undefined
  readonly as?: string | undefined
  readonly bind?: Row | undefined
}

/** A step whose every name has been checked. It has not looked at any row yet. */
export interface Step {
  readonly number: number
  readonly operation: Operation
  readonly path: PathValues
  /** With a filter: the rows that the step applies to. */
  readonly query: ListQuery | undefined
  readonly body: Row | undefined
  readonly shift: Shift | undefined
  readonly as: string | undefined
  readonly bind: Readonly<Record<string, string>>
  readonly confidential: boolean
}

export const splitBinding = (binding: string): readonly [name: string, field: string] => {
  const dot = binding.indexOf(".")
  return [binding.slice(0, dot), binding.slice(dot + 1)]
}

const parseBinding = (
  operation: Operation,
  earlier: ReadonlyMap<string, Step>,
  [given, source]: [string, unknown]
): Checked<{ target: string; binding: string; confidential: boolean }> =>
  Either.gen(function* () {
    const target = yield* findName(`field to bind in ${operation.id}`, given, [
      ...bodyFieldsOf(operation),
      ...operation.pathNames
    ])
    if (typeof source !== "string" || !source.includes(".")) {
      return yield* refuse(
        `bind.${target} must be "<as of an earlier step>.<field>", such as "po.id", not ${quote(source)}.`
      )
    }
    const [name, spelt] = splitBinding(source.trim())
    const from = yield* findNamed("`as` of an earlier step", name, earlier)
    const { fields, open } = rowShape(from.operation)
    const field =
      open && from.operation.method !== "DELETE"
        ? spelt
        : yield* findName(`field in the reply of ${from.operation.id}`, spelt, [...fields.keys()])
    const confidential = field !== "id" && (from.confidential || isConfidentialField(from.operation, field))
    return { target, binding: `${from.as}.${field}`, confidential }
  })

const parseSelection = (operation: Operation, { filter, id, path }: StepArguments): Checked<ListQuery> =>
  Either.gen(function* () {
    if (id !== undefined) return yield* refuse("Give `id` or `filter`, not both.")
    if (!rowReaderOf(operation) || !keyOf(operation))
      return yield* refuse(`${operation.id} is not aimed at one row, so it takes no filter.`)
    const list = yield* Either.flatMap(operation.contract.findResource(operation.resource), (resource) =>
      standardOperation(resource, "list")
    )
    const query = yield* parseListQuery(list, { filter, path })
    if (query.conditions.length > 0) return query
    return yield* refuse(
      `An empty filter would match every row. If that is meant, say so: {"${keyOf(operation)}": {"is_null": false}}.`
    )
  })

export const parseStep = (
  operation: Operation,
  given: StepArguments,
  number: number,
  earlier: ReadonlyMap<string, Step>
): Checked<Step> =>
  Either.gen(function* () {
    if (operation.method === "GET") return yield* refuse("A plan holds writes only. Read with xos_read.")
    if (given.as !== undefined && (!/^[\w-]{1,64}$/.test(given.as) || earlier.has(given.as) || given.filter)) {
      return yield* refuse(
        `as ${quote(given.as)} must be one word that no earlier step uses, on a step without a filter.`
      )
    }
    const bindings = yield* Either.all(
      Object.entries(given.bind ?? {}).map((entry) => parseBinding(operation, earlier, entry))
    )
    const bound = bindings.map(({ target }) => target)
    const shift = given.shift && (yield* parseShift(operation, given.shift))
    const set = [...Object.keys(given.body ?? {}), ...bound, ...new Set(shift?.fields)]
    const twice = set.find((name, at) => set.indexOf(name) !== at)
    if (twice !== undefined)
      return yield* refuse(`${quote(twice)} is set twice among body, shift and bind. Set it once.`)

    const boundInPath = bound.filter((name) => operation.pathNames.includes(name))
    if (boundInPath.length > 0 && (shift || given.filter)) {
      return yield* refuse("A step whose row comes from bind takes no filter or shift: the row does not exist yet.")
    }
    const query = given.filter && (yield* parseSelection(operation, given))
    const path = query ? query.path : yield* pathValues(operation, given, boundInPath)
    if (!query && boundInPath.length === 0) yield* fillPath(operation, path)
    const later = Object.fromEntries(set.filter((name) => !boundInPath.includes(name)).map((name) => [name, null]))
    const takesBody = (yield* checkBody(operation, { ...later, ...given.body })) !== undefined
    return {
      number,
      operation,
      path,
      query,
      body: takesBody ? (given.body ?? {}) : undefined,
      shift,
      as: given.as,
      bind: Object.fromEntries(bindings.map(({ binding, target }) => [target, binding])),
      confidential: bindings.some(({ confidential }) => confidential)
    }
  })
