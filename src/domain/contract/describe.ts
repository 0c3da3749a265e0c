import { asArray, asRow, asText, isRow, omit, type Row } from "../json.ts"
import { referenceOf } from "../query/references.ts"
import { words } from "../text.ts"
import { type Contract, type Operation, schemaName } from "./Contract.ts"
import { pageRowSchema, rowShape } from "./shapes.ts"
import { mapSubschemas } from "./slimSchema.ts"

const FILLER = new Set(["a", "an", "the", "of", "this", "its", "s", "row", "id", "identifier", "unique"])
// Every row has these, and their names say all there is to say.
const BOOKKEEPING = new Set(["id", "org_id", "created_at", "created_by", "updated_at", "updated_by"])
// The tools take these as arguments of their own, and the tool list explains them.
const LIST_PARAMETERS = new Set(["cursor", "limit", "sort", "filter", "fields"])
// Limits on what may be sent say nothing useful about what comes back.
const INPUT_ONLY = ["required", "minLength", "maxLength", "minimum", "maximum", "minItems", "maxItems", "pattern"]
const MOST_REFERENCES_INLINED = 300

const onlyRestates = (description: unknown, name: string): boolean =>
  words(asText(description)).every((word) => FILLER.has(word) || words(name).includes(word))

/** `anyOf: [X, null]` as `type: [X, "null"]`, which says the same in half the tokens. */
const foldNullable = (schema: Row): Row => {
  const [value, nothing, ...more] = asArray(schema.anyOf).map(asRow)
  if (!value?.type || nothing?.type !== "null" || more.length > 0) return schema
  return {
    ...value,
    ...omit(schema, ["anyOf"]),
    type: [...new Set([value.type, "null"].flat())],
    ...(Array.isArray(value.enum) && { enum: [...new Set([...value.enum, null])] })
  }
}

const isUnbounded = (limit: unknown): boolean => typeof limit === "number" && Math.abs(limit) >= Number.MAX_SAFE_INTEGER

const present = (contract: Contract, root: Row, direction: "sent" | "returned"): Row => {
  let inlined = 0
  const visit = (schema: Row, within: ReadonlyArray<string>, name = ""): Row => {
    if (typeof schema.$ref === "string") {
      const target = schemaName(schema.$ref)
      if (target === "Masked") return { title: target, type: "object" }
      if (within.includes(target)) return { title: target, description: `Recursive: the enclosing ${target} again.` }
      if (inlined++ > MOST_REFERENCES_INLINED) return { title: target, description: "Too deep to show." }
      return visit({ ...contract.schema(schema.$ref), ...omit(schema, ["$ref"]) }, [...within, target], name)
    }
    const shown = foldNullable(mapSubschemas(schema, (child, childName) => visit(child, within, childName)))
    const selfEvident = direction === "returned" && BOOKKEEPING.has(name)
    return omit(shown, [
      ...(direction === "returned" ? INPUT_ONLY : []),
      ...(selfEvident || onlyRestates(shown.description, name) ? ["description"] : []),
      ...(shown.format ? ["pattern"] : []),
      ...["minimum", "maximum"].filter((limit) => isUnbounded(shown[limit]))
    ])
  }
  return visit(root, [])
}

const named = (contract: Contract, schema: Row | null, direction: "sent" | "returned"): Row | null =>
  schema && {
    name: typeof schema.$ref === "string" ? schemaName(schema.$ref) : null,
    schema: present(contract, schema, direction)
  }

export interface Described {
  readonly parameters: ReadonlyArray<Row>
  readonly request_body: Row | null
  readonly response: Row | null
  /** For a list: the resource and field that each reference matches. */
  readonly references?: Row
}

const referencesIn = (list: Operation): Row =>
  Object.fromEntries(
    [...rowShape(list).fields.values()].flatMap((field) => {
      const referent = field.name === "org_id" ? undefined : referenceOf(list, field)
      return referent ? [[field.name, `${referent.list.resource}.${referent.key}`]] : []
    })
  )

/** What a caller needs to make the call, with references resolved. */
export const describe = (operation: Operation): Described => {
  const { contract, details } = operation
  return {
    parameters: operation.parameters.map(({ description, in: place, name, required, schema }) => ({
      name,
      in: place,
      ...(required && { required }),
      ...(!(operation.paged && LIST_PARAMETERS.has(name)) &&
        name !== "fields" && {
          ...(!onlyRestates(description, name) && { description }),
          schema: present(contract, schema, "sent")
        })
    })),
    request_body: named(contract, details.body, "sent"),
    response: named(contract, pageRowSchema(operation) ?? details.response, "returned"),
    ...(operation.paged && { references: referencesIn(operation) })
  }
}

/** A described schema without its prose, for when the whole does not fit. */
export const withoutProse = (described: Row | null): Row | null => {
  const strip = (schema: Row): Row => omit(mapSubschemas(schema, strip), ["description", "example"])
  return described && isRow(described.schema) ? { ...described, schema: strip(described.schema) } : described
}
