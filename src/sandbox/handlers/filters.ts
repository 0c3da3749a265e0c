import * as Either from "effect/Either"
import { badRequest, internal, type Problem, rejectedByDatabase } from "../api/problems.ts"
import type { Field } from "../contract/fields.ts"
import type { Resource } from "../contract/model.ts"
import type { ActiveDepartures, IgnoredFilters } from "../departures/departures.ts"
import { compareValues } from "../store/order.ts"
import { isDate, normaliseInstant } from "../store/time.ts"
import type { Row } from "../types.ts"
import type { Call } from "./call.ts"

type Filter = Readonly<Record<string, Readonly<Record<string, string>>>>

export interface Condition {
  readonly field: string
  readonly holds: (row: Row) => boolean
  /** The only values that can match, where an index could find them. */
  readonly values?: ReadonlyArray<unknown>
  /** The end of a range, where an order could find it. */
  readonly bound?: { readonly side: "lower" | "upper"; readonly value: unknown }
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i
const NOT_TEXT = new Set(["uuid", "ts", "date", "money", "int", "number", "quantity", "bool", "enum"])

const NOT_SCALAR = new Set(["object", "MoneyTotal"])

const COMPARISONS: Readonly<Record<string, (difference: number) => boolean>> = {
  ne: (difference) => difference !== 0,
  lt: (difference) => difference < 0,
  lte: (difference) => difference <= 0,
  gt: (difference) => difference > 0,
  gte: (difference) => difference >= 0
}

/** A field that can be filtered and sorted: arrays and objects count as derived. */
export const storedField = (
  { fields }: Resource,
  { derivedFields, onlyFiltersAndSortsBy }: ActiveDepartures,
  name: string
): Either.Either<Field, Problem> => {
  const field = fields.get(name)
  const refused = derivedFields?.includes(name) || onlyFiltersAndSortsBy?.includes(name) === false
  return field === undefined || field.array || NOT_SCALAR.has(field.type) || refused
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
      ...(operator === "ne" ? {} : { bound: { side: operator.startsWith("g") ? "lower" : "upper", value } as const }),
      holds: (row: Row) => row[name] !== null && accepts(compareValues(row[name], value))
    }))
  }
  const parts = operator === "in" ? text.split(",").map((part) => part.trim()) : [text]
  return Either.map(Either.all(parts.map((part) => parseValue(field, part))), (values) => oneOf(name, values))
}

interface Term {
  readonly name: string
  readonly operator: string
  readonly text: string
}

const isAmong = (names: ReadonlyArray<string> | undefined, name: string): boolean => names?.includes(name) ?? true

const shownSpelling = ({ filterSpellings }: ActiveDepartures, term: Term): Either.Either<string, Problem> => {
  const spellings = filterSpellings?.[term.name]
  if (spellings === undefined || term.operator === "is_null") return Either.right(term.text)
  const shown = term.text.split(",").map((part) => Object.keys(spellings).find((key) => spellings[key] === part.trim()))
  return shown.includes(undefined)
    ? Either.left(rejectedByDatabase(`invalid input value for ${term.name}: "${term.text}"`))
    : Either.right(shown.join(","))
}

const parseTerm = ({ departures, resource }: Call, term: Term): Either.Either<Array<Condition>, Problem> => {
  const { name, operator, text } = term
  const { ignoresFilters, onlyEqFilters } = departures
  const ignored: IgnoredFilters | undefined = ignoresFilters === true ? {} : ignoresFilters
  const excepted = ignored?.except?.[name]?.some((works) => works === operator || works === `${operator}=${text}`)
  if (ignored && !excepted && isAmong(ignored.fields, name) && isAmong(ignored.operators, operator)) {
    return Either.right([])
  }
  if (onlyEqFilters && (operator !== "eq" || !onlyEqFilters.includes(name))) {
    return Either.left(badRequest(`This list takes only eq, on ${onlyEqFilters.join(", ")}.`))
  }
  // An excepted condition is one that the handler applies itself, so it works even on a derived field.
  return storedField(resource, excepted ? {} : departures, name).pipe(
    Either.flatMap((field) =>
      Either.flatMap(shownSpelling(departures, term), (shown) => parseCondition(field, operator, shown))
    ),
    Either.map((condition) => [condition])
  )
}

export const parseFilter = (call: Call): Either.Either<Array<Condition>, Problem> =>
  Either.gen(function* () {
    const { longestInFilter = Infinity, requiredFilter } = call.departures
    // Validation has already held the filter to this shape.
    const filter = call.query.filter as Filter
    if (requiredFilter !== undefined && filter[requiredFilter]?.eq === undefined) {
      return yield* Either.left(badRequest(`This list needs filter[${requiredFilter}][eq].`))
    }
    const conditions: Array<Condition> = []
    let inLength = 0
    for (const [name, operators] of Object.entries(filter)) {
      for (const [operator, text] of Object.entries(operators)) {
        const parsed = yield* parseTerm(call, { name, operator, text })
        if (operator === "in" && parsed.length > 0) inLength += encodeURIComponent(text).length
        conditions.push(...parsed)
      }
    }
    return inLength > longestInFilter ? yield* Either.left(internal) : conditions
  })
