import * as Effect from "effect/Effect"
import writeExcelFile, { type Cell } from "write-excel-file/node"
import { type CellKind, cellText, type Result } from "../../domain/sql/cells.ts"
import { QueryTooLarge } from "../../errors/ToolError.ts"

/** The library builds the whole sheet in memory. */
const MOST_CELLS = 500_000
// Excel's own limits.
const LONGEST_CELL = 32_767
const MOST_DIGITS = 15
const FIRST_DAY = "1900-03-01"

const DATE_FORMATS: Partial<Record<CellKind, string>> = {
  date: "yyyy-mm-dd",
  instant: "yyyy-mm-dd hh:mm:ss",
  localTime: "yyyy-mm-dd hh:mm:ss"
}

const toCell = (kind: CellKind, value: unknown): Cell => {
  if (value === null || typeof value === "boolean") return value
  const text = cellText(value)
  const format = DATE_FORMATS[kind]
  // A sheet has no zones, so an instant is written as the time on the clock in the result's zone.
  const [, day = "", time = "T00:00"] = /^(\d{4}-\d\d-\d\d)(T[\d:.]+)?(?:Z|[+-][\d:]+)?$/.exec(text) ?? []
  if (format && day >= FIRST_DAY) return { type: Date, value: new Date(`${day}${time}Z`), format }
  const isNumber = kind === "number" && Math.abs(Number(text)) < 10 ** MOST_DIGITS
  return isNumber ? Number(text) : text
}

const widthOf = ({ rows }: Result, name: string, at: number): number =>
  Math.min(50, 2 + Math.max(name.length, ...rows.slice(0, 100).map((row) => cellText(row[at] ?? null).length)))

export const toXlsx = (result: Result): Effect.Effect<Uint8Array, QueryTooLarge> => {
  const { columns, rows } = result
  if (rows.length * columns.length > MOST_CELLS) {
    const detail = `An .xlsx export holds at most ${MOST_CELLS} cells. Select fewer rows or columns, or export to .csv.`
    return new QueryTooLarge({ outOf: "rows", detail })
  }
  if (rows.some((row) => row.some((cell) => cellText(cell).length > LONGEST_CELL))) {
    const detail = `A cell of an .xlsx file holds at most ${LONGEST_CELL} characters. Shorten it with left(), or export to .csv.`
    return new QueryTooLarge({ outOf: "memory", detail })
  }
  const header = columns.map(({ name }): Cell => ({ value: name, fontWeight: "bold" }))
  const body = rows.map((row) => columns.map(({ kind }, at) => toCell(kind, row[at])))
  const widths = columns.map(({ name }, at) => ({ width: widthOf(result, name, at) }))
  return Effect.promise(() => writeExcelFile([header, ...body], { columns: widths, stickyRowsCount: 1 }).toBuffer())
}
