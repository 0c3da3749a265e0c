// A change is let in only if it repeats nothing, and then holds its own writes until its result has been delivered.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { PLAN_LIFE_MILLIS } from "../../../domain/plans/constants.ts"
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

/**
 * A plan that was made before this one ended was made without knowing that it would, so this one's POSTs stay held
 * against it for good. The marks say which plans those are: the clock could be set at any time.
 */
export const overtakeWaitingPlans = Effect.fnUntraced(function* (
  id: string
): Effect.fn.Return<void, JournalError, Journal> {
  if (!isPlanId(id)) return
  const journal = yield* Journal
  const unexpired = yield* journal.waitingPlans((yield* Clock.currentTimeMillis) - PLAN_LIFE_MILLIS)
  const others = unexpired.filter((other) => other !== id)
  if (others.length === 0 || (yield* journal.marked(id, "closed")).length > 0) return
  if (!(yield* journal.loadPlan(id))?.writes.some(({ idempotency_key }) => idempotency_key)) return
  yield* Effect.forEach(others, (other) => journal.mark(other, "overtaken", id), { discard: true })
})

/** Checks and opens as one step, between processes too. None if it lost the lock, and so may have missed a change. */
const tryToAdmit = Effect.fnUntraced(function* (proposal: Proposal) {
  const { id, writes } = proposal
  const journal = yield* Journal
  const canRepeat = writes.some(({ write }) => write.fingerprint ?? write.relative)
  const lock = canRepeat ? yield* Effect.interruptible(journal.lock("admission")) : undefined
  if (canRepeat && !lock) return yield* new OutOfTime({ during: "a wait for the journal" })
  const repeats = yield* checkRepeats(proposal)
  for (const { change } of repeats.filter(({ change }) => isPlanId(change.id)))
    yield* journal.mark(change.id, "superseded", id)
  yield* isPlanId(id) ? journal.begin(id) : setOpen(proposal, true)
  return !lock || (yield* lock.isHeld) ? Option.some(repeats) : Option.none()
}, Effect.scoped)

/** Gives the changes that this one takes over from. */
export const admit = (proposal: Proposal): Effect.Effect<ReadonlyArray<Repeat>, ToolError, Holds | Journal> =>
  Effect.flatMap(tryToAdmit(proposal), Option.match({ onSome: Effect.succeed, onNone: () => admit(proposal) }))
