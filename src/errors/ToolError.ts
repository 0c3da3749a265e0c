import * as Data from "effect/Data"

type Fields = Readonly<Record<string, unknown>>

/** The arguments cannot work. `message` alone says what was wrong and what would work. */
export class InvalidParams extends Data.TaggedError("InvalidParams")<{ readonly message: string }> {}

/** The arguments name something that the contract lacks. The catalog is refreshed before this refusal stands. */
export class UnknownName extends Data.TaggedError("UnknownName")<{ readonly message: string }> {}

/** A value cannot be read without a calendar. Whoever can find the call's zone reads it again with one. */
export class ZoneNeeded extends Data.TaggedError("ZoneNeeded")<{ readonly message: string }> {}

export class OutsideWriteScope extends Data.TaggedError("OutsideWriteScope")<{
  readonly operation: string
  readonly detail: string
  /** The narrowest additions to the command line that would allow the write. */
  readonly flags?: ReadonlyArray<string> | undefined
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
  readonly retryAfterMillis?: number | undefined
  /** For a 412 that this server saw coming: what had changed. */
  readonly cause?: RowChanged | undefined
}> {}

/** No answer came. */
export class NetworkError extends Data.TaggedError("NetworkError")<{
  readonly detail: string
  /** The request is known not to have left this machine. */
  readonly unsent?: boolean
  /** Trying again cannot help, as with a name that does not resolve. */
  readonly lasting?: boolean
  readonly cause?: unknown
}> {}

/** The call's own time ran out. For a long job that is a pause, not a failure. */
export class OutOfTime extends Data.TaggedError("OutOfTime")<{
  readonly during: "the wait for a request's turn" | "a request" | "a wait for the journal" | "the tool's own work"
}> {}

/** The write may or may not have happened. */
export class OutcomeUnknown extends Data.TaggedError("OutcomeUnknown")<{
  readonly operation: string
  /** Given if repeating the call under this key would find out. */
  readonly idempotencyKey: string | undefined
  readonly detail: string
  readonly changeId?: string | undefined
  /** XOS's own failure, if that is what left the write in doubt. */
  readonly cause?: ApiProblem | undefined
  /** Rows that the write may have made. */
  readonly candidates?: ReadonlyArray<Fields> | undefined
}> {}

/** The call would do again what an earlier change did, may have done or has yet to do. Nothing was sent. */
export class PossibleRepeat extends Data.TaggedError("PossibleRepeat")<{
  readonly changeId: string
  readonly detail: string
}> {}

/** XOS answered with success, and did not do what was asked, or not all of it. */
export class NotApplied extends Data.TaggedError("NotApplied")<{
  readonly operation: string
  readonly changeId: string
  readonly detail: string
  /** The fields whose values XOS dropped. */
  readonly fields: ReadonlyArray<string>
  /** The row as XOS has it. */
  readonly data: unknown
}> {}

export class NotCommitted extends Data.TaggedError("NotCommitted")<{
  readonly operation: string
  readonly data: unknown
}> {}

export class BadResponse extends Data.TaggedError("BadResponse")<{
  readonly detail: string
  readonly cause?: unknown
}> {}

export class NotConfirmed extends Data.TaggedError("NotConfirmed")<{
  readonly answer:
    | "declined"
    | "unticked"
    | "dismissed"
    | "unanswered"
    | "cannot ask"
    | "needs the page"
    | "awaits a click"
    | "stale page"
}> {}

export class WriteLimitReached extends Data.TaggedError("WriteLimitReached")<{
  readonly needed: number
  readonly left: number
  readonly limit: number
}> {}

export class JournalUnavailable extends Data.TaggedError("JournalUnavailable")<{
  readonly folder: string
  readonly cause: Error
}> {}

export class ContractUnavailable extends Data.TaggedError("ContractUnavailable")<{
  readonly url: string
  readonly why: string
  readonly cause?: unknown
}> {}

export class InvalidConfiguration extends Data.TaggedError("InvalidConfiguration")<{
  readonly detail: string
  readonly cause?: unknown
}> {
  override get message(): string {
    return this.detail
  }
}

export class QueryTooLarge extends Data.TaggedError("QueryTooLarge")<{
  readonly outOf: "time" | "requests" | "memory" | "rows"
  /** What ran out, and how to narrow the query. */
  readonly detail: string
}> {}

export interface Conflict {
  readonly field: string
  readonly expected: unknown
  readonly found: unknown
}

/** A write found its row no longer as it was read. Nothing was sent. */
export class RowChanged extends Data.TaggedError("RowChanged")<{
  readonly detail: string
  readonly conflicts?: ReadonlyArray<Conflict> | undefined
  /** The person who last changed the row: a name if the key may read it, else an id. */
  readonly changedBy?: string | undefined
}> {}

export class PlanFailed extends Data.TaggedError("PlanFailed")<{ readonly detail: string; readonly report: Fields }> {}

export type ToolError =
  | InvalidParams
  | UnknownName
  | ZoneNeeded
  | OutsideWriteScope
  | Denied
  | ApiProblem
  | NetworkError
  | OutOfTime
  | OutcomeUnknown
  | PossibleRepeat
  | NotApplied
  | NotCommitted
  | BadResponse
  | NotConfirmed
  | WriteLimitReached
  | JournalUnavailable
  | ContractUnavailable
  | InvalidConfiguration
  | QueryTooLarge
  | RowChanged
  | PlanFailed
