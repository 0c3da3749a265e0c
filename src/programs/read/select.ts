import type * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { Row } from "../../domain/json.ts"
import { parseListQuery } from "../../domain/query/query.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import type { Query } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"

export interface Selection {
  readonly filter?: Row | undefined
  readonly path?: Row | undefined
  readonly archived?: "include" | "only" | undefined
  readonly sort?: ReadonlyArray<string> | undefined
  readonly fields?: ReadonlyArray<string> | undefined
}

/** The query for the rows that a caller describes. */
export const select = (
  list: Operation,
  { archived, ...given }: Selection
): Effect.Effect<Query, ToolError, ReadServices> => parseListQuery(list, { ...given, others: { archived } })
