import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Operation } from "../../domain/contract/Contract.ts"
import { fillPath, type PathValues, pathValues, type Target } from "../../domain/contract/routes.ts"
import { type Field, keyOf, resourceShape, rowReaderOf } from "../../domain/contract/shapes.ts"
import { pick } from "../../domain/json.ts"
import { handlesOf } from "../../domain/query/handles.ts"
import { isName } from "../../domain/values/read.ts"
import { spell } from "../../domain/values/spelling.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import type { ReadServices } from "../../layers/services.ts"
import { resolveNames } from "./names.ts"

interface NameInPath {
  readonly list: Operation
  /** The key of the list's rows, and the path parameter that takes it. */
  readonly field: Field
  readonly parameter: string
  readonly typed: string
}

const nameInPath = (operation: Operation, values: PathValues): NameInPath | undefined => {
  const [list, parameter] = [operation.sibling("list", "GET"), rowReaderOf(operation)?.pathNames.at(-1)]
  const field = resourceShape(operation).fields.get(keyOf(operation) ?? "")
  const typed = values[parameter ?? ""]
  return list && field && parameter !== undefined && typed !== undefined ? { list, field, parameter, typed } : undefined
}

const byName = Effect.fnUntraced(function* ({ field, list, parameter, typed }: NameInPath, values: PathValues) {
  const keyFor = yield* resolveNames({ list, key: field.name }, [typed], pick(values, list.pathNames) as PathValues)
  return Either.map(keyFor(typed), (key): PathValues => ({ ...values, [parameter]: String(key) }))
})

/** The path values of the row that a caller means by an id, a number or a name. A well-formed key takes no request. */
export const resolveTarget = Effect.fnUntraced(function* (
  operation: Operation,
  given: Target
): Effect.fn.Return<PathValues, ToolError, ReadServices> {
  const values = yield* pathValues(operation, given)
  yield* fillPath(operation, values)
  const named = nameInPath(operation, values)
  if (!named) return values
  const { field, list, parameter, typed } = named

  const spelt = field.kind === "text" ? yield* spell(field, typed) : typed
  const isMalformed = field.pattern?.test(spelt) === false && handlesOf(list).length > 0
  if (!isName(field, spelt as unknown) && !isMalformed) return { ...values, [parameter]: spelt }
  return yield* yield* byName(named, values)
})

/** Any text may be a code, so only XOS's 404 shows that `Stage Manager` was a name. Undefined if it is no one row's. */
export const respellTarget = (
  operation: Operation,
  values: PathValues
): Effect.Effect<PathValues | undefined, never, ReadServices> => {
  const named = nameInPath(operation, values)
  return named?.field.kind === "text"
    ? Effect.match(byName(named, values), { onSuccess: Either.getOrUndefined, onFailure: () => undefined })
    : Effect.succeed(undefined)
}
