import * as Either from "effect/Either"
import { badRequest, internal, type Problem, rejectedByDatabase } from "../api/problems.ts"
import type { Field } from "../contract/fields.ts"
import type { Resource } from "../contract/model.ts"
import { compareValues } from "../store/order.ts"
import { isDate, normaliseInstant } from "../store/time.ts"
import type { Row } from "../types.ts"

export type Filter = Readonly<Record<string, Readonly<Record<string, string>>>>

export interface Condition {
  readonly field: string
  readonly holds: (row: Row) => boolean
  /** The only values that can match, where an index could find them. */
  readonly values?: ReadonlyArray<unknown>
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i
const NOT_TEXT = new Set(["uuid", "ts", "date", "money", "int", "number", "quantity", "bool", "enum"])

const COMPARISONS: Readonly<Record<string, (difference: number) => boolean>> = {
  ne: (difference) => difference !== 0,
  lt: (difference) => difference < 0,
  lte: (difference) => difference <= 0,
  gt: (difference) => difference > 0,
  gte: (difference) => difference >= 0
}

/** A field that can be filtered and sorted: arrays and objects count as derived. */
export const storedField = (resource: Resource, name: string): Either.Either<Field, Problem> => {
  const field = resource.fields.get(name)
  return field === undefined || field.array || field.type === "object"
    ? Either.left(badRequest(`There is no field named ${name} to filter or sort by.`))
    : Either.right(field)
}

const parseValue = (field: Field, text: string): Either.Either<unknown, Problem> => {
  const typed = (type: string, fits: boolean, value: unknown) =>
    fits ? Either.right(value) : Either.left(rejectedByDatabase(`invalid input syntax for type ${type}: "${text}"`))
  switch (field.type) {
    case "uuid":
      return typed("uuid", UUID.test(text), text.toLowerCase())
    case "int":
    case "money":
      return typed("integer", /^[+-]?\d+$/.test(text), Number(text))
    case "number":
    case "quantity":
      return typed("numeric", /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text), Number(text))
    case "bool":
      return typed("boolean", text === "true" || text === "false", text === "true")
    case "enum":
      return typed(field.name, field.choices.includes(text), text)
    // The API has no mapping for the database's complaint about a date.
    case "ts":
      return Either.fromNullable(normaliseInstant(text), () => internal)
    case "date":
      return isDate(text) ? Either.right(text) : Either.left(internal)
    default:
      return Either.right(text)
  }
}

export const oneOf = (field: string, values: ReadonlyArray<unknown>): Condition => {
  const wanted = new Set(values)
  return { field, values: [...wanted], holds: (row) => wanted.has(row[field]) }
}

const parseCondition = (field: Field, operator: string, text: string): Either.Either<Condition, Problem> => {
  const { name } = field
  if (operator === "is_null") {
    if (text !== "true" && text !== "false") return Either.left(badRequest("is_null takes true or false."))
    return Either.right({ field: name, holds: (row) => (row[name] === null) === (text === "true") })
  }
  if (operator === "contains") {
    if (NOT_TEXT.has(field.type)) return Either.left(internal)
    const needle = text.toLowerCase()
    const holds = (row: Row) => row[name] !== null && String(row[name]).toLowerCase().includes(needle)
    return Either.right({ field: name, holds })
  }
  const accepts = COMPARISONS[operator]
  if (accepts !== undefined) {
    return Either.map(parseValue(field, text), (value) => ({
      field: name,
      holds: (row: Row) => row[name] !== null && accepts(compareValues(row[name], value))
    }))
  }
  const parts = operator === "in" ? text.split(",").map((part) => part.trim()) : [text]
  return Either.map(Either.all(parts.map((part) => parseValue(field, part))), (values) => oneOf(name, values))
}

export const parseFilter = (resource: Resource, filter: Filter): Either.Either<Array<Condition>, Problem> =>
  Either.all(
    Object.entries(filter).flatMap(([name, operators]) =>
      Object.entries(operators).map(([operator, text]) =>
        Either.flatMap(storedField(resource, name), (field) => parseCondition(field, operator, text))
      )
    )
  )
