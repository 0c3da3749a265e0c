import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import { fillPath, type PathValues, pathValues, type Target } from "../../domain/contract/routes.ts"
import { keyOf, resourceShape, rowReaderOf } from "../../domain/contract/shapes.ts"
import { pick } from "../../domain/json.ts"
import { handlesOf } from "../../domain/query/handles.ts"
import { isName } from "../../domain/values/read.ts"
import { spell } from "../../domain/values/spelling.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import type { ReadServices } from "../../layers/services.ts"
import { resolveNames } from "./names.ts"

/** The path values of the row that a caller means by an id, a number or a name. A well-formed key takes no request. */
export const resolveTarget = Effect.fnUntraced(function* (
  operation: Operation,
  given: Target
): Effect.fn.Return<PathValues, ToolError, ReadServices> {
  const values = yield* pathValues(operation, given)
  yield* fillPath(operation, values)
  const [list, parameter] = [operation.sibling("list", "GET"), rowReaderOf(operation)?.pathNames.at(-1)]
  const field = resourceShape(operation).fields.get(keyOf(operation) ?? "")
  const typed = values[parameter ?? ""]
  if (!list || !field || parameter === undefined || typed === undefined) return values

  const spelt = field.kind === "text" ? yield* spell(field, typed) : typed
  const isMalformed = field.pattern?.test(spelt) === false && handlesOf(list).length > 0
  if (!isName(field, spelt as unknown) && !isMalformed) return { ...values, [parameter]: spelt }
  const keyFor = yield* resolveNames({ list, key: field.name }, [typed], pick(values, list.pathNames) as PathValues)
  return { ...values, [parameter]: String(yield* keyFor(typed)) }
})
