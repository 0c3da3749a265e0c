// A query's result as the lines of a step.
import * as Either from "effect/Either"
import { type Checked, refuse, refuseName } from "../checked.ts"
import { bodyShape } from "../contract/shapes.ts"
import { asText } from "../json.ts"
import { matchName } from "../names.ts"
import type { Result } from "../sql/cells.ts"
import type { Source } from "../sql/sources.ts"
import { quote } from "../text.ts"
import { PROJECT } from "../values/projects.ts"
import { checkColumns, currencyColumn, keyFieldOf, projectColumn, whyNotSettable } from "./columns.ts"
import type { Column, Grid } from "./grid.ts"
import type { Step } from "./steps.ts"

const columnNamed = (step: Step, header: string): Checked<Column> => {
  const [key, { fields }] = [keyFieldOf(step), bodyShape(step.operation)]
  if (key && matchName(header, [key.name])) return Either.right({ header, role: "key", field: key })
  const field = fields.get(matchName(header, [...fields.keys()]) ?? "")
  if (field) return Either.right({ header, role: "value", field })
  const project = header === PROJECT ? projectColumn(step, header) : undefined
  if (project) return Either.right(project)
  // A query about money has to mention its currency, and selecting it is the plainest way.
  if (header === "currency") return Either.right(currencyColumn(step, header))
  return refuseName(
    `The column ${quote(header)} cannot be written. Name each column after a field, with AS. ${whyNotSettable(step, header)}`
  )
}

const cellOf = ({ field }: Column, value: unknown): Checked<unknown> => {
  // In PostgreSQL a date plus an interval is a timestamp.
  if (field.kind === "date" && typeof value === "string") return Either.right(value.replace(/T00:00:00$/, ""))
  return field.whole && /^-?\d+\.\d*[1-9]/.test(String(value))
    ? refuse(`${field.name} takes a whole number, and the query gives a fraction. Use round().`)
    : Either.right(value)
}

/** Undefined where the amounts stay on their own rows, or where the currency of some is not known. */
const currenciesIn = ({ operation }: Step, sources: ReadonlyArray<Source>): ReadonlyArray<string> | undefined => {
  const withMoney = sources.filter(({ columns, fields }) =>
    columns.some(({ role, source = "" }) => role === "money" && fields.includes(source))
  )
  const staysPut = ({ list, scans }: Source): boolean =>
    operation.method === "PATCH" && list.resource === operation.resource && scans === 1
  if (withMoney.every(staysPut)) return undefined
  const codes = withMoney.flatMap(({ rows }) =>
    rows.map(({ parentCurrency, row }) => asText(parentCurrency ?? row.currency_code ?? row.currency))
  )
  return codes.length === 0 || codes.includes("") ? undefined : [...new Set(codes)]
}

export const gridOfResult = (step: Step, result: Result, sources: ReadonlyArray<Source>): Checked<Grid> =>
  Either.gen(function* () {
    const key = keyFieldOf(step)
    if (key && !result.columns.some(({ name }) => matchName(name, [key.name])))
      return yield* refuse(`The query must select ${key.name}, which says the row that each write is for.`)
    const columns = yield* Either.all(result.columns.map(({ name }) => columnNamed(step, name)))
    yield* checkColumns(step, columns)
    // In an update, null clears a field. Elsewhere it is a value that was not given, unless the field can hold it.
    const isGiven = ({ field, role }: Column, value: unknown): boolean =>
      value !== null || (role === "value" && (field.nullable || step.operation.method === "PATCH"))
    const lines = result.rows.map((row, at) => ({
      number: at + 1,
      cells: new Map(
        columns.flatMap((column, place) => (isGiven(column, row[place]) ? [[column, cellOf(column, row[place])]] : []))
      )
    }))
    return { unit: "Row", columns, lines, faults: [], currenciesRead: currenciesIn(step, sources) }
  })
