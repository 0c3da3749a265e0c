import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Services } from "../layers/services.ts"
import { inNamedZone } from "../programs/read/zone.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { findStandard, headerText, Id, object, Path, TimeZone, text } from "./inputs.ts"
import { singleWrite } from "./writing.ts"

export const update: Tool<Services> = defineTool({
  name: "xos_update",
  title: "Update a row",
  description: "Change fields of one row. States change through xos_action. For several rows use xos_plan.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
  needs: "--write",
  input: Schema.Struct({
    resource: text(),
    id: Id,
    body: object("Only the fields to change; null clears one"),
    if_match: headerText("The etag from xos_get"),
    time_zone: TimeZone,
    path: Path
  }),
  run: ({ resource, time_zone, ...given }) =>
    Effect.flatMap(findStandard(resource, "update"), (operation) =>
      inNamedZone(singleWrite(operation, given), time_zone)
    )
})
