import * as Schema from "effect/Schema"
import { Archived, commaList, Id, object, Path, TimeZone, text } from "./inputs.ts"

export const Step = Schema.Struct({
  operation_id: text("Any write, such as records.update"),
  id: Id,
  filter: Schema.optional(object("Instead of id: every matching row, as in xos_list")),
  sql: Schema.optional(text("Or a SELECT, one write a row: id, and body fields as columns")),
  // Not trimmed: a tab at the start is an empty cell.
  table: Schema.optional(
    Schema.String.annotations({ description: "Or a pasted sheet or CSV, one write a line. Names and $1.50 work" })
  ),
  body: Schema.optional(object("What all its rows share")),
  shift: Schema.optional(
    Schema.Struct({
      fields: Schema.optional(commaList("Such as starts_at,ends_at")),
      by: Schema.optional(text("ISO 8601 duration: PT2H, -P1D")),
      time_zone: TimeZone
    }).annotations({ description: "With an update: moves each row's dates or times" })
  ),
  as: Schema.optional(text("Names this step's result")),
  bind: Schema.optional(object('Body fields, or id, from earlier results: {"purchase_order_id":"po.id"}')),
  archived: Archived,
  time_zone: TimeZone,
  path: Path
})
