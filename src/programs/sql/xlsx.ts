import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { strToU8, Zip, ZipDeflate } from "fflate"
import { cellText, type Result } from "../../domain/sql/cells.ts"
import { SHEET_END, SHEET_PATH, sheetRow, sheetStart, WORKBOOK_FILES } from "../../domain/sql/workbook.ts"
import { QueryTooLarge } from "../../errors/ToolError.ts"

const MOST_CELLS = 500_000
/** Excel's own limit. */
const LONGEST_CELL = 32_767
const ROWS_AT_ONCE = 500

/** The sheet is compressed as it is written, so its XML is never held whole. */
export const toXlsx = Effect.fnUntraced(function* (result: Result): Effect.fn.Return<Uint8Array, QueryTooLarge> {
  const { columns, rows } = result
  if (rows.length * columns.length > MOST_CELLS) {
    const detail = `An .xlsx export holds at most ${MOST_CELLS} cells. Select fewer rows or columns, or export to .csv.`
    return yield* new QueryTooLarge({ outOf: "rows", detail })
  }
  if (rows.some((row) => row.some((cell) => cellText(cell).length > LONGEST_CELL))) {
    const detail = `A cell of an .xlsx file holds at most ${LONGEST_CELL} characters. Shorten it with left(), or export to .csv.`
    return yield* new QueryTooLarge({ outOf: "memory", detail })
  }
  const written: Array<Uint8Array> = []
  const zip = new Zip((_, bytes) => written.push(bytes))
  const open = (path: string): ZipDeflate => {
    const file = new ZipDeflate(path)
    zip.add(file)
    return file
  }
  for (const [path, xml] of Object.entries(WORKBOOK_FILES)) open(path).push(strToU8(xml), true)

  const sheet = open(SHEET_PATH)
  sheet.push(strToU8(sheetStart(result)))
  for (const [part, some] of Arr.chunksOf(rows, ROWS_AT_ONCE).entries()) {
    sheet.push(strToU8(some.map((row, at) => sheetRow(columns, row, part * ROWS_AT_ONCE + at)).join("")))
    yield* Effect.yieldNow()
  }
  sheet.push(strToU8(SHEET_END), true)
  zip.end()
  return Buffer.concat(written)
})
