// The one filter language, from what a caller wrote to conditions.
import * as Either from "effect/Either"
import { MOST_MEMBERS } from "../arguments.ts"
import { type Checked, refuse } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { membersOf } from "../contract/shapes.ts"
import { isRow, type Row } from "../json.ts"
import { findName, fold } from "../names.ts"
import { listed, quote } from "../text.ts"
import { isName, isScalar, itemsIn, type Operand, readOperand } from "../values/read.ts"
import { quoted, withoutWildcards } from "../values/spelling.ts"
import type { Calendar } from "../values/time.ts"
import { type Condition, isSpan, leavesNoRoom, type Test } from "./conditions.ts"
import { isMoney } from "./currency.ts"
import { numberIn } from "./numbers.ts"
import { type FieldPath, isPlural, leafOf, nameOf, ownerOf, parsePath, valueFieldOf } from "./paths.ts"

const OPERATORS = ["eq", "ne", "lt", "lte", "gt", "gte", "between", "in", "not_in", "contains", "is_null"]
const SPELLINGS = new Map(
  Object.entries({
    eq: "= == equals",
    ne: "!= <> neq notequals",
    lt: "< before",
    lte: "<= le",
    gt: "> after",
    gte: ">= ge since",
    not_in: "nin",
    contains: "includes has icontains"
  }).flatMap(([operator, spellings]) => spellings.split(" ").map((spelling) => [spelling, operator] as const))
)

const MOST_TESTS = 50

const tooManyTests = (): Checked<never> =>
  refuse(`A filter has at most ${MOST_TESTS} tests. For many values of one field, use "in".`)

/** One operator of one field, as it is being read. */
interface Clause {
  /** The list whose rows hold the field. */
  readonly owner: Operation
  readonly path: FieldPath
  readonly at: string
  readonly calendar: Calendar | undefined
}

const readOne = ({ at, calendar, owner, path }: Clause, given: unknown): Checked<Operand> => {
  if (given === null) return refuse(`${at} cannot take null. To match null, use {"is_null": true}.`)
  if (!isScalar(given)) return refuse(`${at} takes one value, not ${quote(given)}.`)
  const field = valueFieldOf(path)
  const isSerial = field.kind === "number" && field.name.endsWith("_number")
  const serial = isSerial ? numberIn(owner, field.name, String(given).trim()) : undefined
  return readOperand(field, serial ?? given, calendar)
}

/** A name in place of an id is kept as it is, for whoever can look it up. */
const readSet = (
  clause: Clause,
  operator: "in" | "not_in",
  given: ReadonlyArray<unknown>
): Checked<Test & Pick<Condition, "respelt">> =>
  Either.map(
    Either.all(
      given.map((one) =>
        isName(valueFieldOf(clause.path), one) ? Either.right(String(one).trim()) : readOne(clause, one)
      )
    ),
    (values) => {
      const isText = valueFieldOf(clause.path).kind === "text"
      const pairs = values.map((value, at) => [String(given[at]), String(value)] as const)
      return {
        operator,
        values: [...new Set(values)],
        respelt: pairs.filter(([typed, stored]) => isText && typed !== stored)
      }
    }
  )

const readList = (clause: Clause, operator: "in" | "not_in", given: unknown): Checked<Test> => {
  const items = itemsIn(given)
  if (!items?.length) return refuse(`${clause.at} takes a list that is not empty, not ${quote(given)}.`)
  if (items.length > MOST_MEMBERS)
    return refuse(`${clause.at} has more than ${MOST_MEMBERS} values. Split it into several calls.`)
  const isSplit = (item: unknown): boolean => typeof item === "string" && item.includes(",")
  const unsafe = operator === "in" && valueFieldOf(clause.path).kind === "text" ? items.find(isSplit) : undefined
  return unsafe === undefined
    ? readSet(clause, operator, items)
    : refuse(
        `${clause.at}: XOS splits an "in" list at every comma, so it cannot match ${quote(unsafe)}. Use "eq" for that value.`
      )
}

/** A span counts whole: `lte` runs to its end, and `gt` starts there. */
const readBound = (clause: Clause, operator: "lt" | "lte" | "gt" | "gte", given: unknown): Checked<Test> => {
  const own = valueFieldOf(clause.path)
  if (own.knownChoices && own.name.endsWith("_state"))
    return refuse(`${clause.at}: states have no order. Use "in" with some of ${quoted(own.knownChoices, 40)}.`)
  // A bound need not be a value that the field can hold, but 85.5 for minor units is an amount in whole ones.
  const field = { ...own, whole: own.whole && isMoney(own), choices: undefined }
  return Either.map(readOne({ ...clause, path: { links: [], field, members: [] } }, given), (value): Test => {
    if (!isSpan(value)) return { operator, value }
    if (operator === "lt" || operator === "gte") return { operator, value: value.from }
    return { operator: operator === "lte" ? "lt" : "gte", value: value.until }
  })
}

const readContains = ({ at, path }: Clause, given: unknown): Checked<Test> => {
  const { kind } = valueFieldOf(path)
  if (kind !== "text" && kind !== "other") return refuse(`${at} works on text only, and this field is of kind ${kind}.`)
  if (!isScalar(given)) return refuse(`${at} takes one value, not ${quote(given)}.`)
  return String(given).trim() === "" || (withoutWildcards(String(given)) === "" && given !== "%")
    ? refuse(`${at} ${quote(given)} would match every row. Give the text to look for.`)
    : Either.right({ operator: "contains", value: String(given) })
}

const readTests = (clause: Clause, operator: string, given: unknown): ReadonlyArray<Checked<Test>> => {
  const { at, path } = clause
  switch (operator) {
    case "eq":
    case "ne": {
      const isNull = given === null || (given === "" && valueFieldOf(path).kind === "uuid")
      if (isNull) return [Either.right({ operator: "is_null", value: operator === "eq" })]
      // `ne` keeps nulls, but nobody who asks for text that is not empty wants them.
      if (given === "" && operator === "ne")
        return [readSet(clause, "not_in", [given]), Either.right({ operator: "is_null", value: false })]
      const isList = Array.isArray(given) || (typeof given === "string" && leafOf(path).kind === "array")
      const set = operator === "eq" ? "in" : "not_in"
      return [isList ? readList(clause, set, given) : readSet(clause, set, [given])]
    }
    case "in":
    case "not_in":
      return [readList(clause, operator, given)]
    case "lt":
    case "lte":
    case "gt":
    case "gte":
      return [readBound(clause, operator, given)]
    case "between": {
      const bounds = itemsIn(given)
      return bounds?.length === 2
        ? [readBound(clause, "gte", bounds[0]), readBound(clause, "lte", bounds[1])]
        : [refuse(`${at} takes [first, last], not ${quote(given)}.`)]
    }
    case "contains":
      return leafOf(path).kind === "array" ? readAll(clause, given) : [readContains(clause, given)]
    default: {
      const value = String(given).toLowerCase()
      return value === "true" || value === "false"
        ? [Either.right({ operator: "is_null", value: value === "true" })]
        : [refuse(`${at} takes true or false, not ${quote(given)}.`)]
    }
  }
}

/** A list contains some items if it has each of them. */
const readAll = (clause: Clause, given: unknown): ReadonlyArray<Checked<Test>> => {
  const items = itemsIn(given)
  if (items && items.length > MOST_TESTS) return [tooManyTests()]
  return items?.length ? items.map((item) => readSet(clause, "in", [item])) : [readList(clause, "in", given)]
}

const parseField = (
  list: Operation,
  name: string,
  given: unknown,
  calendar?: Calendar
): Checked<ReadonlyArray<Condition>> =>
  Either.gen(function* () {
    const path = yield* parsePath(list, name)
    const tests = Object.entries(isRow(given) ? given : { eq: given })
    if (tests.length === 0) return yield* refuse(`filter.${nameOf(path)} is empty. Give a test, such as {"eq": …}.`)
    const owner = ownerOf(list, path)
    const members = [...membersOf(owner, leafOf(path)).fields.keys()]
    const conditions: Array<Condition> = []
    for (const [spelt, value] of tests) {
      const bare = spelt.replace(/^\$/, "")
      const operator = SPELLINGS.get(fold(bare)) ?? (yield* findName(`operator for ${nameOf(path)}`, bare, OPERATORS))
      const at = `filter.${nameOf(path)}.${operator}`
      for (const test of yield* Either.all(readTests({ at, calendar, owner, path }, operator, value))) {
        if (members.length > 0 && test.operator !== "is_null") {
          return yield* refuse(
            `${nameOf(path)} is an object. Test one of its members: ${listed(members.map((member) => `${nameOf(path)}.${member}`))}.`
          )
        }
        conditions.push({ ...test, path })
      }
    }
    if (!isPlural(path) && leavesNoRoom(valueFieldOf(path), conditions)) {
      return yield* refuse(
        `filter.${nameOf(path)} can match nothing: ${quote(given)} ends before it begins. Give the earlier or smaller bound as the start.`
      )
    }
    return conditions
  })

const parseMember = (
  list: Operation,
  name: string,
  given: unknown,
  calendar?: Calendar
): Checked<ReadonlyArray<Condition>> => {
  if (/^\$?(or|not|nor)$/i.test(name)) {
    return refuse(
      `A filter has no ${quote(name)}: its tests are joined by AND. Use "in" or "not_in", or else xos_query.`
    )
  }
  if (!/^\$?and$/i.test(name)) return parseField(list, name, given, calendar)
  const parts: ReadonlyArray<unknown> = [given].flat()
  if (parts.length > MOST_TESTS) return tooManyTests()
  return parts.every(isRow)
    ? Either.map(Either.all(parts.map((part) => parseFilter(list, part, calendar))), (each) => each.flat())
    : refuse(`filter.${name} takes a list of filters, not ${quote(given)}.`)
}

/** The conditions of a filter, all of which must hold. */
export const parseFilter = (list: Operation, filter: Row, calendar?: Calendar): Checked<ReadonlyArray<Condition>> =>
  Either.flatMap(
    Either.all(Object.entries(filter).map(([name, given]) => parseMember(list, name, given, calendar))),
    (each) => (each.flat().length > MOST_TESTS ? tooManyTests() : Either.right(each.flat()))
  )
