// The arguments that several tools share. Their descriptions are paid for in every conversation, so they are short.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MOST_MEMBERS } from "../domain/arguments.ts"
import type { BadArguments } from "../domain/checked.ts"
import type { Operation } from "../domain/contract/Contract.ts"
import type { Method } from "../domain/contract/format.ts"
import { type StandardVerb, standardOperation, toolFor } from "../domain/contract/routes.ts"
import { isRow, type Row } from "../domain/json.ts"
import { splitList } from "../domain/text.ts"
import { itemsIn } from "../domain/values/read.ts"
import { type ContractUnavailable, InvalidParams } from "../errors/ToolError.ts"
import { Catalog } from "../layers/Catalog.ts"

const advertised = (schema: Row, description: string | undefined): { jsonSchema: Row } => ({
  jsonSchema: { ...schema, ...(description !== undefined && { description }) }
})

/** Text whose surrounding spaces mean nothing. */
export const text = (description?: string): Schema.Schema<string> =>
  Schema.transform(Schema.String, Schema.String, {
    decode: (given) => given.trim(),
    encode: (given) => given
  }).annotations(advertised({ type: "string" }, description))

/** Text that goes into a header. It is judged as it came, so that a line break is refused and not trimmed away. */
export const headerText = (description: string): Schema.Schema<string> => Schema.String.annotations({ description })

export const object = (description?: string): Schema.Schema<Row> =>
  Schema.declare(isRow).annotations(advertised({ type: "object" }, description))

export const wholeNumber = (minimum: number, maximum: number, description: string): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter((value) => Number.isInteger(value) && value >= minimum && value <= maximum)
  ).annotations(advertised({ type: "integer", minimum, maximum }, description))

const namesIn = (given: string): ReadonlyArray<string> =>
  (itemsIn(given) ?? [given]).flatMap((item) => splitList(String(item)))

/** Advertised as comma-separated text; an array of the same items means the same. */
export const commaList = (description?: string): Schema.Schema<ReadonlyArray<string>, string | ReadonlyArray<string>> =>
  Schema.transform(Schema.Union(Schema.String, Schema.Array(Schema.String)), Schema.Array(Schema.String), {
    decode: (given) => [given].flat().flatMap(namesIn),
    encode: (items) => items
  })
    .pipe(Schema.filter((items) => items.length <= MOST_MEMBERS || `has more than ${MOST_MEMBERS} items`))
    .annotations(advertised({ type: "string" }, description))

export const Archived: Schema.optional<Schema.Literal<["include", "only"]>> = Schema.optional(
  Schema.Literal("include", "only")
)
export const TimeZone: Schema.optional<Schema.Schema<string>> = Schema.optional(text())
export const Id: Schema.optional<Schema.Schema<string>> = Schema.optional(text())
export const Path: Schema.optional<Schema.Schema<Row>> = Schema.optional(object("Path parameters by name"))
export const IdempotencyKey: Schema.optional<Schema.Schema<string>> = Schema.optional(
  headerText("8-255 characters; within 24 hours, a repeat with the same key does not act twice")
)

type Found = Effect.Effect<Operation, BadArguments | ContractUnavailable, Catalog>

export const findStandard = (resource: string, verb: StandardVerb): Found =>
  Effect.flatMap(Catalog, ({ contract }) => contract).pipe(
    Effect.flatMap((contract) => contract.findResource(resource)),
    Effect.flatMap((found) => standardOperation(found, verb))
  )

export const findOperation = (id: string, method?: Method): Found =>
  Effect.flatMap(Catalog, ({ contract }) => contract).pipe(
    Effect.flatMap((contract) => contract.findOperation(id)),
    Effect.filterOrFail(
      (operation) => method === undefined || operation.method === method,
      (operation) =>
        new InvalidParams({
          message: `${operation.id} is a ${operation.method}, and this tool sends only ${method}. Use ${toolFor(operation)}.`
        })
    )
  )
