// Where `xos_find` looks for a text, and what it makes of the rows that come back.
import type { Operation } from "./contract/Contract.ts"
import { keyOf, rowShape } from "./contract/shapes.ts"
import { asText, type Row } from "./json.ts"
import { unaccentedPiece } from "./query/accents.ts"
import type { Condition } from "./query/conditions.ts"
import { handlesOf, handleValue, isPartOfName } from "./query/handles.ts"
import { column, where } from "./query/query.ts"
import { nameFields } from "./query/references.ts"
import { isName } from "./values/read.ts"
import { loosely } from "./values/spelling.ts"
import { names } from "./xos/fact.ts"

/** What people mean most, the likeliest first. Each costs a request for each of its fields. */
export const USUAL_RESOURCES: ReadonlyArray<string> = names(`projects people purchaseOrders invoices venues records
  documents workOrders assetUnits certifications scopeNodes budgets budgetLines poLines expenses`)

export interface Match {
  readonly resource: string
  readonly id: unknown
  readonly label: string
  readonly field: string
}

/** A match, with all that its field holds. */
export interface Hit {
  readonly match: Match
  readonly stored: string
}

/** One request's worth: the rows that meet the condition and then pass `fits`. */
export interface Probe {
  readonly condition: Condition
  readonly fits: (row: Row) => boolean
}

const ownHandles = (list: Operation): ReturnType<typeof handlesOf> =>
  handlesOf(list).filter((path) => path.links.length === 0 && !isPartOfName(path) && path.field.name !== "line_number")

const textFields = (list: Operation): ReadonlyArray<string> => {
  const described = [...rowShape(list).fields.values()].filter(
    ({ maskable, name }) => name === "description" && !maskable
  )
  const all = [...ownHandles(list).map(({ field }) => field), ...described].filter(({ kind }) => kind === "text")
  return [...new Set(all.map(({ name }) => name))]
}

const isId = (list: Operation, text: string): boolean => {
  const { field } = column(list, keyOf(list) ?? "")
  return field.kind === "uuid" && !isName(field, text)
}

/** Rows that hold the text as it is spelt, or have it as their number or id. */
export const exactProbes = (list: Operation, text: string): ReadonlyArray<Probe> => {
  const key = column(list, keyOf(list) ?? "")
  const byNumber = ownHandles(list).flatMap((path): ReadonlyArray<Condition> => {
    const number = handleValue(list, path, text)
    return typeof number === "number" ? [{ path, operator: "in", values: [number] }] : []
  })
  const conditions: ReadonlyArray<Condition> = isId(list, text)
    ? [{ path: key, operator: "in", values: [String(text).toLowerCase()] }]
    : [...byNumber, ...textFields(list).map((name) => where(list, name, { operator: "contains", value: text }))]
  return conditions.map((condition) => ({ condition, fits: () => true }))
}

export const hasText = (list: Operation): boolean => textFields(list).length + ownHandles(list).length > 0

/**
 * Rows that hold the text with or without accents. In a name, number or key, its words may be in any order.
 * XOS is asked for the rows that hold `piece`.
 */
export const looseProbes = (list: Operation, text: string, piece = unaccentedPiece(text)): ReadonlyArray<Probe> => {
  const words = loosely(text).match(/[\p{L}\d]+/gu) ?? []
  return (words.length > 0 && !isId(list, text) ? textFields(list) : []).map((name) => {
    const parts = name === "description" && !nameFields(list).includes(name) ? [loosely(text)] : words
    return {
      condition: where(list, name, { operator: "contains", value: piece }),
      fits: (row) => parts.every((part) => loosely(asText(row[name])).includes(part))
    }
  })
}

const LONGEST_LABEL = 120

export const toHit = (list: Operation, row: Row, { condition }: Probe): Hit => {
  const [label = ""] = [...nameFields(list), ...ownHandles(list).map(({ field }) => field.name)].flatMap((name) =>
    typeof row[name] === "number" ? [`${name} ${row[name]}`] : asText(row[name]) || []
  )
  const match = {
    resource: list.resource,
    id: row[keyOf(list) ?? ""],
    label: label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL).toWellFormed()}…` : label,
    field: condition.path.field.name
  }
  return { match, stored: asText(row[match.field]) }
}

/** A row that is called just that comes first, and one that has the text only in its description last. */
export const bestFirst = (matches: ReadonlyArray<Match>, text: string): ReadonlyArray<Match> => {
  const rank = ({ field, label }: Match): number =>
    loosely(label) === loosely(text) || /(?:number|key)$/.test(field) ? 0 : field === "description" ? 2 : 1
  return matches.toSorted((a, b) => rank(a) - rank(b))
}
