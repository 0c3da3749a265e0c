// Schemas for JSON that a person edits by hand. They take any spelling that can mean only one thing, and otherwise say
// what to mend. No message repeats a value: it may be a key.
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { isRow, type Row } from "../json.ts"
import { matchName, unknownName } from "../names.ts"
import * as typed from "../settings/typed.ts"
import { printable } from "../text.ts"

/** `schema`, for a value that `tidy` has put in its plain form. A failure of `tidy` is the whole message. */
export const tidied = <A, I>(
  schema: Schema.Schema<A, I>,
  tidy: (given: unknown) => Either.Either<unknown, string>
): Schema.Schema<A, unknown> =>
  Schema.transformOrFail(Schema.Unknown, schema, {
    strict: false,
    decode: (given, _, ast) => Either.mapLeft(tidy(given), (message) => new ParseResult.Type(ast, given, message)),
    encode: ParseResult.succeed
  })

const isText = (value: unknown): value is string => typeof value === "string"

const hasText = (value: unknown): value is string => isText(value) && value.trim() !== ""

const readText = <A>(given: unknown, read: typed.ReadText<A>): Either.Either<A, string> => {
  if (!hasText(given)) return Either.left("must be text in double quotes, and not empty.")
  const text = given.trim()
  if (printable(text) !== text) return Either.left("holds an invisible character. Type it again.")
  return Either.mapLeft(read(text), (rule) => `${rule}.`)
}

export const text = (read: typed.ReadText<string> = Either.right): Schema.Schema<string, unknown> =>
  tidied(Schema.String, (given) => readText(given, read))

/** A number or a boolean, with or without quotes. */
export const scalar = <A>(schema: Schema.Schema<A>, read: typed.ReadText<A>): Schema.Schema<A, unknown> =>
  tidied(schema, (given) => readText(hasText(given) ? given : JSON.stringify(given), read))

/** A list, or one text with commas. */
export const Names: Schema.Schema<ReadonlyArray<string>, unknown> = tidied(Schema.Array(Schema.String), (given) => {
  const items = [given].flat()
  return items.every(isText)
    ? typed.list(items.join(","))
    : Either.left('must be a list of names, such as ["poLines", "Schedule"].')
})

const SECRETS = ["key", "api_key", "xos_api_key", "token"]

const withPlainFieldNames = (given: unknown, names: ReadonlyArray<string>): Either.Either<Row, string> => {
  if (!isRow(given)) return Either.left(`it must be a JSON object, with fields from ${names.join(", ")}.`)
  const values = new Map<string, unknown>()
  for (const [spelling, value] of Object.entries(given)) {
    const name = matchName(spelling, names)
    if (name === undefined && matchName(spelling, SECRETS))
      return Either.left(
        "secrets stay out of this file. A key goes by key_env or key_file, and a token by token_sha256."
      )
    if (name === undefined) return Either.left(unknownName("field", spelling, names))
    if (values.has(name)) return Either.left(`${name} is given twice. Keep one.`)
    values.set(name, value)
  }
  return Either.right(Object.fromEntries([...values].filter(([, value]) => value !== null)))
}

/** An object, in which null means absent. A misspelt guard would guard nothing, so an unknown field is refused. */
export const object = <A, I>(
  struct: Schema.Schema<A, I> & { readonly fields: Schema.Struct.Fields }
): Schema.Schema<A, unknown> => tidied(struct, (given) => withPlainFieldNames(given, Object.keys(struct.fields)))
