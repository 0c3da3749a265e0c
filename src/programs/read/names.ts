// Finds the rows that people mean by a name, a number or a key.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import type { PathValues } from "../../domain/contract/routes.ts"
import { groupBy, type Row } from "../../domain/json.ts"
import { nearest } from "../../domain/names.ts"
import { handlesOf, handleValue, isPartOfName } from "../../domain/query/handles.ts"
import { type FieldPath, rootOf } from "../../domain/query/paths.ts"
import { queryOf } from "../../domain/query/query.ts"
import { Related } from "../../domain/query/Related.ts"
import { identifyingFields, type Referent } from "../../domain/query/references.ts"
import { listed, quote } from "../../domain/text.ts"
import { isScalar } from "../../domain/values/read.ts"
import { loosely } from "../../domain/values/spelling.ts"
import { VENDORS_HAVE_NO_NAME } from "../../domain/xos/references.ts"
import { note } from "../../layers/CurrentCall.ts"
import type { ReadError } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import { lookThrough } from "./lookThrough.ts"

const MOST_ROWS_SEARCHED = 20_000
const MOST_CANDIDATES = 8
const MOST_NAMES_NOTED = 5
/** Of more names than that, as a sheet has, a sample says enough. */
const NAMES_SAMPLED = 2
/** Finding the nearest names compares with every row. */
const MOST_MISSES_HELPED = 20

/** A row under one of the things that it is called. */
interface Candidate {
  readonly key: unknown
  readonly handle: FieldPath
  readonly value: string
  readonly row: Row
}

/** Enough to tell a row from its namesake. */
const describe = ({ list }: Referent, { key, row, value }: Candidate): string => {
  const details = [...identifyingFields(list), "project_id", "archived_at"].filter(
    (name) => isScalar(row[name]) && String(row[name]) !== value
  )
  return `${quote(key)} (${[quote(value), ...details.map((name) => `${name} ${quote(row[name])}`)].join(", ")})`
}

const oneForEachRow = (candidates: ReadonlyArray<Candidate>): ReadonlyArray<Candidate> =>
  [...groupBy(candidates, ({ key }) => key).values()].flatMap((same) => same.slice(0, 1))

const describeAll = (referent: Referent, candidates: ReadonlyArray<Candidate>): string =>
  listed(
    candidates.map((candidate) => describe(referent, candidate)),
    MOST_CANDIDATES
  )

const choose = (referent: Referent, name: string, fitting: ReadonlyArray<Candidate>): Checked<unknown> | undefined => {
  const rows = oneForEachRow(fitting)
  if (rows.length <= 1) return rows[0] && Either.right(rows[0].key)
  return refuse(
    `${quote(name)} could be ${rows.length} rows of ${referent.list.resource}. Give the id of one: ${describeAll(referent, rows)}.`
  )
}

const noneIs = (referent: Referent, name: string, all: ReadonlyArray<Candidate>): Checked<never> => {
  const byValue = groupBy(all, ({ value }) => value)
  const closest = oneForEachRow(nearest(name, byValue.keys()).flatMap((value) => byValue.get(value) ?? []))
  const hint = closest.length > 0 ? ` Nearest: ${describeAll(referent, closest)}.` : ""
  return refuse(`No row of ${referent.list.resource} has the id, name or number ${quote(name)}.${hint}`)
}

/**
 * For each name, the key of the one row that has it, or why there is not just one. Names are looked up in batches, first
 * as they are spelt, and then without regard to case and accents.
 */
export const findByName = Effect.fnUntraced(function* (
  referent: Referent,
  names: ReadonlyArray<string>,
  path: PathValues = {}
): Effect.fn.Return<ReadonlyMap<string, Checked<unknown>>, ReadError, Rows> {
  const { key, list } = referent
  const handles = handlesOf(list)
  if (handles.length === 0) {
    const why = list.resource === "vendors" ? VENDORS_HAVE_NO_NAME : `Rows of ${list.resource} have no name or number.`
    return new Map(names.map((name) => [name, refuse(`${quote(name)} is not an id of ${list.resource}. ${why}`)]))
  }
  const related = new Related(handles)
  const candidatesIn = (rows: ReadonlyArray<Row>, among: ReadonlyArray<FieldPath>): ReadonlyArray<Candidate> =>
    rows.flatMap((row) =>
      among.flatMap((handle) =>
        related
          .valuesAt(row, handle)
          .filter(isScalar)
          .map(String)
          .map((value) => ({ key: row[key], handle, value, row }))
      )
    )

  const exact = yield* Effect.forEach(
    handles.filter((handle) => !isPartOfName(handle)),
    Effect.fnUntraced(function* (handle) {
      const values = [...new Set(names.flatMap((name) => handleValue(list, handle, name) ?? []))]
      const found: Array<Candidate> = []
      const query = queryOf(list, { path, conditions: [{ path: handle, operator: "in", values }] })
      const visit = (rows: ReadonlyArray<Row>): boolean =>
        found.push(...candidatesIn(rows, [handle])) <= MOST_ROWS_SEARCHED
      yield* lookThrough(query, { most: Number.POSITIVE_INFINITY, related, visit })
      const byValue = groupBy(found, ({ value }) => value)
      return (name: string) => byValue.get(String(handleValue(list, handle, name))) ?? []
    }),
    { concurrency: 4 }
  )
  const chosen = new Map(
    names.map((name) => [
      name,
      choose(
        referent,
        name,
        exact.flatMap((having) => having(name))
      )
    ])
  )

  const texts = [...chosen.values()].includes(undefined) ? handles.filter(({ field }) => field.kind === "text") : []
  const rows: Array<Row> = []
  const fields = [...texts.map((handle) => rootOf(handle).name), ...identifyingFields(list)]
  const visit = (some: ReadonlyArray<Row>): boolean => rows.push(...some) >= 0
  const isComplete =
    texts.length === 0 || (yield* lookThrough(queryOf(list, { path, fields }), { most: MOST_ROWS_SEARCHED, visit }))
  if (isComplete) yield* (yield* Rows).follow(related, rows, texts)
  const all = isComplete ? candidatesIn(rows, texts) : []
  const byLooseValue = groupBy(all, ({ value }) => loosely(value))

  let misses = 0
  const loose = (name: string): Checked<unknown> => {
    if (!isComplete)
      return refuse(
        `No row of ${list.resource} is called exactly ${quote(name)}, and there are too many to search for another spelling. Give the id.`
      )
    const fitting = byLooseValue.get(loosely(name)) ?? []
    const whole = fitting.filter(({ handle }) => !isPartOfName(handle))
    return (
      choose(referent, name, whole.length > 0 ? whole : fitting) ??
      noneIs(referent, name, misses++ < MOST_MISSES_HELPED ? all : [])
    )
  }
  return new Map(names.map((name) => [name, chosen.get(name) ?? loose(name)]))
})

/** As `findByName`, and says in the result's notes which rows were taken. */
export const resolveNames = Effect.fnUntraced(function* (
  referent: Referent,
  names: Iterable<string>,
  path?: PathValues
): Effect.fn.Return<(name: string) => Checked<unknown>, ReadError, Rows> {
  const found = yield* findByName(referent, [...new Set(names)], path)
  const taken = [...found].flatMap(([name, key]) =>
    Either.isRight(key) ? [`${quote(name)} as ${quote(key.right)}`] : []
  )
  const shown = listed(taken, taken.length > MOST_NAMES_NOTED ? NAMES_SAMPLED : MOST_NAMES_NOTED)
  if (taken.length > 0) yield* note(`In ${referent.list.resource}, took ${shown}.`)
  return (name) => found.get(name) ?? Either.right(name)
})
