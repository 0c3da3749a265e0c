import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schedule from "effect/Schedule"
import type { Operation } from "../../../domain/contract/Contract.ts"
import { OutcomeUnknown } from "../../../errors/ToolError.ts"
import { toErrorBody } from "../../../errors/toFailure.ts"
import type { Reply } from "../http/reply.ts"
import { isGatewayStatus, isStillRunning, retrySchedule } from "../http/retry.ts"
import type { SendError } from "../Sender.ts"

/** What reading the row says about a PATCH or DELETE whose reply was lost. */
export type Sighting =
  | { readonly _tag: "Landed"; readonly reply: Reply }
  | { readonly _tag: "Untouched" }
  | { readonly _tag: "Unclear"; readonly why: string }

export interface Delivery {
  readonly idempotencyKey?: string | undefined
  /** For a PATCH or DELETE. A POST needs none: its key makes repeating it safe. */
  readonly look?: Effect.Effect<Sighting> | undefined
  /** An earlier run may already have sent this write. */
  readonly resumed?: boolean | undefined
  /** Once this is done, no further attempt is sent. */
  readonly cancelled?: Deferred.Deferred<void> | undefined
}

const mayHaveLanded = (error: SendError): boolean =>
  error._tag === "ApiProblem"
    ? isGatewayStatus(error.status) || isStillRunning(error)
    : (error._tag === "NetworkError" && !error.unsent) || (error._tag === "OutOfTime" && error.during === "a request")

// XOS looks the Idempotency-Key up after checking the credential and the rate limit, and before running the handler.
// So only these answers prove that no earlier attempt was committed: one would have been replayed instead.
const HANDLER_REFUSALS = new Set([400, 404, 409, 412, 422])

// Only its English words tell "still running" from another 409, and XOS may translate them.
const isRefusal = (error: SendError, locale: string): boolean =>
  error._tag === "ApiProblem" &&
  HANDLER_REFUSALS.has(error.status) &&
  (error.status !== 409 || (/^en\b/i.test(locale) && !isStillRunning(error)))

/** Sends a write until its outcome is known or cannot be. It is never done twice, and never reported wrongly. */
export const deliver = Effect.fnUntraced(function* (
  operation: Operation,
  once: Effect.Effect<Reply, SendError>,
  { cancelled, idempotencyKey, look, resumed = false }: Delivery,
  locale = "en"
): Effect.fn.Return<Reply, SendError | OutcomeUnknown> {
  const unknown = (why: string): OutcomeUnknown => {
    const findOut = look
      ? "Read the row with xos_get to find out."
      : "To find out, repeat the call unchanged with this idempotency_key: XOS then does it only if it has not yet."
    return new OutcomeUnknown({
      operation: operation.id,
      idempotencyKey,
      detail: `The write may or may not have happened. ${why} ${findOut}`
    })
  }
  const retries = yield* Schedule.driver(retrySchedule)
  const unlessCancelled = (waiting: Effect.Effect<boolean>): Effect.Effect<boolean> =>
    cancelled ? Effect.raceFirst(waiting, Effect.as(Deferred.await(cancelled), false)) : waiting
  let inDoubt = resumed
  let lostOurs = resumed
  let last: SendError | undefined

  while (true) {
    if (inDoubt && look) {
      const sighting = yield* look
      if (sighting._tag === "Landed") return sighting.reply
      if (sighting._tag === "Unclear") return yield* unknown(sighting.why)
    }
    if (last && !(yield* unlessCancelled(Effect.isSuccess(retries.next(last))))) {
      return yield* inDoubt && !isRefusal(last, locale) ? unknown(toErrorBody(last).detail) : last
    }
    const result = yield* Effect.either(once)
    // A replay of our own lost attempt is this call's write, not an earlier call's.
    if (Either.isRight(result)) return { ...result.right, replayed: result.right.replayed && !lostOurs }
    last = result.left
    inDoubt ||= mayHaveLanded(last)
    lostOurs ||= mayHaveLanded(last) && !isStillRunning(last)
  }
})
