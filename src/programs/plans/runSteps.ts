import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { groupBy, type Row } from "../../domain/json.ts"
import { mayHaveHappened } from "../../domain/plans/format.ts"
import { targetIdOf } from "../../domain/plans/rows.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { toErrorBody } from "../../errors/toFailure.ts"
import { CALL_MILLIS, CurrentCall, millisLeft } from "../../layers/CurrentCall.ts"
import { Journal } from "../../layers/Journal.ts"
import { Pacer } from "../../layers/Pacer.ts"
import { type Reader, ranOutOfTime } from "../../layers/Reader.ts"
import type { Rows } from "../../layers/Rows.ts"
import { settlementOfError, Writer } from "../../layers/Writer.ts"
import type { Pending, PlanRun } from "./PlanRun.ts"

const ROWS_SIDE_BY_SIDE = 8
/** A read and a write for each of them. */
const REQUESTS_AT_ONCE = 2 * ROWS_SIDE_BY_SIDE
/** No write is started with less of the call left than this. */
export const WIND_DOWN_MILLIS = 5000

export interface Ending {
  readonly failures: ReadonlyArray<Row>
  /** Why it stopped early, where that is no failure. */
  readonly pause: string | undefined
}

/** Sends the pending writes, step by step, until one fails or the call must end. */
export const runSteps = Effect.fnUntraced(function* (
  run: PlanRun,
  pending: ReadonlyArray<Pending>,
  holdsLock: Effect.Effect<boolean>
): Effect.fn.Return<Ending, never, Journal | Writer | Pacer | Rows | Reader> {
  const [journal, { perform }, { millisUntilRoom }, { progress }] = yield* Effect.all([
    Journal,
    Writer,
    Pacer,
    CurrentCall
  ])
  const { history, plan } = run
  const failures: Array<Row> = []
  let pause: string | undefined
  let done = plan.writes.length - pending.length
  const isStopped = (): boolean => failures.length > 0 || pause !== undefined

  const fail = Effect.fnUntraced(function* (
    { authorised: { operation }, index, planned }: Pending,
    error: ToolError,
    sent: boolean
  ) {
    const body = toErrorBody(error)
    const isPause = ranOutOfTime(error) || (error._tag === "OutcomeUnknown" && (yield* millisLeft) < WIND_DOWN_MILLIS)
    if (isPause) pause = error._tag === "ApiProblem" ? error.detail : "This call's time ran out."
    else
      failures.push({
        step: planned.step,
        operation_id: operation.id,
        id: targetIdOf(operation, planned.path),
        label: planned.label,
        ...body
      })
    // An error on this side says nothing about an earlier attempt that is still in doubt.
    if (!sent && (isPause || mayHaveHappened(history.get(index)))) return
    const outcome = sent ? settlementOfError(error) : { outcome: "failed" as const, error: body.error }
    history.set(index, { intent: undefined, outcome })
    if (!sent) yield* journal.recordOutcome(plan.id, index, outcome)
  })

  const runOne = Effect.fnUntraced(function* (one: Pending) {
    const wait = yield* millisUntilRoom(REQUESTS_AT_ONCE)
    if (!(yield* holdsLock)) pause ??= "Another process took the plan over."
    if (wait + WIND_DOWN_MILLIS > (yield* millisLeft)) {
      pause ??=
        wait > 0 ? `The rate limit is used up for up to ${Math.ceil(wait / 1000)} s.` : "This call's time ran out."
    }
    if (isStopped()) return
    const write = yield* Effect.either(run.prepare(one))
    if (Either.isLeft(write)) return yield* fail(one, write.left, false)
    if (isStopped()) return
    const result = yield* Effect.either(perform(write.right))
    if (Either.isLeft(result)) {
      const { _tag } = result.left
      return yield* fail(one, result.left, _tag !== "JournalUnavailable" && _tag !== "WriteLimitReached")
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

  // An agent cannot wait. So this call sits out just enough of a rate limit that the next one can sit out the rest.
  const excess = (yield* millisUntilRoom(REQUESTS_AT_ONCE)) - (CALL_MILLIS - 2 * WIND_DOWN_MILLIS)
  if (pause && failures.length === 0 && excess > 0 && excess < (yield* millisLeft)) yield* Effect.sleep(excess)
  return { failures, pause }
})
