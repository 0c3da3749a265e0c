import * as Either from "effect/Either"
import { asArray, asRow, asText, isRow, type Row } from "../json.ts"
import { listFields } from "../xos/lists.ts"
import { knownValues } from "../xos/states.ts"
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
  /** Known to be worked out after XOS's own query, which therefore cannot filter or sort by it. */
  readonly derived: boolean
  /** A number with no fraction. */
  readonly whole: boolean
  /** All the values of a text field, where the contract lists them. */
  readonly choices: ReadonlyArray<string> | undefined
  /** The values that it is known to hold, from the contract or from XOS's source. Without `choices` there may be more. */
  readonly knownChoices: ReadonlyArray<string> | undefined
  readonly pattern: RegExp | undefined
  /** For a list: the type of its items, under the same name. */
  readonly item: Field | undefined
  readonly schema: Row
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

export const compilePattern = (pattern: unknown): RegExp | undefined =>
  typeof pattern === "string" ? Either.getOrUndefined(Either.try(() => new RegExp(pattern, "u"))) : undefined

/** A property of an operation's rows or body. */
export const fieldOf = (operation: Operation, name: string, schema: Row, isItem = false): Field => {
  const { contract, resource } = operation
  const branches = branchesOf(contract, schema)
  const types = branches.flatMap((branch) => branch.type ?? [])
  const maskable = branches.some(
    ({ $ref, properties }) => asText($ref).endsWith("/Masked") || "masked" in asRow(properties)
  )
  const kinds = new Set(types.flatMap((type) => KIND_OF_TYPE.get(type) ?? []))
  // A value that may be of several types has none that it could be read by.
  const isMixed = kinds.size > 1 || (types.includes("object") && !maskable)
  const formatted = branches.flatMap(({ format }) => KIND_OF_FORMAT.get(format) ?? [])
  const kind = isMixed ? "other" : ([...formatted, ...kinds][0] ?? "other")
  const choices = branches.flatMap((branch) => asArray(branch.enum)).filter((choice) => typeof choice === "string")
  const isClosed = branches.every((branch) => branch.enum || ![branch.type].flat().includes("string"))
  const items = kind === "array" && !isItem ? (itemsOf(contract, schema) ?? {}) : undefined
  return {
    name,
    kind,
    nullable: types.length === 0 || types.includes("null") || branches.some((branch) => branch.nullable === true),
    maskable,
    derived: listFields(resource, "derived").includes(name),
    whole: types.includes("integer") && !types.includes("number"),
    choices: isClosed && choices.length > 0 ? choices : undefined,
    knownChoices: choices.length > 0 ? choices : knownValues(resource, name),
    pattern: kind === "text" ? compilePattern(branches.find(({ pattern }) => pattern)?.pattern) : undefined,
    item: items && fieldOf(operation, name, items, true),
    schema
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

const shapesOf = memoise((operation: Operation) =>
  memoise((schema: Row): RowShape => {
    const { open, properties } = objectShape(operation.contract, schema)
    return { open, fields: new Map([...properties].map(([name, own]) => [name, fieldOf(operation, name, own)])) }
  })
)

/** The fields of what an operation returns; for a page, of one row. */
export const rowShape: (operation: Operation) => RowShape = memoise((operation: Operation) =>
  shapesOf(operation)(pageRowSchema(operation) ?? operation.details.response ?? {})
)

export const bodyShape = (operation: Operation): RowShape => shapesOf(operation)(operation.details.body ?? {})

/** The members of a field that holds an object. */
export const membersOf = (operation: Operation, { kind, schema }: Field): RowShape =>
  kind === "other" ? shapesOf(operation)(schema) : { open: false, fields: new Map() }

/** The fields of a resource's own rows, from any of its operations. */
export const resourceShape = (operation: Operation): RowShape =>
  rowShape(operation.sibling("get", "GET") ?? operation.sibling("list", "GET") ?? operation)

/** The field that tells a resource's rows apart. Some have none. */
export const keyOf: (operation: Operation) => string | undefined = memoise((operation: Operation) => {
  const { fields } = resourceShape(operation)
  return [operation.sibling("get", "GET")?.pathNames.at(-1), "id"].find((name) => name && fields.has(name))
})

/** The key, and the times that XOS's database sets on every row. Any other field may be null, whatever the contract says. */
export const isNeverNull = (operation: Operation, name: string): boolean =>
  name === "created_at" || name === "updated_at" || name === keyOf(operation)

/** The read of the one row that a write is aimed at, if it is aimed at one. */
export const rowReaderOf = (write: Operation): Operation | undefined => {
  const get = write.sibling("get", "GET")
  const aimsAtRow = get?.pathNames.length && `${write.path}/`.startsWith(`${get.path}/`)
  return aimsAtRow ? get : undefined
}
