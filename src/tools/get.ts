import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ShownRows } from "../layers/ShownRows.ts"
import type { ReadServices } from "../layers/services.ts"
import { rowResult } from "../programs/read/row.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { commaList, findStandard, Id, Path, text } from "./inputs.ts"

export const get: Tool<ReadServices> = defineTool({
  name: "xos_get",
  title: "Read a row",
  description: "One row and its etag. fields and expand as in xos_list.",
  annotations: { readOnlyHint: true },
  narrowing: "Pass fewer fields, or less to expand.",
  input: Schema.Struct({
    resource: text(),
    id: Id,
    fields: Schema.optional(commaList()),
    expand: Schema.optional(commaList()),
    path: Path
  }),
  run: ({ resource, ...given }) =>
    Effect.flatMap(findStandard(resource, "get"), (operation) => rowResult(operation, given)).pipe(
      Effect.tap((result) => Effect.flatMap(ShownRows, ({ remember }) => remember(result)))
    )
})
