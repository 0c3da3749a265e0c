// What an attempt's error says of whether the write happened.
import type { Operation } from "../../../domain/contract/Contract.ts"
import { asArray, asRow, asText, type Row } from "../../../domain/json.ts"
import type { AttemptResult, Fate } from "../../../domain/plans/life.ts"
import { kindOf } from "../../../domain/plans/rows.ts"
import { failsAfterWriting } from "../../../domain/xos/refusals.ts"
import type { ApiProblem } from "../../../errors/ToolError.ts"
import { isGatewayStatus, isStillRunning } from "../http/retry.ts"
import type { SendError } from "../Sender.ts"

/** XOS's own checks of the key and the rate limit, and what only a proxy or the host in front of it sends. */
const BEFORE_THE_HANDLER = new Set([401, 403, 405, 407, 413, 415, 428, 429, 431])

const pointersOf = ({ problem, status }: ApiProblem): ReadonlyArray<string> =>
  status === 422 ? asArray(asRow(problem).errors).flatMap((error) => asText(asRow(error).pointer) || []) : []

const isKeyTaken = ({ problem, status }: ApiProblem): boolean =>
  status === 409 && /different request/i.test(asText(asRow(problem).detail))

/** A rule said no to an action. If its row is then unchanged, nothing happened, whatever kind of action it is. */
export const isRuling = (operation: Operation, error: SendError, fate: Fate): boolean =>
  kindOf(operation) === "action" &&
  fate === "not done" &&
  error._tag === "ApiProblem" &&
  (error.status === 409 || error.status === 422) &&
  !failsAfterWriting(operation.id)

const answerToProblem = (operation: Operation, body: Row | undefined, error: ApiProblem, fate: Fate): AttemptResult => {
  const { status } = error
  if (BEFORE_THE_HANDLER.has(status)) return "turned away"
  if (isGatewayStatus(status) || isStillRunning(error)) return "silence"
  if (status === 412 && operation.method === "PATCH") return "stale"
  if (isKeyTaken(error) && fate === "not done") return "refused"
  // The contract's own checks come before the handler. One that writes in steps may check free-form values after a step.
  const isLate = failsAfterWriting(operation.id, body)
  if (status === 404 && isLate) return "failed"
  // A 404 can come from in front of XOS, which knows nothing of an earlier attempt under the same key.
  if (status === 404) return operation.method === "POST" && fate === "unanswered" ? "turned away" : "refused"
  return pointersOf(error).some((pointer) => !(isLate && pointer.startsWith("/values"))) ? "refused" : "failed"
}

export const answerTo = (operation: Operation, body: Row | undefined, error: SendError, fate: Fate): AttemptResult => {
  switch (error._tag) {
    case "ApiProblem":
      return answerToProblem(operation, body, error, fate)
    case "NetworkError":
      return error.unsent ? "turned away" : "silence"
    case "OutOfTime":
    case "BadResponse":
      return "silence"
    case "InvalidParams":
    case "UnknownName":
    case "ZoneNeeded":
      return "turned away"
  }
}
