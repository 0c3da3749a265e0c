import type { JsonObject } from "../types.ts"
import { schemaRef } from "./fieldSchema.ts"

export const DEFAULT_PAGE_SIZE = 50
const FILTER_OPERATORS = ["eq", "ne", "lt", "lte", "gt", "gte", "in", "is_null", "contains"]

const query = (name: string, description: string, schema: JsonObject): JsonObject => ({
  name,
  in: "query",
  required: false,
  description,
  schema
})

const header = (name: string, description: string, schema: JsonObject): JsonObject => ({
  name,
  in: "header",
  required: true,
  description,
  schema
})

export const SHARED_PARAMETERS: Readonly<Record<string, JsonObject>> = {
  Cursor: query("cursor", "The next_cursor of the page before.", { type: "string", minLength: 1 }),
  Limit: query("limit", "Rows in a page.", { type: "integer", minimum: 1, maximum: 200, default: DEFAULT_PAGE_SIZE }),
  Sort: query("sort", "Field names joined by commas; a leading minus reverses one.", {
    type: "string",
    pattern: "^-?[a-z][a-z0-9_]*(,-?[a-z][a-z0-9_]*)*$",
    example: "-created_at"
  }),
  Filter: {
    ...query("filter", "Conditions as filter[field][operator]=value. A row must meet them all.", {
      type: "object",
      additionalProperties: {
        type: "object",
        properties: Object.fromEntries(FILTER_OPERATORS.map((operator) => [operator, { type: "string" }])),
        additionalProperties: false
      }
    }),
    style: "deepObject",
    explode: true
  },
  Fields: query("fields", "The fields to return, joined by commas. The key always comes too.", {
    type: "string",
    pattern: "^[a-z][a-z0-9_]*(,[a-z][a-z0-9_]*)*$",
    example: "id,updated_at"
  }),
  IdempotencyKey: header("Idempotency-Key", "Makes a repeat of this request return the first answer.", {
    type: "string",
    minLength: 8,
    maxLength: 255
  }),
  IfMatch: header("If-Match", "The ETag of the row as it was last read.", { type: "string" })
}

export const ARCHIVED_PARAMETER: JsonObject = query("archived", "Archived rows are hidden unless this is given.", {
  type: "string",
  enum: ["include", "only"]
})

export const SHARED_HEADERS: Readonly<Record<string, JsonObject>> = {
  "X-Request-Id": { description: "Names this request in the server's logs.", schema: { type: "string" } },
  "RateLimit-Limit": { description: "Requests allowed in one window.", schema: { type: "integer" } },
  "RateLimit-Remaining": { description: "Requests left in this window.", schema: { type: "integer" } },
  "RateLimit-Reset": { description: "Seconds until this window ends.", schema: { type: "integer" } }
}

const problem = (description: string, schema: JsonObject = schemaRef("Problem")): JsonObject => ({
  description,
  content: { "application/problem+json": { schema } }
})

export const SHARED_RESPONSES: Readonly<Record<string, JsonObject>> = {
  BadRequest: problem("The request could not be read."),
  Unauthorized: problem("The credential is wrong or lacks the scope."),
  NotFound: problem("There is no such row, or the caller may not see it."),
  Conflict: problem("The request clashes with another, or with a stored value."),
  PreconditionFailed: problem("The row has changed since it was read."),
  Unprocessable: problem("A value is invalid, or a rule refuses the request.", {
    oneOf: [schemaRef("RefusalProblem"), schemaRef("ValidationProblem")]
  }),
  PreconditionRequired: problem("If-Match is missing."),
  RateLimited: problem("Too many requests; wait for Retry-After.")
}

export const securitySchemes = (scopes: Iterable<string>): Record<string, JsonObject> => ({
  bearerJwt: { type: "http", scheme: "bearer", bearerFormat: "JWT" },
  apiKey: { type: "http", scheme: "bearer", description: "An organization key or a personal token." },
  oauth2: {
    type: "oauth2",
    flows: {
      authorizationCode: {
        authorizationUrl: "/oauth/authorize",
        tokenUrl: "/oauth/token",
        scopes: Object.fromEntries([...scopes].map((scope) => [scope, `Read and write in the ${scope} group.`]))
      }
    }
  }
})
