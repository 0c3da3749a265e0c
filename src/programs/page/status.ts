import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Marks, type PlanStatus, statusOf } from "../../domain/page/status.ts"
import type { Plan } from "../../domain/plans/format.ts"
import type { UndoReach } from "../../domain/plans/history.ts"
import { isPlanId } from "../../domain/plans/ids.ts"
import { Journal, type JournalError } from "../../layers/Journal.ts"

const undoInForce = Effect.fnUntraced(function* (id: string): Effect.fn.Return<Marks["undo"], JournalError, Journal> {
  const journal = yield* Journal
  const ended = yield* journal.marked(id, "undone")
  const reached = (undo: string, reach: UndoReach): boolean => ended.includes(`${undo} ${reach}`)
  const undo = (yield* journal.marked(id, "undoing")).findLast((one) => isPlanId(one) && !reached(one, "none"))
  if (undo === undefined || (yield* undoInForce(undo))?.isWhole) return undefined
  return { id: undo, isWhole: reached(undo, "all") }
})

/** Where a plan stands, whoever applied it. It asks only the journal. */
export const readStatus = Effect.fn("readStatus")(function* (
  plan: Plan
): Effect.fn.Return<PlanStatus, JournalError, Journal> {
  const journal = yield* Journal
  // The lock is looked at first: a plan that ends in between then shows as ended, and never as left unfinished.
  const marks = {
    isLocked: yield* journal.isLocked(plan.id),
    isDiscarded: (yield* journal.marked(plan.id, "discarded")).length > 0,
    undo: yield* undoInForce(plan.id)
  }
  return statusOf(plan, yield* journal.history(plan.id), marks, yield* Clock.currentTimeMillis)
})
