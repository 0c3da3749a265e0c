import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import { checkBody } from "../../domain/contract/body.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import { fillPath, type PathValues, pathValues, type Target } from "../../domain/contract/routes.ts"
import { rowReaderOf } from "../../domain/contract/shapes.ts"
import { pick, type Row } from "../../domain/json.ts"
import type { Change } from "../../domain/plans/format.ts"
import { questionFor } from "../../domain/plans/preview.ts"
import { labelOf } from "../../domain/plans/rows.ts"
import { idempotencyKeyOf, ifMatchOf } from "../../domain/values.ts"
import type { NetworkError, ToolError } from "../../errors/ToolError.ts"
import { confirm } from "../../layers/internal/write/confirm.ts"
import { newChangeId } from "../../layers/Journal.ts"
import { type Reader, readRow, type Versioned } from "../../layers/Reader.ts"
import type { Services } from "../../layers/services.ts"
import { WriteCount } from "../../layers/WriteCount.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { claimOf, Writer } from "../../layers/Writer.ts"

export interface WriteArguments extends Target {
  readonly body?: Row | undefined
  readonly if_match?: string | undefined
  readonly idempotency_key?: string | undefined
}

/** What the journal keeps of a row that is about to be written. */
export const beforeOf = (operation: Operation, row: Row, body: Row = {}): Row | undefined => {
  if (operation.method === "POST") return undefined
  return operation.method === "DELETE" ? row : pick(row, Object.keys(body))
}

/** The row as it is now. A key may write what it cannot read, so only a dead network stops the write here. */
const readFirst = (
  operation: Operation,
  path: PathValues
): Effect.Effect<Versioned | undefined, NetworkError, Reader> => {
  const get = rowReaderOf(operation)
  if (!get) return Effect.succeed(undefined)
  return Effect.catchAll(readRow(get, path), (error) =>
    error._tag === "NetworkError" ? error : Effect.succeed(undefined)
  )
}

/** One write, from a tool's arguments to its result. */
export const singleWrite = Effect.fnUntraced(function* (
  operation: Operation,
  given: WriteArguments
): Effect.fn.Return<Row, ToolError, Services> {
  const authorised = yield* (yield* WritePolicy).authorise(operation)
  const { perform } = yield* Writer
  const path = yield* pathValues(operation, given)
  yield* fillPath(operation, path)
  const body = yield* checkBody(operation, given.body)
  const ifMatch = given.if_match === undefined ? undefined : yield* ifMatchOf(given.if_match)
  const key = operation.method === "POST" ? yield* idempotencyKeyOf(given.idempotency_key ?? randomUUID()) : undefined
  const changeId = yield* newChangeId("chg")
  const unread: Change = {
    operation_id: operation.id,
    path,
    label: labelOf(operation, body),
    body,
    idempotency_key: key
  }
  yield* Effect.scoped((yield* WriteCount).reserve([claimOf(operation, unread, changeId, 0)]))

  const seen = yield* readFirst(operation, path)
  const change: Change = {
    ...unread,
    ...(seen && { label: labelOf(operation, seen.row), before: beforeOf(operation, seen.row, body) }),
    version: ifMatch ?? seen?.version
  }
  if ((yield* WritePolicy).permissions.confirm) yield* confirm(questionFor([{ operation, change }]))
  const { reply } = yield* perform({ authorised, changeId, index: 0, change, seen })
  return {
    ...(operation.method === "DELETE" ? { deleted: true } : { data: reply.data, etag: reply.etag }),
    change_id: changeId,
    ...(reply.replayed && { replayed: true }),
    ...(operation.method === "PATCH" &&
      !seen && { note: "The row could not be read first, so this change cannot be undone." })
  }
})
