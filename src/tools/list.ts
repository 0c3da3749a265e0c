import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { LARGEST_PAGE } from "../layers/Rows.ts"
import type { ReadServices } from "../layers/services.ts"
import { DEFAULT_PAGE, pageResult } from "../programs/read/results.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { Archived, commaList, findStandard, object, Path, text, wholeNumber } from "./inputs.ts"

export const list: Tool<ReadServices> = defineTool({
  name: "xos_list",
  title: "List rows",
  description:
    'One page of rows. Save tokens with fields and format "table". To count or sum, use xos_aggregate instead of paging. For more, repeat the call with cursor = next_cursor.',
  annotations: { readOnlyHint: true },
  narrowing: "Pass fewer fields, or less to expand.",
  input: Schema.Struct({
    resource: text("Such as purchaseOrders; tasks are records"),
    filter: Schema.optional(
      object('{"field":{"op":value}}, all ANDed. op: eq, ne, lt, lte, gt, gte, in, contains, is_null')
    ),
    sort: Schema.optional(commaList("Such as -due_at,title")),
    fields: Schema.optional(commaList("Comma-separated")),
    expand: Schema.optional(
      commaList("Adds the names behind ids: project_id,membership_id.person_id,created_by:people")
    ),
    format: Schema.optional(Schema.Literal("rows", "table")),
    limit: Schema.optional(wholeNumber(1, LARGEST_PAGE, `Default ${DEFAULT_PAGE}`)),
    cursor: Schema.optional(text()),
    archived: Archived,
    path: Path
  }),
  run: ({ archived, resource, ...given }) =>
    Effect.flatMap(findStandard(resource, "list"), (operation) =>
      pageResult(operation, { ...given, others: { archived } })
    )
})
