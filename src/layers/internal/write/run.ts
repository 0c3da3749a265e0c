// The runner: does what the state machine in domain/plans/life.ts says, and tells it what happened.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { asRow } from "../../../domain/json.ts"
import { findingOf, type Observation, sameStored } from "../../../domain/plans/findings.ts"
import type { Outcome, Write } from "../../../domain/plans/format.ts"
import { type AttemptResult, advance, type Event, type Fate, type Nature, resume } from "../../../domain/plans/life.ts"
import { droppedFields, ownRowIn } from "../../../domain/plans/replies.ts"
import { isPreview } from "../../../domain/plans/rows.ts"
import type { ToolError } from "../../../errors/ToolError.ts"
import { steadyMillis } from "../../CurrentCall.ts"
import { Pacer, type Turn } from "../../Pacer.ts"
import type { Authorised } from "../../WritePolicy.ts"
import type { Reply } from "../http/reply.ts"
import { retrySchedule } from "../http/retry.ts"
import { Sender } from "../Sender.ts"
import { answerTo, isRuling } from "./answers.ts"
import { firstTrace, outcomeOf, resultOf, type Subject, type Trace, type Written } from "./Trace.ts"

/** A reading older than this is taken again before the write is sent. */
const FRESH_MILLIS = 1500
/** XOS also answers 412 to a key that may read the row and not write it. */
const MOST_STALE_ANSWERS = 3

/** A reading of a row, and when it was asked for, by `steadyMillis`. */
export interface TimedObservation {
  readonly seen: Observation
  readonly at: number
}

export interface Job extends Subject {
  readonly authorised: Authorised
  readonly write: Write
  readonly fate: Fate
  /** Reads the row. After a delete it is more likely to be gone than there. */
  readonly readRow: (expecting: "there" | "gone") => Effect.Effect<Observation, ToolError>
  /** Spares the first reading, if it is still fresh. */
  readonly reading: TimedObservation | undefined
  /** Fails if this process may no longer send. */
  readonly mayGoOn: Effect.Effect<void, ToolError>
  readonly recordIntent: (write: Write) => Effect.Effect<void, ToolError>
  readonly recordOutcome: (outcome: Outcome) => Effect.Effect<void>
}

/** A 200 is not enough: XOS drops values, and refuses bulk updates, without an error. */
const answerToReply = ({ operation }: Job, { before, write }: Trace, { data }: Reply): AttemptResult => {
  const { committed, preview } = asRow(data)
  if (committed === false && preview !== true && !isPreview(operation)) return "ignored"
  const row = ownRowIn(operation, data, before._tag === "Row" ? before.row : undefined)
  const dropped = row ? droppedFields(operation, write, row) : []
  if (dropped.length === 0) return "accepted"
  const changedSomething = Object.keys(write.body ?? {}).some((name) => !sameStored(write.before?.[name], row?.[name]))
  return operation.method === "POST" || changedSomething ? "partly accepted" : "ignored"
}

const isOutOfDate = ({ before, readAt }: Trace): Effect.Effect<boolean> =>
  Effect.map(steadyMillis, (now) => before._tag !== "Blind" && now - readAt > FRESH_MILLIS)

/** Interruption reaches the children even of an uninterruptible fiber, and a timeout runs in one: so this has no parent. */
const seenThrough = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.uninterruptible(Effect.flatMap(Effect.forkDaemon(effect), Fiber.join))

export const run = Effect.fnUntraced(function* (job: Job): Effect.fn.Return<Written, ToolError, Sender | Pacer> {
  const { nature, operation } = job
  const [sender, pacer, retries] = [yield* Sender, yield* Pacer, yield* Schedule.driver(retrySchedule)]
  const staleAnswers = yield* Schedule.driver(Schedule.recurs(MOST_STALE_ANSWERS))
  const after = (trace: Trace, event: Event, learnt: Partial<Trace> = {}, as: Nature = nature): Trace => ({
    ...trace,
    ...learnt,
    ...advance({ ...as, mayStillLand: trace.justLostReply }, trace, event)
  })

  const judge = (trace: Trace, { at, seen }: TimedObservation): Trace => {
    const found = findingOf(operation, trace.write, seen, {
      ...job.circumstances,
      attempted: trace.fate !== "not done"
    })
    const moved = after(trace, { found }, { latest: seen, isRecorded: false })
    if (moved.next !== "send")
      return { ...moved, isConflict: found !== "blind" && (trace.next === "read" || found === "changed") }
    const version = found === "untouched" && seen._tag === "Row" ? seen.version : undefined
    return { ...moved, before: seen, readAt: at, write: { ...trace.write, version: version ?? trace.write.version } }
  }

  const read = Effect.fnUntraced(function* (trace: Trace) {
    const askedAt = yield* steadyMillis
    const seen = yield* Effect.either(job.readRow(trace.reply ? "gone" : "there"))
    if (Either.isLeft(seen))
      return after(trace, "gave up", { error: trace.next === "check" ? (trace.error ?? seen.left) : seen.left })
    // A second look counts from its arrival, or a slow XOS could never be written to.
    return judge(trace, { seen: seen.right, at: trace.isSecondLook ? yield* steadyMillis : askedAt })
  })

  const attempt = Effect.fnUntraced(function* (trace: Trace, turn: Turn) {
    const { fate, intended, write } = trace
    if (turn.waited && trace.before._tag !== "Blind") return after(trace, "waited")
    if (yield* isOutOfDate(trace)) return after(trace, "waited", { isSecondLook: true })
    yield* job.mayGoOn
    if (!intended || intended.version !== write.version) yield* job.recordIntent(write)
    yield* job.mayGoOn
    // The disk can stall, and the process be suspended. The intent stands, so the next try does not wait for it again.
    if (yield* isOutOfDate(trace))
      return after(trace, "waited", { isSecondLook: true, intended: write, isRecorded: false })
    const ifMatch = operation.method === "PATCH" ? write.version : undefined
    const values = { path: write.path, body: write.body, ifMatch, idempotencyKey: write.idempotency_key }
    const result = yield* Effect.either(sender.attempt(job.authorised, values, turn))
    const [reply, error] = [Either.getOrUndefined(result), Option.getOrUndefined(Either.getLeft(result))]
    const answer = Either.match(result, {
      onRight: (success) => answerToReply(job, trace, success),
      onLeft: (failure) => answerTo(operation, write.body, failure, fate)
    })
    const learnt = {
      reply,
      error,
      intended: undefined,
      isSecondLook: false,
      attempted: trace.attempted || (answer !== "turned away" && answer !== "stale"),
      lostReply: trace.lostReply || answer === "silence",
      justLostReply: trace.justLostReply || answer === "silence"
    }
    const showsOnRow = nature.showsOnRow || (error !== undefined && isRuling(operation, error, fate))
    const moved = after(trace, { answer }, learnt, { ...nature, showsOnRow })
    yield* job.recordOutcome(outcomeOf(job, moved))
    const isHopeless = answer === "stale" && !(yield* Effect.isSuccess(staleAnswers.next(answer)))
    return { ...(isHopeless ? after(moved, "gave up") : moved), isRecorded: true }
  })

  const step = (trace: Trace): Effect.Effect<Trace> => {
    if (trace.next === "send") {
      // Cancelling sends nothing more. An attempt that has left is seen through and journalled.
      return pacer
        .withTurn((turn) => seenThrough(attempt(trace, turn)))
        .pipe(Effect.catchAll((error) => Effect.succeed(after(trace, "gave up", { error }))))
    }
    if (trace.next !== "wait") return read(trace)
    const waiting = trace.error ? Effect.isSuccess(retries.next(trace.error)) : Effect.succeed(false)
    return Effect.map(waiting, (goesOn) => after(trace, goesOn ? "waited" : "gave up"))
  }

  const start = firstTrace(resume(nature, job.fate), job.write, job.fate)
  const isFresh = job.reading && start.next === "read" && (yield* steadyMillis) - job.reading.at <= FRESH_MILLIS
  const end = yield* Effect.iterate(job.reading && isFresh ? judge(start, job.reading) : start, {
    while: ({ next }) => next !== "stop",
    body: step
  })
  if (!end.isRecorded) yield* Effect.uninterruptible(job.recordOutcome(outcomeOf(job, end)))
  return yield* resultOf(job, end)
})
