import type { JsonObject } from "../types.ts"
import type { Field } from "./fields.ts"
import { capitalised, singularWords, words } from "./names.ts"

export const schemaRef = (name: string): JsonObject => ({ $ref: `#/components/schemas/${name}` })

const text = (maxLength: number, example: string): JsonObject => ({ type: "string", minLength: 1, maxLength, example })
const matching = (pattern: string, example: string): JsonObject => ({ type: "string", pattern, example })

const SCALARS: Readonly<Record<string, JsonObject>> = {
  uuid: { type: "string", format: "uuid", example: "7c1f0b52-3e9a-4d68-b1c4-52a90e6d3f17" },
  ts: { type: "string", format: "date-time", example: "2027-06-14T13:00:00Z" },
  date: { type: "string", format: "date", example: "2027-06-14" },
  money: { type: "integer", format: "int64", example: 125000 },
  int: { type: "integer", example: 3 },
  number: { type: "number", example: 2.5 },
  quantity: { type: "number", minimum: 0, example: 2.5 },
  historyLimit: { type: "integer", minimum: 1, maximum: 1000, default: 200, example: 200 },
  bool: { type: "boolean", example: true },
  string: { type: "string", example: "Sample" },
  code: text(64, "GENERAL"),
  name: text(300, "Main stage"),
  reason: text(500, "Agreed at the production meeting."),
  text: text(20000, "Use the north gate."),
  cur: matching("^[A-Z]{3}$", "USD"),
  phase: matching("^[A-Z]{3}$", "SCP"),
  dept: matching("^[0-9]{4}$", "4000"),
  urid: matching("^[0-9]{4}(\\.[0-9]{2}){0,2}$", "4000.01.01"),
  slug: matching("^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$", "HARBOR-27"),
  zone: matching("^[A-Za-z_]+(\\/[A-Za-z0-9_+-]+)*$", "America/New_York"),
  urn: matching("^urn:xpms:[a-z0-9_]+:[0-9a-f-]{36}$", "urn:xpms:budgets:7c1f0b52-3e9a-4d68-b1c4-52a90e6d3f17"),
  state: matching("^[A-Z][A-Za-z]*( [A-Za-z]+)*$", "Active"),
  token: matching("^[a-z][a-z_]*$", "general"),
  object: { type: "object", additionalProperties: {}, example: {} },
  json: { example: "Sample" }
}

/** Components that admit null themselves, so that a nullable field refers to them with a bare `$ref`. */
const NULLABLE_COMPONENTS: Readonly<Record<string, JsonObject>> = {
  JurisdictionId: { ...matching("^[A-Z]{2}(-[A-Z0-9]{1,3})?$", "US-FL"), type: ["string", "null"] },
  RegionCode: { ...matching("^[A-Z]{2}(-[A-Z]{2,4}){0,2}$", "NA-SE-MIA"), type: ["string", "null"] },
  UnitCode: { ...text(32, "day"), type: ["string", "null"] },
  ItemId: { ...text(64, "EL-1001"), type: ["string", "null"] },
  RoleCode: { ...text(64, "RIGGER"), type: ["string", "null"] }
}

export const SCALAR_COMPONENTS: Readonly<Record<string, JsonObject>> = {
  ...NULLABLE_COMPONENTS,
  TierCode: matching("^[0-9]{2}$", "02")
}

/** XOS marks no reference. Its prose is a hint, and for these fields the hint is vague or wrong. */
const LOOSE_PROSE: Readonly<Record<string, string>> = {
  owner_party_id: "person or organization that owns the work",
  accountable_party_id: "person or organization that answers for the work",
  predecessor_id: "work that comes first",
  successor_id: "work that follows"
}

const describe = ({ name, target, type }: Field, owner: string): string => {
  if (type === "uuid" && (target !== undefined || name.endsWith("_id"))) {
    const noun = target === undefined ? words(name.slice(0, -3)) : singularWords(target)
    return `Identifier of the ${LOOSE_PROSE[name] ?? noun}.`
  }
  if (type === "money") return `${capitalised(words(name.replace(/_minor$/, "")))} in minor units; null is unpriced.`
  return `${capitalised(words(name))} of the ${owner}.`
}

const valueSchema = (field: Field): JsonObject => {
  const [example] = field.choices
  if (field.type === "enum") return { type: "string", enum: field.choices, example }
  const scalar = SCALARS[field.type]
  if (scalar === undefined) return schemaRef(field.type)
  return example === undefined ? scalar : { ...scalar, example }
}

export const exampleOf = (field: Field): unknown => {
  const { example } = SCALAR_COMPONENTS[field.type] ?? valueSchema(field)
  if (field.array) return example === undefined ? [] : [example]
  return example ?? (field.nullable ? null : {})
}

const orNull = (schema: JsonObject): JsonObject => ({
  ...schema,
  ...(schema.type === undefined ? {} : { type: [schema.type, "null"] }),
  ...(Array.isArray(schema.enum) ? { enum: [...schema.enum, null] } : {})
})

/** Masking shows only in what is read, and an amount that is required on the way in may not be null. */
export const fieldSchema = (field: Field, owner: string, direction: "read" | "write"): JsonObject => {
  const description = describe(field, owner)
  const value = valueSchema(field)
  const nullable = field.nullable && (direction === "read" || !field.required || field.type !== "money")
  if (field.array) return { type: "array", items: value, description, example: exampleOf(field) }
  if (field.maskable && direction === "read") {
    return { anyOf: [{ type: value.type }, schemaRef("Masked"), { type: "null" }], description, example: value.example }
  }
  if (field.type === "RoleCode") return { allOf: [value, { type: ["string", "null"], description }] }
  if (value.$ref === undefined) return { ...(nullable ? orNull(value) : value), description }
  return nullable && !(field.type in NULLABLE_COMPONENTS) ? { anyOf: [value, { type: "null" }] } : value
}
