import * as Data from "effect/Data"

/** `serve` turned an HTTP request away before any tool saw it. `detail` is for the client, and holds no secret. */
export class Refused extends Data.TaggedError("Refused")<{
  readonly reason:
    | "foreign_host"
    | "foreign_origin"
    | "no_token"
    | "invalid_token"
    | "unknown_person"
    | "provider_unavailable"
    | "bad_request"
    | "not_found"
    | "wrong_method"
    | "unknown_session"
    | "too_large"
    | "too_many_sessions"
    | "too_many_calls"
    | "try_again"
  readonly detail: string
}> {}
