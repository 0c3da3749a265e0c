import type { JsonObject } from "../types.ts"
import { exampleOf, fieldSchema, SCALAR_COMPONENTS, schemaRef } from "./fieldSchema.ts"
import { type Field, type FieldNotation, parseFields } from "./fields.ts"
import type { Operation, Resource } from "./model.ts"
import { pascalCase } from "./names.ts"

export type Schemas = Record<string, JsonObject>

/** A component by name, with an example of it for the operation to show. */
export interface Payload {
  readonly name: string
  readonly example: unknown
}

const BULK_ROWS_MAX = 500

const objectSchema = (
  fields: ReadonlyArray<Field>,
  noun: string,
  use: "read" | "create" | "update"
): JsonObject & { properties: JsonObject } => {
  const direction = use === "read" ? "read" : "write"
  const required = fields.filter((field) => use === "read" || (use === "create" && field.required))
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field, noun, direction)])),
    ...(required.length > 0 ? { required: required.map((field) => field.name) } : {})
  }
}

const readable = (noun: string, fields: FieldNotation) => objectSchema(parseFields(fields), noun, "read")
const writable = (noun: string, fields: FieldNotation) => objectSchema(parseFields(fields), noun, "create")

const PROBLEM: FieldNotation = { type: "string", title: "string", status: "int", detail: "string", instance: "string" }

export const sharedSchemas = (): Schemas => ({
  ...SCALAR_COMPONENTS,
  Masked: {
    type: "object",
    description: "Stands in for a value that the caller may not read.",
    properties: { masked: { type: "boolean", enum: [true] }, reason: { type: "string" } },
    required: ["masked", "reason"]
  },
  MoneyTotal: readable("total", { total_minor: "money?", currency: "cur", unpriced_count: "int" }),
  Problem: readable("problem", PROBLEM),
  ValidationError: readable("error", { pointer: "string", detail: "string" }),
  ValidationProblem: readable("problem", { ...PROBLEM, errors: "ValidationError[]" }),
  RefusalProblem: writable("refusal", {
    ...PROBLEM,
    refusal: "enum(REFUSE|NO_ANSWER|UNRATIFIED) R",
    reason: "string R",
    rule: "string c"
  }),
  FieldChange: readable("change", { field: "string", old_value: "json", new_value: "json", masked: "bool" }),
  FieldHistoryEvent: readable("event", {
    event_id: "uuid",
    changed_at: "ts",
    actor_person_id: "uuid?",
    actor_name: "name?",
    operation: "enum(insert|update|delete)",
    changes: "FieldChange[]"
  }),
  BulkRefusal: readable("refusal", { id: "uuid", rule: "string", message: "string" }),
  BulkResult: readable("bulk change", {
    preview: "bool",
    committed: "bool",
    changed: "int",
    unchanged: "int",
    refused: "BulkRefusal[]",
    inverse: "object[]"
  }),
  ReceivedGoods: writable("delivery", {
    po_line_id: "uuid R",
    quantity: "quantity R",
    asset_tags: "code[] c",
    venue_id: "uuid c",
    condition_enum_id: "code c"
  }),
  ReturnedGoods: writable("return", {
    receipt_line_id: "uuid R",
    quantity: "quantity R",
    asset_unit_ids: "uuid[] c",
    venue_id: "uuid c"
  }),
  AutomationAction: writable("action", {
    type: "enum(create_task|update_status|assign|add_comment|notify|call_webhook) R",
    settings: "object c"
  }),
  AutomationCondition: {
    description: "One comparison, or a group of further conditions.",
    oneOf: [
      writable("comparison", { field: "code R", operator: "enum(eq|ne|lt|gt) R", value: "json R" }),
      writable("group", { match: "enum(all|any) R", conditions: "AutomationCondition[] R" })
    ]
  }
})

const addObject = (
  schemas: Schemas,
  name: string,
  fields: ReadonlyArray<Field>,
  noun: string,
  use: "read" | "create" | "update"
): Payload => {
  schemas[name] ??= objectSchema(fields, noun, use)
  const required = fields.filter((field) => field.required)
  const shown = use === "read" ? fields : required.length > 0 ? required : fields.slice(0, 1)
  return { name, example: Object.fromEntries(shown.map((field) => [field.name, exampleOf(field)])) }
}

const addPage = (schemas: Schemas, row: Payload): Payload => {
  const name = `${row.name}Page`
  schemas[name] ??= {
    type: "object",
    properties: {
      data: { type: "array", items: schemaRef(row.name) },
      next_cursor: { type: ["string", "null"], description: "Null on the last page.", example: null }
    },
    required: ["data", "next_cursor"]
  }
  return { name, example: { data: [row.example], next_cursor: null } }
}

const addBulkRequest = (schemas: Schemas, { bulkFields, fields, noun, schemaName }: Resource): Payload => {
  const settable = bulkFields ? parseFields(bulkFields) : [...fields.values()].filter((field) => field.updatable)
  const values = schemaRef(`${schemaName}BulkValues`)
  const row = writable(noun, { id: "uuid R" })
  const request = writable("bulk change", { reason: "reason c" })
  const items = { ...row, properties: { ...row.properties, set: values, expect: values }, required: ["id", "set"] }
  const name = `${schemaName}BulkRequest`
  schemas[`${schemaName}BulkValues`] ??= { ...objectSchema(settable, noun, "update"), additionalProperties: false }
  schemas[name] ??= {
    ...request,
    properties: { rows: { type: "array", items, minItems: 1, maxItems: BULK_ROWS_MAX }, ...request.properties },
    required: ["rows"]
  }
  const [id] = parseFields({ id: "uuid" }).map(exampleOf)
  return { name, example: { rows: [{ id, set: {} }] } }
}

/** Adds the components that an operation's body needs, and names the outermost. */
export const addRequestSchema = (schemas: Schemas, { action, resource, verb }: Operation): Payload | undefined => {
  const { noun, schemaName } = resource
  const fields = [...resource.fields.values()]
  if (action === undefined && verb === "create") {
    const creatable = fields.filter((field) => field.creatable)
    return addObject(schemas, `${schemaName}Create`, creatable, noun, "create")
  }
  if (action === undefined && verb === "update") {
    const updatable = fields.filter((field) => field.updatable)
    return addObject(schemas, `${schemaName}Update`, updatable, noun, "update")
  }
  if (action?.body === undefined) return undefined
  if (action.body === "bulk") return addBulkRequest(schemas, resource)
  const name = verb === "create" ? `${schemaName}Create` : `${schemaName}${pascalCase(verb)}Request`
  return addObject(schemas, name, parseFields(action.body), "request", "create")
}

/** Adds the components that an operation's success needs, and names the outermost. */
export const addResponseSchema = (schemas: Schemas, operation: Operation): Payload | undefined => {
  const { action, resource, status, verb } = operation
  if (status === 204) return undefined
  const { noun, schemaName } = resource
  const reply = action?.reply
  const payload =
    reply === undefined
      ? addObject(schemas, schemaName, [...resource.fields.values()], noun, "read")
      : typeof reply === "string"
        ? { name: reply, example: {} }
        : addObject(schemas, `${schemaName}${pascalCase(verb)}Result`, parseFields(reply), "result", "read")
  return action?.pageShaped || (action === undefined && verb === "list") ? addPage(schemas, payload) : payload
}
