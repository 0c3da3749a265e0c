// What text a field really holds, found at a bounded cost.
import * as Effect from "effect/Effect"
import type { Row } from "../../domain/json.ts"
import { unaccentedPiece } from "../../domain/query/accents.ts"
import type { Condition, Test } from "../../domain/query/conditions.ts"
import { type FieldPath, ownerOf, valueFieldOf } from "../../domain/query/paths.ts"
import { queryOf } from "../../domain/query/query.ts"
import { Related } from "../../domain/query/Related.ts"
import { isScalar } from "../../domain/values/read.ts"
import { stretchLike } from "../../domain/values/spelling.ts"
import type { ReadError } from "../../layers/Reader.ts"
import { LARGEST_PAGE, type Query, type Rows } from "../../layers/Rows.ts"
import { lookThrough } from "./lookThrough.ts"

export const MOST_ROWS_SEARCHED = 5000

/** The values of a condition that may not be spelt as they are stored. */
export const doubtsIn = (condition: Condition): ReadonlyArray<string> => {
  const { kind, knownChoices = [] } = valueFieldOf(condition.path)
  if (kind !== "text" && kind !== "other") return []
  if (condition.operator === "contains") return [condition.value]
  return "values" in condition ? condition.values.map(String).filter((value) => !knownChoices.includes(value)) : []
}

/** The values, as text, at a path that passes through no reference. */
export const textsAt = (rows: ReadonlyArray<Row>, path: FieldPath): ReadonlyArray<string> => {
  const none = new Related([])
  return rows
    .flatMap((row) => none.valuesAt(row, path))
    .filter(isScalar)
    .map(String)
}

export interface Stored {
  readonly values: ReadonlySet<string>
  readonly isComplete: boolean
  /** Only rows that pass the query's other tests were searched. */
  readonly isNarrowed: boolean
}

/** `any` stops at the first rows that pass, and `page` after one request. */
type Amount = "any" | "page" | "all"

/** The values that a field holds on the rows that pass a test. */
export type FindValues = (test: Test | undefined, amount: Amount) => Effect.Effect<Stored, ReadError, Rows>

export const searchIn = (query: Query, path: FieldPath): FindValues => {
  const own = { ...path, links: [] }
  // The query's other tests make the search shorter, and some lists cannot be read without them.
  const settled = query.conditions.filter((other) => other.path.links.length === 0 && doubtsIn(other).length === 0)
  const among = path.links.length === 0 ? { ...query, conditions: settled } : queryOf(ownerOf(query.operation, path))
  return (test, amount) => {
    const values = new Set<string>()
    const visit = (rows: ReadonlyArray<Row>): boolean => {
      for (const text of textsAt(rows, own)) values.add(text)
      return amount !== "any" || rows.length === 0
    }
    const conditions = [...(test ? [{ ...test, path: own }] : []), ...among.conditions]
    const looking = lookThrough(
      { ...among, conditions, sort: [], fields: [path.field.name] },
      { most: amount === "page" ? LARGEST_PAGE - 1 : MOST_ROWS_SEARCHED, visit }
    )
    return Effect.map(looking, (isComplete) => ({ values, isComplete, isNarrowed: among.conditions.length > 0 }))
  }
}

/** Of some values, those that no row has. Each request finds at least one that some row has. */
export const absentAmong = Effect.fnUntraced(function* (
  values: ReadonlyArray<string>,
  search: FindValues
): Effect.fn.Return<ReadonlyArray<string>, ReadError, Rows> {
  let absent = values
  while (absent.length > 0) {
    const found = (yield* search({ operator: "in", values: absent }, "any")).values
    if (found.size === 0) break
    absent = absent.filter((value) => !found.has(value))
  }
  return absent
})

/** The values that may hold a text under other accents. */
export const searchNear = (text: string, search: FindValues, amount: Amount): ReturnType<FindValues> => {
  const piece = unaccentedPiece(text)
  return search(piece === "" ? undefined : { operator: "contains", value: piece }, amount)
}

/** Each way in which the values spell a text, once whatever its case, and in an order that a cursor can rely on. */
export const stretchesIn = (stored: Pick<Stored, "values"> | undefined, text: string): ReadonlyArray<string> => {
  const stretches = [...(stored?.values ?? [])]
    .flatMap((value) => stretchLike(text, value)?.normalize("NFC") ?? [])
    .sort()
  return [...new Map(stretches.map((stretch) => [stretch.toLowerCase(), stretch])).values()]
}
