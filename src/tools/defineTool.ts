import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { tidyArguments } from "../domain/arguments.ts"
import type { Checked } from "../domain/checked.ts"
import { asArray, asRow, isRow, type Row } from "../domain/json.ts"
import type { Permissions } from "../domain/settings/options.ts"
import { printable } from "../domain/text.ts"
import { InvalidParams, type ToolError } from "../errors/ToolError.ts"
import type { Writer } from "../layers/Writer.ts"
import { type InputSchema, inputSchemaOf } from "./inputSchema.ts"

export interface Annotations {
  readonly readOnlyHint: boolean
  /** Unless given, what is safest to assume: a tool that writes may overwrite, and may act again when repeated. */
  readonly destructiveHint?: boolean
  readonly idempotentHint?: boolean
  /** False unless given: XOS is all that a tool reaches. */
  readonly openWorldHint?: boolean
}

export interface ToolDefinition<A, I, R> {
  readonly name: string
  /** What a person sees in their client. */
  readonly title?: string
  readonly description: string
  readonly annotations: Annotations
  /** Gives both the advertised JSON Schema and the decoder. */
  readonly input: Schema.Schema<A, I>
  /** The flags without which the tool is not listed. */
  readonly needs?: "--write" | "--write and --allow-delete"
  /** In a host with MCP Apps, its result is shown on the review page. */
  readonly opensPage?: boolean
  /** How to ask for less, said when a result has to be cut. */
  readonly narrowing?: string
  readonly run: (input: A) => Effect.Effect<Row, ToolError, R>
}

/** A tool whose program names the `Writer` cannot be marked read-only. */
type TrueHints<R> = unknown extends R
  ? unknown
  : Writer extends R
    ? { readonly annotations: { readonly readOnlyHint: false } }
    : unknown

export interface Tool<R> extends Omit<ToolDefinition<never, never, R>, "input" | "run"> {
  readonly inputSchema: InputSchema
  readonly call: (given: unknown) => Effect.Effect<Row, ToolError, R>
  /** The tools by which the review page does this tool's job. They are served only with it, and never to the model. */
  readonly pageTools?: ReadonlyArray<Tool<R>>
}

export const isListed = ({ needs }: Tool<unknown>, { allowDelete, write }: Permissions): boolean =>
  needs === undefined || (write.length > 0 && (needs === "--write" || allowDelete))

export const pageToolsOf = <R>(tools: ReadonlyArray<Tool<R>>): ReadonlyArray<Tool<R>> =>
  tools.flatMap(({ pageTools = [] }) => pageTools)

/** A tool as `tools/list` shows it. */
export const listingOf = ({ annotations, description, inputSchema, name, title = name }: Tool<unknown>): Row => {
  const { readOnlyHint } = annotations
  const assumed = { destructiveHint: !readOnlyHint, idempotentHint: readOnlyHint, openWorldHint: false }
  return { name, title, description, inputSchema, annotations: { ...assumed, ...annotations } }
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
  schema: Row = inputSchemaOf(name, input)
): ((given: unknown) => Checked<A>) => {
  const decode = Schema.decodeUnknownEither(input, { errors: "all" })
  return (given) =>
    Either.flatMap(tidyArguments(schema, given), (tidied) =>
      Either.mapLeft(decode(tidied), (error) => new InvalidParams({ message: explain(name, schema, error) }))
    )
}

export const defineTool = <A, I, R>(definition: ToolDefinition<A, I, R> & NoInfer<TrueHints<R>>): Tool<R> => {
  const { input, run, ...about }: ToolDefinition<A, I, R> = definition
  const inputSchema = inputSchemaOf(about.name, input)
  const decode = decoderFor(about.name, input, inputSchema)
  return { ...about, inputSchema, call: (given) => Effect.flatMap(decode(given), run) }
}
