import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Services } from "../layers/services.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { findStandard, Id, Path, text } from "./inputs.ts"
import { singleWrite } from "./writing.ts"

export const remove: Tool<Services> = defineTool({
  name: "xos_delete",
  title: "Delete a row",
  description:
    "Move one row to Trash. You can undo it only if trashItems.restore is allowed, and not every kind of row can be restored.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
  needs: "--write and --allow-delete",
  input: Schema.Struct({ resource: text(), id: Id, path: Path }),
  run: ({ resource, ...given }) =>
    Effect.flatMap(findStandard(resource, "delete"), (operation) => singleWrite(operation, given))
})
