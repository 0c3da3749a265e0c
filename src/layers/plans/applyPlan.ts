import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Scope from "effect/Scope"
import type { Contract } from "../../domain/contract/Contract.ts"
import { groupBy, type Row } from "../../domain/json.ts"
import { mayHaveHappened, type Plan } from "../../domain/plans/format.ts"
import { targetIdOf } from "../../domain/plans/rows.ts"
import { quote } from "../../domain/text.ts"
import { InvalidParams, type JournalUnavailable, PlanFailed, type ToolError } from "../../errors/ToolError.ts"
import { toErrorBody } from "../../errors/toFailure.ts"
import type { XosConfig } from "../Config.ts"
import { CurrentCall, millisLeft } from "../CurrentCall.ts"
import { Journal } from "../Journal.ts"
import { type Road, ranOutOfTime } from "../reading/read.ts"
import { WritePolicy } from "../WritePolicy.ts"
import { claimOf, settlementOfError, Writer } from "../Writer.ts"
import { confirm } from "../writing/confirm.ts"
import { XosApi } from "../XosApi.ts"
import { type Pending, PlanRun } from "./PlanRun.ts"

const ROWS_SIDE_BY_SIDE = 8
/** No write is started with less of the call left than this. */
const WIND_DOWN_MILLIS = 5000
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
  return yield* new InvalidParams({ message: `${id} expired at ${plan.expires_at}. Make a new plan with xos_plan.` })
})

/** Waits for whoever is applying the plan. Undefined if they outlast this call. */
const lock = Effect.fnUntraced(function* (
  id: string
): Effect.fn.Return<(() => boolean) | undefined, JournalUnavailable, Journal | Scope.Scope> {
  const { tryLock } = yield* Journal
  while (true) {
    const held = yield* tryLock(id)
    if (held || (yield* millisLeft) < 2 * WIND_DOWN_MILLIS) return held
    yield* Effect.sleep(LOCK_RECHECK_MILLIS)
  }
})

/** Sends the pending writes, step by step, until one fails or the call must end. Gives the failures. */
const runSteps = Effect.fnUntraced(function* (
  run: PlanRun,
  pending: ReadonlyArray<Pending>,
  holdsLock: () => boolean
): Effect.fn.Return<ReadonlyArray<Row>, never, Journal | Writer | Road> {
  const [journal, { perform }, { millisUntilRoom }, { progress }] = yield* Effect.all([
    Journal,
    Writer,
    XosApi,
    CurrentCall
  ])
  const { history, plan } = run
  const failures: Array<Row> = []
  let done = plan.writes.length - pending.length
  let stopped = false

  const fail = Effect.fnUntraced(function* (
    { authorised: { operation }, index, planned }: Pending,
    error: ToolError,
    sent: boolean
  ) {
    stopped = true
    const isPause = ranOutOfTime(error) || (error._tag === "OutcomeUnknown" && (yield* millisLeft) < WIND_DOWN_MILLIS)
    if (!isPause) {
      failures.push({
        step: planned.step,
        operation_id: operation.id,
        id: targetIdOf(operation, planned.path),
        label: planned.label,
        ...toErrorBody(error)
      })
    }
    // An error on this side says nothing about an earlier attempt that is still in doubt.
    if (!sent && (isPause || mayHaveHappened(history.get(index)))) return
    const outcome = sent ? settlementOfError(error) : { outcome: "failed" as const, error: toErrorBody(error).error }
    history.set(index, { intent: undefined, outcome })
    if (!sent) yield* journal.recordOutcome(plan.id, index, outcome)
  })

  const runOne = Effect.fnUntraced(function* (one: Pending) {
    const wait = yield* millisUntilRoom(2 * ROWS_SIDE_BY_SIDE)
    stopped ||= !holdsLock() || wait + WIND_DOWN_MILLIS > (yield* millisLeft)
    if (stopped) return
    const write = yield* Effect.either(run.prepare(one))
    if (Either.isLeft(write)) return yield* fail(one, write.left, false)
    if (stopped) return
    const result = yield* Effect.either(perform(write.right))
    if (Either.isLeft(result)) {
      return yield* fail(one, result.left, !["JournalUnavailable", "WriteLimitReached"].includes(result.left._tag))
    }
    history.set(one.index, { intent: undefined, outcome: result.right.settlement })
    run.handOn(one.index, write.right.change)
    done++
    yield* progress(done, plan.writes.length, `${done} of ${plan.writes.length} writes applied`)
  })

  for (const step of groupBy(pending, ({ planned }) => planned.step).values()) {
    // Rows that failed before go last, so that one row that never will work does not hold back the rest of its step.
    const failedBefore = ({ index }: Pending): boolean => history.get(index)?.outcome !== undefined
    for (const rows of [step.filter((one) => !failedBefore(one)), step.filter(failedBefore)]) {
      yield* Effect.forEach(rows, runOne, { concurrency: ROWS_SIDE_BY_SIDE, discard: true })
    }
  }
  return failures
})

/** Applies what is left of a plan. The journal, read under the plan's lock, says what that is. */
export const applyPlan = Effect.fnUntraced(function* (
  contract: Contract,
  id: string
): Effect.fn.Return<Row, ToolError, XosConfig | Journal | Writer | Road | Scope.Scope> {
  const [journal, { authorise }, { allowance }, { millisUntilRoom }] = yield* Effect.all([
    Journal,
    WritePolicy,
    Writer,
    XosApi
  ])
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
    yield* allowance.check(
      pending.map(({ authorised, index, planned }) => claimOf(authorised.operation, planned, id, index))
    )
    yield* confirm(
      pending.map(({ authorised, planned }) => ({ operation: authorised.operation, change: planned })),
      plan.reason
    )
  }
  if (plan.undoes) yield* journal.mark(plan.undoes, "undoing")

  const failures = yield* runSteps(run, pending, holdsLock)
  const report = run.report(failures)
  if (failures.length > 0) {
    const detail = `The plan stopped at a failure; ${report.applied} of ${plan.writes.length} writes are applied and stay so. Mend the cause and apply it again, or reverse it with xos_plan {"undo": "${id}"}.`
    return yield* new PlanFailed({ detail, report })
  }
  if (!report.complete) {
    const seconds = Math.ceil((yield* millisUntilRoom(2 * ROWS_SIDE_BY_SIDE)) / 1000)
    return {
      ...report,
      detail: `${seconds > 0 ? `The rate limit has room again in ${seconds} s.` : "This call's time ran out."} ${AGAIN}`
    }
  }
  yield* Effect.forEach(plan.undoes ? [id, plan.undoes] : [id], (closed) =>
    Effect.ignore(journal.mark(closed, "closed"))
  )
  return report
})
