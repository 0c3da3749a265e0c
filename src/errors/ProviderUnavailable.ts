import * as Data from "effect/Data"

/** The sign-in provider's keys cannot be had. `detail` is for the admin, and says what to mend. */
export class ProviderUnavailable extends Data.TaggedError("ProviderUnavailable")<{
  readonly detail: string
  readonly cause?: unknown
}> {}
