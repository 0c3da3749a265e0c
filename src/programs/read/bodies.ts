import * as Effect from "effect/Effect"
import { checkBody } from "../../domain/contract/body.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { Row } from "../../domain/json.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import type { ReadServices } from "../../layers/services.ts"

export interface GivenBody {
  readonly body: Row | undefined
  /** The row that the write is aimed at, if it has been read. */
  readonly row?: Row | undefined
}

/** The bodies to send, in the order given; undefined for an operation that takes none. */
export const readBodies = (
  operation: Operation,
  given: ReadonlyArray<GivenBody>
): Effect.Effect<ReadonlyArray<Row | undefined>, ToolError, ReadServices> =>
  Effect.forEach(given, ({ body }) => checkBody(operation, body))
