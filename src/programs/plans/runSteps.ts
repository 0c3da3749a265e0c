import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import { groupBy, type Row } from "../../domain/json.ts"
import {
  expectingOwnChanges,
  fieldsBoundFrom,
  type RowsLeft,
  rowsLeftBy,
  sourcesOf,
  withBoundValues
} from "../../domain/plans/bindings.ts"
import type { Plan, Write } from "../../domain/plans/format.ts"
import { fateOf, type History, mayHaveHappened, recordOf, recordsOf } from "../../domain/plans/history.ts"
import type { Fate } from "../../domain/plans/life.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import { kindOf, rowKeyOf, targetIdOf } from "../../domain/plans/rows.ts"
import { NotApplied, RowChanged, type ToolError } from "../../errors/ToolError.ts"
import { toErrorBody } from "../../errors/toFailure.ts"
import { CALL_MILLIS, CurrentCall, millisLeft, steadyMillis } from "../../layers/CurrentCall.ts"
import { printsOf } from "../../layers/Holds.ts"
import { Pacer } from "../../layers/Pacer.ts"
import { ranOutOfTime } from "../../layers/Reader.ts"
import type { ReadServices } from "../../layers/services.ts"
import type { Admitted, TimedObservation } from "../../layers/Writer.ts"
import { explained, remarkOn } from "../write/explain.ts"
import { listRows, observe } from "../write/observe.ts"
import { type AnswersNow, askAgain } from "./answers.ts"
import { type Watch, watchFor, whyStale } from "./watch.ts"

/** Updates go in waves: one request reads the wave's rows, and then all are written at once, within the pacer's 32. */
const WAVE = 30
/** No write is started with less of the call left than this. */
const WIND_DOWN_MILLIS = 5000

export interface Ending {
  readonly failures: ReadonlyArray<Row>
  /** Why it stopped early, where that is no failure. */
  readonly pause: string | undefined
}

export interface Run extends Admitted {
  readonly plan: Plan
  /** Writes that are in doubt are to be sent again. */
  readonly repeat: boolean
}

const pauseFor = (error: ToolError, left: number): string | undefined => {
  if (error._tag === "ApiProblem") return ranOutOfTime(error) ? error.detail : undefined
  if (error._tag === "QueryTooLarge" && error.outOf === "requests") return "The rate limit is used up."
  if (error._tag === "OutOfTime" && error.during === "a wait for the journal")
    return "Another process took the plan over."
  const isCutShort = error._tag === "OutcomeUnknown" && error.idempotencyKey !== undefined && left < WIND_DOWN_MILLIS
  return ranOutOfTime(error) || isCutShort ? "This call's time ran out." : undefined
}

/** Says why the call should end here, if there is no time or rate limit left for this many requests. */
const whyNoRoom = Effect.fnUntraced(function* (requests: number) {
  const wait = yield* (yield* Pacer).millisUntilRoom(requests)
  if (wait + WIND_DOWN_MILLIS > (yield* millisLeft))
    return wait > 0 ? `The rate limit is used up for up to ${Math.ceil(wait / 1000)} s.` : "This call's time ran out."
  // Sat out here, and not between a wave's read and its writes.
  yield* Effect.sleep(wait)
  return undefined
})

/** A write waits for the earlier ones that it binds to, and for those on its own row. */
const isHeldBack = (
  plan: Plan,
  history: History,
  { index, operation, write }: Proposed,
  undone: ReadonlyMap<string, number>
): boolean =>
  sourcesOf(plan, write).some((source) => fateOf(recordOf(history, source)) !== "applied") ||
  (undone.get(rowKeyOf(operation, write.path) ?? JSON.stringify(write.bind?.id)) ?? index) < index

/** The write to perform, and where its life goes on from. One that may have happened goes on as it was last sent. */
const readyWrite = Effect.fnUntraced(function* (
  { plan, repeat }: Run,
  history: History,
  left: RowsLeft,
  { index, operation, write: planned }: Proposed
) {
  const record = recordOf(history, index)
  const bound = expectingOwnChanges(operation, yield* withBoundValues(plan, history, operation, planned), left)
  const write: Write = bound.fingerprint ? bound : { ...bound, ...printsOf(operation, bound) }
  const fate: Fate = fateOf(record)
  if (fate === "partial") {
    const detail =
      "XOS dropped some of this write's values earlier, and sending it again would not help. Undo the plan, or plan the rest."
    return yield* new NotApplied({ operation: operation.id, changeId: plan.id, detail, fields: [], data: undefined })
  }
  const isRepeated = repeat && (fate === "in doubt" || (fate === "unanswered" && operation.method !== "POST"))
  if (isRepeated || !mayHaveHappened(record)) return { write, fate: "not done" as const }
  return { write: { ...write, version: record.intent?.version ?? write.version }, fate }
})

/** Sends the pending writes, step by step, until one fails or the call must end. */
export const runSteps = Effect.fnUntraced(function* (
  run: Run,
  pending: ReadonlyArray<Proposed>
): Effect.fn.Return<Ending, never, ReadServices> {
  const { perform, plan } = run
  const [{ progress }, services] = [yield* CurrentCall, yield* Effect.context<ReadServices>()]
  const ending = yield* Ref.make<Ending>({ failures: [], pause: undefined })
  const done = yield* Ref.make(plan.writes.length - pending.length)
  const goesOnAfterFailure = plan.on_failure === "continue"
  const isStopped = Effect.map(
    Ref.get(ending),
    ({ failures, pause }) => pause !== undefined || (failures.length > 0 && !goesOnAfterFailure)
  )
  const pause = (why: string): Effect.Effect<void> => Ref.update(ending, (was) => ({ ...was, pause: was.pause ?? why }))

  const fail = Effect.fnUntraced(function* ({ operation, write }: Proposed, error: ToolError) {
    const why = pauseFor(error, yield* millisLeft)
    if (why !== undefined) return yield* pause(why)
    const made = recordsOf(yield* run.history).flatMap(([, { outcome }]) => outcome?.id ?? [])
    const { change_id: _, idempotency_key: __, ...body } = toErrorBody(yield* explained(operation, write, error, made))
    const failure = {
      step: write.step,
      operation_id: operation.id,
      id: targetIdOf(operation, write.path),
      label: write.label,
      ...body
    }
    yield* Ref.update(ending, (was) => ({ ...was, failures: [...was.failures, failure] }))
  })

  const runWave = Effect.fnUntraced(function* (
    wave: ReadonlyArray<Proposed>,
    history: History,
    left: RowsLeft,
    watch: Watch,
    answers: AnswersNow
  ) {
    const noRoom = yield* whyNoRoom(wave.length + 2)
    if (noRoom !== undefined) return yield* pause(noRoom)
    const at = yield* steadyMillis
    const listed = yield* Effect.orElseSucceed(listRows(wave), () => new Map())

    const runOne = Effect.fnUntraced(function* (one: Proposed) {
      const { index, operation } = one
      const { fate, write } = yield* readyWrite(run, history, left, one)
      // A write that has a row is judged when that is read, which also names the conflict.
      const stale = write.before === undefined && fate === "not done" ? whyStale(write, answers) : undefined
      if (stale) return yield* new RowChanged({ detail: stale })
      const seen = listed.get(rowKeyOf(operation, write.path) ?? "")
      const reading: TimedObservation | undefined = seen && { seen: yield* watch(write, seen), at }
      const written = yield* perform({
        index,
        write,
        fate,
        reading,
        readRow: (expecting) =>
          Effect.provide(
            Effect.flatMap(observe({ operation, write }, expecting), (now) => watch(write, now)),
            services
          ),
        bound: fieldsBoundFrom(plan, one.write),
        totalsMayMove: plan.writes[0]?.step !== write.step
      })
      yield* remarkOn(operation, write, written)
      const count = yield* Ref.updateAndGet(done, (was) => was + 1)
      yield* progress(count, plan.writes.length, `${count} of ${plan.writes.length} writes applied`)
    })
    yield* Effect.forEach(wave, (one) => Effect.catchAll(runOne(one), (error) => fail(one, error)), {
      concurrency: "unbounded",
      discard: true
    })
  })

  const askedAgain = yield* Effect.cached(Effect.flatMap(run.history, (history) => askAgain(plan, history, pending)))

  const runStep = Effect.fnUntraced(function* (step: Arr.NonEmptyReadonlyArray<Proposed>) {
    const [{ operation }] = step
    const answers = yield* (yield* askedAgain).get(step[0].write.step) ?? Effect.succeed(undefined)
    const history = yield* run.history
    const unfinished = pending.filter(({ index }) => fateOf(recordOf(history, index)) !== "applied").reverse()
    const firstOnRow = new Map(
      unfinished.flatMap((one) => {
        const key = rowKeyOf(one.operation, one.write.path) ?? (one.write.bind?.id && JSON.stringify(one.write.bind.id))
        return key ? [[key, one.index] as const] : []
      })
    )
    const ready = step.filter((one) => !isHeldBack(plan, history, one, firstOnRow))
    // Rows that failed before go last, so that one that never will work does not hold back the rest of its step.
    const [fresh, failedBefore] = Arr.partition(ready, ({ index }) => recordOf(history, index).outcome !== undefined)
    // Nothing but an update may happen after the failure that stops a plan, so the rest go one at a time.
    const width = kindOf(operation) === "update" || (goesOnAfterFailure && plan.undoes === undefined) ? WAVE : 1
    const [left, watch] = [rowsLeftBy(operation.contract, history), yield* watchFor(plan, history, step, answers)]
    for (const wave of [...Arr.chunksOf(fresh, width), ...Arr.chunksOf(failedBefore, width)]) {
      if (!(yield* isStopped)) yield* runWave(wave, history, left, watch, answers)
    }
  })

  for (const step of groupBy(pending, ({ write }) => write.step).values()) {
    if (Arr.isNonEmptyArray(step) && !(yield* isStopped))
      yield* Effect.catchAll(runStep(step), (error) => fail(step[0], error))
  }

  // An agent cannot wait. So this call sits out just enough of a rate limit that the next one can sit out the rest.
  const end = yield* Ref.get(ending)
  const excess = (yield* (yield* Pacer).millisUntilRoom(WAVE + 2)) - (CALL_MILLIS - 2 * WIND_DOWN_MILLIS)
  if (end.pause && end.failures.length === 0 && excess > 0 && excess < (yield* millisLeft)) yield* Effect.sleep(excess)
  return end
})
