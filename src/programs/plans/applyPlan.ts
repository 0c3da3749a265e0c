import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Row } from "../../domain/json.ts"
import type { Plan } from "../../domain/plans/format.ts"
import {
  extentOf,
  fateOf,
  type History,
  hasHappened,
  mayHaveHappened,
  recordOf,
  recordsOf,
  type UndoReach
} from "../../domain/plans/history.ts"
import { isPlanId } from "../../domain/plans/ids.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import { andUnknown, type Counts, reportOf } from "../../domain/plans/report.ts"
import { counted, quote } from "../../domain/text.ts"
import { InvalidParams, PlanFailed, PossibleRepeat, type ToolError } from "../../errors/ToolError.ts"
import { toErrorBody } from "../../errors/toFailure.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { note } from "../../layers/CurrentCall.ts"
import { withFingerprint } from "../../layers/Holds.ts"
import { Journal } from "../../layers/Journal.ts"
import type { Services } from "../../layers/services.ts"
import { Writer } from "../../layers/Writer.ts"
import { questionAbout } from "../review/question.ts"
import { alreadyReversed } from "./reversed.ts"
import { runSteps } from "./runSteps.ts"

const AGAIN = "Call xos_apply again with the same plan_id: it goes on from here and repeats nothing."

const invalid = (message: string): InvalidParams => new InvalidParams({ message })

const afterFailure = ({ id, on_failure, writes }: Plan, counts: Counts): ReadonlyArray<string> => {
  const { applied, not_attempted, unknown } = counts
  const hasStopped = on_failure !== "continue"
  const how = hasStopped ? "The plan stopped at a failure" : "The plan went on past its failures"
  return [
    `${how}; ${applied} of ${writes.length} writes are applied and stay so${andUnknown(counts)}.`,
    hasStopped && not_attempted > 0
      ? "Applying again sends that step's untried writes first, then retries the failure unless it is in doubt; do so only if the rest is still wanted."
      : "If the cause can be mended, applying again goes on from here; otherwise report it.",
    ...(applied + unknown > 0 ? [`xos_plan {"undo": "${id}"} reverses what can be reversed.`] : [])
  ]
}

const inOtherHands = (plan: Plan, history: History): Row => ({
  ...reportOf(plan, history, []),
  complete: false,
  detail: `Another call has taken this plan in hand, to apply or to undo it. Unless it is being undone: ${AGAIN}`
})

/** They count as applied, which alone would suggest that this plan changed their rows. */
const noteAlreadyDone = (history: History): Effect.Effect<void> => {
  const count = recordsOf(history).filter(([, { outcome }]) => outcome?.already).length
  return count === 0
    ? Effect.void
    : note(
        `For ${counted(count, "write")} counted as applied, something else had already made the same change. This plan did not make it again, and its undo will not reverse it.`
      )
}

export const findPlan = Effect.fnUntraced(function* (id: string): Effect.fn.Return<Plan, ToolError, Journal> {
  const unknown = `Unknown plan_id ${quote(id)}. Pass one that xos_plan gave you. xos_history lists those that have begun.`
  return (yield* (yield* Journal).loadPlan(id)) ?? (yield* invalid(unknown))
})

/** A plan that has been undone, discarded, taken over by another, or left too long, does not go on. */
const checkStillWanted = Effect.fnUntraced(function* (
  plan: Plan,
  history: History,
  isComplete: boolean,
  repeat: boolean
) {
  const { expires_at, id } = plan
  const journal = yield* Journal
  if ((yield* journal.marked(id, "undoing")).length > 0)
    return yield* invalid(`${id} has been undone, so it will not be applied. Make a new plan.`)
  if (isComplete) return
  if ((yield* journal.marked(id, "discarded")).length > 0)
    return yield* invalid(`The person discarded ${id}, so it will not be applied. Ask them before planning it again.`)
  if (Date.parse(expires_at) <= (yield* Clock.currentTimeMillis)) {
    const done = extentOf(history).writes
    const rest = `${done} of its ${plan.writes.length} writes were sent. Plan only what is left, or reverse them with xos_plan {"undo": "${id}"}.`
    return yield* invalid(`${id} expired at ${expires_at}. ${done === 0 ? "Make a new plan with xos_plan." : rest}`)
  }
  for (const later of repeat ? [] : new Set(yield* journal.marked(id, "superseded"))) {
    const isInForce =
      extentOf(yield* journal.history(later)).writes > 0 || (isPlanId(later) && (yield* journal.isLocked(later)))
    const detail = `Nothing was sent. ${later} has since taken over some of what is left of ${id}. Plan only what is still missing; or, if it really is to be done again, pass repeat: true.`
    if (isInForce) return yield* new PossibleRepeat({ changeId: later, detail })
  }
})

/** Holds the original's lock for as long as its undo runs, and refuses an undo that is out of date. */
const checkOriginal = Effect.fnUntraced(function* (
  { undoes, undoes_attempts, undoes_writes }: Plan,
  pending: ReadonlyArray<Proposed>
) {
  if (undoes === undefined) return
  const journal = yield* Journal
  const isFree = (yield* journal.lock(undoes)) !== undefined
  const { attempts, writes } = extentOf(yield* journal.history(undoes))
  const hasGoneOn = undoes_attempts === undefined ? writes > (undoes_writes ?? 0) : attempts !== undoes_attempts
  if (!isFree || hasGoneOn)
    return yield* invalid(`More of ${undoes} has been applied since this undo was planned. Plan the undo again.`)
  const reversed = new Set<number | undefined>(yield* alreadyReversed(undoes))
  if (pending.some(({ write }) => reversed.has(write.reverses)))
    return yield* invalid(
      `Another undo has reversed some of ${undoes} since this one was planned. Plan the undo again.`
    )
})

/** An undone change holds nothing any more, apart from a POST whose fate is still unknown. */
const endOriginal = Effect.fnUntraced(function* ({ id, leaves = [], writes }: Plan, original: string) {
  const journal = yield* Journal
  const reach: UndoReach = leaves.length === 0 ? "all" : writes.length > 0 ? "some" : "none"
  yield* journal.mark(original, "undone", `${id} ${reach}`)
  const isUnsettled = recordsOf(yield* journal.history(original)).some(
    ([, record]) => record.intent?.idempotency_key !== undefined && mayHaveHappened(record) && !hasHappened(record)
  )
  if (!isUnsettled) yield* isPlanId(original) ? journal.mark(original, "closed") : journal.unmark(original, "open")
})

const pendingIn = Effect.fnUntraced(function* (
  plan: Plan,
  history: History
): Effect.fn.Return<ReadonlyArray<Proposed>, ToolError, Catalog> {
  const contract = yield* (yield* Catalog).contract
  const left = [...plan.writes.entries()].filter(([index]) => fateOf(recordOf(history, index)) !== "applied")
  const lost = left.find(([, write]) => write.withheld?.length)
  if (lost) {
    const detail = `Nothing was sent. Step ${lost[1].step} holds confidential values, which only the process that made the plan had. Check what was applied and plan the rest again.`
    return yield* new PlanFailed({ detail, report: reportOf(plan, history, []) })
  }
  return yield* Effect.forEach(left, ([index, write]) =>
    Effect.map(contract.findOperation(write.operation_id), (operation) => ({
      index,
      operation,
      write: write.bind ? write : withFingerprint(contract, write)
    }))
  )
})

/** Applies what is left of a plan. The journal, read under the plan's lock, says what that is. */
export const applyPlan = Effect.fn("applyPlan")(function* (
  id: string,
  { repeat = false }: { readonly repeat?: boolean | undefined } = {}
): Effect.fn.Return<Row, ToolError, Services | Scope.Scope> {
  const journal = yield* Journal
  const plan = yield* findPlan(id)
  const lock = yield* journal.lock(id)
  const earlier = yield* journal.history(id)
  if (!lock) return inOtherHands(plan, earlier)

  const pending = yield* pendingIn(plan, earlier)
  yield* checkStillWanted(plan, earlier, pending.length === 0, repeat)
  yield* checkOriginal(plan, pending)
  const mayRepeat = repeat || (plan.repeats ?? [])
  const admitted = yield* (yield* Writer).admit({
    id,
    writes: pending,
    question: yield* questionAbout(pending, plan),
    mayRepeat,
    history: earlier,
    lock
  })
  if (plan.undoes !== undefined) yield* journal.mark(plan.undoes, "undoing", id)

  const { failures, pause } = yield* runSteps({ ...admitted, plan, repeat }, pending)
  // A process that was suspended wakes up with a view of the plan that is out of date.
  if (!(yield* lock.isHeld)) return inOtherHands(plan, yield* journal.history(id))
  const history = yield* admitted.history
  const report = reportOf(plan, history, failures)
  yield* noteAlreadyDone(history)
  if (failures.length > 0) {
    const detail = [afterFailure(plan, report), pause ?? []].flat().join(" ")
    return yield* new PlanFailed({ detail, report })
  }
  if (!report.complete) return { ...report, detail: `${pause} ${AGAIN}` }
  if (plan.undoes !== undefined) {
    yield* Effect.catchAll(endOriginal(plan, plan.undoes), (error) =>
      Effect.logError(`The journal could not record that ${plan.undoes} is undone. ${toErrorBody(error).detail}`)
    )
  }
  yield* admitted.finish
  return report
}, Effect.scoped)
