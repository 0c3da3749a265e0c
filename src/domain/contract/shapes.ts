import { asArray, asRow, asText, isRow, type Row } from "../json.ts"
import { type Contract, memoise, type Operation } from "./Contract.ts"

/** Every schema that a value may have to satisfy: references followed, unions and intersections opened. */
export const branchesOf = (contract: Contract, schema: Row, seen = new Set<string>()): ReadonlyArray<Row> => {
  const nested = [schema.anyOf, schema.oneOf, schema.allOf].flatMap(asArray).map(asRow)
  if (typeof schema.$ref === "string" && !seen.has(schema.$ref)) {
    seen.add(schema.$ref)
    nested.push(contract.schema(schema.$ref))
  }
  return [schema, ...nested.flatMap((branch) => branchesOf(contract, branch, seen))]
}

export interface ObjectShape {
  readonly properties: ReadonlyMap<string, Row>
  /** Names beyond `properties` are allowed: a map, or a schema that says nothing. */
  readonly open: boolean
}

export const objectShape = (contract: Contract, schema: Row): ObjectShape => {
  const branches = branchesOf(contract, schema)
  const properties = new Map<string, Row>()
  for (const branch of branches) {
    for (const [name, property] of Object.entries(asRow(branch.properties))) {
      const other = properties.get(name)
      properties.set(name, other ? { anyOf: [other, property] } : asRow(property))
    }
  }
  const closed = branches.some((branch) => isRow(branch.properties) || branch.additionalProperties === false)
  const takesMore = branches.some((branch) => branch.additionalProperties || branch.patternProperties)
  return { properties, open: !closed || takesMore }
}

export const itemsOf = (contract: Contract, schema: Row): Row | undefined => {
  const items = branchesOf(contract, schema)
    .map((branch) => branch.items)
    .filter(isRow)
  return items.length > 1 ? { anyOf: items } : items[0]
}

export type FieldKind = "number" | "instant" | "date" | "uuid" | "text" | "boolean" | "array" | "other"

export interface Field {
  readonly name: string
  readonly kind: FieldKind
  readonly nullable: boolean
  readonly maskable: boolean
}

const KIND_OF_FORMAT = new Map<unknown, FieldKind>([
  ["date-time", "instant"],
  ["date", "date"],
  ["uuid", "uuid"]
])
const KIND_OF_TYPE = new Map<unknown, FieldKind>([
  ["integer", "number"],
  ["number", "number"],
  ["string", "text"],
  ["boolean", "boolean"],
  ["array", "array"]
])

const fieldOf = (contract: Contract, name: string, schema: Row): Field => {
  const branches = branchesOf(contract, schema)
  const types = branches.flatMap((branch) => branch.type ?? [])
  const kinds = [
    ...branches.map(({ format }) => KIND_OF_FORMAT.get(format)),
    ...types.map((type) => KIND_OF_TYPE.get(type))
  ]
  return {
    name,
    kind: kinds.find((kind) => kind !== undefined) ?? "other",
    nullable: types.length === 0 || types.includes("null") || branches.some((branch) => branch.nullable === true),
    maskable: branches.some(({ $ref, properties }) => asText($ref).endsWith("/Masked") || "masked" in asRow(properties))
  }
}

export interface RowShape {
  readonly fields: ReadonlyMap<string, Field>
  readonly open: boolean
}

/** The schema of one row of a page-shaped reply; undefined if the reply is not a page. */
export const pageRowSchema = ({ contract, details }: Operation): Row | undefined => {
  const { properties } = objectShape(contract, details.response ?? {})
  const data = properties.get("data")
  return data && properties.has("next_cursor") ? itemsOf(contract, data) : undefined
}

/** The fields of what an operation returns; for a page, of one row. */
export const rowShape: (operation: Operation) => RowShape = memoise((operation: Operation) => {
  const { contract, details } = operation
  const { open, properties } = objectShape(contract, pageRowSchema(operation) ?? details.response ?? {})
  return { open, fields: new Map([...properties].map(([name, schema]) => [name, fieldOf(contract, name, schema)])) }
})

/** The fields of a resource's own rows, from any of its operations. */
export const resourceShape = (operation: Operation): RowShape =>
  rowShape(operation.sibling("get", "GET") ?? operation.sibling("list", "GET") ?? operation)

/** The field that tells a resource's rows apart. Some have none. */
export const keyOf = (operation: Operation): string | undefined => {
  const { fields } = resourceShape(operation)
  return [operation.sibling("get", "GET")?.pathNames.at(-1), "id"].find((name) => name && fields.has(name))
}

/** The read of the one row that a write is aimed at, if it is aimed at one. */
export const rowReaderOf = (write: Operation): Operation | undefined => {
  const get = write.sibling("get", "GET")
  const aimsAtRow = get?.pathNames.length && `${write.path}/`.startsWith(`${get.path}/`)
  return aimsAtRow ? get : undefined
}
