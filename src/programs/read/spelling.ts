// Free text in a filter is compared as it is stored. This finds how it is stored.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { refuse } from "../../domain/checked.ts"
import type { Row } from "../../domain/json.ts"
import { hasAccents, mayBeAccented } from "../../domain/query/accents.ts"
import type { Condition } from "../../domain/query/conditions.ts"
import { type FieldPath, nameOf, ownerOf, valueFieldOf } from "../../domain/query/paths.ts"
import { referenceOf } from "../../domain/query/references.ts"
import { listed, quote } from "../../domain/text.ts"
import type { Operand } from "../../domain/values/read.ts"
import { quoted, spellingsAmong, withoutWildcards } from "../../domain/values/spelling.ts"
import { note } from "../../layers/CurrentCall.ts"
import type { ReadError } from "../../layers/Reader.ts"
import type { Query, Rows } from "../../layers/Rows.ts"
import { findByName } from "./names.ts"
import {
  absentAmong,
  doubtsIn,
  type FindValues,
  MOST_ROWS_SEARCHED,
  type Stored,
  searchIn,
  searchNear,
  stretchesIn,
  textsAt
} from "./storedText.ts"

/** With more strange values than this, one pass over the rows is cheaper than a search for each. */
const MOST_SEARCHED_SINGLY = 3
const FEW_ENOUGH_TO_SHOW = 12
const NO_VALUE = /^(null)?$/i

type Respelling<A> = Effect.Effect<A, ReadError, Rows>

/** For each text that no row has as it was typed, the stored spellings that fit it. */
type Fits = Map<string, ReadonlyArray<string>>

export const noteTaken = (
  path: FieldPath,
  taken: ReadonlyArray<readonly [typed: string, stored: string]>
): Effect.Effect<void> => {
  const pairs = taken.map(([typed, stored]) => `${quote(typed)} as ${quote(stored)}`)
  return pairs.length === 0 ? Effect.void : note(`In ${nameOf(path)}, took ${listed(pairs, FEW_ENOUGH_TO_SHOW)}.`)
}

/** Takes the one spelling that fits, refuses where several do, and says where none does. `searched` is all that was seen. */
const settle = Effect.fnUntraced(function* (path: FieldPath, fits: Fits, searched: Stored | undefined) {
  const [name, { knownChoices }] = [nameOf(path), valueFieldOf(path)]
  const [unclear, several = []] = [...fits].find(([, fitting]) => fitting.length > 1) ?? []
  if (unclear !== undefined)
    return yield* refuse(`In ${name}, ${quote(unclear)} could be ${quoted(several)}. Give it as it is stored.`)
  const taken = [...fits].flatMap(([typed, fitting]) => fitting.map((stored) => [typed, stored] as const))
  const absent = [...fits].flatMap(([typed, fitting]) => (fitting.length === 0 ? [typed] : []))
  if (absent.length > 0 && knownChoices)
    return yield* refuse(`${name} is never ${quoted(absent)}. It is one of ${quoted(knownChoices, 40)}.`)

  yield* noteTaken(path, taken)
  if (absent.length > 0 && searched) {
    const { isComplete, isNarrowed, values } = searched
    const examples = values.size > 0 && values.size <= FEW_ENOUGH_TO_SHOW ? ` Values there: ${quoted(values)}.` : ""
    const limit = ` Other spellings were looked for in only the first ${MOST_ROWS_SEARCHED} rows.`
    const forNull = absent.some((typed) => NO_VALUE.test(typed))
      ? ' For rows with no value, use {"is_null": true}.'
      : ""
    const among = isNarrowed ? ", among those that meet the other conditions" : ""
    yield* note(`No row was found with ${quoted(absent)} in ${name}${among}.${isComplete ? examples : limit}${forNull}`)
  }
  return new Map<Operand, string>(taken)
})

/** States and codes have none. */
export const mayHaveAccents = (path: FieldPath, text: string): boolean =>
  mayBeAccented(text) && !valueFieldOf(path).knownChoices && !valueFieldOf(path).pattern

/** It has no accents, wildcards or surrounding spaces, so it needs no reading but its own. */
export const isPlainText = (text: string): boolean =>
  !hasAccents(text) && !/[%*]/.test(text) && withoutWildcards(text) === text

const folded = (text: string): string => text.normalize("NFC").toLowerCase()

/** Says which other spellings these rows were found by. */
export const noteSpellingsIn = Effect.fnUntraced(function* (
  rows: ReadonlyArray<Row>,
  searches: ReadonlyArray<Condition>
): Effect.fn.Return<void> {
  for (const search of searches) {
    if (search.operator !== "contains") continue
    const { path, value: typed } = search
    const found = stretchesIn({ values: new Set(textsAt(rows, path)) }, typed)
    const others = found.filter((one) => folded(one) !== folded(typed))
    const how = others.length < found.length ? `${quote(typed)} also finds` : `took ${quote(typed)} as`
    if (others.length > 0) yield* note(`In ${nameOf(path)}, ${how} ${quoted(others)}.`)
  }
})

type Spellings = Omit<Extract<Condition, { operator: "contains" }>, "operator" | "path">

/** The stored spellings of a text that `contains` looks for. Accents that were left out hide no row. */
const spellingsToFind = Effect.fnUntraced(function* (
  path: FieldPath,
  typed: string,
  search: FindValues
): Effect.fn.Return<Spellings, ReadError, Rows> {
  const [name, bare] = [nameOf(path), withoutWildcards(typed) || typed]
  const near = mayHaveAccents(path, typed) ? yield* searchNear(bare, search, "page") : undefined
  const isLong = near?.isComplete === false
  const hasWildcards = /[^%*][%*]+[^%*]/.test(bare)
  if (isLong && bare === typed && !hasWildcards && !hasAccents(typed)) return { value: typed, anyAccents: true }

  const isThere = (value: string): Respelling<boolean> => {
    const isSeen = [...(near?.values ?? [])].some((stored) => folded(stored).includes(folded(value)))
    return isSeen || near?.isComplete
      ? Effect.succeed(isSeen)
      : Effect.map(search({ operator: "contains", value }, "any"), ({ values }) => values.size > 0)
  }
  const [text] = yield* Effect.filter(new Set([typed, bare]), isThere)
  if (text === undefined && hasWildcards) {
    return yield* refuse(
      `"contains" has no wildcards, and no row has ${quote(typed)} in ${name}. Test for each part, joined by $and.`
    )
  }
  if (text !== undefined && text !== typed) yield* noteTaken(path, [[typed, text]])
  if (isLong && text === undefined) {
    yield* note(`No row has ${quote(typed)} in ${name} as typed, so it was looked for under any accents.`)
    return { value: bare, anyAccents: true }
  }
  if (isLong && text !== undefined && !hasAccents(text)) return { value: text, anyAccents: true }

  const isFound = text !== undefined || stretchesIn(near, bare).length > 0
  const searched = isFound ? near : yield* search(undefined, "all")
  const others = stretchesIn(searched, text ?? bare)
  if (text === undefined) {
    const [value, ...also] = others
    if (value === undefined) return yield* Effect.as(settle(path, new Map([[typed, []]]), searched), { value: typed })
    if (searched?.isComplete === false)
      yield* note(`Other accents of ${quote(bare)} were looked for in only the first ${MOST_ROWS_SEARCHED} rows.`)
    return yield* Effect.as(note(`In ${name}, took ${quote(typed)} as ${quoted(others)}.`), { value, also })
  }
  const also = others.filter((other) => folded(other) !== folded(text).trim())
  if (also.length === 0) return { value: text }
  yield* note(`In ${name}, ${quote(text)} ${hasAccents(text) ? "does not find" : "also finds"} ${quoted(also)}.`)
  if (hasAccents(text)) return { value: text }
  // The spellings lack the spaces at the text's ends.
  return text === text.trim() ? { value: text, also } : { value: text, anyAccents: true }
})

const respellValues = Effect.fnUntraced(function* (
  query: Query,
  path: FieldPath,
  absent: ReadonlyArray<string>,
  search: FindValues
) {
  const fits: Fits = new Map(absent.map((typed) => [typed, []]))
  const unfound = (): ReadonlyArray<string> => absent.filter((typed) => fits.get(typed)?.length === 0)

  // XOS's own search ignores case, and works however long the list is.
  for (const typed of absent.length <= MOST_SEARCHED_SINGLY ? absent : []) {
    const value = withoutWildcards(typed)
    if (value === "") continue
    const found = yield* Effect.all(
      [search({ operator: "contains", value }, "all"), searchNear(value, search, "all")],
      {
        concurrency: 2
      }
    )
    fits.set(typed, spellingsAmong(new Set(found.flatMap(({ values }) => [...values])))(typed))
  }
  const searched = unfound().length > 0 ? yield* search(undefined, "all") : undefined
  const spellingsOf = spellingsAmong(searched?.values ?? [])
  for (const typed of unfound()) fits.set(typed, spellingsOf(typed))

  // A code that no row has may be the name of the row that it refers to.
  const referent = unfound().length > 0 && referenceOf(ownerOf(query.operation, path), path.field)
  const named = referent ? yield* Effect.orElseSucceed(findByName(referent, unfound()), () => []) : []
  for (const [typed, key] of named) if (Either.isRight(key) && key.right !== typed) fits.set(typed, [String(key.right)])
  return yield* settle(path, fits, searched)
})

/** Rows that the query gave with its text as typed. `isAll` if there are no others. */
export interface Evidence {
  readonly rows: ReadonlyArray<Row>
  readonly isAll: boolean
}

const respellOne = Effect.fnUntraced(function* (query: Query, condition: Condition, evidence: Evidence | undefined) {
  const { path } = condition
  const search = searchIn(query, path)
  if (condition.operator === "contains") {
    if (evidence?.rows.length) return condition
    const spelt = yield* spellingsToFind(path, condition.value, search)
    return spelt.value === condition.value && !spelt.also && !spelt.anyAccents ? condition : { ...condition, ...spelt }
  }
  if (!("values" in condition)) return condition
  // With no other test and no archived rows, what did not come back is not there.
  const showsAbsence = evidence?.isAll === true && query.conditions.length === 1 && !query.operation.takes("archived")
  const seen = new Set(textsAt(evidence?.rows ?? [], path))
  const unseen = doubtsIn(condition).filter((value) => !seen.has(value))
  const spelt = yield* respellValues(query, path, showsAbsence ? unseen : yield* absentAmong(unseen, search), search)
  return spelt.size === 0
    ? condition
    : { ...condition, values: condition.values.map((value) => spelt.get(value) ?? value) }
})

/** A list can run such a condition as it was typed, since the rows that come back show whether it was right. */
export const provesItself = ({ operator, path }: Condition): boolean => operator !== "not_in" && path.links.length === 0

/** The query with the stored spelling in each of the conditions picked. It is the same query if none changes. */
export const respell = (
  query: Query,
  pick: (condition: Condition) => boolean,
  evidence?: Evidence
): Respelling<Query> =>
  Effect.map(
    Effect.forEach(
      query.conditions,
      (condition): Respelling<Condition> =>
        pick(condition) && doubtsIn(condition).length > 0
          ? respellOne(query, condition, evidence)
          : Effect.succeed(condition)
    ),
    (conditions) =>
      conditions.every((condition, at) => condition === query.conditions[at]) ? query : { ...query, conditions }
  )
