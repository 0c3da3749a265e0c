import * as Either from "effect/Either"
import { type Checked, refuse } from "./checked.ts"
import { asArray, asRow, isRow, parseJson, type Row } from "./json.ts"
import { fold, matchName, unknownName } from "./names.ts"
import { quote, splitList } from "./text.ts"

const DEEPEST = 32
/** Of an object, or of a list that a tool declares. Each name may be compared with every valid one. */
export const MOST_MEMBERS = 2000

/** JSON that cannot be passed on unchanged: too deep or wide, or with a number that has already lost digits. */
const unsound = (value: unknown, depth: number): string | undefined => {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    return `holds a number beyond ±${Number.MAX_SAFE_INTEGER}, which cannot be passed on exactly`
  }
  if (typeof value !== "object" || value === null) return undefined
  if (depth > DEEPEST) return `is nested more than ${DEEPEST} levels deep`
  const children = Object.values(value)
  if (!Array.isArray(value) && children.length > MOST_MEMBERS) return `has more than ${MOST_MEMBERS} members`
  for (const child of children) {
    const fault = unsound(child, depth + 1)
    if (fault) return fault
  }
  return undefined
}

const sound = (value: unknown, at: string): Checked<unknown> => {
  const fault = unsound(value, 0)
  return fault ? refuse(`${at} ${fault}.`) : Either.right(value)
}

const isLeftOut = (value: unknown): boolean =>
  value === null || value === undefined || (typeof value === "string" && value.trim() === "")

/** Some clients add these to every call, for their own use. */
const CLIENTS_OWN = new Set(["toolcallid", "sessionid", "chatinput", "meta"])
/** Whoever sends one of these believes that nothing will happen. */
const REHEARSAL = /dry|preview|simulat|test|confirm/

/** Some clients cannot call a tool with no arguments, and make one up. */
const meansNothing = (argument: string, declared: ReadonlyArray<string>): boolean =>
  CLIENTS_OWN.has(fold(argument)) || (declared.length === 0 && !REHEARSAL.test(fold(argument)))

const tidyMembers = (schema: Row, given: Row, at: string): Checked<Row> =>
  Either.gen(function* () {
    const properties = asRow(schema.properties)
    const names = Object.keys(properties)
    const tidied: Record<string, unknown> = {}
    for (const [spelt, value] of Object.entries(given)) {
      const name = matchName(spelt, names)
      if (name === undefined && at === "" && meansNothing(spelt, names)) continue
      if (name === undefined) return yield* refuse(unknownName(at ? `member of ${at}` : "argument", spelt, names))
      const place = at ? `${at}.${name}` : name
      if (isLeftOut(value)) continue
      if (Object.hasOwn(tidied, name)) return yield* refuse(`${place} is given twice, in two spellings. Give it once.`)
      const member = yield* tidy(asRow(properties[name]), value, place)
      if (member !== null) tidied[name] = member
    }
    return tidied
  })

const tidyStructure = (schema: Row, given: unknown, at: string): Checked<unknown> => {
  const items = asRow(schema.items)
  if (typeof given === "string") {
    const parsed = parseJson(given)
    if (parsed !== undefined) return Either.flatMap(sound(parsed, at), () => tidyStructure(schema, parsed, at))
    if (items.type === "string") return tidyStructure(schema, splitList(given), at)
    return refuse(`${at} must be a JSON ${schema.type}, and ${quote(given)} is not valid JSON.`)
  }
  if (given === null) return Either.right(null)
  if (asArray(given).length > MOST_MEMBERS)
    return refuse(`${at} has more than ${MOST_MEMBERS} items. Split it into several calls.`)
  if (schema.type === "array")
    return Either.all([given].flat().map((item, index) => tidy(items, item, `${at}[${index}]`)))
  // An object with no declared members is the caller's own data. Nothing in it is touched.
  return isRow(given) && schema.properties ? tidyMembers(schema, given, at) : Either.right(given)
}

const tidy = (schema: Row, given: unknown, at: string): Checked<unknown> => {
  switch (schema.type) {
    case "object":
    case "array":
      return tidyStructure(schema, given, at)
    case "integer":
    case "number":
      return Either.right(typeof given === "string" && /^[+-]?\d+(\.\d+)?$/.test(given.trim()) ? Number(given) : given)
    case "boolean":
      return Either.right(typeof given === "string" ? (parseJson(given.toLowerCase()) ?? given) : given)
    default: {
      const text = typeof given === "number" ? String(given) : given
      return Either.right(typeof text === "string" ? (matchName(text, asArray(schema.enum).map(String)) ?? text) : text)
    }
  }
}

/**
 * Turns arguments as models and clients send them into what the tool's JSON Schema asks for, wherever the meaning is
 * plain. Only the schema decides what is converted. What still does not fit is left for the decoder to refuse.
 */
export const tidyArguments = (schema: Row, given: unknown): Checked<Row> => {
  if (given === undefined || given === null) return Either.right({})
  if (!isRow(given)) return refuse(`\`arguments\` must be a JSON object, not ${quote(given)}.`)
  return Either.flatMap(sound(given, "An argument"), () => tidyMembers(schema, given, ""))
}
