import * as Data from "effect/Data"

/** The arguments cannot work. `message` alone says what was wrong and what would work. */
export class InvalidParams extends Data.TaggedError("InvalidParams")<{
  readonly message: string
  /** A newer contract might know the name, so the catalog is refreshed before this refusal stands. */
  readonly unknownName?: boolean
}> {}

export class OutsideWriteScope extends Data.TaggedError("OutsideWriteScope")<{
  readonly operation: string
  readonly detail: string
}> {}

export class Denied extends Data.TaggedError("Denied")<{ readonly operation: string; readonly detail: string }> {}

/** The API answered with status 400 or above. */
export class ApiProblem extends Data.TaggedError("ApiProblem")<{
  readonly operation: string
  readonly status: number
  readonly requestId: string | null
  /** The body, whole; null if it was not JSON. */
  readonly problem: unknown
  readonly detail: string
}> {}

/** No answer, and nothing can have changed. */
export class NetworkError extends Data.TaggedError("NetworkError")<{
  readonly detail: string
  /** The call's own time ran out, as opposed to the network failing. */
  readonly outOfTime?: boolean
}> {}

export class OutcomeUnknown extends Data.TaggedError("OutcomeUnknown")<{
  readonly operation: string
  readonly idempotencyKey: string | undefined
  readonly detail: string
}> {}

export class NotCommitted extends Data.TaggedError("NotCommitted")<{
  readonly operation: string
  readonly data: unknown
}> {}

export class BadResponse extends Data.TaggedError("BadResponse")<{ readonly detail: string }> {}

export class NotConfirmed extends Data.TaggedError("NotConfirmed")<{ readonly detail: string }> {}

export class WriteLimitReached extends Data.TaggedError("WriteLimitReached")<{ readonly detail: string }> {}

export class JournalUnavailable extends Data.TaggedError("JournalUnavailable")<{ readonly detail: string }> {}

export class ContractUnavailable extends Data.TaggedError("ContractUnavailable")<{ readonly detail: string }> {}

export class InvalidConfiguration extends Data.TaggedError("InvalidConfiguration")<{ readonly detail: string }> {}

/** A planned write found its row no longer as it was planned. Nothing was sent. */
export class RowChanged extends Data.TaggedError("RowChanged")<{ readonly detail: string }> {}

export class PlanFailed extends Data.TaggedError("PlanFailed")<{
  readonly detail: string
  readonly report: Readonly<Record<string, unknown>>
}> {}

export type ToolError =
  | InvalidParams
  | OutsideWriteScope
  | Denied
  | ApiProblem
  | NetworkError
  | OutcomeUnknown
  | NotCommitted
  | BadResponse
  | NotConfirmed
  | WriteLimitReached
  | JournalUnavailable
  | ContractUnavailable
  | InvalidConfiguration
  | RowChanged
  | PlanFailed
