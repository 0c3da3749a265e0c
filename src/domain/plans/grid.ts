// What a query's result and a pasted sheet have in common: named columns, and one line for each write.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Field } from "../contract/shapes.ts"
import { groupBy, type Row } from "../json.ts"
import { counted, listed, quote } from "../text.ts"

export interface Column {
  /** As the caller wrote it. */
  readonly header: string
  /**
   * "key" and "name" aim the write, and "value" goes into its body. "echo" is a field that cannot be set, so it must be
   * as the row has it. "currency" says what the line's amounts are in.
   */
  readonly role: "key" | "name" | "value" | "echo" | "currency"
  readonly field: Field
  /** Its cells are `Amount`s, in whole units of the row's currency. */
  readonly inWholeUnits?: boolean
}

export interface Line {
  readonly number: number
  /** By column. An empty cell is not there. */
  readonly cells: ReadonlyMap<Column, Checked<unknown>>
}

export interface Grid {
  readonly unit: Place["unit"]
  readonly columns: ReadonlyArray<Column>
  readonly lines: ReadonlyArray<Line>
  /** Of lines that could not be split into cells. */
  readonly faults: ReadonlyArray<Fault>
  /** The currencies of the amounts that a query read, where it may carry them over to other rows. */
  readonly currenciesRead?: ReadonlyArray<string> | undefined
}

/** Where a write came from: a line of a sheet, or a row of a query's result. */
export interface Place {
  readonly unit: "Line" | "Row"
  readonly number: number
}

export interface Fault extends Place {
  readonly header?: string | undefined
  readonly message: string
}

/** What a line has in a column, unless that is empty or at fault. */
export const valueIn = ({ cells }: Line, column: Column | undefined): unknown => {
  const cell = column && cells.get(column)
  return cell && Either.getOrUndefined(cell)
}

/** What a line puts into its write's body. */
export const valuesOf = (line: Line): Row =>
  Object.fromEntries(
    [...line.cells.keys()]
      .filter((column) => column.role === "value" && valueIn(line, column) !== undefined)
      .map((column) => [column.field.name, valueIn(line, column)])
  )

/** Replaces each cell of some columns that is not at fault yet. */
export const mapCells = (
  line: Line,
  columns: ReadonlyArray<Column>,
  read: (value: unknown, column: Column) => Checked<unknown>
): Line => ({
  ...line,
  cells: new Map(
    [...line.cells].map(([column, cell]) => [
      column,
      columns.includes(column) ? Either.flatMap(cell, (value) => read(value, column)) : cell
    ])
  )
})

const MOST_FAULTS_SHOWN = 150
const MOST_LINES_NAMED = 30

/** Every fault at once. One that many lines share is said once. */
export const refuseFaults = (faults: ReadonlyArray<Fault>): Checked<void> => {
  if (faults.length === 0) return Either.void
  const inOrder = faults.toSorted((a, b) => a.number - b.number)
  const told = [...groupBy(inOrder, ({ header, message }) => JSON.stringify([header, message])).values()].flatMap(
    ([first, ...others]) => {
      if (!first) return []
      const numbers = [first, ...others].map(({ number }) => String(number))
      const lines = `${first.unit}${others.length > 0 ? "s" : ""} ${listed(numbers, MOST_LINES_NAMED)}`
      return [`${lines}${first.header === undefined ? "" : `, column ${quote(first.header)}`}: ${first.message}`]
    }
  )
  const more = told.length > MOST_FAULTS_SHOWN ? [`And ${told.length - MOST_FAULTS_SHOWN} more.`] : []
  const opening = `${counted(faults.length, "fault")}, so nothing is planned.`
  return refuse([opening, ...told.slice(0, MOST_FAULTS_SHOWN), ...more].join("\n"))
}
