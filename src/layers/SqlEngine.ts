import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { RawResult, Statement } from "../domain/sql/protocol.ts"
import type { SqlError } from "../errors/SqlError.ts"
import type { QueryTooLarge } from "../errors/ToolError.ts"
import { makeEngine } from "./internal/sql/engine.ts"

export type EngineError = SqlError | QueryTooLarge

export type Execute = (statement: Statement | string) => Effect.Effect<RawResult, EngineError>

/** PostgreSQL, in a process of its own that starts on first use and ends when idle. All callers share it. */
export class SqlEngine extends Context.Tag("xos-mcp/SqlEngine")<
  SqlEngine,
  {
    /**
     * Gives `use` the engine to itself, at the time `now`, and then rolls back all that it did. Others wait meanwhile,
     * so `use` must wait for nothing but the engine.
     */
    readonly transaction: <A, E>(
      now: number,
      use: (execute: Execute) => Effect.Effect<A, E>
    ) => Effect.Effect<A, E | EngineError>
  }
>() {
  static readonly layer: Layer.Layer<SqlEngine> = Layer.scoped(this, makeEngine)
}
