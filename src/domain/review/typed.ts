// From XOS's JSON to the review's typed values, by what the contract says of each field.
import type { Operation } from "../contract/Contract.ts"
import { bodyShape, type Field, membersOf, resourceShape } from "../contract/shapes.ts"
import { isMasked, isRow, type Row } from "../json.ts"
import { referenceOf } from "../query/references.ts"
import { canonicalKey } from "../values.ts"
import type { Value } from "./Review.ts"

/** What a row's values are read in. */
export interface Setting {
  readonly currency: string | null
  readonly zone: string
}

const DATE = /^\d{4}-\d\d-\d\d$/
const INSTANT = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)$/
const CREDENTIAL = /(^|_)(secret|password|token)$/

export const isInstant = (value: unknown): value is string =>
  typeof value === "string" && INSTANT.test(value) && !Number.isNaN(Date.parse(value))

/** JavaScript would read 30 February as 2 March. */
const isDate = (value: string): boolean => DATE.test(value) && new Date(value).toJSON()?.startsWith(value) === true

/** Intl takes any three letters as a currency, and nothing else. */
export const asCurrency = (value: unknown): string | null =>
  typeof value === "string" && /^[A-Z]{3}$/.test(value) ? value : null

export const currencyIn = (row: Row): string | null => asCurrency(row.currency_code ?? row.currency)

export const fieldNamed = (operation: Operation, name: string): Field | undefined =>
  resourceShape(operation).fields.get(name) ?? bodyShape(operation).fields.get(name)

const scalar = (operation: Operation, field: Field | undefined, value: string, { zone }: Setting): Value => {
  const referent = field && referenceOf(operation, field)
  if (referent)
    return {
      kind: "reference",
      resource: referent.list.resource,
      key: referent.key,
      id: canonicalKey(value),
      name: null
    }
  // A title that looks like a time is still a title.
  if (field?.kind === "text") return { kind: "text", text: value }
  if (isInstant(value)) return { kind: "instant", iso: value, zone }
  return isDate(value) ? { kind: "date", iso: value } : { kind: "text", text: value }
}

export const typed = (
  operation: Operation,
  name: string,
  value: unknown,
  setting: Setting,
  field = fieldNamed(operation, name)
): Value => {
  if (value === null || value === undefined) return { kind: "null" }
  if (isMasked(value) && Object.keys(value).length === 1) return { kind: "hidden" }
  if (typeof value === "boolean") return { kind: "boolean", boolean: value }
  if (typeof value === "number")
    return name.endsWith("_minor") && Number.isInteger(value)
      ? { kind: "money", minor: value, currency: setting.currency }
      : { kind: "number", number: value }
  if (Array.isArray(value))
    return { kind: "list", items: value.map((item) => typed(operation, name, item, setting, field)) }
  if (!isRow(value))
    return CREDENTIAL.test(name) ? { kind: "hidden" } : scalar(operation, field, String(value), setting)

  const fields = field && membersOf(operation, field.item ?? field).fields
  const own = { ...setting, currency: currencyIn(value) ?? setting.currency }
  const members = Object.entries(value).map(([member, inner]) => ({
    field: member,
    value: typed(operation, member, inner, own, fields?.get(member))
  }))
  return { kind: "object", members }
}
