import Papa from "papaparse"
import { cellText, type Result } from "./cells.ts"

/** What a spreadsheet would run. A negative number starts alike, and is left as it is. */
const FORMULA = /^(?!-\d+(?:\.\d+)?(?:e[+-]?\d+)?$)[=+\-@\t\r]/

/** Text that a spreadsheet would take for a formula is given a leading apostrophe. */
export const toCsv = ({ columns, rows }: Result, newline: "\n" | "\r\n"): string =>
  Papa.unparse([columns.map(({ name }) => name), ...rows.map((row) => row.map(cellText))], {
    escapeFormulae: FORMULA,
    newline
  })
