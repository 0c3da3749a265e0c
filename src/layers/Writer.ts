import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import { claimOf } from "../domain/plans/claims.ts"
import { FORMAT_VERSION } from "../domain/plans/constants.ts"
import type { Circumstances } from "../domain/plans/findings.ts"
import type { Entry, Outcome, Write } from "../domain/plans/format.ts"
import { fateOf, type History, mayHaveHappened, recordOf, recordsOf, withEntry } from "../domain/plans/history.ts"
import { isPlanId } from "../domain/plans/ids.ts"
import type { Fate } from "../domain/plans/life.ts"
import { isReplayedFor, natureOf } from "../domain/plans/replies.ts"
import { storable, storableOutcome } from "../domain/plans/withhold.ts"
import { OutOfTime, type ToolError } from "../errors/ToolError.ts"
import { CurrentCall } from "./CurrentCall.ts"
import { Holds } from "./Holds.ts"
import { Sender } from "./internal/Sender.ts"
import { admit, checkRepeats, overtakeWaitingPlans, type Proposal, setOpen } from "./internal/write/admit.ts"
import { confirm } from "./internal/write/confirm.ts"
import { type Job, run, type TimedObservation } from "./internal/write/run.ts"
import type { Written } from "./internal/write/Trace.ts"
import { Journal, type JournalError, type Lock } from "./Journal.ts"
import { Pacer } from "./Pacer.ts"
import { WriteCount } from "./WriteCount.ts"
import { WritePolicy } from "./WritePolicy.ts"

export type { TimedObservation, Written }

/** One of a change's writes, with its bound values filled in. */
export interface ReadyWrite
  extends Pick<Job, "readRow" | "reading" | "bound">,
    Pick<Circumstances, "exactVersion" | "totalsMayMove"> {
  readonly index: number
  readonly write: Write
  /** Where its life goes on from. */
  readonly fate: Fate
}

/** A change that the policy, the count, the holds and the person have let through. */
export interface Admitted {
  readonly perform: (ready: ReadyWrite) => Effect.Effect<Written, ToolError>
  /** As the journal has it, with the values that it withholds. */
  readonly history: Effect.Effect<History>
  /** The change is done. It lets go of its writes once the client has the call's result. */
  readonly finish: Effect.Effect<void>
}

export interface Change extends Proposal {
  readonly history: History
  /** Nothing is sent once this is lost. */
  readonly lock: Lock | undefined
  /** What the person is asked. It costs requests, so it is run only under `--confirm`. */
  readonly question: Effect.Effect<string>
}

/** For bookkeeping that comes after a write. Its failure must not hide what became of the write, so it goes to the log. */
const orLog =
  (what: string) =>
  (bookkeeping: Effect.Effect<unknown, JournalError>): Effect.Effect<void> =>
    Effect.catchAll(bookkeeping, (error) =>
      Effect.logError(what, error._tag === "JournalUnavailable" ? error.cause.message : error._tag)
    )

/** The one way that a write leaves the server, alone or as part of a plan. */
export class Writer extends Context.Tag("xos-mcp/Writer")<
  Writer,
  { readonly admit: (change: Change) => Effect.Effect<Admitted, ToolError, Scope.Scope> }
>() {
  static readonly layer: Layer.Layer<Writer, never, WritePolicy | WriteCount | Holds | Journal | Pacer | Sender> =
    Layer.effect(
      this,
      Effect.gen(function* () {
        const [policy, count, journal] = yield* Effect.all([WritePolicy, WriteCount, Journal])
        const needs = Context.pick(
          Holds,
          Journal,
          Pacer,
          Sender
        )(yield* Effect.context<Holds | Journal | Pacer | Sender>())
        const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)

        const performer = Effect.fnUntraced(function* ({ history: earlier, id, lock, writes }: Change) {
          const history = yield* Ref.make(earlier)
          const [owner, { clientName }] = [yield* journal.owner, yield* CurrentCall]
          const isHeld = lock?.isHeld ?? Effect.succeed(true)
          const mayGoOn = Effect.asVoid(
            Effect.unlessEffect(new OutOfTime({ during: "a wait for the journal" }), isHeld)
          )

          const perform = Effect.fn("Writer.perform")(function* ({
            exactVersion,
            index,
            totalsMayMove,
            ...ready
          }: ReadyWrite) {
            const proposed = writes.find((one) => one.index === index)
            if (!proposed) return yield* Effect.dieMessage(`Write ${index} of ${id} was not admitted.`)
            const { operation } = proposed
            const stamp = Effect.map(
              Clock.currentTimeMillis,
              (now) => ({ v: FORMAT_VERSION, at: new Date(now).toISOString(), change_id: id, write: index }) as const
            )
            const remember = (entry: Entry): Effect.Effect<void> =>
              Ref.update(history, (known) => withEntry(known, entry))

            const recordIntent = Effect.fnUntraced(function* (write: Write) {
              const wasInDoubt = fateOf(recordOf(yield* Ref.get(history), index)) === "in doubt"
              const entry = {
                ...(yield* stamp),
                type: "intent",
                client: clientName,
                after_doubt: wasInDoubt || undefined
              } as const
              yield* journal.record({ ...entry, ...storable(operation, write) })
              yield* remember({ ...entry, ...write })
            })

            // This cannot fail: the write has happened or not, and its caller must hear which.
            const recordOutcome = Effect.fnUntraced(function* (outcome: Outcome) {
              const entry = { ...(yield* stamp), type: "outcome" } as const
              const hasWritten = outcome.outcome !== "failed" && !outcome.replayed && !outcome.already
              if (hasWritten) yield* count.spend(claimOf(id, proposed), outcome.in_doubt ? "pay again" : "are free")
              yield* remember({ ...entry, ...outcome })
              // After a takeover, "it did not happen" could erase the new holder's own attempt.
              const isLasting = outcome.in_doubt || (outcome.outcome !== "failed" && outcome.outcome !== "unknown")
              if (!isLasting && !(yield* isHeld)) return
              yield* journal
                .record({ ...entry, ...storableOutcome(operation, ready.write, outcome) }, outcome)
                .pipe(orLog(`The journal could not record that write ${index} of ${id} was ${outcome.outcome}.`))
              yield* Effect.logInfo(operation.id, outcome.outcome, id)
            })

            const authorised = yield* policy.authorise(operation)
            const circumstances = { me: owner?.person_id, exactVersion, totalsMayMove }
            return yield* run({
              ...ready,
              changeId: id,
              operation,
              authorised,
              circumstances,
              nature: natureOf(operation, isReplayedFor(owner)),
              mayGoOn,
              recordIntent,
              recordOutcome
            })
          }, Effect.provide(needs))
          return { perform, history: Ref.get(history) }
        })

        const admitChange = Effect.fn("Writer.admit")(function* (change: Change) {
          const { id, question, writes } = change
          yield* Effect.forEach(new Set(writes.map(({ operation }) => operation)), policy.authorise, { discard: true })
          yield* count.reserve(writes.map((proposed) => claimOf(id, proposed)))
          if (policy.permissions.confirm && writes.length > 0) {
            yield* checkRepeats(change)
            yield* confirm(question)
          }
          const { history, perform } = yield* performer(change)
          const setOpenTo = (isOpen: boolean): Effect.Effect<void> =>
            setOpen(change, isOpen).pipe(
              Effect.provide(needs),
              orLog(`The journal could not mark ${id} ${isOpen ? "open" : "closed"}.`)
            )
          const closeIfNothingHappened = Effect.flatMap(history, (known) =>
            isPlanId(id) || recordsOf(known).some(([, record]) => mayHaveHappened(record))
              ? Effect.void
              : setOpenTo(false)
          )
          const admitting = Effect.onError(admit(change), () => closeIfNothingHappened)
          const repeated = yield* oneAtATime(Effect.acquireRelease(admitting, () => closeIfNothingHappened))

          const onDelivery = Effect.fnUntraced(function* (delivered: boolean) {
            yield* setOpenTo(!delivered)
            const answered = delivered ? repeated.filter((earlier) => !isPlanId(earlier.change.id)) : []
            yield* Effect.forEach(answered, (earlier) => journal.unmark(earlier.change.id, "open")).pipe(
              orLog(`The journal could not close the changes that ${id} repeated.`)
            )
          })
          const finish = overtakeWaitingPlans(id).pipe(
            Effect.provide(needs),
            orLog(`The journal could not tell the plans that are waiting of ${id}.`),
            Effect.zipRight(Effect.flatMap(CurrentCall, (call) => call.onDelivery(onDelivery)))
          )
          return { perform, history, finish }
        }, Effect.provide(needs))

        return Writer.of({ admit: admitChange })
      })
    )
}
