// Which field a person means by a column's heading.
import * as Either from "effect/Either"
import pluralize from "pluralize"
import { type Checked, refuse, refuseName } from "../checked.ts"
import { bodyShape, type Field, fieldOf, resourceShape } from "../contract/shapes.ts"
import { currencyColumn, isKeyedByRow, keyFieldOf, projectColumn, whyNotSettable } from "../plans/columns.ts"
import type { Column } from "../plans/grid.ts"
import type { Step } from "../plans/steps.ts"
import { isMoney } from "../query/currency.ts"
import { handlesOf } from "../query/handles.ts"
import { unaccent } from "../search/text.ts"
import { listed, quote, words } from "../text.ts"
import { fromSpanish } from "./spanish.ts"

export interface SheetColumn extends Column {
  /** The currency that the heading names, as in `Unit price (USD)`. */
  readonly sign?: string | undefined
}

/** Each column with its place in a line. */
export type PlacedColumns = ReadonlyArray<readonly [place: number, column: SheetColumn]>

const plainly = (text: string): string =>
  words(
    unaccent(text)
      .replace("#", " number")
      .replace("%", " pct")
      .replace(/\bno\.?$/i, "number")
  ).join("")

/** Only what cannot mean anything else: `Notes` is not taken for a description, which it would replace. */
const OTHER_HEADINGS: Readonly<Record<string, ReadonlyArray<string>>> = {
  title: ["name"],
  quantity: ["qty"],
  due_at: ["deadline"],
  membership_id: ["member", "worker", "person"],
  to_state: ["newstate", "newstatus"],
  parent_record_id: ["parent"]
}

/** `Owner` for owner_party_id, `Due` for due_at, `Unit price` for unit_price_minor, `Kind` for record_kind. */
const shortFormsOf = ({ name }: Field): ReadonlyArray<string> => {
  const stem = name.replace(/_(?:minor|at|on|date|code|pct|minutes|(?:party_|enum_)?ids?)$/, "")
  const singular = stem.replace(/(start|end)s$/, "$1")
  const asReference = /_ids?$/.test(name) ? [`${stem} name`, pluralize(stem), name.replace(/_ids?$/, "")] : []
  const asTime = /_(?:at|on)$/.test(name) ? [singular, `${singular} date`, `${singular} time`] : []
  const last = /_(kind|type|number|key)$/.exec(name)?.[1] ?? []
  const asState = /^(?!expected_|to_).*_state$/.test(name) ? ["state", "status"] : []
  return [stem, asState, asReference, asTime, last, OTHER_HEADINGS[name] ?? []].flat().map(plainly)
}

/** The surest way of matching that fits any field decides. */
const fieldsCalled = (heading: string, fields: ReadonlyArray<Field>): ReadonlyArray<Field> => {
  const said = plainly(heading)
  const ways: ReadonlyArray<(field: Field) => boolean> = [
    ({ name }) => plainly(name) === said,
    (field) => shortFormsOf(field).includes(said)
  ]
  return ways.map((fits) => fields.filter(fits)).find((found) => found.length > 0) ?? []
}

/** `Purchase order` and `PO` head the column that says which order. */
const namesOfResource = ({ operation }: Step): ReadonlyArray<string> => {
  const nouns = words(pluralize.singular(operation.resource))
  const initials = nouns.length > 1 ? nouns.map((noun) => noun[0]).join("") : []
  return [nouns.join(""), `${nouns.join("")}id`, nouns.slice(-1), initials].flat()
}

const CURRENCY_AT_END = /^(.+?) ?[([]([A-Z]{3}|[A-Z]{0,2}\p{Sc})[)\]]$/u
const LONGEST_HEADING = 80

/** Tells quickly whether a cell names a field that the step can set. */
export const headingTestFor = ({ operation }: Step): ((cell: string) => boolean) => {
  const fields = [...bodyShape(operation).fields.values()]
  const headings = new Set(fields.flatMap((field) => [plainly(field.name), ...shortFormsOf(field)]))
  return (cell) =>
    cell.length <= LONGEST_HEADING && [cell, ...fromSpanish(cell)].some((one) => headings.has(plainly(one)))
}

export const columnHeaded = (step: Step, header: string): Checked<SheetColumn> => {
  const [, heading = header.slice(0, LONGEST_HEADING), sign] =
    CURRENCY_AT_END.exec(header.slice(0, LONGEST_HEADING)) ?? []
  const [key, settable] = [keyFieldOf(step), bodyShape(step.operation).fields]
  const own = isKeyedByRow(step) ? [...resourceShape(step.operation).fields.values()] : []
  if (key && plainly(header) === plainly(key.name)) return Either.right({ header, role: "key", field: key })

  const fields = [...settable.values(), ...own.filter(({ name }) => !settable.has(name))]
  const inEnglish = fieldsCalled(heading, fields)
  const meanings = inEnglish.length > 0 ? [heading] : [heading, ...fromSpanish(heading)]
  const says = (...names: ReadonlyArray<string>): boolean => meanings.some((one) => names.includes(plainly(one)))
  const found = [...new Set(meanings.flatMap((meaning) => fieldsCalled(meaning, fields)))]
  const [field, ...others] = sign === undefined ? found : found.filter(isMoney)
  if (field && others.length > 0)
    return refuse(`It could be ${listed(found.map(({ name }) => name))}. Head the column with one of those.`)
  if (field) {
    const inWholeUnits = isMoney(field) && !plainly(heading).endsWith("minor")
    return Either.right({ header, role: settable.has(field.name) ? "value" : "echo", field, inWholeUnits, sign })
  }
  if (key && says(...namesOfResource(step))) return Either.right({ header, role: "key", field: key })
  if (says("currency")) return Either.right(currencyColumn(step, header))
  const project = says("project", "projectid", "projectname", "projectkey") ? projectColumn(step, header) : undefined
  if (project) return Either.right(project)
  // It says how to read the line's times, even where the row keeps no zone.
  if (says("timezone") && [...settable.values()].some(({ kind }) => kind === "instant"))
    return Either.right({ header, role: "echo", field: fieldOf(step.operation, "time_zone", { type: "string" }) })
  return refuseName(
    `${whyNotSettable(step, words(unaccent(header)).join("_") || header)} Rename the column, or take it out.`
  )
}

/** With no key, a row's number aims the write, or else its name. The one that aims is not written. */
export const withNamingColumn = (
  step: Step,
  columns: ReadonlyArray<SheetColumn>
): Checked<ReadonlyArray<SheetColumn>> => {
  const [key, list] = [keyFieldOf(step), step.operation.sibling("list", "GET")]
  if (!key || columns.some(({ role }) => role === "key")) return Either.right(columns)
  const handles = list && isKeyedByRow(step) ? handlesOf(list).filter(({ links }) => links.length === 0) : []
  const naming = columns.filter((column) => handles.some(({ field }) => field.name === column.field.name))
  const aim =
    naming.find(({ role }) => role === "echo") ?? naming.find(({ field }) => field.kind === "number") ?? naming[0]
  const choices = listed([key, ...handles.map(({ field }) => field)].map(({ name }) => quote(name)))
  return aim
    ? Either.right(columns.map((column) => (column === aim ? { ...column, role: "name" } : column)))
    : refuse(`No column says which row a line is for. Add one of: ${choices}.`)
}
