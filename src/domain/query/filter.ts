import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { type Field, rowShape } from "../contract/shapes.ts"
import { isRow, type Row } from "../json.ts"
import { findName, findNamed, fold } from "../names.ts"
import { quote } from "../text.ts"

const OPERATORS = ["eq", "ne", "lt", "lte", "gt", "gte", "in", "is_null", "contains"]
const SPELLINGS = new Map(
  Object.entries({ "=": "eq", "==": "eq", equals: "eq", "!=": "ne", "<>": "ne", neq: "ne" }).concat(
    Object.entries({ "<": "lt", "<=": "lte", le: "lte", ">": "gt", ">=": "gte", ge: "gte" })
  )
)

/** One `filter[field][operator]=value`. */
export interface Condition {
  readonly field: string
  readonly operator: string
  readonly value: string
}

/** A field of the rows that an operation returns. */
export const findField = (operation: Operation, given: string): Checked<Field> => {
  const { fields, open } = rowShape(operation)
  const isUndeclared = open && !fields.has(given) && /^[A-Za-z]\w*$/.test(given)
  return isUndeclared
    ? Either.right({ name: given, kind: "other", nullable: true, maskable: false })
    : findNamed(`field of ${operation.resource}`, given, fields)
}

export const isScalar = (value: unknown): value is string | number | boolean =>
  typeof value === "string" || typeof value === "number" || typeof value === "boolean"

/** XOS splits an `in` list at every comma and trims the parts, with no way to escape. */
export const survivesInList = (value: string): boolean => value !== "" && !value.includes(",") && value === value.trim()

const inList = (field: string, given: unknown): Checked<string> => {
  const values: ReadonlyArray<unknown> =
    typeof given === "string" ? given.split(",").map((part) => part.trim()) : [given].flat()
  if (values.length === 0)
    return refuse(`filter.${field}: an empty "in" list matches nothing. Give at least one value.`)
  if (!values.every(isScalar)) {
    return refuse(
      `filter.${field}: "in" takes text, numbers or booleans. To match null, make a call with {"is_null": true}.`
    )
  }
  const unsafe = values.map(String).find((value) => !survivesInList(value))
  return unsafe === undefined
    ? Either.right(values.join(","))
    : refuse(
        `filter.${field}: XOS splits an "in" list at every comma and trims the parts, so ${quote(unsafe)} would match the wrong rows. Use "eq" for that value.`
      )
}

const conditionOf = ({ kind, name: field }: Field, spelt: string, given: unknown): Checked<Condition> =>
  Either.gen(function* () {
    const bare = spelt.replace(/^\$/, "")
    const operator = SPELLINGS.get(fold(bare)) ?? (yield* findName(`operator for ${field}`, bare, OPERATORS))
    if (given === null && (operator === "eq" || operator === "ne")) {
      return { field, operator: "is_null", value: String(operator === "eq") }
    }
    if (operator === "in" || (operator === "eq" && Array.isArray(given) && kind !== "array")) {
      return { field, operator: "in", value: yield* inList(field, given) }
    }
    if (!isScalar(given)) return yield* refuse(`filter.${field}.${operator} takes one value, not ${quote(given)}.`)
    if (operator === "contains" && kind !== "text" && kind !== "other") {
      return yield* refuse(`filter.${field}: "contains" works on text only, and this field is of kind ${kind}.`)
    }
    if (operator !== "is_null") return { field, operator, value: String(given) }
    const value = String(given).toLowerCase()
    if (value === "true" || value === "false") return { field, operator, value }
    return yield* refuse(`filter.${field}.is_null takes true or false, not ${quote(given)}.`)
  })

/** Conditions in a fixed order, so that the same filter, however it was spelt, is the same query. */
export const parseFilter = (
  operation: Operation,
  filter: Iterable<readonly [string, unknown]>
): Checked<ReadonlyArray<Condition>> =>
  Either.gen(function* () {
    const conditions = new Map<string, Condition>()
    for (const [name, given] of filter) {
      if (/^\$?(or|and|not)$/i.test(name)) {
        return yield* refuse(
          `XOS filters have no ${quote(name)}: fields are joined by AND. Use "in", or one call for each case.`
        )
      }
      const field = yield* findField(operation, name)
      const tests: Row = isRow(given) ? given : { eq: given }
      if (Object.keys(tests).length === 0)
        return yield* refuse(`filter.${field.name} is empty. Give a test, such as {"eq": …}.`)
      for (const [operator, value] of Object.entries(tests)) {
        const condition = yield* conditionOf(field, operator, value)
        const key = `${condition.field} ${condition.operator}`
        if ((conditions.get(key) ?? condition).value !== condition.value) {
          return yield* refuse(
            `filter.${field.name} has two "${condition.operator}" tests, and XOS would keep only one.`
          )
        }
        conditions.set(key, condition)
      }
    }
    return [...conditions].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, condition]) => condition)
  })
