// The one reader of values: filters, bodies, ids and tables all come through here.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Field } from "../contract/shapes.ts"
import { parseJson } from "../json.ts"
import { quote, splitList } from "../text.ts"
import { canonicalKey, isUuid } from "../values.ts"
import { spell } from "./spelling.ts"
import { type Calendar, readDay, readDays, readInstant, readSpan, readWrittenInstant, type Span } from "./time.ts"

export type Scalar = string | number | boolean

export const isScalar = (value: unknown): value is Scalar =>
  typeof value === "string" || typeof value === "number" || typeof value === "boolean"

const formOf = ({ kind, name, whole }: Field): string => {
  if (kind === "number" && name.endsWith("_minor")) return "a whole number of minor units, such as 125000 for 1,250.00"
  return {
    number: whole ? "a whole number, such as 5" : "a number, such as 2.5",
    instant: 'a time, such as "2027-06-17T09:00" or "2027-06-17T13:00:00Z"',
    date: 'a day, such as "2027-06-17" or "today"',
    uuid: "a UUID",
    text: "text",
    boolean: "true or false",
    array: "a JSON array",
    other: "JSON"
  }[kind]
}

const unfit = (field: Field, given: unknown): Checked<never> =>
  refuse(`${field.name} takes ${formOf(field)}, not ${quote(given)}.`)

const TRUTHS = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }))

const readNumber = ({ name, whole }: Field, given: Scalar): number | undefined => {
  // "500.00" is an amount in whole units, a hundred times what it would be taken for.
  if (name.endsWith("_minor") && typeof given === "string" && given.includes(".")) return undefined
  const isNumber = typeof given === "number" || /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)$/.test(String(given).trim())
  const value = isNumber ? Number(given) : Number.NaN
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER && (!whole || Number.isInteger(value)) ? value : undefined
}

const readScalar = (field: Field, given: Scalar, calendar: Calendar | undefined): Checked<Scalar | undefined> => {
  const text = String(given).trim()
  switch (field.kind) {
    case "number":
      return Either.right(readNumber(field, given))
    case "boolean":
      return Either.right(TRUTHS.get(text.toLowerCase()))
    case "uuid":
      return Either.right(isUuid(text) ? canonicalKey(text) : undefined)
    case "date":
      return readDay(text, calendar)
    case "instant":
      return readWrittenInstant(text, calendar)
    case "text":
      return spell(field, String(given))
    default:
      return Either.right(given)
  }
}

const readOne = (field: Field, given: unknown, calendar: Calendar | undefined): Checked<Scalar> =>
  Either.flatMap(isScalar(given) ? readScalar(field, given, calendar) : Either.right(undefined), (value) =>
    value === undefined ? unfit(field, given) : Either.right(value)
  )

/** The items of a list that came as a list, as JSON text, as `Crew, Vendor`, or as one bare item. */
export const itemsIn = (given: unknown): ReadonlyArray<unknown> | undefined => {
  if (Array.isArray(given)) return given
  if (typeof given !== "string") return [given]
  if (!given.trimStart().startsWith("[")) return splitList(given)
  const parsed = parseJson(given)
  return Array.isArray(parsed) ? parsed : undefined
}

/**
 * A value as its field stores it. Null stays null. Without a calendar, a value that depends on the zone fails with
 * `ZoneNeeded`. A name in place of an id is not read here, since that takes a request: see `isName`.
 */
export const readValue = (field: Field, given: unknown, calendar?: Calendar): Checked<unknown> => {
  if (given === null || field.kind === "other") return Either.right(given)
  if (field.kind === "uuid" && given === "") return Either.right(null)
  if (field.kind !== "array") return readOne(field, given, calendar)
  const [items, { item }] = [itemsIn(given), field]
  return items
    ? Either.all(items.map((one) => (item ? readValue(item, one, calendar) : Either.right(one))))
    : unfit(field, given)
}

/** What a filter compares a field with: a value, or the span of a day or a month. */
export type Operand = Scalar | Span

export const readOperand = (field: Field, given: unknown, calendar?: Calendar): Checked<Operand> => {
  const text = typeof given === "string" ? given.trim() : ""
  const isMonth = field.kind === "date" && /^\d{4}-\d\d$/.test(text)
  const span = field.kind === "instant" ? readSpan(text, calendar) : readDays(isMonth ? text : "", calendar)
  return Either.gen(function* () {
    const found = (yield* span) ?? (field.kind === "instant" ? yield* readInstant(text, calendar) : undefined)
    return found ?? (yield* readOne(field, given, calendar))
  })
}

/** Something else than an id, such as `PO-1001`, where the field holds an id. */
export const isName = ({ kind }: Field, given: unknown): given is string | number =>
  kind === "uuid" &&
  (typeof given === "number" || (typeof given === "string" && !/^\s*$/.test(given) && !isUuid(given.trim())))
