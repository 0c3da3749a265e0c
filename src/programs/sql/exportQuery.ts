import * as Effect from "effect/Effect"
import { refuse } from "../../domain/checked.ts"
import type { Row } from "../../domain/json.ts"
import { lazily } from "../../domain/lazy.ts"
import { toCsv } from "../../domain/sql/csv.ts"
import { MOST_ROWS } from "../../domain/sql/limits.ts"
import { quote } from "../../domain/text.ts"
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

const xlsx = lazily(() => import("./xlsx.ts"))

export const exportQuery = Effect.fn("exportQuery")(function* (
  sql: string,
  name: string
): Effect.fn.Return<Row, ToolError, ReadServices> {
  const format = Buffer.byteLength(name) > LONGEST_NAME_BYTES ? undefined : FILE_NAME.exec(name)?.[1]?.toLowerCase()
  if (format === undefined) {
    return yield* refuse(
      `\`name\` must be a short file name that ends in .csv or .xlsx, with no folder, such as "orders.xlsx". ${quote(name)} is not.`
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
  return { ...(yield* (yield* Exports).save(name, content)), row_count: answer.rowCount }
})
