import type * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import { type PathValues, pathValues, type Target } from "../../domain/contract/routes.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import type { ReadServices } from "../../layers/services.ts"

/** The path values of the row that a caller means. */
export const resolveTarget = (
  operation: Operation,
  given: Target
): Effect.Effect<PathValues, ToolError, ReadServices> => pathValues(operation, given)
