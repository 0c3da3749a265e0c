import { randomUUID } from "node:crypto"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import { checkBody } from "../../domain/contract/body.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import { fillPath, type Target } from "../../domain/contract/routes.ts"
import { resourceShape } from "../../domain/contract/shapes.ts"
import { omit, type Row } from "../../domain/json.ts"
import { lazily } from "../../domain/lazy.ts"
import { PLAN_LIFE_MILLIS } from "../../domain/plans/constants.ts"
import { draftWrite } from "../../domain/plans/draft.ts"
import { BLIND, conflictsIn, hasMoved, type Observation, rowChanged } from "../../domain/plans/findings.ts"
import type { Write } from "../../domain/plans/format.ts"
import { fateOf, mayHaveHappened, NO_HISTORY, recordOf } from "../../domain/plans/history.ts"
import { isPlanId, timeOfChange } from "../../domain/plans/ids.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import type { OpenChange } from "../../domain/plans/repeats.ts"
import { isReplayedFor } from "../../domain/plans/replies.ts"
import { kindOf, targetIdOf } from "../../domain/plans/rows.ts"
import { idempotencyKeyOf, ifMatchOf } from "../../domain/values.ts"
import { ApiProblem, NotApplied, OutOfTime, type RowChanged, type ToolError } from "../../errors/ToolError.ts"
import { steadyMillis } from "../../layers/CurrentCall.ts"
import { Holds, keyTopicOf, printsOf } from "../../layers/Holds.ts"
import { Journal, type Lock, newChangeId } from "../../layers/Journal.ts"
import { orAbsent, readRow } from "../../layers/Reader.ts"
import { ShownRows } from "../../layers/ShownRows.ts"
import type { ReadServices, Services } from "../../layers/services.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { type Change, type ReadyWrite, Writer, type Written } from "../../layers/Writer.ts"
import { readBodies } from "../read/bodies.ts"
import { resolveTarget } from "../read/target.ts"
import { questionAbout } from "../review/question.ts"
import { explained, remarkOn } from "./explain.ts"
import { type Observing, observe, type Targeted } from "./observe.ts"

const orderLines = lazily(() => import("../plans/orderLines.ts"))

const KEY_WOULD_NOT_HOLD =
  "XOS ignores idempotency_key for an API key with no active organization, so it would not protect this write. Call again without it: repeating a write whose result you never got is still caught."

export interface WriteArguments extends Target {
  readonly body?: Row | undefined
  readonly if_match?: string | undefined
  readonly idempotency_key?: string | undefined
  /** Do it although it repeats a write that is unfinished, in doubt or unheard of. */
  readonly repeat?: boolean | undefined
}

/** As XOS itself answers a stale tag, which some of its updates fail to do. */
const asStaleTag = (operation: Operation, cause: RowChanged): ApiProblem =>
  new ApiProblem({
    operation: operation.id,
    status: 412,
    requestId: null,
    problem: { type: "/problems/precondition-failed", title: "Precondition Failed", status: 412 },
    detail: `${cause.detail} Read it again with xos_get and decide afresh.`,
    cause
  })

/**
 * The row must be as the caller saw it: by its version, and by field where this server showed it. A plan says which
 * fields its values rest on. A tag does not, so a change to any of them makes it stale.
 */
const checkTag = Effect.fnUntraced(function* (
  write: Write,
  seen: Observation
): Effect.fn.Return<void, RowChanged, ShownRows> {
  if (seen._tag !== "Row" || write.version === undefined) return
  const isStale = hasMoved(write, seen)
  const fields = Object.keys(isStale ? seen.row : (write.body ?? {}))
  const conflicts = conflictsIn(yield* (yield* ShownRows).recall(seen.row, write.version, fields), seen.row)
  if (isStale || conflicts.length > 0) return yield* rowChanged(write, seen, conflicts)
})

/** What is wrong with an update's body whatever its row holds is refused before the row is read. */
const checkFieldNames = (operation: Operation, body: Row = {}): Checked<unknown> => {
  const notOnTheRow = omit(body, [...resourceShape(operation).fields.keys()])
  const isLeftToTheRow = Object.keys(notOnTheRow).length === 0 && Object.keys(body).length > 0
  return isLeftToTheRow ? Either.void : checkBody(operation, notOnTheRow)
}

/**
 * If XOS refuses to show the row, it has the last word on the write too. If the read merely fails, the write stops here:
 * sent blind, it could go over someone's edit and never be undone.
 */
const firstReading = (target: Targeted): Observing<Observation> =>
  observe(target).pipe(
    Effect.map((seen) => (seen._tag === "Gone" ? BLIND : seen)),
    Effect.catchIf(
      (error) => error._tag === "ApiProblem" && error.status < 500 && error.status !== 429,
      () => Effect.succeed(BLIND)
    )
  )

/** Two tries under one key must not overlap: a failure of the first would free the key under the second. */
const lockKey = Effect.fnUntraced(function* (key: string) {
  return (yield* (yield* Journal).lock(keyTopicOf(key))) ?? (yield* new OutOfTime({ during: "a wait for the journal" }))
})

/**
 * A call that repeats an open write under the same key is how that write is finished. If XOS's answer was lost, its
 * life goes on; if only our result was, XOS replays it.
 */
const changeFor = Effect.fnUntraced(function* (proposed: Proposed, given: WriteArguments, lock: Lock | undefined) {
  const { write } = proposed
  const fresh: Omit<Change, "question"> = {
    id: yield* newChangeId("chg"),
    writes: [proposed],
    mayRepeat: given.repeat || [],
    history: NO_HISTORY,
    lock
  }
  if (given.idempotency_key === undefined) return fresh
  const now = yield* Clock.currentTimeMillis
  const isFinishedHere = ({ history, id }: OpenChange): boolean => {
    const record = recordOf(history, 0)
    const { fingerprint, idempotency_key } = record.intent ?? write
    const isSame =
      idempotency_key === write.idempotency_key && (fingerprint === write.fingerprint || !mayHaveHappened(record))
    return isSame && !isPlanId(id) && fateOf(record) !== "in doubt" && now - (timeOfChange(id) ?? 0) < PLAN_LIFE_MILLIS
  }
  const earlier = (yield* (yield* Holds).repeatedBy([proposed])).map(({ change }) => change).find(isFinishedHere)
  const journal = yield* Journal
  if (earlier && fateOf(recordOf(earlier.history, 0)) === "unanswered") {
    yield* journal.begin(earlier.id)
    return { ...fresh, id: earlier.id, history: earlier.history }
  }
  if (!isReplayedFor(yield* journal.owner)) return yield* refuse(KEY_WOULD_NOT_HOLD)
  return earlier ? { ...fresh, mayRepeat: given.repeat || [earlier.id] } : fresh
})

/** XOS replays its first answer even if the row has since been deleted. */
const checkStillThere = Effect.fnUntraced(function* (
  create: Operation,
  { path }: Write,
  { outcome: { id } }: Written,
  changeId: string
) {
  const get = create.sibling("get", "GET")
  if (!get || id === undefined) return
  const reading = orAbsent(readRow(get, { ...path, [get.pathNames.at(-1) ?? "id"]: id }))
  if (yield* Effect.orElseSucceed(reading, () => "unreadable")) return
  const detail = `Nothing was created. XOS answered from an earlier call with this idempotency_key, whose row ${id} has since been deleted or hidden from this key. To create another, use a new key.`
  return yield* new NotApplied({ operation: create.id, changeId, detail, fields: [], data: undefined })
})

const resultOf = (operation: Operation, write: Write, { data, etag, replayed, verified }: Written): Row => {
  if (kindOf(operation) === "delete")
    return verified
      ? { deleted: true }
      : { deleted: null, note: "XOS accepted the delete. This key cannot read the row to check." }
  const wasBlind = kindOf(operation) === "update" && !write.before
  return {
    data,
    etag,
    ...(replayed && { replayed: true }),
    ...(wasBlind && { note: "The row could not be read first, so this change cannot be undone." })
  }
}

/** One write, from a tool's arguments to its result. */
export const singleWrite = (operation: Operation, given: WriteArguments): Effect.Effect<Row, ToolError, Services> =>
  Effect.gen(function* () {
    if (operation.method === "GET") return yield* refuse(`${operation.id} is a read, and this way is for writes.`)
    yield* (yield* WritePolicy).authorise(operation)
    const ifMatch = given.if_match === undefined ? undefined : yield* ifMatchOf(given.if_match)
    const key = operation.method === "POST" ? yield* idempotencyKeyOf(given.idempotency_key ?? randomUUID()) : undefined
    if (kindOf(operation) === "update") yield* checkFieldNames(operation, given.body)
    const path = yield* resolveTarget(operation, given)
    yield* fillPath(operation, path)
    // An update's body is read against its row. Any other is needed first, since it may name the rows.
    const [early] =
      kindOf(operation) === "update"
        ? []
        : yield* readBodies(operation, [{ body: given.body, id: targetIdOf(operation, path) }])
    const lock = key === undefined ? undefined : yield* lockKey(key)
    const at = yield* steadyMillis
    const seen = yield* firstReading({ operation, write: { path, body: early } })
    const reading = { seen, at }
    const row = seen._tag === "Row" ? seen.row : undefined
    const [body] = kindOf(operation) === "update" ? yield* readBodies(operation, [{ body: given.body, row }]) : [early]

    const bare = {
      operation_id: operation.id,
      label: null,
      path,
      body,
      idempotency_key: key,
      ...printsOf(operation, { path, body })
    }
    const change = yield* changeFor({ index: 0, operation, write: bare }, given, lock)
    const record = recordOf(change.history, 0)
    // Under a key that the caller chose, this may be a replay, and the row already as the action left it.
    const draft = yield* draftWrite(operation, bare, seen).pipe(
      Either.orElse((refusal) =>
        given.idempotency_key === undefined ? Either.left(refusal) : draftWrite(operation, bare, BLIND)
      )
    )
    const write = {
      ...bare,
      ...draft,
      ...(ifMatch && { version: ifMatch }),
      ...(record.intent && { before: record.intent.before, version: record.intent.version })
    }

    const services = yield* Effect.context<ReadServices>()
    const written = yield* Effect.gen(function* () {
      if (ifMatch !== undefined) yield* checkTag(write, seen)
      const writes = [{ index: 0, operation, write, row }]
      const isAsked = (yield* WritePolicy).permissions.confirm
      const watched = isAsked ? yield* (yield* orderLines).watchLines(writes) : undefined
      const question = yield* questionAbout(watched?.asShown ?? writes)
      const { finish, perform } = yield* (yield* Writer).admit({ ...change, writes, question })
      if (watched) yield* watched.check
      const readAgain: ReadyWrite["readRow"] = (expecting) =>
        seen._tag === "Blind"
          ? Effect.succeed(BLIND)
          : Effect.provide(observe({ operation, write }, expecting), services)
      const exactVersion = ifMatch !== undefined
      return yield* Effect.zipLeft(
        perform({ index: 0, write, fate: fateOf(record), readRow: readAgain, reading, bound: [], exactVersion }),
        finish
      )
    }).pipe(
      Effect.catchAll((error) => Effect.flip(explained(operation, write, error))),
      Effect.mapError((error) => (error._tag === "RowChanged" && ifMatch ? asStaleTag(operation, error) : error))
    )
    if (written.replayed && kindOf(operation) === "create") yield* checkStillThere(operation, write, written, change.id)
    yield* remarkOn(operation, write, written)
    const result = resultOf(operation, write, written)
    yield* (yield* ShownRows).remember(result)
    return { ...result, change_id: change.id }
  }).pipe(Effect.scoped)
