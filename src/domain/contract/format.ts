// A digest, as the catalog's cache stores it: lines of JSON. The first is the index. It points at the others, which are
// parsed only when asked for. A cache carries a hash, and is used only by the release that wrote it, so the server takes
// just the types from here and spares start-up the decoding.
import * as Schema from "effect/Schema"

const JsonSchema = Schema.Record({ key: Schema.String, value: Schema.Unknown })
const Texts = Schema.Array(Schema.String)
/** The number of another line. */
const Line = Schema.Int

export const Method = Schema.Literal("GET", "POST", "PATCH", "DELETE")
export type Method = typeof Method.Type

/** What the contract shows about a write, beyond its name. */
export const Mark = Schema.Literal("notMarkedAsXos", "returnsASecret", "writesAnotherModule")
export type Mark = typeof Mark.Type

export const Parameter = Schema.Struct({
  name: Schema.String,
  in: Schema.Literal("path", "query"),
  required: Schema.Boolean,
  description: Schema.optionalWith(Schema.String, { exact: true }),
  schema: JsonSchema
})
export type Parameter = typeof Parameter.Type

export const OperationDetails = Schema.Struct({
  capability: Schema.NullOr(Schema.String),
  /** The table behind the operation, as `app.projects`. */
  table: Schema.NullOr(Schema.String),
  summary: Schema.String,
  description: Schema.String,
  /** The sentence on the resource that opens the description. */
  about: Schema.String,
  /** One that many operations share has a line of its own. */
  parameters: Schema.Array(Schema.Union(Parameter, Line)),
  body: Schema.NullOr(JsonSchema),
  response: Schema.NullOr(JsonSchema),
  /** The status of a success. */
  status: Schema.NullOr(Schema.Int),
  /** The default order of a list, as `sort` spells it. */
  order: Texts
})
export type OperationDetails = typeof OperationDetails.Type

export const DigestIndex = Schema.Struct({
  /** Each one's id, method, path, module and details. */
  operations: Schema.Array(Schema.Tuple(Schema.String, Method, Schema.String, Schema.String, Line)),
  /** Each one's name and content. */
  schemas: Schema.Array(Schema.Tuple(Schema.String, Line)),
  /** What the write policy needs to know of the document: the ids of the few writes that have any mark. */
  marks: Schema.Array(Schema.Tuple(Schema.String, Schema.Array(Mark))),
  /** Paths with an operation that could not be read. The API still routes to them. */
  otherPaths: Texts
})
export type DigestIndex = typeof DigestIndex.Type
