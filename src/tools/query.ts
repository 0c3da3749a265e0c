import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { mostThatFit } from "../domain/fit.ts"
import { type Row, sizeOf } from "../domain/json.ts"
import { lazily } from "../domain/lazy.ts"
import { XosConfig } from "../layers/Config.ts"
import { CurrentCall } from "../layers/CurrentCall.ts"
import type { ReadServices } from "../layers/services.ts"
import { inNamedZone } from "../programs/read/zone.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { TimeZone, text, wholeNumber } from "./inputs.ts"

const DEFAULT_ROWS = 100
const NARROWING = "Select fewer columns, total in SQL, or use xos_export for every row."

const program = lazily(() => import("../programs/sql/query.ts"))

export const query: Tool<ReadServices> = defineTool({
  name: "xos_query",
  title: "Query with SQL",
  description:
    "Answer any question with one PostgreSQL SELECT. Each resource is a table: purchase_orders, po_lines. x_id joins to xs.id. A shift's or time entry's worker is memberships.person_id or, for outside crew, engagements.person_id: left join both, then people.full_name. Tasks, milestones, inspections and permits are records (record_kind, title, starts_at, owner_party_id > people). An order (po_number, po_state) costs sum(round(quantity*unit_price_minor)) of its po_lines; vendors have no name. With money, select currency. States are x_state, in Title Case; 7/2 is 3.5. Guess columns: an error lists the real ones, as does `describe a, b`.",
  annotations: { readOnlyHint: true },
  narrowing: NARROWING,
  input: Schema.Struct({
    sql: text(),
    time_zone: TimeZone,
    limit: Schema.optional(wholeNumber(1, 10_000, `Default ${DEFAULT_ROWS}`))
  }),
  run: Effect.fnUntraced(function* ({ limit = DEFAULT_ROWS, sql, time_zone }) {
    const { runQuery } = yield* program
    const { columns, rowCount, rows } = yield* inNamedZone(runQuery(sql, { limit }), time_zone)
    const [{ maxResultChars }, remarks] = [yield* XosConfig, yield* (yield* CurrentCall).remarks]
    const showing = (count: number): Row => ({
      columns: columns.map(({ name }) => name),
      rows: rows.slice(0, count),
      row_count: rowCount,
      notes: [],
      ...remarks,
      ...(count < rowCount && {
        truncated: `rows shows ${count} of ${rowCount}. ${count === limit ? "Raise limit. " : ""}${NARROWING}`
      })
    })
    const fits = (count: number): boolean => sizeOf(showing(count)) <= maxResultChars
    let size = 0
    const most = Arr.takeWhile(rows, (row) => {
      size += sizeOf(row)
      return size <= maxResultChars
    }).length
    return showing(fits(most) ? most : mostThatFit(most, fits))
  })
})
