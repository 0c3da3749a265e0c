import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { bodyFieldsOf } from "../contract/body.ts"
import type { Operation } from "../contract/Contract.ts"
import type { Target } from "../contract/routes.ts"
import { keyOf, rowReaderOf, rowShape } from "../contract/shapes.ts"
import type { Row } from "../json.ts"
import { findName, findNamed } from "../names.ts"
import { listed, quote } from "../text.ts"
import { splitBinding } from "./bindings.ts"
import { parseShift, type Shift, type ShiftArguments } from "./shift.ts"
import { isConfidentialField } from "./withhold.ts"

export const MOST_WRITES = 1000

export interface StepArguments extends Target {
  readonly operation_id: string
  readonly filter?: Row | undefined
  readonly archived?: "include" | "only" | undefined
  readonly time_zone?: string | undefined
  readonly body?: Row | undefined
  readonly shift?: { readonly [Name in keyof ShiftArguments]?: ShiftArguments[Name] | undefined } | undefined
  readonly as?: string | undefined
  readonly bind?: Row | undefined
}

/** A step whose shape has been checked. It has not looked at any row or value yet. */
export interface Step extends Target {
  readonly number: number
  readonly operation: Operation
  readonly filter: Row | undefined
  readonly archived: "include" | "only" | undefined
  readonly timeZone: string | undefined
  readonly body: Row | undefined
  readonly shift: Shift | undefined
  readonly as: string | undefined
  readonly bind: Readonly<Record<string, string>>
  readonly confidential: boolean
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

const isBlank = (value: object | undefined): boolean =>
  Object.values(value ?? {}).every((member) => member === undefined || (Array.isArray(member) && member.length === 0))

export const everyRowRefusal = (operation: Operation): Checked<never> =>
  refuse(
    `An empty filter would match every row. If that is meant, say so: {"${keyOf(operation)}": {"is_null": false}}.`
  )

/** Some clients fill in every argument, so an empty filter beside an id is no filter. */
const filterOf = (operation: Operation, { bind, filter, id }: StepArguments): Checked<Row | undefined> => {
  if (filter === undefined) return Either.right(undefined)
  const isForOneRow = rowReaderOf(operation) !== undefined && keyOf(operation) !== undefined
  const isEmpty = Object.keys(filter).length === 0
  if (isEmpty && (id !== undefined || !isForOneRow || operation.pathNames.some((name) => bind?.[name])))
    return Either.right(undefined)
  if (id !== undefined) return refuse("Give `id` or `filter`, not both.")
  if (!isForOneRow) return refuse(`${operation.id} is not aimed at one row, so it takes no filter.`)
  return isEmpty ? everyRowRefusal(operation) : Either.right(filter)
}

const shiftOf = (operation: Operation, { shift }: StepArguments): Checked<Shift | undefined> => {
  if (isBlank(shift && { ...shift, time_zone: undefined })) return Either.right(undefined)
  const { by, fields = [] } = shift ?? {}
  return by === undefined ? refuse('shift needs `by`, such as "PT2H".') : parseShift(operation, { by, fields })
}

export const parseStep = (
  operation: Operation,
  given: StepArguments,
  number: number,
  earlier: ReadonlyMap<string, Step>
): Checked<Step> =>
  Either.gen(function* () {
    if (operation.method === "GET") return yield* refuse("A plan holds writes only. Read with xos_read.")
    const filter = yield* filterOf(operation, given)
    if (given.as !== undefined && (!/^[\w-]{1,64}$/.test(given.as) || earlier.has(given.as) || filter)) {
      return yield* refuse(
        `as ${quote(given.as)} must be one word that no earlier step uses, on a step without a filter.`
      )
    }
    const bindings = yield* Either.all(
      Object.entries(given.bind ?? {}).map((entry) => parseBinding(operation, earlier, entry))
    )
    const bound = bindings.map(({ target }) => target)
    const shift = yield* shiftOf(operation, given)
    const set = [...Object.keys(given.body ?? {}), ...bound, ...new Set(shift?.fields)]
    const twice = set.filter((name, at) => set.indexOf(name) !== at)
    if (twice.length > 0) return yield* refuse(`${listed(twice)} is set twice among body, shift and bind. Set it once.`)
    if (bound.some((name) => operation.pathNames.includes(name)) && (shift || filter)) {
      return yield* refuse("A step whose row comes from bind takes no filter or shift: the row does not exist yet.")
    }
    return {
      number,
      operation,
      id: given.id,
      path: given.path,
      filter,
      archived: given.archived,
      timeZone: given.shift?.time_zone ?? given.time_zone,
      body: given.body,
      shift,
      as: given.as,
      bind: Object.fromEntries(bindings.map(({ binding, target }) => [target, binding])),
      confidential: bindings.some(({ confidential }) => confidential)
    }
  })
