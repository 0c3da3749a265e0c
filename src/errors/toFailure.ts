import type { ApiProblem, NotConfirmed, RowChanged, ToolError } from "./ToolError.ts"

export interface ErrorBody {
  readonly error: string
  readonly detail: string
  readonly [member: string]: unknown
}

/** How a failure leaves the server: as a JSON-RPC error, or as a result with `isError: true`. */
export type Failure =
  | { readonly kind: "rpc"; readonly code: -32602; readonly message: string }
  | { readonly kind: "result"; readonly body: ErrorBody }

type Members = Readonly<Record<string, unknown>>

const result = (error: string, detail: string, rest: Members = {}): Failure => ({
  kind: "result",
  body: { error, detail, ...Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== undefined)) }
})

const problemOf = ({ operation, problem, requestId, status }: ApiProblem): Members => ({
  status,
  operation,
  request_id: requestId,
  problem
})

const changesOf = ({ changedBy, conflicts }: RowChanged): Members => ({ conflicts, changed_by: changedBy })

const WHY_NOT_CONFIRMED: Readonly<Record<NotConfirmed["answer"], string>> = {
  declined: "The client answered that the person said no. Report that; do not try another way.",
  unticked: "The client accepted the question without its box ticked, so the person has not said yes.",
  dismissed: "Nobody answered: the question was dismissed, or the client has no one to show it to.",
  unanswered: "Nobody answered within 10 minutes. Ask the person, then try again.",
  "cannot ask": "The server runs with --confirm, and this client cannot ask the person (it needs MCP elicitation).",
  "needs the page":
    "The server runs with --confirm, and here the person can say yes only on a plan's page. Call xos_plan with this write as its one step ({operation_id, id, body}), then ask them to click Apply.",
  "awaits a click":
    "The server runs with --confirm. Ask the person to click Apply on the plan's page, above in this conversation. That applies it: do not call xos_apply or plan it again.",
  "stale page": "The page's approval is spent, or is not for this plan. The person must look at the plan again."
}

/** The one mapping. A new member of `ToolError` does not compile until it has a case here. */
export const toFailure = (error: ToolError): Failure => {
  switch (error._tag) {
    case "InvalidParams":
    case "UnknownName":
    case "ZoneNeeded":
      return { kind: "rpc", code: -32602, message: error.message }
    case "OutsideWriteScope":
      return result("outside_write_scope", error.detail, { operation: error.operation })
    case "Denied":
      return result("denied", error.detail, { operation: error.operation })
    case "ApiProblem":
      return result("api_error", error.detail, { ...problemOf(error), ...(error.cause && changesOf(error.cause)) })
    case "NetworkError":
      return result("network_error", error.detail)
    case "OutOfTime":
      return result(
        "out_of_time",
        error.during === "a wait for the journal"
          ? "Another call holds this change in the journal, or has taken it over, so this one stopped. Try again shortly."
          : `The call's 50 seconds ran out during ${error.during}. Try again, or ask for less at once.`
      )
    case "OutcomeUnknown":
      return result(error.cause ? "api_error" : "outcome_unknown", error.detail, {
        operation: error.operation,
        ...(error.cause && { ...problemOf(error.cause), in_doubt: true }),
        idempotency_key: error.idempotencyKey,
        change_id: error.changeId,
        candidates: error.candidates
      })
    case "PossibleRepeat":
      return result("possible_repeat", error.detail, { change_id: error.changeId })
    case "NotApplied": {
      const { changeId, data, detail, fields, operation } = error
      return result("not_applied", detail, { operation, fields, data, change_id: changeId })
    }
    case "NotCommitted":
      return result("not_committed", "XOS refused the change and wrote nothing. `data` says why.", {
        operation: error.operation,
        data: error.data
      })
    case "BadResponse":
      return result("bad_response", error.detail)
    case "NotConfirmed":
      return result("not_confirmed", `Nothing was sent. ${WHY_NOT_CONFIRMED[error.answer]}`)
    case "WriteLimitReached":
      return result(
        "write_limit_reached",
        `Nothing was sent. This needs ${error.needed} of the ${error.limit} rows that --max-writes (or the role's max_writes) allows, which leaves ${error.left}. Only the operator can raise the limit.`
      )
    case "JournalUnavailable":
      return result(
        "journal_unavailable",
        `The journal in ${error.folder} cannot be used, so nothing was sent (${error.cause.message}). Free space or mend its permissions, or run with --no-journal.`
      )
    case "ContractUnavailable":
      return result("contract_unavailable", `Cannot read the API's contract at ${error.url}. ${error.why}`)
    case "InvalidConfiguration":
      return result("invalid_configuration", error.detail)
    case "QueryTooLarge":
      return result("query_too_large", error.detail)
    case "RowChanged":
      return result("row_changed", error.detail, changesOf(error))
    case "PlanFailed":
      return result("plan_failed", error.detail, error.report)
    default:
      // Only code that was not type-checked gets here. As a defect, its own error reaches the log.
      throw error satisfies never
  }
}

/** For a failure that is reported inside something else: a plan's `failures`, the journal, a terminal. */
export const toErrorBody = (error: ToolError): ErrorBody => {
  const failure = toFailure(error)
  return failure.kind === "result" ? failure.body : { error: "invalid_params", detail: failure.message }
}
