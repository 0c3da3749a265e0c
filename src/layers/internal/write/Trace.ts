// What the runner has seen of one write, and what that comes to: an outcome for the journal, and a result or an error.
import * as Either from "effect/Either"
import type { Operation } from "../../../domain/contract/Contract.ts"
import { asRow, pick } from "../../../domain/json.ts"
import { BLIND, type Circumstances, changesTo, type Observation, rowChanged } from "../../../domain/plans/findings.ts"
import type { Outcome, Write } from "../../../domain/plans/format.ts"
import type { Fate, Life, Nature } from "../../../domain/plans/life.ts"
import { aftermathOf, droppedFields, ownRowIn } from "../../../domain/plans/replies.ts"
import { kindOf, labelOf, replyIdOf } from "../../../domain/plans/rows.ts"
import { listed } from "../../../domain/text.ts"
import { NotApplied, NotCommitted, OutcomeUnknown, RowChanged, type ToolError } from "../../../errors/ToolError.ts"
import { toErrorBody } from "../../../errors/toFailure.ts"
import type { Reply } from "../http/reply.ts"

export interface Trace extends Life {
  /** The write, with the version that its row had when it was last found untouched. */
  readonly write: Write
  /** The row just before the latest attempt, and when it was read. */
  readonly before: Observation
  readonly readAt: number
  /** The reading before it was out of date by the time that the write could leave. */
  readonly isSecondLook: boolean
  /** The write as the journal has it, if an intent was recorded and the attempt then held back. */
  readonly intended: Write | undefined
  /** The latest reading, which may be from after that attempt. */
  readonly latest: Observation
  /** The latest reading stopped the write. */
  readonly isConflict: boolean
  /** An attempt may have reached XOS's handler, in this run or an earlier one. */
  readonly attempted: boolean
  /** One of them went unanswered. */
  readonly lostReply: boolean
  /** And that was in this run. */
  readonly justLostReply: boolean
  readonly reply: Reply | undefined
  readonly error: ToolError | undefined
  /** The journal has the outcome as it now stands. */
  readonly isRecorded: boolean
}

export interface Written {
  readonly data: unknown
  readonly etag: string | null
  readonly outcome: Outcome
  /** For a delete: the row was seen to be gone. */
  readonly verified: boolean
  /** Editable fields that changed under the write although it did not set them. */
  readonly strays: ReadonlyArray<string>
  /** XOS answered from an earlier call with the same key. */
  readonly replayed: boolean
  /** After a lost reply, XOS ran the write instead of replaying it. */
  readonly ranAfterLostReply: boolean
}

export interface Subject {
  readonly changeId: string
  readonly operation: Operation
  /** Fields of the reply that later steps bind. */
  readonly bound: ReadonlyArray<string>
  readonly circumstances: Omit<Circumstances, "attempted">
  readonly nature: Nature
}

export const firstTrace = (life: Life, write: Write, recorded: Fate): Trace => ({
  ...life,
  write,
  before: BLIND,
  readAt: 0,
  isSecondLook: false,
  intended: undefined,
  latest: BLIND,
  isConflict: false,
  attempted: life.fate !== "not done",
  lostReply: life.fate === "unanswered",
  justLostReply: false,
  reply: undefined,
  error: undefined,
  isRecorded: life.fate === recorded
})

const rowOf = (seen: Observation): Record<string, unknown> | undefined => (seen._tag === "Row" ? seen.row : undefined)

const writtenBy = ({ bound, circumstances: { me }, operation }: Subject, trace: Trace): Written => {
  const { attempted, before, fate, latest, lostReply, reply, write } = trace
  const data = reply ? reply.data : (rowOf(latest) ?? null)
  const etag = reply ? reply.etag : (latest._tag === "Row" && latest.version) || null
  // A row that was read back may since have been changed by someone else, so only a reply is taken for the write's doing.
  const row = reply && ownRowIn(operation, data, rowOf(before))
  const old = reply?.replayed ? write.before : (rowOf(before) ?? write.before)
  const { strays = [], ...values } = row ? aftermathOf(operation, write, old, row) : {}
  const inTrash = latest._tag === "Gone" ? latest.inTrash : undefined
  const deletedByAnother = me !== undefined && typeof inTrash?.deleted_by === "string" && inTrash.deleted_by !== me
  const outcome: Outcome = {
    outcome: fate === "partial" ? "partial" : "applied",
    error: fate === "partial" ? "not_applied" : undefined,
    request_id: reply?.requestId,
    // A replay of our own lost attempt is this change's write, not an earlier call's.
    replayed: (reply?.replayed && !lostReply) || undefined,
    already: !attempted || deletedByAnother || undefined,
    id: replyIdOf(operation, data),
    label: (kindOf(operation) === "create" && labelOf(operation, row)) || undefined,
    version: (row && etag) || undefined,
    ...values,
    bound: bound.length > 0 ? pick(asRow(data), bound) : undefined,
    deleted_at: typeof inTrash?.deleted_at === "string" ? inTrash.deleted_at : undefined
  }
  return {
    data,
    etag,
    outcome,
    strays,
    replayed: reply?.replayed === true && !trace.justLostReply,
    verified: latest._tag !== "Blind",
    ranAfterLostReply: lostReply && reply?.replayed === false
  }
}

const conflictOf = ({ circumstances, operation }: Subject, { latest, write }: Trace): RowChanged =>
  latest._tag === "Row"
    ? rowChanged(write, latest, changesTo(operation, write, latest, { ...circumstances, attempted: false }))
    : new RowChanged({ detail: "The row is gone, or this key can no longer see it." })

const notApplied = ({ changeId, operation }: Subject, { fate, latest, reply, write }: Trace): ToolError => {
  const kind = kindOf(operation)
  const data = kind === "delete" ? rowOf(latest) : reply?.data
  if (kind === "action") return new NotCommitted({ operation: operation.id, data })
  const fields = droppedFields(operation, write, asRow(data))
  const rest = kind === "create" ? "The row was created: do not create it again." : "The other values were stored."
  const detail =
    kind === "delete"
      ? "XOS answered that it deleted the row, and the row is still there. This key may read it and not delete it."
      : `XOS answered with success and did not store ${listed(fields)}. ${fate === "partial" ? rest : "Nothing changed."}`
  return new NotApplied({ operation: operation.id, changeId, detail, fields, data })
}

/** Only the row's new version stops a planned write that went unanswered, so applying again never gets past it. */
const mayHaveBeenReversed = (subject: Subject, trace: Trace): boolean => {
  const { isConflict, latest, write } = trace
  const isPlannedEdit = write.step !== undefined && subject.operation.method !== "POST"
  const isStillMeant = latest._tag === "Row" && latest.objection === undefined
  return isConflict && isPlannedEdit && isStillMeant && conflictOf(subject, trace).conflicts?.length === 0
}

const MAY_HAVE_BEEN_REVERSED =
  "The write got no answer, and the row has its old values but has been edited since: either it never landed, or someone reversed it. It is not sent again unless you apply with repeat: true, which also resends any write of this plan that is in doubt."

const unknown = (subject: Subject, trace: Trace): OutcomeUnknown => {
  const { error, fate, isConflict, write } = trace
  const { changeId, nature, operation } = subject
  const about = { operation: operation.id, changeId, idempotencyKey: undefined }
  const failure = error?._tag === "ApiProblem" && error.operation === operation.id ? error : undefined
  if (fate === "in doubt") {
    const earlier = nature.isReplayed
      ? "XOS failed while handling this write earlier."
      : "No good answer came, and XOS replays nothing for a key with no active organization."
    const detail = `${failure?.detail ?? earlier} The write or part of it may have happened, so it is not sent again. Look for it in XOS; if it is not there, repeat the call with repeat: true.${write.step ? " If it is there, make a new plan of only the writes that are left." : ""}`
    return new OutcomeUnknown({ ...about, detail, cause: failure })
  }
  if (mayHaveBeenReversed(subject, trace)) return new OutcomeUnknown({ ...about, detail: MAY_HAVE_BEEN_REVERSED })
  const why =
    isConflict || !error ? `${conflictOf(subject, trace).detail} It is not sent again.` : toErrorBody(error).detail
  const canReplay = operation.method === "POST" && !isConflict
  const findOut = canReplay
    ? "To find out, repeat the call unchanged with this idempotency_key: XOS then does it only if it has not yet."
    : "Read the row with xos_get to find out."
  return new OutcomeUnknown({
    ...about,
    detail: `The write may or may not have happened. ${why} ${findOut}`,
    idempotencyKey: canReplay ? write.idempotency_key : undefined,
    cause: failure?.status === 500 ? failure : undefined
  })
}

export const resultOf = (subject: Subject, trace: Trace): Either.Either<Written, ToolError> => {
  switch (trace.fate) {
    case "applied":
      return Either.right(writtenBy(subject, trace))
    case "partial":
      return Either.left(notApplied(subject, trace))
    case "not done":
      if (trace.isConflict) return Either.left(conflictOf(subject, trace))
      return Either.left(trace.error ?? notApplied(subject, trace))
    default:
      return Either.left(unknown(subject, trace))
  }
}

export const outcomeOf = (subject: Subject, trace: Trace): Outcome => {
  const { error, fate, isConflict } = trace
  if (fate === "applied" || fate === "partial") return writtenBy(subject, trace).outcome
  const problem = error?._tag === "ApiProblem" && !isConflict ? error : undefined
  return {
    outcome: fate === "not done" ? "failed" : "unknown",
    in_doubt: fate === "in doubt" || undefined,
    error: Either.match(resultOf(subject, trace), {
      onLeft: (why) => toErrorBody(why).error,
      onRight: () => undefined
    }),
    status: problem?.status,
    request_id: problem?.requestId
  }
}
