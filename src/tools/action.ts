import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Services } from "../layers/services.ts"
import { singleWrite } from "../programs/write/single.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { findOperation, Id, IdempotencyKey, object, Path, text } from "./inputs.ts"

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
    path: Path
  }),
  run: ({ operation_id, ...given }) =>
    Effect.flatMap(findOperation(operation_id, "POST"), (operation) => singleWrite(operation, given))
})
