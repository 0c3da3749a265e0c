import type { JsonObject, OpenApiDocument } from "../types.ts"
import {
  ARCHIVED_PARAMETER,
  SHARED_HEADERS,
  SHARED_PARAMETERS,
  SHARED_RESPONSES,
  securitySchemes
} from "./components.ts"
import { fieldSchema, schemaRef } from "./fieldSchema.ts"
import { type Field, parseFields } from "./fields.ts"
import { isStandard, type Operation, pathField, type Resource } from "./model.ts"
import { capitalised, pathParameters } from "./names.ts"
import { addRequestSchema, addResponseSchema, type Payload, type Schemas, sharedSchemas } from "./schemas.ts"

const BOILERPLATE: Readonly<Record<string, string>> = {
  GET: "Only what the caller may see is returned.",
  POST: "Send an Idempotency-Key; repeating it within a day returns the first answer.",
  PATCH: "Send the row's ETag as If-Match. Fields that are left out keep their values.",
  DELETE: "The row goes to the Trash, where it stays until it expires."
}

const SUCCESS_HEADERS = Object.fromEntries(
  Object.keys(SHARED_HEADERS).map((name) => [name, { $ref: `#/components/headers/${name}` }])
)

const inlineParameter = (field: Field, location: "path" | "query", noun: string): JsonObject => {
  const { description, ...schema } = fieldSchema(field, noun, "write")
  return { name: field.name, in: location, required: location === "path" || field.required, description, schema }
}

const sharedParameterNames = (operation: Operation): Array<string> => {
  if (isStandard(operation, "list")) return ["Cursor", "Limit", "Sort", "Filter", "Fields"]
  if (isStandard(operation, "get")) return ["Fields"]
  if (operation.method === "POST") return ["IdempotencyKey"]
  return operation.method === "PATCH" ? ["IfMatch"] : []
}

const parametersOf = (operation: Operation): Array<JsonObject> => {
  const { action, path, resource } = operation
  return [
    ...pathParameters(path).map((name) => inlineParameter(pathField(resource, name), "path", resource.noun)),
    ...sharedParameterNames(operation).map((name) => ({ $ref: `#/components/parameters/${name}` })),
    ...(isStandard(operation, "list") && resource.archivable ? [ARCHIVED_PARAMETER] : []),
    ...parseFields(action?.query ?? {}).map((field) => inlineParameter(field, "query", "request"))
  ]
}

const errorResponses = ({ method, path }: Operation): JsonObject => {
  const names = {
    400: "BadRequest",
    401: "Unauthorized",
    ...(path.includes("{") ? { 404: "NotFound" } : {}),
    ...(method === "POST" ? { 409: "Conflict" } : {}),
    ...(method === "PATCH" ? { 412: "PreconditionFailed", 428: "PreconditionRequired" } : {}),
    422: "Unprocessable",
    429: "RateLimited"
  }
  return Object.fromEntries(
    Object.entries(names).map(([status, name]) => [status, { $ref: `#/components/responses/${name}` }])
  )
}

const jsonContent = ({ example, name }: Payload): JsonObject => ({
  content: { "application/json": { schema: schemaRef(name), example } }
})

const orderOf = ({ fields, order }: Resource): JsonObject => {
  const by = order.replace(/^-/, "")
  return { by: [by], numeric: fields.get(by)?.type === "int", ...(by === order ? {} : { descending: true }) }
}

const summaryOf = ({ action, resource, verb }: Operation): string =>
  action?.summary ?? (verb === "list" ? `List ${resource.noun} rows` : `${capitalised(verb)} one ${resource.noun} row`)

const operationObject = (schemas: Schemas, operation: Operation): JsonObject => {
  const { capability, method, resource } = operation
  const request = addRequestSchema(schemas, operation)
  const response = addResponseSchema(schemas, operation)
  return {
    operationId: operation.id,
    tags: [operation.module],
    summary: summaryOf(operation),
    description: `${resource.about} ${BOILERPLATE[method]} Needs the capability ${capability}.`,
    security: [{ bearerJwt: [] }, { apiKey: [] }, { oauth2: [operation.scope] }],
    "x-xos-capability": capability,
    "x-xos-table": `app.${resource.table}`,
    ...(isStandard(operation, "list") ? { "x-xos-order": orderOf(resource) } : {}),
    parameters: parametersOf(operation),
    ...(request && { requestBody: { required: true, ...jsonContent(request) } }),
    responses: {
      [operation.status]: { description: "Success.", headers: SUCCESS_HEADERS, ...(response && jsonContent(response)) },
      ...errorResponses(operation)
    }
  }
}

export const buildDocument = (operations: ReadonlyArray<Operation>): OpenApiDocument => {
  const schemas = sharedSchemas()
  const paths: OpenApiDocument["paths"] = {}
  for (const operation of operations) {
    const { method, path } = operation
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationObject(schemas, operation) }
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "XOS sandbox",
      version: "1.0.0-sandbox",
      description: "An independent, in-memory stand-in for the XOS API. Every row in it is invented."
    },
    servers: [{ url: "/v1" }],
    tags: [...new Set(operations.map((operation) => operation.module))].map((name) => ({ name })),
    components: {
      schemas,
      parameters: SHARED_PARAMETERS,
      headers: SHARED_HEADERS,
      responses: SHARED_RESPONSES,
      securitySchemes: securitySchemes(new Set(operations.map((operation) => operation.scope)))
    },
    paths,
    webhooks: {}
  }
}
