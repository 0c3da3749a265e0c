import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { PathValues } from "../../domain/contract/routes.ts"
import { keyOf, rowReaderOf } from "../../domain/contract/shapes.ts"
import { groupBy, pick, type Row } from "../../domain/json.ts"
import { rowKeyOf } from "../../domain/plans/rows.ts"
import { canonicalKey, versionOf } from "../../domain/values.ts"
import { type ReadError, type Reader, readRow, type Versioned } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"

export interface Aim {
  readonly operation: Operation
  readonly path: PathValues
}

/** A listed row with its version. One whose version cannot be derived needs a read of its own. */
export const versioned = (row: Row): Versioned | undefined => {
  const version = versionOf(row)
  return version === undefined ? undefined : { row, version }
}

/** Rows that are not worth a batch: their ETag comes with a plain read. */
const FEW = 3

/** Reads in batches what can be, by row key. The caller reads whatever is missing singly, and so gets XOS's own 404. */
export const prefetch = Effect.fnUntraced(function* (
  aims: ReadonlyArray<Aim>
): Effect.fn.Return<Map<string, Versioned>, ReadError, Rows | WritePolicy> {
  const { decide } = yield* WritePolicy
  const found = new Map<string, Versioned>()
  const parentOf = ({ operation, path }: Aim): PathValues =>
    pick(path, operation.sibling("list", "GET")?.pathNames ?? []) as PathValues
  const atRows = aims.filter(({ operation, path }) => rowKeyOf(operation, path) !== undefined)
  for (const group of groupBy(atRows, (aim) => JSON.stringify([aim.operation.resource, parentOf(aim)])).values()) {
    const [first] = group
    const list = first?.operation.sibling("list", "GET")
    const key = first && keyOf(first.operation)
    const name = first && rowReaderOf(first.operation)?.pathNames.at(-1)
    if (!first || !list?.takes("filter") || !key || !name || group.length <= FEW || decide(list).verdict !== "allowed")
      continue
    const keys = group.map(({ path }) => canonicalKey(path[name] ?? ""))
    // One malformed key spoils its batch. The single reads then say which it was.
    const rows = yield* Effect.catchTag(
      (yield* Rows).lookUp({ list, key, path: parentOf(first) }, [...new Set(keys)]),
      "ApiProblem",
      (problem) => (problem.status === 422 ? Effect.succeed(new Map<string, Row>()) : problem)
    )
    for (const [at, { operation, path }] of group.entries()) {
      const row = versioned(rows.get(keys[at] ?? "") ?? {})
      if (row) found.set(rowKeyOf(operation, path) ?? "", row)
    }
  }
  return found
})

/** The row that a write is aimed at, from `known` or from XOS. Undefined if it is not aimed at one that exists yet. */
export const currentRow = (
  known: ReadonlyMap<string, Versioned>,
  { operation, path }: Aim
): Effect.Effect<Versioned | undefined, ReadError, Reader> => {
  const [get, key] = [rowReaderOf(operation), rowKeyOf(operation, path)]
  if (!get || key === undefined) return Effect.succeed(undefined)
  return known.has(key) ? Effect.succeed(known.get(key)) : readRow(get, path)
}
