import type { ToolError } from "./ToolError.ts"

export interface ErrorBody {
  readonly error: string
  readonly detail: string
  readonly [member: string]: unknown
}

/** How a failure leaves the server: as a JSON-RPC error, or as a result with `isError: true`. */
export type Failure =
  | { readonly kind: "rpc"; readonly code: -32602; readonly message: string }
  | { readonly kind: "result"; readonly body: ErrorBody }

const result = (error: string, detail: string, rest?: Readonly<Record<string, unknown>>): Failure => ({
  kind: "result",
  body: { error, detail, ...rest }
})

/** The one mapping. A new member of `ToolError` does not compile until it has a case here. */
export const toFailure = (error: ToolError): Failure => {
  switch (error._tag) {
    case "InvalidParams":
      return { kind: "rpc", code: -32602, message: error.message }
    case "OutsideWriteScope":
      return result("outside_write_scope", error.detail, { operation: error.operation })
    case "Denied":
      return result("denied", error.detail, { operation: error.operation })
    case "ApiProblem": {
      const { detail, operation, problem, requestId, status } = error
      return result("api_error", detail, { status, operation, request_id: requestId, problem })
    }
    case "NetworkError":
      return result("network_error", error.detail)
    case "OutcomeUnknown":
      return result("outcome_unknown", error.detail, {
        operation: error.operation,
        ...(error.idempotencyKey !== undefined && { idempotency_key: error.idempotencyKey })
      })
    case "NotCommitted":
      return result("not_committed", "XOS refused the change and wrote nothing. `data` says why.", {
        operation: error.operation,
        data: error.data
      })
    case "BadResponse":
      return result("bad_response", error.detail)
    case "NotConfirmed":
      return result("not_confirmed", error.detail)
    case "WriteLimitReached":
      return result("write_limit_reached", error.detail)
    case "JournalUnavailable":
      return result("journal_unavailable", error.detail)
    case "ContractUnavailable":
      return result("contract_unavailable", error.detail)
    case "InvalidConfiguration":
      return result("invalid_configuration", error.detail)
    case "RowChanged":
      return result("row_changed", error.detail)
    case "PlanFailed":
      return result("plan_failed", error.detail, error.report)
  }
}

/** For a failure that is reported inside something else: a plan's `failures`, the journal, a terminal. */
export const toErrorBody = (error: ToolError): ErrorBody => {
  const failure = toFailure(error)
  return failure.kind === "result" ? failure.body : { error: "invalid_params", detail: failure.message }
}
