import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as JSONSchema from "effect/JSONSchema"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { tidyArguments } from "../domain/arguments.ts"
import type { Checked } from "../domain/checked.ts"
import { mapSubschemas } from "../domain/contract/slimSchema.ts"
import { asArray, asRow, isRow, pick, type Row } from "../domain/json.ts"
import type { Options } from "../domain/settings.ts"
import { printable } from "../domain/text.ts"
import { InvalidParams, type ToolError } from "../errors/ToolError.ts"

export interface Annotations {
  readonly readOnlyHint: boolean
  readonly destructiveHint?: boolean
  readonly idempotentHint?: boolean
}

export interface ToolDefinition<A, I, R> {
  readonly name: string
  readonly description: string
  readonly annotations: Annotations
  /** Gives both the advertised JSON Schema and the decoder. */
  readonly input: Schema.Schema<A, I>
  /** The flags without which the tool is not listed. */
  readonly needs?: "--write" | "--write and --allow-delete"
  /** How to ask for less, said when a result has to be cut. */
  readonly narrowing?: string
  readonly run: (input: A) => Effect.Effect<Row, ToolError, R>
}

export interface Tool<R> extends Omit<ToolDefinition<never, never, R>, "input" | "run"> {
  readonly inputSchema: Row & { readonly type: "object" }
  readonly call: (given: unknown) => Effect.Effect<Row, ToolError, R>
}

export const isListed = ({ needs }: Tool<unknown>, { allowDelete, write }: Options): boolean =>
  needs === undefined || (write.length > 0 && (needs === "--write" || allowDelete))

const PLAIN_KEYWORDS = ["type", "description", "enum", "minimum", "maximum", "items", "properties", "required"]

/** Only what every client accepts: one `type` for each property, no references, no unions, no empty schema. */
const plain = (schema: Row): Row => {
  const kept = pick(mapSubschemas(schema, plain), PLAIN_KEYWORDS)
  const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => !isEmpty(value)))
}

const inputSchemaOf = (input: Schema.Schema.Any): Tool<never>["inputSchema"] => {
  const generated = JSONSchema.fromAST(input.ast, { definitions: {}, topLevelReferenceStrategy: "skip" })
  return { properties: {}, ...plain(asRow(generated)), type: "object" }
}

const expectation = (schema: Row): string => {
  if (schema.enum)
    return `one of ${asArray(schema.enum)
      .map((value) => JSON.stringify(value))
      .join(", ")}`
  if (schema.type === "integer")
    return `a whole number${schema.maximum === undefined ? "" : ` from ${schema.minimum} to ${schema.maximum}`}`
  return schema.type === "string" ? "text" : `a JSON ${schema.type}`
}

const MOST_FAULTS_SHOWN = 5

const explain = (name: string, schema: Row, error: ParseResult.ParseError): string => {
  const faults = ParseResult.ArrayFormatter.formatErrorSync(error).map(({ _tag, message, path }) => {
    const place = path
      .map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
      .join("")
      .slice(1)
    const at = path.reduce<unknown>(
      (parent, key) => (typeof key === "number" ? asRow(parent).items : asRow(asRow(parent).properties)[String(key)]),
      schema
    )
    if (!isRow(at) || (_tag === "Refinement" && at.type !== "integer"))
      return `${place}: ${printable(message.slice(0, 200))}.`
    const hint = at.description ? ` (${at.description})` : ""
    return `${place} ${_tag === "Missing" ? "is required, and " : ""}must be ${expectation(at)}${hint}.`
  })
  return `${name}: ${[...new Set(faults)].slice(0, MOST_FAULTS_SHOWN).join(" ")}`
}

/** The one decoding step: generous where the meaning is plain, and otherwise a message that says what would work. */
export const decoderFor = <A, I>(
  name: string,
  input: Schema.Schema<A, I>,
  schema: Row = inputSchemaOf(input)
): ((given: unknown) => Checked<A>) => {
  const decode = Schema.decodeUnknownEither(input, { errors: "all" })
  return (given) =>
    Either.flatMap(tidyArguments(schema, given), (tidied) =>
      Either.mapLeft(decode(tidied), (error) => new InvalidParams({ message: explain(name, schema, error) }))
    )
}

export const defineTool = <A, I, R>({ input, run, ...about }: ToolDefinition<A, I, R>): Tool<R> => {
  const inputSchema = inputSchemaOf(input)
  const decode = decoderFor(about.name, input, inputSchema)
  return { ...about, inputSchema, call: (given) => Effect.flatMap(decode(given), run) }
}
