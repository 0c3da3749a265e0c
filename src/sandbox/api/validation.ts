import { type OutputUnit, Validator } from "@cfworker/json-schema"
import * as Either from "effect/Either"
import type { Operation } from "../contract/model.ts"
import type { Route } from "../contract/router.ts"
import type { JsonObject, OpenApiDocument, SeenRequest } from "../types.ts"
import { badRequest, type InvalidValue, invalid, type Problem } from "./problems.ts"

/** A request's values once they have met the document, without the names that it does not declare. */
export interface Input {
  readonly params: JsonObject
  readonly query: JsonObject
  readonly body: JsonObject
}

interface Parameter {
  readonly $ref?: string
  readonly name: string
  readonly in: "path" | "query" | "header"
  readonly required: boolean
  readonly schema: JsonObject
}

interface DocumentedOperation {
  readonly parameters: ReadonlyArray<Parameter>
  readonly requestBody?: { content: { "application/json": { schema: { $ref: string } } } }
}

interface Rules {
  readonly parameters: ReadonlyArray<Parameter>
  /** Undefined when the operation declares no body. */
  readonly bodyNames: ReadonlySet<string> | undefined
  readonly validator: Validator
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value)

const lastSegment = (ref: string): string => ref.slice(ref.lastIndexOf("/") + 1)

/** The validator indexes and marks everything it is handed, so it gets a private copy of only what `root` reaches. */
const selfContained = (root: JsonObject, schemas: Readonly<Record<string, JsonObject>>): JsonObject => {
  const reached = new Set<string>()
  const copy = (schema: unknown): JsonObject =>
    JSON.parse(JSON.stringify(schema), (key, value) => {
      if (key !== "$ref") return key === "example" ? undefined : value
      reached.add(lastSegment(value))
      return `#/$defs/${lastSegment(value)}`
    })
  const $defs: JsonObject = {}
  const copied = copy(root)
  for (const name of reached) $defs[name] = copy(schemas[name])
  return { ...copied, $defs }
}

const group = (parameters: ReadonlyArray<Parameter>, location: Parameter["in"]): JsonObject => {
  const here = parameters.filter((parameter) => parameter.in === location)
  return {
    properties: Object.fromEntries(here.map(({ name, schema }) => [name, schema])),
    // A missing header has a status of its own.
    required: here.filter(({ required }) => required && location !== "header").map(({ name }) => name)
  }
}

const compile = ({ components, paths }: OpenApiDocument, { method, path }: Operation): Rules => {
  // The document is the sandbox's own, so its shape is known.
  const documented = paths[path]?.[method.toLowerCase()] as unknown as DocumentedOperation
  const parameters = documented.parameters.map((parameter) =>
    parameter.$ref ? (components.parameters[lastSegment(parameter.$ref)] as unknown as Parameter) : parameter
  )
  const body = documented.requestBody?.content["application/json"].schema
  const properties = {
    params: group(parameters, "path"),
    query: group(parameters, "query"),
    headers: group(parameters, "header"),
    ...(body && { body })
  }
  return {
    parameters,
    bodyNames: body && new Set(Object.keys(components.schemas[lastSegment(body.$ref)]?.properties ?? {})),
    validator: new Validator(selfContained({ properties }, components.schemas), "2020-12", false)
  }
}

const compiled = new WeakMap<Operation, Rules>()

const FILTER_NAME = /^filter(?:\[([^\]]*)\])?(?:\[([^\]]*)\])?(.*)$/

/** The last of a repeated field and operator wins. What is not `filter[field][op]` is kept in a shape that fails. */
const readFilter = (search: URLSearchParams): unknown => {
  const filter = new Map<string, unknown>()
  for (const [name, value] of search) {
    if (name === "filter") return value
    const [, field, operator, rest] = FILTER_NAME.exec(name) ?? []
    if (field === undefined) continue
    const others = filter.get(field) ?? {}
    filter.set(
      field,
      operator !== undefined && rest === "" && isObject(others) ? { ...others, [operator]: value } : value
    )
  }
  return Object.fromEntries(filter)
}

const readParameters = (
  parameters: ReadonlyArray<Parameter>,
  location: Parameter["in"],
  read: (name: string) => unknown
): JsonObject => {
  const values: JsonObject = {}
  for (const parameter of parameters) {
    const value = parameter.in === location ? (read(parameter.name) ?? parameter.schema.default) : undefined
    if (value === undefined) continue
    if (parameter.schema.format === "uuid") values[parameter.name] = String(value).toLowerCase()
    else if (parameter.schema.type === "integer" && /^-?\d+$/.test(String(value)))
      values[parameter.name] = Number(value)
    else values[parameter.name] = value
  }
  return values
}

/** The validator also reports each enclosing schema of a bad value; only the innermost complaints help. */
const toInvalidValues = (units: ReadonlyArray<OutputUnit>): Array<InvalidValue> => {
  const byPointer = new Map<string, string>()
  for (const { error, instanceLocation, keyword } of units) {
    if (["properties", "additionalProperties", "items", "$ref", "allOf", "anyOf", "oneOf"].includes(keyword)) continue
    const missing = keyword === "required" ? `/${/"(.*)"/.exec(error)?.[1]}` : ""
    const pointer = decodeURIComponent(instanceLocation).replace(/^#(\/body)?/, "") + missing
    const detail = keyword === "required" ? "Required." : keyword === "false" ? "Not a known name." : error
    if (!byPointer.has(pointer)) byPointer.set(pointer, detail)
  }
  return [...byPointer].map(([pointer, detail]) => ({ pointer, detail }))
}

/** The parts of a request that only the transport knows. */
export interface Received {
  readonly search: URLSearchParams
  readonly headers: SeenRequest["headers"]
  /** Undefined when the body is absent or not JSON. */
  readonly json: unknown
}

export const validate = (
  document: OpenApiDocument,
  { operation, params: pathValues }: Route,
  { headers: sentHeaders, json, search }: Received
): Either.Either<Input, Problem> => {
  const rules = compiled.get(operation) ?? compile(document, operation)
  compiled.set(operation, rules)
  const { bodyNames, parameters, validator } = rules

  if (operation.method === "POST" && sentHeaders["idempotency-key"] === undefined) {
    return Either.left(badRequest("Every POST needs an Idempotency-Key header."))
  }
  if (bodyNames !== undefined && !/^application\/json\s*(;|$)/i.test(sentHeaders["content-type"] ?? "")) {
    return Either.left(badRequest("The body must be sent as application/json."))
  }
  if (bodyNames !== undefined && json === undefined) return Either.left(badRequest("The body is not valid JSON."))

  const params = readParameters(parameters, "path", (name) => pathValues[name])
  const query = readParameters(parameters, "query", (name) =>
    name === "filter" ? readFilter(search) : search.get(name)
  )
  const headers = readParameters(parameters, "header", (name) => sentHeaders[name.toLowerCase()])
  const { errors, valid } = validator.validate({ params, query, headers, ...(bodyNames && { body: json }) })
  if (!valid) return Either.left(invalid(toInvalidValues(errors)))

  const declared = isObject(json) ? Object.entries(json).filter(([name]) => bodyNames?.has(name)) : []
  // A copy, so that stored rows share nothing with the recorded request.
  return Either.right({ params, query, body: structuredClone(Object.fromEntries(declared)) })
}
