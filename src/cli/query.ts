import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { refuse } from "../domain/checked.ts"
import { cellText } from "../domain/sql/cells.ts"
import { toCsv } from "../domain/sql/csv.ts"
import { MOST_ROWS } from "../domain/sql/limits.ts"
import { counted, printable } from "../domain/text.ts"
import type { ToolError } from "../errors/ToolError.ts"
import { CurrentCall } from "../layers/CurrentCall.ts"
import type { ReadServices } from "../layers/services.ts"
import { runWholeQuery } from "../programs/sql/query.ts"
import type { CommandLine } from "./commandLine.ts"
import { columns, type Report, tell } from "./print.ts"

const ROWS_ALIGNED = 10_000

/** Prints every row. Notes go to stderr, so that a pipe gets nothing but the table. */
export const query = Effect.fnUntraced(function* (
  sql: string | undefined,
  flags: CommandLine["flags"]
): Effect.fn.Return<Report, ToolError, ReadServices> {
  if (sql === undefined)
    return yield* refuse('query takes one SELECT, in quotes: xos-mcp query "select name from projects".')
  if (flags.has("json") && flags.has("csv")) return yield* refuse("Give --json or --csv, and not both.")
  const answer = yield* runWholeQuery(sql, { limit: MOST_ROWS })
  const { notes = [], time_zone } = yield* (yield* CurrentCall).remarks
  const names = answer.columns.map(({ name }) => name)
  const json = { columns: names, rows: answer.rows, row_count: answer.rowCount, notes, time_zone }
  if (flags.has("json")) return { json, lines: [] }

  yield* Effect.forEach([...notes, ...(time_zone ? [`Times are in ${time_zone}.`] : [])], tell)
  if (flags.has("csv")) return { json, lines: toCsv(answer, "\n").split("\n") }
  const table = [names, ...answer.rows].map((row) => row.map((cell) => printable(cellText(cell))))
  return {
    json,
    lines: [
      ...Arr.chunksOf(table, ROWS_ALIGNED).flatMap((part) => columns(part)),
      `(${counted(answer.rowCount, "row")})`
    ]
  }
})
