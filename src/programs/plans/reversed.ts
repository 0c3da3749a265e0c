import * as Effect from "effect/Effect"
import { hasHappened, recordsOf } from "../../domain/plans/history.ts"
import { isPlanId } from "../../domain/plans/ids.ts"
import { Journal, type JournalError } from "../../layers/Journal.ts"

/** The positions of the writes that an earlier undo reversed, unless that undo has itself been undone. */
export const alreadyReversed = Effect.fnUntraced(function* (
  changeId: string
): Effect.fn.Return<ReadonlyArray<number>, JournalError, Journal> {
  const journal = yield* Journal
  const undos = new Set((yield* journal.marked(changeId, "undoing")).filter(isPlanId))
  const reversed = yield* Effect.forEach(
    undos,
    Effect.fnUntraced(function* (undo) {
      const redone = yield* alreadyReversed(undo)
      return recordsOf(yield* journal.history(undo)).flatMap(([index, record]) =>
        hasHappened(record) && !redone.includes(index) ? (record.intent?.reverses ?? []) : []
      )
    })
  )
  return reversed.flat()
})
