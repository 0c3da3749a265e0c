import * as Either from "effect/Either"
import { type Checked, refuse, refuseName } from "../checked.ts"
import { asArray, isRow, type Row } from "../json.ts"
import { unknownName } from "../names.ts"
import { listed, quote } from "../text.ts"
import type { Contract, Operation } from "./Contract.ts"
import { branchesOf, itemsOf, objectShape, resourceShape } from "./shapes.ts"

interface Stray {
  readonly within: string
  readonly name: string
  readonly valid: ReadonlyArray<string>
}

const findStrays = (contract: Contract, schema: Row, value: unknown, within: string): ReadonlyArray<Stray> => {
  if (Array.isArray(value)) {
    const items = itemsOf(contract, schema)
    return items ? value.flatMap((item, at) => findStrays(contract, items, item, `${within}[${at}]`)) : []
  }
  if (!isRow(value)) return []
  const { open, properties } = objectShape(contract, narrowUnion(contract, schema, value))
  return Object.entries(value).flatMap(([name, child]) => {
    const property =
      properties.get(name) ??
      branchesOf(contract, schema)
        .map((branch) => branch.additionalProperties)
        .find(isRow)
    if (property) return findStrays(contract, property, child, `${within}.${name}`)
    return open ? [] : [{ within, name, valid: [...properties.keys()] }]
  })
}

/** Of a union told apart by a constant (`type: "notify"`), the members that the value can be. */
const narrowUnion = (contract: Contract, schema: Row, value: Row): Row => {
  const union = branchesOf(contract, schema).find((branch) => branch.oneOf ?? branch.anyOf)
  const members = union?.oneOf ?? union?.anyOf
  if (!Array.isArray(members) || union?.properties || union?.allOf) return schema
  const fitting = members.filter(isRow).filter((member) =>
    [...objectShape(contract, member).properties].every(([name, property]) => {
      const constants = "const" in property ? [property.const] : property.enum
      return !Array.isArray(constants) || !Object.hasOwn(value, name) || constants.includes(value[name])
    })
  )
  return fitting.some((member) => objectShape(contract, member).properties.size > 0) ? { anyOf: fitting } : schema
}

const explain = (operation: Operation, { name, valid, within }: Stray): string => {
  if (within !== "body" || !resourceShape(operation).fields.has(name)) {
    return unknownName(`field in the ${within} of ${operation.id}`, name, valid)
  }
  const actions = (operation.contract.resources.get(operation.resource)?.operations ?? [])
    .filter(({ id, method, verb }) => method === "POST" && verb !== "create" && id !== operation.id)
    .map(({ id }) => id)
  const instead = actions.length > 0 ? ` States change through actions (xos_action): ${listed(actions)}.` : ""
  return `${operation.id} cannot set ${quote(name)}; XOS would ignore it.${instead} It can set: ${listed(valid)}.`
}

const MOST_STRAYS_EXPLAINED = 3

/** The body to send. XOS drops names that it does not know and still says 200, so they are refused here. */
export const checkBody = (operation: Operation, body: Row = {}): Checked<Row | undefined> => {
  const schema = operation.details.body
  const names = Object.keys(body)
  if (schema === null) {
    return names.length === 0
      ? Either.right(undefined)
      : refuseName(`${operation.id} takes no body; XOS would ignore ${quote(names)}. Leave the body out.`)
  }
  if (operation.method === "PATCH" && names.length === 0) {
    return refuse(
      'The body is empty, so nothing would change. If your client cannot send objects, send the body as a JSON string: "{\\"name\\":\\"…\\"}".'
    )
  }
  const strays = findStrays(operation.contract, schema, body, "body").slice(0, MOST_STRAYS_EXPLAINED)
  return strays.length === 0
    ? Either.right(body)
    : refuseName(strays.map((stray) => explain(operation, stray)).join(" "))
}

export const bodyFieldsOf = ({ contract, details }: Operation): ReadonlyArray<string> => [
  ...objectShape(contract, details.body ?? {}).properties.keys()
]

/** The fields that every body must have. One that only some members of a union need is not among them. */
export const requiredFieldsOf = ({ contract, details: { body } }: Operation): ReadonlyArray<string> =>
  asArray((typeof body?.$ref === "string" ? contract.schema(body.$ref) : body)?.required).map(String)
