import * as Effect from "effect/Effect"
import { omit, type Row } from "../../domain/json.ts"
import type { RecordedChange } from "../../domain/plans/history.ts"
import { reversalOf } from "../../domain/plans/reversal.ts"
import { resourcesIn, writesOf } from "../../domain/plans/summary.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import type { ReadServices } from "../../layers/services.ts"
import { callZone } from "../read/zone.ts"
import { findChanges, type HistoryQuery } from "./history.ts"
import { isAllowed as allowedByPolicy } from "./isAllowed.ts"

const CHANGES_SHOWN = 20

/** The caller's newest changes, as an agent may see them. */
export const historyResult = Effect.fnUntraced(function* ({
  changeId,
  resources,
  since
}: Pick<HistoryQuery<never>, "changeId" | "resources" | "since">): Effect.fn.Return<Row, ToolError, ReadServices> {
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
  const { changes, total } = yield* findChanges(query, describe)
  return {
    changes: changes.map(({ client: _, writes: __, ...change }) => change),
    ...(changeId !== undefined && { writes: changes[0]?.writes }),
    ...(total > changes.length && {
      truncated: `Shows the newest ${changes.length} of ${total} changes. Pass resource.`
    })
  }
})
