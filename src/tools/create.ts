import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Services } from "../layers/services.ts"
import { inNamedZone } from "../programs/read/zone.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { findStandard, IdempotencyKey, object, Path, TimeZone, text } from "./inputs.ts"
import { Repeat, singleWrite } from "./writing.ts"

export const create: Tool<Services> = defineTool({
  name: "xos_create",
  title: "Create a row",
  description: "Create one row. Pass idempotency_key so that a repeated call never creates two.",
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false },
  needs: "--write",
  input: Schema.Struct({
    resource: text(),
    body: Schema.optional(object()),
    idempotency_key: IdempotencyKey,
    repeat: Repeat,
    time_zone: TimeZone,
    path: Path
  }),
  run: ({ resource, time_zone, ...given }) =>
    Effect.flatMap(findStandard(resource, "create"), (operation) =>
      inNamedZone(singleWrite(operation, given), time_zone)
    )
})
