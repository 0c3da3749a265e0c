import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Services } from "../layers/services.ts"
import { inNamedZone } from "../programs/read/zone.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { findOperation, Id, IdempotencyKey, object, Path, TimeZone, text } from "./inputs.ts"
import { Repeat, singleWrite } from "./writing.ts"

export const action: Tool<Services> = defineTool({
  name: "xos_action",
  title: "Run an action",
  description: "Run a POST action, such as purchaseOrders.approve or records.transition. Actions cannot be undone.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
  needs: "--write",
  input: Schema.Struct({
    operation_id: text(),
    id: Id,
    body: Schema.optional(object()),
    idempotency_key: IdempotencyKey,
    repeat: Repeat,
    time_zone: TimeZone,
    path: Path
  }),
  run: ({ operation_id, time_zone, ...given }) =>
    Effect.flatMap(findOperation(operation_id, "POST"), (operation) =>
      inNamedZone(singleWrite(operation, given), time_zone)
    )
})
