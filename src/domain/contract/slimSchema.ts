import { asArray, asRow, isRow, mapValues, type Row, sizeOf } from "../json.ts"

const ONE_SCHEMA = new Set(["items", "additionalProperties", "propertyNames", "not", "if", "then", "else"])
const SCHEMA_LIST = new Set(["anyOf", "oneOf", "allOf", "prefixItems"])
const SCHEMA_MAP = new Set(["properties", "patternProperties"])

/** Applies `f` to a schema's direct subschemas. A property that happens to be called `items` is not a keyword. */
export const mapSubschemas = (schema: Row, f: (subschema: Row, name?: string) => Row): Record<string, unknown> => {
  const mapped = { ...schema }
  for (const keyword in schema) {
    const value = schema[keyword]
    if (ONE_SCHEMA.has(keyword) && isRow(value)) mapped[keyword] = f(value)
    else if (SCHEMA_LIST.has(keyword)) mapped[keyword] = asArray(value).map((branch) => f(asRow(branch)))
    else if (SCHEMA_MAP.has(keyword)) mapped[keyword] = mapValues(asRow(value), (entry, name) => f(asRow(entry), name))
  }
  return mapped
}

const LONGEST_USEFUL_EXAMPLE = 120
const FREE_TEXT_LENGTH = 100
const DEEPEST = 40

// An example helps where the schema leaves the spelling open: codes, states with only a pattern, untyped maps.
const exampleInforms = ({ enum: values, example, format, items, maxLength, pattern, properties }: Row): boolean => {
  if (values || format || properties || items || sizeOf(example) > LONGEST_USEFUL_EXAMPLE) return false
  if (typeof example !== "string") return isRow(example)
  return pattern !== undefined || !(typeof maxLength === "number" && maxLength > FREE_TEXT_LENGTH)
}

export const slimSchema = (schema: unknown, depth = 0): Row => {
  if (!isRow(schema) || depth > DEEPEST) return {}
  const { example, examples: _, ...slim } = mapSubschemas(schema, (child) => slimSchema(child, depth + 1))
  if (example !== undefined && exampleInforms(schema)) slim.example = example
  return slim
}
