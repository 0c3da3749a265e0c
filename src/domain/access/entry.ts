// Reading one object of the access file. Every failure starts with the entry's place, and ends with the fix.
import * as Either from "effect/Either"
import { isRow } from "../json.ts"
import { matchName, unknownName } from "../names.ts"
import * as typed from "../settings/typed.ts"
import { printable } from "../text.ts"

export type Read<A> = Either.Either<A, string>

export interface Entry<Name extends string> {
  /** Undefined for a field that is absent or null. */
  readonly value: (name: Name) => unknown
  readonly text: <A>(name: Name, read: typed.ReadText<A>) => Read<A | undefined>
  /** A number or a boolean, with or without quotes. */
  readonly scalar: <A>(name: Name, read: typed.ReadText<A>) => Read<A | undefined>
  readonly list: (name: Name) => Read<ReadonlyArray<string>>
  readonly fault: (message: string) => Read<never>
}

const SECRETS = ["key", "api_key", "xos_api_key", "token"]

const isText = (value: unknown): value is string => typeof value === "string"

/** A misspelt guard would guard nothing, so an unknown field is refused. No message repeats a value: it may be a key. */
export const entryOf = <Name extends string>(
  place: string,
  given: unknown,
  names: ReadonlyArray<Name>
): Read<Entry<Name>> => {
  const fault = (message: string): Read<never> => Either.left(`${place}: ${message}`)
  if (!isRow(given)) return fault(`it must be a JSON object, with fields from ${names.join(", ")}.`)
  const values = new Map<string, unknown>()
  for (const [spelling, value] of Object.entries(given)) {
    const name = matchName(spelling, names)
    if (name === undefined && matchName(spelling, SECRETS))
      return fault("secrets stay out of this file. A key goes by key_env or key_file, and a token by token_sha256.")
    if (name === undefined) return fault(unknownName("field", spelling, names))
    if (values.has(name)) return fault(`${name} is given twice. Keep one.`)
    values.set(name, value ?? undefined)
  }

  const readText = <A>(name: Name, text: unknown, read: typed.ReadText<A>): Read<A | undefined> => {
    if (text === undefined) return Either.right(undefined)
    if (!isText(text) || text.trim() === "") return fault(`${name} must be text in double quotes, and not empty.`)
    if (printable(text.trim()) !== text.trim()) return fault(`${name} holds an invisible character. Type it again.`)
    return Either.orElse(read(text.trim()), (rule) => fault(`${name} ${rule}.`))
  }
  return Either.right({
    value: (name) => values.get(name),
    text: (name, read) => readText(name, values.get(name), read),
    scalar: (name, read) => {
      const value = values.get(name)
      return readText(name, isText(value) && value.trim() !== "" ? value : JSON.stringify(value), read)
    },
    list: (name) => {
      const items = [values.get(name) ?? []].flat()
      return items.every(isText)
        ? typed.list(items.join(","))
        : fault(`${name} must be a list of names, such as ["poLines", "Schedule"].`)
    },
    fault
  })
}
