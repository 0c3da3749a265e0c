import * as Effect from "effect/Effect"
import type { Row } from "../../domain/json.ts"
import { type Fetched, keysIn, type Reference } from "../../domain/query/references.ts"
import { canonicalKey } from "../../domain/values.ts"
import type { ReadError } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"

const REQUESTS_SIDE_BY_SIDE = 8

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
): Effect.Effect<void, ReadError, Rows> =>
  Effect.forEach(
    tree,
    Effect.fnUntraced(function* (reference) {
      const { lookUp } = yield* Rows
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
