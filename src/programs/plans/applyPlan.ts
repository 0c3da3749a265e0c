import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Row } from "../../domain/json.ts"
import { isPlanId, type Plan } from "../../domain/plans/format.ts"
import { questionFor } from "../../domain/plans/preview.ts"
import { writesThatHappened } from "../../domain/plans/reversal.ts"
import { quote } from "../../domain/text.ts"
import { InvalidParams, type JournalUnavailable, PlanFailed, type ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { millisLeft } from "../../layers/CurrentCall.ts"
import { confirm } from "../../layers/internal/write/confirm.ts"
import { Journal } from "../../layers/Journal.ts"
import type { Services } from "../../layers/services.ts"
import { WriteCount } from "../../layers/WriteCount.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { claimOf } from "../../layers/Writer.ts"
import { PlanRun } from "./PlanRun.ts"
import { runSteps, WIND_DOWN_MILLIS } from "./runSteps.ts"

const LOCK_RECHECK_MILLIS = 100
const AGAIN = "Call xos_apply again with the same plan_id: it goes on from here and repeats nothing."

const loadPlan = Effect.fnUntraced(function* (
  id: string
): Effect.fn.Return<Plan, InvalidParams | JournalUnavailable, Journal> {
  const plan = yield* (yield* Journal).loadPlan(id)
  if (!plan)
    return yield* new InvalidParams({
      message: `Unknown plan_id ${quote(id)}. Pass one that xos_plan returned for this API key.`
    })
  if (Date.parse(plan.expires_at) > (yield* Clock.currentTimeMillis)) return plan
  const done = writesThatHappened(yield* (yield* Journal).history(id)).length
  const next =
    done === 0
      ? "Make a new plan with xos_plan."
      : `${done} of its ${plan.writes.length} writes were sent. Plan only what is left, or reverse them with xos_plan {"undo": "${id}"}.`
  return yield* new InvalidParams({ message: `${id} expired at ${plan.expires_at}. ${next}` })
})

/** Waits for whoever is applying the plan. Undefined if they outlast this call. */
const lock = Effect.fnUntraced(function* (
  id: string
): Effect.fn.Return<Effect.Effect<boolean> | undefined, JournalUnavailable, Journal | Scope.Scope> {
  const { tryLock } = yield* Journal
  while (true) {
    const held = yield* tryLock(id)
    if (held || (yield* millisLeft) < 2 * WIND_DOWN_MILLIS) return held
    yield* Effect.sleep(LOCK_RECHECK_MILLIS)
  }
})

/** Stops the original from going on, unless it already has since this undo was planned. */
const beginUndo = Effect.fnUntraced(function* ({
  undoes,
  undoes_writes
}: Plan): Effect.fn.Return<void, InvalidParams | JournalUnavailable, Journal | Scope.Scope> {
  if (undoes === undefined || !isPlanId(undoes)) return
  const journal = yield* Journal
  if (!(yield* lock(undoes)) || writesThatHappened(yield* journal.history(undoes)).length !== undoes_writes) {
    return yield* new InvalidParams({
      message: `More of ${undoes} has been applied since this undo was planned. Plan the undo again.`
    })
  }
  yield* journal.mark(undoes, "undoing")
})

/** Applies what is left of a plan. The journal, read under the plan's lock, says what that is. */
export const applyPlan = Effect.fnUntraced(function* (
  id: string
): Effect.fn.Return<Row, ToolError, Services | Scope.Scope> {
  const contract = yield* (yield* Catalog).contract
  const [journal, { authorise, permissions }, count] = yield* Effect.all([Journal, WritePolicy, WriteCount])
  const plan = yield* loadPlan(id)
  const holdsLock = yield* lock(id)
  const run = new PlanRun(contract, plan, yield* journal.history(id))
  if (!holdsLock) return { ...run.report([]), detail: `Another call is applying this plan. ${AGAIN}` }

  const left = [...plan.writes.entries()].filter(([index]) => run.standing(index) !== "applied")
  const pending = yield* Effect.forEach(left, ([index, planned]) =>
    Effect.flatMap(contract.findOperation(planned.operation_id), authorise).pipe(
      Effect.map((authorised) => ({ index, authorised, planned }))
    )
  )
  if (pending.length > 0) {
    if (yield* journal.isMarked(id, "undoing")) {
      return yield* new InvalidParams({
        message: `${id} has been undone, so the rest of it will not be applied. Make a new plan.`
      })
    }
    const lost = pending.find(({ planned }) => planned.withheld)
    if (lost) {
      const detail = `Nothing was sent. Step ${lost.planned.step} holds confidential values, which only the process that made the plan had. Check what was applied and plan the rest again.`
      return yield* new PlanFailed({ detail, report: run.report([]) })
    }
    yield* count.reserve(
      pending.map(({ authorised, index, planned }) => claimOf(authorised.operation, planned, id, index))
    )
    if (permissions.confirm)
      yield* confirm(
        questionFor(
          pending.map(({ authorised, planned }) => ({ operation: authorised.operation, change: planned })),
          plan.reason
        )
      )
  }
  yield* Effect.scoped(beginUndo(plan))

  const { failures, pause } = yield* runSteps(run, pending, holdsLock)
  const report = run.report(failures)
  if (failures.length > 0) {
    const detail = `The plan stopped at a failure; ${report.applied} of ${plan.writes.length} writes are applied and stay so. If the cause can be mended, applying again goes on from here; otherwise report it. xos_plan {"undo": "${id}"} reverses updates and deletes, not creates or actions.`
    return yield* new PlanFailed({ detail, report })
  }
  if (!report.complete) return { ...report, detail: `${pause} ${AGAIN}` }
  yield* Effect.forEach(plan.undoes ? [id, plan.undoes] : [id], (closed) =>
    Effect.ignore(journal.mark(closed, "closed"))
  )
  return report
})
