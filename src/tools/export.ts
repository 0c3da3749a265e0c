import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { lazily } from "../domain/lazy.ts"
import type { ReadServices } from "../layers/services.ts"
import { inNamedZone } from "../programs/read/zone.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { TimeZone, text } from "./inputs.ts"

const program = lazily(() => import("../programs/sql/exportQuery.ts"))

export const exportFile: Tool<ReadServices> = defineTool({
  name: "xos_export",
  title: "Export a file",
  description: "Save every row of an xos_query SELECT as a new spreadsheet.",
  // It changes nothing in XOS, but it does add a file to the export folder.
  annotations: { readOnlyHint: false, destructiveHint: false },
  input: Schema.Struct({ sql: text(), name: text("x.xlsx, or x.csv for a program"), time_zone: TimeZone }),
  run: ({ name, sql, time_zone }) =>
    Effect.flatMap(program, ({ exportQuery }) => inNamedZone(exportQuery(sql, name), time_zone))
})
