// A change is let in only if it repeats nothing, and then holds its own writes until its result has been delivered.
import * as Effect from "effect/Effect"
import { isPlanId } from "../../../domain/plans/ids.ts"
import type { Proposed } from "../../../domain/plans/preview.ts"
import { type Repeat, refusalFor } from "../../../domain/plans/repeats.ts"
import { OutOfTime, type ToolError } from "../../../errors/ToolError.ts"
import { Holds, topicsOfSingle } from "../../Holds.ts"
import { Journal, type JournalError } from "../../Journal.ts"

export interface Proposal {
  readonly id: string
  /** Those that are still to be done. */
  readonly writes: ReadonlyArray<Proposed>
  /** Changes that this one may repeat, or `true` for any. */
  readonly mayRepeat: true | ReadonlyArray<string>
}

export const checkRepeats = Effect.fnUntraced(function* ({
  id,
  mayRepeat,
  writes
}: Proposal): Effect.fn.Return<ReadonlyArray<Repeat>, ToolError, Holds> {
  const repeats = yield* (yield* Holds).repeatedBy(writes, id)
  const refusal =
    mayRepeat === true ? undefined : refusalFor(repeats.filter(({ change }) => !mayRepeat.includes(change.id)))
  return refusal ? yield* refusal : repeats
})

export const setOpen = ({ id, writes }: Proposal, isOpen: boolean): Effect.Effect<void, JournalError, Journal> =>
  Effect.flatMap(Journal, (journal) => {
    if (isPlanId(id)) return isOpen ? journal.unmark(id, "closed") : journal.mark(id, "closed")
    const topics = writes.flatMap(({ write }) => (write.fingerprint ? topicsOfSingle(write) : []))
    if (topics.length === 0) return Effect.void
    return isOpen ? journal.mark(id, "open", ...topics) : journal.unmark(id, "open")
  })

/** Checks and opens as one step, between processes too. Gives the changes that this one takes over from. */
export const admit: (proposal: Proposal) => Effect.Effect<ReadonlyArray<Repeat>, ToolError, Holds | Journal> =
  Effect.fnUntraced(function* (proposal: Proposal) {
    const { id, writes } = proposal
    const journal = yield* Journal
    const canRepeat = writes.some(({ write }) => write.fingerprint ?? write.relative)
    if (canRepeat && !(yield* Effect.interruptible(journal.lock("admission"))))
      return yield* new OutOfTime({ during: "a wait for the journal" })
    const repeats = yield* checkRepeats(proposal)
    for (const { change } of repeats.filter(({ change }) => isPlanId(change.id)))
      yield* journal.mark(change.id, "superseded", id)
    yield* isPlanId(id) ? journal.begin(id) : setOpen(proposal, true)
    return repeats
  }, Effect.scoped)
