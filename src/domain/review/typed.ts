// From XOS's JSON to the review's typed values, by what the contract says of each field.
import * as Either from "effect/Either"
import type { Operation } from "../contract/Contract.ts"
import { bodyShape, type Field, membersOf, resourceShape } from "../contract/shapes.ts"
import { isMasked, isRow, type Row } from "../json.ts"
import { referenceOf } from "../query/references.ts"
import { timeZone } from "../settings/typed.ts"
import { decimalsOf } from "../values/decimals.ts"
import { canonicalKey } from "../values.ts"
import { oncePerKey } from "./format.ts"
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
export const currencyIn = (row: Row): string | null => {
  const code = row.currency_code ?? row.currency
  return typeof code === "string" && /^[A-Z]{3}$/.test(code) ? code : null
}

/** Judging a name builds a formatter, and every row of a plan asks. */
const zoneNamed = oncePerKey((name) => timeZone(name))

export const asZone = (name: unknown): string | undefined =>
  typeof name === "string" ? Either.getOrUndefined(zoneNamed(name)) : undefined

/** A field, with the operation whose contract describes it. */
interface Described {
  readonly operation: Operation
  readonly field: Field
}

const fromText = (value: string, { zone }: Setting, described: Described | undefined): Value => {
  // A state is its own name, though a canon table may list it.
  const referent =
    described && !described.field.name.endsWith("_state") && referenceOf(described.operation, described.field)
  if (referent)
    return {
      kind: "reference",
      resource: referent.list.resource,
      key: referent.key,
      id: canonicalKey(value),
      name: null
    }
  // A title that looks like a time is still a title.
  if (described?.field.kind === "text") return { kind: "text", text: value }
  if (isInstant(value)) return { kind: "instant", iso: value, zone }
  return isDate(value) ? { kind: "date", iso: value } : { kind: "text", text: value }
}

/** Where the contract says nothing, a value is typed by its looks and by its field's name. */
export const typedValue = (name: string, value: unknown, setting: Setting, described?: Described): Value => {
  if (value === null || value === undefined) return { kind: "null" }
  if (isMasked(value) && Object.keys(value).length === 1) return { kind: "hidden" }
  if (typeof value === "boolean") return { kind: "boolean", boolean: value }
  if (typeof value === "number")
    return name.endsWith("_minor") && Number.isInteger(value)
      ? {
          kind: "money",
          minor: value,
          currency: setting.currency,
          digits: setting.currency === null ? 0 : decimalsOf(setting.currency)
        }
      : { kind: "number", number: value }
  if (Array.isArray(value))
    return { kind: "list", items: value.map((item) => typedValue(name, item, setting, described)) }
  if (!isRow(value)) return CREDENTIAL.test(name) ? { kind: "hidden" } : fromText(String(value), setting, described)

  const shape = described && membersOf(described.operation, described.field.item ?? described.field)
  const own = { zone: setting.zone, currency: currencyIn(value) ?? setting.currency }
  const members = Object.entries(value).map(([member, inner]) => {
    const field = shape?.fields.get(member)
    return { field: member, value: typedValue(member, inner, own, described && field && { ...described, field }) }
  })
  return { kind: "object", members }
}

/** A value of an operation's row or body. */
export const typed = (operation: Operation, name: string, value: unknown, setting: Setting): Value => {
  const field = resourceShape(operation).fields.get(name) ?? bodyShape(operation).fields.get(name)
  return typedValue(name, value, setting, field && { operation, field })
}
