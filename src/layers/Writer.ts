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
import { type JournalUnavailable, NotCommitted, type ToolError, type WriteLimitReached } from "../errors/ToolError.ts"
import { toErrorBody } from "../errors/toFailure.ts"
import { XosConfig } from "./Config.ts"
import type { Reply } from "./http/reply.ts"
import { Journal } from "./Journal.ts"
import type { Road, Versioned } from "./reading/read.ts"
import { type Authorised, WritePolicy } from "./WritePolicy.ts"
import { type Allowance, type Claim, makeAllowance } from "./writing/allowance.ts"
import { look } from "./writing/look.ts"
import { type SendError, XosApi } from "./XosApi.ts"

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

export type WriteError = SendError | NotCommitted | JournalUnavailable | WriteLimitReached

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
    readonly allowance: Pick<Allowance, "check" | "left">
  }
>() {
  static readonly layer: Layer.Layer<Writer, never, XosConfig | Journal | Road> = Layer.effect(
    this,
    Effect.gen(function* () {
      const [{ maxWrites }, journal, api] = yield* Effect.all([XosConfig, Journal, XosApi])
      const road = Context.pick(XosApi, WritePolicy)(yield* Effect.context<Road>())
      const allowance = makeAllowance(maxWrites)

      const perform: Writer["Type"]["perform"] = (write) =>
        Effect.uninterruptibleMask((restore) =>
          Effect.gen(function* () {
            const { authorised, change, changeId, confidential, index, resumed, seen } = write
            const { operation } = authorised
            const settle = yield* allowance.take(claimOf(operation, change, changeId, index))
            yield* journal
              .recordIntent(changeId, index, storable(operation, change, confidential))
              .pipe(Effect.tapError(() => Effect.sync(() => settle(false))))

            const cancelled = yield* Deferred.make<void>()
            const sending = yield* api
              .send(authorised, {
                path: change.path,
                body: change.body,
                ifMatch: operation.method === "PATCH" ? change.version : undefined,
                idempotencyKey: change.idempotency_key,
                look: operation.method === "POST" ? undefined : Effect.provide(look(operation, change, seen), road),
                resumed,
                cancelled
              })
              .pipe(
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
            settle(!settlement.replayed && (settlement.outcome !== "failed" || (settlement.status ?? 0) >= 500))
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
      return Writer.of({ perform, allowance })
    })
  )
}
