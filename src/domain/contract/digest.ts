import * as Either from "effect/Either"
import { asArray, asRow, asText, isRow, type Row } from "../json.ts"
import { follow, moduleOf, type RawOperation } from "./document.ts"
import type { DigestIndex, Method, OperationDetails, Parameter } from "./format.ts"
import { marksOf } from "./marks.ts"
import { ownSentences } from "./prose.ts"
import { slimSchema } from "./slimSchema.ts"

/** Raise this whenever a digest gains, loses or reshapes anything, so that cached ones are dropped. */
export const DIGEST_FORMAT = 2

const METHODS: Readonly<Record<string, Method>> = { get: "GET", post: "POST", patch: "PATCH", delete: "DELETE" }
const OPERATION_ID = /^[A-Za-z][\w-]*\.[A-Za-z][\w-]*$/
// Whole segments only, and no dot segments: nothing in a template can move the request off its own route.
const PATH_TEMPLATE = /^(?:\/(?:\{[\w-]+\}|(?!\.+(?:\/|$))[\w.~:@-]+))+$/
// The server sends these headers itself. And every delete is said to go to Trash, though many do not.
const MISLEADING_SENTENCE = /\b(?:If-(?:None-)?Match|Idempotency-Key|ETag)\b|^Soft-deletes\b/i

const jsonSchemaOf = (holder: Row | undefined): Row | null => {
  const media = Object.entries(asRow(holder?.content)).find(([type]) => type.includes("json"))
  return media ? slimSchema(asRow(media[1]).schema) : null
}

const parameterOf = (raw: Row): Parameter | undefined =>
  typeof raw.name === "string" && (raw.in === "path" || raw.in === "query")
    ? {
        name: raw.name,
        in: raw.in,
        required: raw.in === "path" || raw.required === true,
        ...(typeof raw.description === "string" && { description: raw.description }),
        schema: slimSchema(raw.schema)
      }
    : undefined

const orderOf = (extension: Row): ReadonlyArray<string> =>
  asArray(extension.by).map((field) => `${extension.descending === true ? "-" : ""}${asText(field)}`)

interface Found extends RawOperation {
  readonly method: Method
  readonly path: string
  readonly parameters: ReadonlyArray<unknown>
}

const findOperations = (document: Row): { found: ReadonlyArray<Found>; otherPaths: ReadonlyArray<string> } => {
  const found = new Map<string, Found>()
  const otherPaths = new Set<string>()
  for (const [path, entry] of Object.entries(asRow(document.paths))) {
    const item = follow(document, entry) ?? {}
    const before = found.size
    for (const [key, raw] of Object.entries(item)) {
      const method = Object.hasOwn(METHODS, key) ? METHODS[key] : undefined
      if (!method || !isRow(raw)) continue
      const id = asText(raw.operationId)
      const parameters = [...asArray(item.parameters), ...asArray(raw.parameters)]
      if (OPERATION_ID.test(id) && PATH_TEMPLATE.test(path) && !found.has(id)) {
        found.set(id, { id, method, path, raw, parameters })
      }
    }
    if (found.size === before) otherPaths.add(path)
  }
  return { found: [...found.values()], otherPaths: [...otherPaths] }
}

/** Reduces an OpenAPI document to what the server uses. An operation that cannot be read is left out alone. */
export const digest = (document: unknown): Either.Either<string, string> => {
  if (!isRow(document) || !isRow(document.paths)) return Either.left("it is not an OpenAPI document")
  const { found, otherPaths } = findOperations(document)
  if (found.length === 0) return Either.left("it lists no XOS operations")
  if (found.filter(({ raw }) => asText(raw["x-xos-capability"]) !== "").length < found.length / 2) {
    return Either.left("it describes another API: its operations lack XOS's x-xos-capability")
  }

  const lines = [""]
  const addLine = (value: unknown): number => lines.push(JSON.stringify(value)) - 1
  const sharedLines = new Map<Row, number>()
  const readParameter = (entry: unknown): ReadonlyArray<Parameter | number> => {
    const raw = follow(document, entry) ?? {}
    const known = sharedLines.get(raw)
    if (known !== undefined) return [known]
    const parameter = parameterOf(raw)
    if (!parameter) return []
    if (raw === entry) return [parameter]
    const line = addLine(parameter)
    sharedLines.set(raw, line)
    return [line]
  }

  const sentences = ownSentences(found.map(({ id, raw }) => ({ id, description: asText(raw.description) })))
  const operations = found.map(({ id, method, parameters, path, raw }, index) => {
    const responses = asRow(raw.responses)
    const success = Object.keys(responses).find((status) => status.startsWith("2"))
    const useful = (sentences[index] ?? []).filter((sentence) => !MISLEADING_SENTENCE.test(sentence))
    const details: OperationDetails = {
      capability: asText(raw["x-xos-capability"]) || null,
      table: asText(raw["x-xos-table"]) || null,
      summary: asText(raw.summary),
      description: useful.join(" "),
      about: useful[0] ?? "",
      parameters: parameters.flatMap(readParameter),
      body: raw.requestBody ? (jsonSchemaOf(follow(document, raw.requestBody)) ?? {}) : null,
      response: success ? jsonSchemaOf(follow(document, responses[success])) : null,
      status: Number(success) || null,
      order: orderOf(asRow(raw["x-xos-order"]))
    }
    return [id, method, path, moduleOf(raw), addLine(details)] as const
  })
  const schemas = Object.entries(asRow(asRow(document.components).schemas)).map(
    ([name, schema]) => [name, addLine(slimSchema(schema))] as const
  )
  lines[0] = JSON.stringify({ operations, schemas, marks: marksOf(document, found), otherPaths } satisfies DigestIndex)
  return Either.right(lines.join("\n"))
}
