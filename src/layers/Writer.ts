import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type { Operation } from "../domain/contract/Contract.ts"
import { asRow, pick } from "../domain/json.ts"
import type { Change, Settlement } from "../domain/plans/format.ts"
import { difference, isPreview, replyIdOf, rowsWrittenBy } from "../domain/plans/rows.ts"
import { storable, storableSettlement } from "../domain/plans/withhold.ts"
import {
  type JournalUnavailable,
  NotCommitted,
  type OutcomeUnknown,
  type ToolError,
  type WriteLimitReached
} from "../errors/ToolError.ts"
import { toErrorBody } from "../errors/toFailure.ts"
import { XosConfig } from "./Config.ts"
import type { Reply } from "./internal/http/reply.ts"
import { type SendError, Sender } from "./internal/Sender.ts"
import { deliver } from "./internal/write/deliver.ts"
import { look } from "./internal/write/look.ts"
import { Journal } from "./Journal.ts"
import { Pacer } from "./Pacer.ts"
import { Reader, type Versioned } from "./Reader.ts"
import { type Claim, WriteCount } from "./WriteCount.ts"
import type { Authorised } from "./WritePolicy.ts"

export interface Write {
  readonly authorised: Authorised
  readonly changeId: string
  readonly index: number
  readonly change: Change
  /** The row as it was read just now, if it was. */
  readonly seen?: Versioned | undefined
  /** An earlier attempt may have got through. */
  readonly resumed?: boolean | undefined
  readonly confidential?: boolean | undefined
  /** Fields of the reply that later steps bind. */
  readonly bound?: ReadonlyArray<string> | undefined
}

export type WriteError = SendError | OutcomeUnknown | NotCommitted | JournalUnavailable | WriteLimitReached

export const claimOf = (operation: Operation, change: Change, changeId: string, index: number): Claim => ({
  name: `${operation.id} ${change.idempotency_key ?? `${changeId} ${index}`}`,
  rows: rowsWrittenBy(operation, change.body)
})

export const settlementOfError = (error: ToolError): Settlement => ({
  outcome: error._tag === "OutcomeUnknown" || error._tag === "BadResponse" ? "unknown" : "failed",
  error: toErrorBody(error).error,
  ...(error._tag === "ApiProblem" && { status: error.status, request_id: error.requestId })
})

const settlementOfReply = ({ authorised: { operation }, bound, change, seen }: Write, reply: Reply): Settlement => {
  const row = asRow(reply.data)
  // XOS sends an ETag exactly when the reply is the resource's own row.
  const isOwnRow = reply.etag !== null && (!seen || row.id === seen.row.id)
  const isAction = operation.method === "POST" && seen !== undefined
  return {
    outcome: "applied",
    request_id: reply.requestId,
    replayed: reply.replayed || undefined,
    id: replyIdOf(operation, reply.data),
    // A row that was read back may since have been changed by someone else, whose version is not ours to build on.
    version: isOwnRow && !reply.readBack ? (reply.etag ?? undefined) : undefined,
    ...(isOwnRow && (isAction ? difference(seen.row, row) : { after: pick(row, Object.keys(change.body ?? {})) })),
    bound: bound?.length ? pick(row, bound) : undefined
  }
}

const committed = (operation: Operation, reply: Reply): Effect.Effect<Reply, NotCommitted> => {
  const { committed, preview } = asRow(reply.data)
  return committed === false && preview !== true && !isPreview(operation)
    ? new NotCommitted({ operation: operation.id, data: reply.data })
    : Effect.succeed(reply)
}

/** The one way that a write leaves the server, alone or as part of a plan: counted, journalled, sent, journalled. */
export class Writer extends Context.Tag("xos-mcp/Writer")<
  Writer,
  {
    readonly perform: (
      write: Write
    ) => Effect.Effect<{ readonly reply: Reply; readonly settlement: Settlement }, WriteError>
  }
>() {
  static readonly layer: Layer.Layer<Writer, never, XosConfig | Journal | Reader | Sender | Pacer | WriteCount> =
    Layer.effect(
      this,
      Effect.gen(function* () {
        const [{ locale }, journal, sender, pacer, count, reader] = yield* Effect.all([
          XosConfig,
          Journal,
          Sender,
          Pacer,
          WriteCount,
          Reader
        ])

        const perform: Writer["Type"]["perform"] = (write) =>
          Effect.scoped(
            Effect.uninterruptibleMask((restore) =>
              Effect.gen(function* () {
                const { authorised, change, changeId, confidential, index, resumed, seen } = write
                const { operation } = authorised
                const claim = claimOf(operation, change, changeId, index)
                yield* count.reserve([claim])
                yield* journal.recordIntent(changeId, index, storable(operation, change, confidential))

                const cancelled = yield* Deferred.make<void>()
                const idempotencyKey = change.idempotency_key
                const values = {
                  path: change.path,
                  body: change.body,
                  ifMatch: operation.method === "PATCH" ? change.version : undefined,
                  idempotencyKey
                }
                const looking =
                  operation.method === "POST"
                    ? undefined
                    : Effect.provideService(look(operation, change, seen), Reader, reader)
                const once = pacer.withTurn((turn) => sender.attempt(authorised, values, turn))
                const sending = yield* deliver(
                  operation,
                  once,
                  { idempotencyKey, look: looking, resumed, cancelled },
                  locale
                ).pipe(
                  Effect.flatMap((reply) => committed(operation, reply)),
                  Effect.interruptible,
                  Effect.forkDaemon
                )
                // Cancelling sends nothing more. An attempt that has left is seen through and journalled.
                yield* Effect.exit(restore(Fiber.await(sending)))
                yield* Deferred.succeed(cancelled, undefined)
                const exit = yield* Fiber.await(sending)

                const settlement: Settlement = Exit.isSuccess(exit)
                  ? settlementOfReply(write, exit.value)
                  : Option.match(Cause.failureOption(exit.cause), {
                      onSome: settlementOfError,
                      onNone: () => ({ outcome: "unknown" })
                    })
                if (!settlement.replayed && (settlement.outcome !== "failed" || (settlement.status ?? 0) >= 500))
                  yield* count.spend(claim, "are free")
                yield* journal.recordOutcome(
                  changeId,
                  index,
                  storableSettlement(operation, settlement, confidential),
                  settlement
                )
                yield* Effect.logInfo(operation.id, settlement.outcome, changeId)
                return { reply: yield* exit, settlement }
              })
            )
          )
        return Writer.of({ perform })
      })
    )
}
