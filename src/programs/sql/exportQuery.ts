import * as Effect from "effect/Effect"
import { refuse } from "../../domain/checked.ts"
import { mostThatFit } from "../../domain/fit.ts"
import { type Row, sizeOf } from "../../domain/json.ts"
import { lazily } from "../../domain/lazy.ts"
import { toCsv } from "../../domain/sql/csv.ts"
import { MOST_ROWS } from "../../domain/sql/limits.ts"
import { quote } from "../../domain/text.ts"
import { quoted } from "../../domain/values/spelling.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { CurrentCall, note } from "../../layers/CurrentCall.ts"
import { Exports } from "../../layers/Exports.ts"
import type { ReadServices } from "../../layers/services.ts"
import { runWholeQuery } from "./query.ts"

/** One name with no folder, and nothing that some file system reads specially. */
const FILE_NAME = /^(?![.\s-])(?!(?:con|prn|aux|nul|com\d|lpt\d)\.)[^\p{C}\p{Zl}\p{Zp}/\\:*?"<>|]+\.(csv|xlsx)$/iu
const LONGEST_NAME_BYTES = 200

/** Without it, Excel does not read a CSV file as UTF-8. */
const BYTE_ORDER_MARK = "\uFEFF"

/** Text that a spreadsheet takes for a number, and then shows without its leading zeros or its last digits. */
const LOSES_DIGITS = /^(?:0\d+(?:\.\d+)?|\d{16,}|\d+e\d+)$/i

/** Enough of the file to see that it is what was wanted. */
const ROWS_SHOWN = 3
const CHARACTERS_SHOWN = 1000

const xlsx = lazily(() => import("./xlsx.ts"))

export const exportQuery = Effect.fn("exportQuery")(function* (
  sql: string,
  given: string
): Effect.fn.Return<Row, ToolError, ReadServices> {
  // Only .xlsx keeps every value as it is in a spreadsheet.
  const name = given.includes(".") ? given : `${given}.xlsx`
  const format = Buffer.byteLength(name) > LONGEST_NAME_BYTES ? undefined : FILE_NAME.exec(name)?.[1]?.toLowerCase()
  if (format === undefined) {
    return yield* refuse(
      `\`name\` must be a short file name that ends in .csv or .xlsx, with no folder, such as "orders.xlsx". ${quote(given)} is not.`
    )
  }
  const answer = yield* runWholeQuery(sql, { limit: MOST_ROWS })
  const content =
    format === "csv"
      ? Buffer.from(`${BYTE_ORDER_MARK}${toCsv(answer, "\r\n")}\r\n`)
      : yield* Effect.flatMap(xlsx, ({ toXlsx }) => toXlsx(answer))
  const hasZone = (yield* (yield* CurrentCall).remarks).time_zone !== undefined
  if (!hasZone && answer.columns.some(({ kind }) => kind === "instant"))
    yield* note("Times in the file are in UTC. Give time_zone for local times.")
  const coded =
    format === "csv"
      ? answer.columns.filter(
          ({ kind }, at) => kind === "text" && answer.rows.some((row) => LOSES_DIGITS.test(String(row[at])))
        )
      : []
  if (coded.length > 0)
    yield* note(
      `A spreadsheet that opens this CSV file will drop digits from ${quoted(coded.map((column) => column.name))}. Export to .xlsx to keep them.`
    )
  const firstRows = answer.rows.slice(0, ROWS_SHOWN)
  const fitting = mostThatFit(firstRows.length, (count) => sizeOf(firstRows.slice(0, count)) <= CHARACTERS_SHOWN)
  const columns = answer.columns.map((column) => column.name)
  return {
    ...(yield* (yield* Exports).save(name, content)),
    row_count: answer.rowCount,
    ...(sizeOf(columns) <= CHARACTERS_SHOWN && { columns, first_rows: firstRows.slice(0, fitting) })
  }
})
