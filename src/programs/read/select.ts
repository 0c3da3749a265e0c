import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { Condition } from "../../domain/query/conditions.ts"
import { type Expansion, expandedPaths, parseExpand } from "../../domain/query/expand.ts"
import { type FieldPath, ownerOf, valueFieldOf } from "../../domain/query/paths.ts"
import { type ListRequest, parseQuery, pathsIn, type Query } from "../../domain/query/query.ts"
import { referentOfId } from "../../domain/values/body.ts"
import { isName } from "../../domain/values/read.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import type { ReadServices } from "../../layers/services.ts"
import { type PolicyError, WritePolicy } from "../../layers/WritePolicy.ts"
import { noteCurrencies } from "./currencies.ts"
import { checkExcludedIds } from "./knownIds.ts"
import { resolveNames } from "./names.ts"
import { noteTaken, respell } from "./spelling.ts"
import { withCalendar } from "./zone.ts"

export type { ListRequest }

const LOOKUPS_AT_ONCE = 4

/** Asks the policy about every list on the way up front, so that a refusal does not depend on which rows turn up. */
export const authoriseLinks = (paths: ReadonlyArray<FieldPath>): Effect.Effect<void, PolicyError, WritePolicy> =>
  Effect.flatMap(WritePolicy, ({ authorise }) =>
    Effect.forEach(new Set(paths.flatMap(({ links }) => links.map(({ list }) => list))), authorise, { discard: true })
  )

/** Asks the policy about a read and about the references that it is to expand, and gives those. */
export const authoriseExpanded = Effect.fnUntraced(function* (
  operation: Operation,
  expand: ReadonlyArray<string> | undefined
): Effect.fn.Return<{ expansion: Expansion; expanded: ReadonlyArray<FieldPath> }, ToolError, WritePolicy> {
  yield* (yield* WritePolicy).authorise(operation)
  const expansion = yield* parseExpand(operation, expand)
  const expanded = expandedPaths(expansion)
  if (expanded.length > 0) yield* authoriseLinks(expanded)
  return { expansion, expanded }
})

const withIds = Effect.fnUntraced(function* (
  list: Operation,
  condition: Condition
): Effect.fn.Return<Condition, ToolError, ReadServices> {
  const field = valueFieldOf(condition.path)
  if (!("values" in condition)) return condition
  const names = condition.values.filter((value) => isName(field, value)).map(String)
  if (names.length === 0) return condition
  const keyFor = yield* resolveNames(yield* referentOfId(ownerOf(list, condition.path), field, names[0]), names)
  const keys = yield* Either.all(condition.values.map((value) => keyFor(String(value))))
  return { ...condition, values: [...new Set(keys.map(String))] }
})

/** The query with its values read and its names of rows looked up. Free text is still as it was typed. */
export const draft = Effect.fnUntraced(function* (
  list: Operation,
  given: ListRequest
): Effect.fn.Return<Query, ToolError, ReadServices> {
  yield* (yield* WritePolicy).authorise(list)
  const query = yield* withCalendar((calendar) => parseQuery(list, given, calendar))
  if (query.conditions.length + query.sort.length === 0) return query
  yield* authoriseLinks(pathsIn(query))
  for (const { path, respelt = [] } of query.conditions) yield* noteTaken(path, respelt)
  const conditions = yield* Effect.forEach(query.conditions, (condition) => withIds(list, condition), {
    concurrency: query.conditions.length > 1 ? LOOKUPS_AT_ONCE : undefined
  })
  return { ...query, conditions }
})

/** The query for the rows that a caller describes, with every value, name and spelling settled. */
export const select = (list: Operation, given: ListRequest): Effect.Effect<Query, ToolError, ReadServices> =>
  draft(list, given).pipe(
    Effect.tap(checkExcludedIds),
    Effect.flatMap((query) => respell(query, () => true)),
    Effect.tap(noteCurrencies)
  )
