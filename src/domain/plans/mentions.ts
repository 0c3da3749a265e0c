import type { Operation } from "../contract/Contract.ts"
import { bodyShape, type Field, membersOf, type RowShape } from "../contract/shapes.ts"
import { asArray, isRow, type Row } from "../json.ts"
import { type Referent, referenceOf } from "../query/references.ts"
import { canonicalKey } from "../values.ts"

/** A row that a body refers to. */
export interface Mention extends Referent {
  /** The body's own field that holds it, at any depth. */
  readonly within: string
  readonly field: Field
  readonly value: string
}

export const mentionsIn = (operation: Operation, body: Row): ReadonlyArray<Mention> => {
  const inValue = (field: Field, value: unknown, within: string): ReadonlyArray<Mention> => {
    const { item } = field
    if (item) return asArray(value).flatMap((one) => inValue(item, one, within))
    if (isRow(value)) return inMembers(membersOf(operation, field), value, within)
    const referent = typeof value === "string" && value !== "" ? referenceOf(operation, field) : undefined
    return referent ? [{ ...referent, within, field, value: canonicalKey(String(value)) }] : []
  }
  const inMembers = ({ fields }: RowShape, values: Row, within?: string): ReadonlyArray<Mention> =>
    Object.entries(values).flatMap(([name, value]) => {
      const field = fields.get(name)
      return field ? inValue(field, value, within ?? name) : []
    })
  return inMembers(bodyShape(operation), body)
}

/**
 * A reference that may be right though its list does not show the row: another company's organization is hidden from
 * the key, and a `urid` may name a whole department or discipline.
 */
export const mayBeUnlisted = (resource: string, field: string): boolean =>
  resource === "organizations" || field === "urid"
