import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { omit } from "../domain/json.ts"
import { lazily } from "../domain/lazy.ts"
import { reversalOf } from "../domain/plans/reversal.ts"
import { writesOf } from "../domain/plans/summary.ts"
import { Catalog } from "../layers/Catalog.ts"
import type { ReadServices } from "../layers/services.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { commaList, text } from "./inputs.ts"

const CHANGES_SHOWN = 20

const program = lazily(() => import("../programs/plans/history.ts"))

export const history: Tool<ReadServices> = defineTool({
  name: "xos_history",
  title: "Earlier changes",
  description: "Your changes of the last 30 days, newest first, to finish or undo. With change_id, its writes too.",
  annotations: { readOnlyHint: true },
  needs: "--write",
  narrowing: "xos-mcp log at a terminal shows all of it.",
  input: Schema.Struct({
    change_id: Schema.optional(text()),
    resource: Schema.optional(commaList()),
    since: Schema.optional(text("A date, or an age: 2h, 7d"))
  }),
  run: Effect.fnUntraced(function* ({ change_id: changeId, resource: resources, since }) {
    const [contract, { decide }] = [yield* (yield* Catalog).contract, yield* WritePolicy]
    const isAllowed: Parameters<typeof reversalOf>[2] = (operation) => decide(operation).verdict === "allowed"
    const { changes, total } = yield* (yield* program).findChanges(
      { changeId, resources, since, limit: CHANGES_SHOWN },
      (change) => ({
        undoable:
          change.undo !== "done" &&
          reversalOf(contract, change.history, isAllowed).reversible.some(({ inverse }) => isAllowed(inverse)),
        writes: changeId === undefined ? [] : writesOf(change)
      })
    )
    // What --deny blocks, the journal does not show either.
    const isReadable = ({ operation_id }: { readonly operation_id: string }): boolean => {
      const get = contract.operations.get(operation_id)?.sibling("get", "GET")
      return !get || isAllowed(get)
    }
    const writes = changes[0]?.writes.map((write) =>
      omit({ ...write }, ["at", "change_id", "request_id", ...(isReadable(write) ? [] : ["label", "before", "after"])])
    )
    return {
      changes: changes.map(({ client: _, writes: __, ...change }) => change),
      ...(changeId !== undefined && { writes }),
      ...(total > changes.length && {
        truncated: `Shows the newest ${changes.length} of ${total} changes. Pass resource.`
      })
    }
  })
})
