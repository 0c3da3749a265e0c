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
  readonly sql?: string | undefined
  readonly table?: string | undefined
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
  readonly sql: string | undefined
  readonly table: string | undefined
  readonly archived: "include" | "only" | undefined
  readonly timeZone: string | undefined
  readonly body: Row | undefined
  readonly shift: Shift | undefined
  readonly as: string | undefined
  readonly bind: Readonly<Record<string, string>>
  /** The earlier step that each bound value comes from. */
  readonly sources: Readonly<Record<string, Step>>
  readonly confidential: boolean
}

/** The fields that a step sets on all its rows. */
export const fieldsSetBy = ({
  bind,
  body = {},
  shift
}: Pick<Step, "bind" | "body" | "shift">): ReadonlyArray<string> => [
  ...Object.keys(body),
  ...Object.keys(bind),
  ...(shift?.fields ?? [])
]

const parseBinding = (
  operation: Operation,
  earlier: ReadonlyMap<string, Step>,
  [given, source]: [string, unknown]
): Checked<{ target: string; binding: string; from: Step; confidential: boolean }> =>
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
    return { target, binding: `${from.as}.${field}`, from, confidential }
  })

const isBlank = (value: object | undefined): boolean =>
  Object.values(value ?? {}).every((member) => member === undefined || (Array.isArray(member) && member.length === 0))

export const everyRowRefusal = (operation: Operation): Checked<never> =>
  refuse(
    `An empty filter would match every row. If that is meant, say so: {"${keyOf(operation)}": {"is_null": false}}.`
  )

/** Some clients fill in every argument, so an empty filter beside another source of rows is no filter. */
const filterOf = (operation: Operation, { bind, filter, id, sql, table }: StepArguments): Checked<Row | undefined> => {
  if (filter === undefined) return Either.right(undefined)
  const isForOneRow = rowReaderOf(operation) !== undefined && keyOf(operation) !== undefined
  const isEmpty = Object.keys(filter).length === 0
  if (
    isEmpty &&
    ((id ?? sql ?? table) !== undefined || !isForOneRow || operation.pathNames.some((name) => bind?.[name]))
  )
    return Either.right(undefined)
  if (!isForOneRow) return refuse(`${operation.id} is not aimed at one row, so it takes no filter.`)
  return isEmpty ? everyRowRefusal(operation) : Either.right(filter)
}

const checkOneSource = ({ archived, filter, id, sql, table }: StepArguments): Checked<void> => {
  const given = Object.entries({ id, filter: Object.keys(filter ?? {})[0], sql, table })
  const [first, second] = given.filter(([, value]) => value !== undefined).map(([name]) => name)
  if (second)
    return refuse(`Give \`${first}\` or \`${second}\`, not both: a step takes one of id, filter, sql and table.`)
  return archived === "only" && first !== undefined && first !== "filter"
    ? refuse(`archived: "only" narrows a filter, not \`${first}\`. In SQL, say "where archived".`)
    : Either.void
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
    yield* checkOneSource(given)
    const filter = yield* filterOf(operation, given)
    const isForMany = (filter ?? given.sql ?? given.table) !== undefined
    if (given.as !== undefined && (!/^[\w-]{1,64}$/.test(given.as) || earlier.has(given.as) || isForMany)) {
      return yield* refuse(
        `as ${quote(given.as)} must be one word that no earlier step uses, on a step without filter, sql or table.`
      )
    }
    const bindings = yield* Either.all(
      Object.entries(given.bind ?? {}).map((entry) => parseBinding(operation, earlier, entry))
    )
    const bind = Object.fromEntries(bindings.map(({ binding, target }) => [target, binding]))
    const shift = yield* shiftOf(operation, given)
    const set = fieldsSetBy({ bind, body: given.body, shift })
    const twice = set.filter((name, at) => set.indexOf(name) !== at)
    if (twice.length > 0) return yield* refuse(`${listed(twice)} is set twice among body, shift and bind. Set it once.`)
    if (operation.pathNames.some((name) => bind[name]) && (shift || isForMany)) {
      return yield* refuse(
        "A step whose row comes from bind takes no filter, sql, table or shift: the row does not exist yet."
      )
    }
    return {
      number,
      operation,
      id: given.id,
      path: given.path,
      filter,
      sql: given.sql,
      table: given.table,
      archived: given.archived,
      timeZone: given.shift?.time_zone ?? given.time_zone,
      body: given.body,
      shift,
      as: given.as,
      bind,
      sources: Object.fromEntries(bindings.map(({ from, target }) => [target, from])),
      confidential: bindings.some(({ confidential }) => confidential)
    }
  })
