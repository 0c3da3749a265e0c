// Free text in a filter is compared as it is stored. Where no row has it as typed, this finds how it is stored.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { refuse } from "../../domain/checked.ts"
import type { Row } from "../../domain/json.ts"
import type { Condition, Test } from "../../domain/query/conditions.ts"
import { type FieldPath, nameOf, ownerOf, valueFieldOf } from "../../domain/query/paths.ts"
import { queryOf } from "../../domain/query/query.ts"
import { Related } from "../../domain/query/Related.ts"
import { referenceOf } from "../../domain/query/references.ts"
import { quote } from "../../domain/text.ts"
import type { Operand } from "../../domain/values/read.ts"
import { quoted, resembles, stretchLike, withoutWildcards } from "../../domain/values/spelling.ts"
import { note } from "../../layers/CurrentCall.ts"
import type { ReadError } from "../../layers/Reader.ts"
import type { Query, Rows } from "../../layers/Rows.ts"
import { lookThrough } from "./lookThrough.ts"
import { findByName } from "./names.ts"

const MOST_ROWS_SEARCHED = 5000
/** With more strange values than this, one pass over the rows is cheaper than a search for each. */
const MOST_SEARCHED_SINGLY = 3
const FEW_ENOUGH_TO_SHOW = 12

type Respelling<A> = Effect.Effect<A, ReadError, Rows>

/** The values of a condition that may not be spelt as they are stored. */
const doubtsIn = (condition: Condition): ReadonlyArray<string> => {
  const { kind, knownChoices = [] } = valueFieldOf(condition.path)
  if (kind !== "text") return []
  if (condition.operator === "contains") return [condition.value]
  return "values" in condition ? condition.values.map(String).filter((value) => !knownChoices.includes(value)) : []
}

const textsAt = (rows: ReadonlyArray<Row>, path: FieldPath): ReadonlyArray<string> =>
  rows.flatMap((row) => new Related([]).valuesAt(row, path)).filter((value) => typeof value === "string")

interface Stored {
  readonly values: ReadonlySet<string>
  readonly isComplete: boolean
}

/** The values that a field holds on the rows that pass a test. `any` stops at the first rows that do. */
type Search = (test: Test | undefined, amount: "any" | "all") => Respelling<Stored>

const searchIn = (query: Query, path: FieldPath): Search => {
  const own = { ...path, links: [] }
  // The query's other tests make the search shorter, and some lists cannot be read without them.
  const settled = query.conditions.filter((other) => other.path.links.length === 0 && doubtsIn(other).length === 0)
  const among = path.links.length === 0 ? { ...query, conditions: settled } : queryOf(ownerOf(query.operation, path))
  return (test, amount) => {
    const values = new Set<string>()
    const visit = (rows: ReadonlyArray<Row>): boolean => {
      for (const text of textsAt(rows, own)) values.add(text)
      return amount === "all" || rows.length === 0
    }
    const conditions = [...(test ? [{ ...test, path: own }] : []), ...among.conditions]
    const looking = lookThrough(
      { ...among, conditions, sort: [], fields: [path.field.name] },
      { most: MOST_ROWS_SEARCHED, visit }
    )
    return Effect.map(looking, (isComplete) => ({ values, isComplete }))
  }
}

export const noteTaken = (path: FieldPath, typed: string, stored: unknown): Effect.Effect<void> =>
  note(`In ${nameOf(path)}, took ${quote(typed)} as ${quote(stored)}.`)

/** The one spelling that fits, or else the text as it was typed, with a note that no row has it. */
const settle = Effect.fnUntraced(function* (
  path: FieldPath,
  typed: string,
  fitting: ReadonlyArray<string>,
  { isComplete, values }: Stored
) {
  const [name, [only, ...others], { knownChoices }] = [nameOf(path), fitting, valueFieldOf(path)]
  if (others.length > 0)
    return yield* refuse(`In ${name}, ${quote(typed)} could be ${quoted(fitting)}. Give it as it is stored.`)
  if (only !== undefined) return yield* Effect.as(noteTaken(path, typed, only), only)
  if (knownChoices) return yield* refuse(`${name} is never ${quote(typed)}. It is one of ${quoted(knownChoices, 40)}.`)
  const examples =
    isComplete && values.size > 0 && values.size <= FEW_ENOUGH_TO_SHOW ? ` Values there: ${quoted(values)}.` : ""
  const limit = isComplete ? "" : ` Spellings with other accents were looked for in only ${MOST_ROWS_SEARCHED} rows.`
  return yield* Effect.as(note(`No row was found with ${quote(typed)} in ${name}.${examples}${limit}`), typed)
})

const respellContains = Effect.fnUntraced(function* (
  path: FieldPath,
  typed: string,
  search: Search,
  isAbsent: boolean
) {
  const bare = withoutWildcards(typed) || typed
  for (const text of new Set([typed, bare])) {
    if ((isAbsent && text === typed) || (yield* search({ operator: "contains", value: text }, "any")).values.size === 0)
      continue
    return yield* Effect.as(text === typed ? Effect.void : noteTaken(path, typed, text), text)
  }
  if (/[^%*][%*]+[^%*]/.test(bare))
    return yield* refuse(
      `"contains" has no wildcards, and no row has ${quote(typed)} in ${nameOf(path)}. Test for each part, joined by $and.`
    )
  const stored = yield* search(undefined, "all")
  const stretches = [...stored.values].flatMap((value) => stretchLike(bare, value) ?? [])
  return yield* settle(path, typed, [...new Map(stretches.map((text) => [text.toLowerCase(), text])).values()], stored)
})

/** Of some values, those that no row has. Each request finds at least one that some row has. */
const absentAmong = Effect.fnUntraced(function* (values: ReadonlyArray<string>, search: Search) {
  let absent = values
  while (absent.length > 0) {
    const found = (yield* search({ operator: "in", values: absent }, "any")).values
    if (found.size === 0) break
    absent = absent.filter((value) => !found.has(value))
  }
  return absent
})

const respellValues = Effect.fnUntraced(function* (
  query: Query,
  path: FieldPath,
  absent: ReadonlyArray<string>,
  search: Search
) {
  const spelt = new Map<Operand, Operand>()
  const everything = yield* Effect.cached(search(undefined, "all"))
  const referent = referenceOf(ownerOf(query.operation, path), path.field)
  for (const typed of absent) {
    const fittingIn = ({ values }: Stored): ReadonlyArray<string> => [...values].filter(resembles(typed))
    // XOS's own search ignores case, and works however long the list is.
    const inOtherCase =
      absent.length <= MOST_SEARCHED_SINGLY && withoutWildcards(typed) !== ""
        ? yield* search({ operator: "contains", value: withoutWildcards(typed) }, "all")
        : undefined
    const stored = inOtherCase && fittingIn(inOtherCase).length > 0 ? inOtherCase : yield* everything
    // A code that no row has may be the name of the row that it refers to.
    const named =
      referent && fittingIn(stored).length === 0 && absent.length <= MOST_SEARCHED_SINGLY
        ? yield* Effect.orElseSucceed(findByName(referent, [typed]), () => undefined)
        : undefined
    const key = Either.getOrUndefined(named?.get(typed) ?? Either.left(undefined))
    spelt.set(
      typed,
      yield* settle(path, typed, typeof key === "string" && key !== typed ? [key] : fittingIn(stored), stored)
    )
  }
  return spelt
})

/** Rows that the query gave with its text as typed. `isAll` if there are no others. */
export interface Evidence {
  readonly rows: ReadonlyArray<Row>
  readonly isAll: boolean
}

const respellOne = Effect.fnUntraced(function* (query: Query, condition: Condition, evidence: Evidence | undefined) {
  const { path } = condition
  const search = searchIn(query, path)
  const isOnlyDoubt = query.conditions.length === 1 && evidence?.isAll === true && !query.operation.takes("archived")
  if (condition.operator === "contains") {
    if (evidence?.rows.length) return condition
    const value = yield* respellContains(path, condition.value, search, isOnlyDoubt)
    return value === condition.value ? condition : { ...condition, value }
  }
  if (!("values" in condition)) return condition
  const seen = new Set(textsAt(evidence?.rows ?? [], path))
  const unseen = doubtsIn(condition).filter((value) => !seen.has(value))
  const spelt = yield* respellValues(query, path, isOnlyDoubt ? unseen : yield* absentAmong(unseen, search), search)
  const values = condition.values.map((value) => spelt.get(value) ?? value)
  return values.every((value, at) => value === condition.values[at]) ? condition : { ...condition, values }
})

/** A list can run such a condition as it was typed, since the rows that come back show whether it was right. */
export const provesItself = ({ operator, path }: Condition): boolean => operator !== "not_in" && path.links.length === 0

/** The query with the stored spelling in each of the conditions picked. It is the same query if none changes. */
export const respell = (
  query: Query,
  pick: (condition: Condition) => boolean,
  evidence?: Evidence
): Respelling<Query> => {
  const doubtful = query.conditions.filter((condition) => pick(condition) && doubtsIn(condition).length > 0)
  if (doubtful.length === 0) return Effect.succeed(query)
  return Effect.map(
    Effect.forEach(
      query.conditions,
      (condition): Respelling<Condition> =>
        doubtful.includes(condition) ? respellOne(query, condition, evidence) : Effect.succeed(condition)
    ),
    (conditions) =>
      conditions.every((condition, at) => condition === query.conditions[at]) ? query : { ...query, conditions }
  )
}
