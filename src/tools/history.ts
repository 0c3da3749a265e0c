import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { omit, type Row } from "../domain/json.ts"
import { lazily } from "../domain/lazy.ts"
import type { RecordedChange } from "../domain/plans/history.ts"
import { reversalOf } from "../domain/plans/reversal.ts"
import { resourcesIn, writesOf } from "../domain/plans/summary.ts"
import { Catalog } from "../layers/Catalog.ts"
import type { ReadServices } from "../layers/services.ts"
import { isAllowed as allowedByPolicy } from "../programs/plans/isAllowed.ts"
import { callZone, inNamedZone } from "../programs/read/zone.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { commaList, TimeZone, text } from "./inputs.ts"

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
    since: Schema.optional(text("A day, or an age: 2h, 7d")),
    time_zone: TimeZone
  }),
  run: Effect.fnUntraced(function* ({ change_id: changeId, resource: resources, since, time_zone }) {
    const [contract, isAllowed] = [yield* (yield* Catalog).contract, yield* allowedByPolicy]
    // What --deny blocks, the journal does not show either.
    const isReadable = (resource: string): boolean => {
      const get = contract.operations.get(`${resource}.get`)
      return !get || isAllowed(get)
    }
    const describe = (change: RecordedChange): Row & { readonly writes: ReadonlyArray<Row> } => {
      const written = [...resourcesIn(change)]
      const hidden = written.every(isReadable) ? [] : ["label", "before", "after"]
      return {
        ...(hidden.length > 0 && { summary: `${written.join(", ")}: --deny blocks the rest`, reason: null }),
        undoable:
          change.undo !== "all" &&
          reversalOf(contract, change.history, isAllowed).reversible.some(({ inverse }) => isAllowed(inverse)),
        writes: (changeId === undefined ? [] : writesOf(change)).map((write) =>
          omit({ ...write }, ["at", "change_id", "request_id", ...hidden])
        )
      }
    }
    const query = { changeId, resources, since, zone: callZone, limit: CHANGES_SHOWN }
    const { changes, total } = yield* inNamedZone((yield* program).findChanges(query, describe), time_zone)
    return {
      changes: changes.map(({ client: _, writes: __, ...change }) => change),
      ...(changeId !== undefined && { writes: changes[0]?.writes }),
      ...(total > changes.length && {
        truncated: `Shows the newest ${changes.length} of ${total} changes. Pass resource.`
      })
    }
  })
})
