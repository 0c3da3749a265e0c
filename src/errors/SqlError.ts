import * as Data from "effect/Data"

/** PostgreSQL refused a statement. The query program rewords it for the agent, so it is no `ToolError`. */
export class SqlError extends Data.TaggedError("SqlError")<{
  /** The SQLSTATE. */
  readonly code: string
  readonly message: string
  readonly hint: string | undefined
}> {}
