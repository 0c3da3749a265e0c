import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { PathValues } from "../../domain/contract/routes.ts"
import type { Row } from "../../domain/json.ts"
import { type Condition, survivesInList } from "../../domain/query/filter.ts"
import { type Fetched, keysIn, type Reference } from "../../domain/query/references.ts"
import { canonicalKey } from "../../domain/values.ts"
import { Pager } from "../Pager.ts"
import { WritePolicy } from "../WritePolicy.ts"
import type { ReadError } from "./read.ts"

// This many UUIDs make a URL of 6 KB, and common servers accept 8.
const KEYS_PER_REQUEST = 150
const REQUESTS_SIDE_BY_SIDE = 8

export interface Lookup {
  readonly list: Operation
  readonly key: string
  readonly path?: PathValues
  readonly fields?: ReadonlyArray<string>
  readonly conditions?: ReadonlyArray<Condition>
}

/** The rows with these keys, archived ones too, in as few requests as possible. */
export const lookUp = Effect.fnUntraced(function* (
  { conditions = [], fields = [], key, list, path = {} }: Lookup,
  keys: ReadonlyArray<string>
): Effect.fn.Return<ReadonlyMap<string, Row>, ReadError, Pager> {
  const { scan } = yield* Pager
  const listable = keys.filter(survivesInList)
  const batches: ReadonlyArray<Condition> = [
    ...Array.from({ length: Math.ceil(listable.length / KEYS_PER_REQUEST) }, (_, at) => ({
      field: key,
      operator: "in",
      value: listable.slice(at * KEYS_PER_REQUEST, (at + 1) * KEYS_PER_REQUEST).join(",")
    })),
    ...keys.filter((value) => !survivesInList(value)).map((value) => ({ field: key, operator: "eq", value }))
  ]
  const others = list.takes("archived") ? [["archived", "include"] as const] : []
  const found = new Map<string, Row>()
  const keep = (rows: ReadonlyArray<Row>): Effect.Effect<boolean> =>
    Effect.sync(() => {
      for (const row of rows) found.set(canonicalKey(String(row[key])), row)
      return true
    })
  yield* Effect.forEach(
    batches,
    (batch) => scan({ operation: list, path, conditions: [...conditions, batch], sort: [], fields, others }, keep),
    { concurrency: REQUESTS_SIDE_BY_SIDE, discard: true }
  )
  return found
})

/** Asks the policy about every target up front, so that a refusal does not depend on which rows turn up. */
export const authoriseReferences = (tree: ReadonlyArray<Reference>): Effect.Effect<void, ReadError, WritePolicy> =>
  Effect.forEach(
    tree,
    ({ next, target }) =>
      Effect.zipRight(
        Effect.flatMap(WritePolicy, ({ authorise }) => authorise(target)),
        authoriseReferences(next)
      ),
    { discard: true }
  )

/** Adds to `fetched` what these rows refer to, level by level. Each key is asked for once. */
export const followReferences = (
  rows: ReadonlyArray<Row>,
  tree: ReadonlyArray<Reference>,
  fetched: Fetched
): Effect.Effect<void, ReadError, Pager> =>
  Effect.forEach(
    tree,
    Effect.fnUntraced(function* (reference) {
      const { conditions, key, next, target, wanted } = reference
      const known = fetched.get(reference) ?? new Map<string, Row | "fails" | "missing">()
      fetched.set(reference, known)
      // XOS keeps one `in` for each field, and the batch needs it. So one on the key itself is applied here.
      const keyList = conditions.find(({ field, operator }) => field === key && operator === "in")
      const admitted = keyList?.value.split(",").map(canonicalKey)
      const keys = [...new Set(rows.flatMap((row) => keysIn(row, reference)))].filter((value) => !known.has(value))
      const found = yield* lookUp(
        { list: target, key, fields: [...wanted], conditions: conditions.filter((test) => test !== keyList) },
        keys.filter((value) => admitted?.includes(canonicalKey(value)) ?? true)
      )
      yield* followReferences([...found.values()], next, fetched)
      // A row that did not come back either fails the tests or is hidden, and only the first is a reason to leave it out.
      const others = conditions.length > 0 ? keys.filter((value) => !found.has(canonicalKey(value))) : []
      const failing = yield* lookUp({ list: target, key, fields: [key] }, others)
      for (const value of keys)
        known.set(value, found.get(canonicalKey(value)) ?? (failing.has(canonicalKey(value)) ? "fails" : "missing"))
    }),
    { concurrency: tree.length > 1 ? REQUESTS_SIDE_BY_SIDE : undefined, discard: true }
  )
