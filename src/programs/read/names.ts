// Finds the rows that people mean by a name, a number or a key.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { PathValues } from "../../domain/contract/routes.ts"
import { asText, groupBy, type Row } from "../../domain/json.ts"
import { handlesOf, handleValue, isPartOfName } from "../../domain/query/handles.ts"
import { type FieldPath, rootOf } from "../../domain/query/paths.ts"
import { queryOf } from "../../domain/query/query.ts"
import { Related } from "../../domain/query/Related.ts"
import { identifyingFields, type Referent } from "../../domain/query/references.ts"
import { listed, quote } from "../../domain/text.ts"
import {
  type Candidate,
  choose,
  type Found,
  noneIs,
  onlyElsewhere,
  type Sought,
  within
} from "../../domain/values/candidates.ts"
import { projectPathOf } from "../../domain/values/projects.ts"
import { isScalar } from "../../domain/values/read.ts"
import { loosely } from "../../domain/values/spelling.ts"
import { canonicalKey } from "../../domain/values.ts"
import { VENDORS_HAVE_NO_NAME } from "../../domain/xos/references.ts"
import { note } from "../../layers/CurrentCall.ts"
import type { ReadError } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import { lacksScope } from "../../layers/XosApi.ts"
import { keepingIn, lookThrough } from "./lookThrough.ts"

const MOST_ROWS_SEARCHED = 20_000
const MOST_NAMES_NOTED = 5
/** Of more names than that, as a sheet has, a sample says enough. */
const NAMES_SAMPLED = 2
/** Finding the nearest names compares with every row. */
const MOST_MISSES_HELPED = 20

const isUnreadable = (error: ReadError): boolean =>
  error._tag === "Denied" || (error._tag === "ApiProblem" && lacksScope(error.problem))

/** A key may write rows whose parents it cannot read. Their names are then looked for in every project. */
export const ifProjectShows = <A>(
  list: Operation,
  reading: Effect.Effect<A, ReadError, Rows>
): Effect.Effect<A | undefined, ReadError, Rows> =>
  Effect.catchIf(reading, isUnreadable, () =>
    Effect.as(note(`This key cannot read which project rows of ${list.resource} are in.`), undefined)
  )

/** Gives the project of each of these rows, in a batch for each link on the way there. */
export const projectsOfRows = Effect.fnUntraced(function* (
  list: Operation,
  rows: ReadonlyArray<Row>
): Effect.fn.Return<(row: Row) => string | undefined, ReadError, Rows> {
  const path = projectPathOf(list)
  if (!path) return () => undefined
  const related = new Related([path])
  yield* ifProjectShows(list, Effect.as((yield* Rows).follow(related, rows, [path]), related))
  return (row) => canonicalKey(asText(related.valuesAt(row, path)[0])) || undefined
})

interface NameScope {
  readonly path: PathValues
  /** Each row's project is wanted. */
  readonly withProjects: boolean
}

/** Names are looked up in batches, first as they are spelt, and then without regard to case and accents. */
const search = Effect.fnUntraced(function* (
  referent: Referent,
  sought: ReadonlyArray<Sought>,
  { path, withProjects }: NameScope
): Effect.fn.Return<ReadonlyArray<Checked<Found>>, ReadError, Rows> {
  const { key, list } = referent
  const handles = handlesOf(list)
  if (handles.length === 0) {
    const why = list.resource === "vendors" ? VENDORS_HAVE_NO_NAME : `Rows of ${list.resource} have no name or number.`
    return sought.map(({ name }) => refuse(`${quote(name)} is not an id of ${list.resource}. ${why}`))
  }
  const [related, toProject] = [new Related(handles), withProjects ? projectPathOf(list) : undefined]
  const candidatesIn = Effect.fnUntraced(function* (rows: ReadonlyArray<Row>, among: ReadonlyArray<FieldPath>) {
    const projectOf = toProject && (yield* projectsOfRows(list, rows))
    return rows.flatMap((row) =>
      among.flatMap((handle) =>
        related
          .valuesAt(row, handle)
          .filter(isScalar)
          .map((value): Candidate => ({ key: row[key], project: projectOf?.(row), handle, value: String(value), row }))
      )
    )
  })

  const exact = yield* Effect.forEach(
    handles.filter((handle) => !isPartOfName(handle)),
    Effect.fnUntraced(function* (handle) {
      const values = [...new Set(sought.flatMap(({ name }) => handleValue(list, handle, name) ?? []))]
      const found: Array<Row> = []
      const query = queryOf(list, { path, conditions: [{ path: handle, operator: "in", values }] })
      const visit = keepingIn(found, MOST_ROWS_SEARCHED)
      yield* lookThrough(query, { most: Number.POSITIVE_INFINITY, related, visit })
      const byValue = groupBy(yield* candidatesIn(found, [handle]), ({ value }) => value)
      return (name: string) => byValue.get(String(handleValue(list, handle, name))) ?? []
    }),
    { concurrency: 4 }
  )
  const calledExactly = (name: string): ReadonlyArray<Candidate> => exact.flatMap((having) => having(name))
  const chosen = sought.map(({ name, project }) => choose(referent, name, within(calledExactly(name), project)))

  const texts = chosen.includes(undefined) ? handles.filter(({ field }) => field.kind === "text") : []
  const rows: Array<Row> = []
  const fields = [...[...texts, toProject ?? []].flat().map((one) => rootOf(one).name), ...identifyingFields(list)]
  const visit = keepingIn(rows)
  const isComplete =
    texts.length === 0 || (yield* lookThrough(queryOf(list, { path, fields }), { most: MOST_ROWS_SEARCHED, visit }))
  if (isComplete) yield* (yield* Rows).follow(related, rows, texts)
  const all = isComplete ? yield* candidatesIn(rows, texts) : []
  const byLooseValue = groupBy(all, ({ value }) => loosely(value))

  let misses = 0
  const loose = ({ name, project }: Sought): Checked<Found> => {
    const anywhere = [...calledExactly(name), ...(byLooseValue.get(loosely(name)) ?? [])]
    const fitting = within(anywhere, project)
    if (fitting.length === 0 && anywhere.length > 0) return onlyElsewhere(referent, name, anywhere)
    if (!isComplete)
      return refuse(
        `No row of ${list.resource} is called exactly ${quote(name)}, and there are too many to search for another spelling. Give the id.`
      )
    const whole = fitting.filter(({ handle }) => !isPartOfName(handle))
    return (
      choose(referent, name, whole.length > 0 ? whole : fitting) ??
      noneIs(referent, name, misses++ < MOST_MISSES_HELPED ? within(all, project) : [])
    )
  }
  return sought.map((one, at) => chosen[at] ?? loose(one))
})

/** For each name, the key of the one row that has it, or why there is not just one. */
export const findByName = (
  referent: Referent,
  names: ReadonlyArray<string>,
  path: PathValues = {}
): Effect.Effect<ReadonlyMap<string, Checked<unknown>>, ReadError, Rows> =>
  Effect.map(
    search(
      referent,
      names.map((name) => ({ name })),
      { path, withProjects: false }
    ),
    (found) => new Map(found.map((one, at) => [names[at] ?? "", Either.map(one, ({ key }) => key)]))
  )

const textOf = ({ name, project }: Sought): string => JSON.stringify([name, project])

/** Looks for each name within its project, and says in the result's notes which rows were taken. */
export const resolveWithin = Effect.fnUntraced(function* (
  referent: Referent,
  sought: ReadonlyArray<Sought>,
  { path = {}, withProjects = sought.some(({ project }) => project !== undefined) }: Partial<NameScope> = {}
): Effect.fn.Return<(sought: Sought) => Checked<Found>, ReadError, Rows> {
  const different = [...new Map(sought.map((one) => [textOf(one), one])).values()]
  const results = different.length > 0 ? yield* search(referent, different, { path, withProjects }) : []
  const taken = new Set(
    results.flatMap((one, at) =>
      Either.isRight(one) ? `${quote(different[at]?.name)} as ${quote(one.right.key)}` : []
    )
  )
  const shown = listed(taken, taken.size > MOST_NAMES_NOTED ? NAMES_SAMPLED : MOST_NAMES_NOTED)
  if (taken.size > 0) yield* note(`In ${referent.list.resource}, took ${shown}.`)
  const found = new Map(different.map((one, at) => [textOf(one), results[at]]))
  return (one) => found.get(textOf(one)) ?? Either.right({ key: one.name })
})

/** As `resolveWithin`, for names that may be in any project. */
export const resolveNames = Effect.fnUntraced(function* (
  referent: Referent,
  names: Iterable<string>,
  path: PathValues = {}
): Effect.fn.Return<(name: string) => Checked<unknown>, ReadError, Rows> {
  const sought = [...names].map((name) => ({ name }))
  const find = yield* resolveWithin(referent, sought, { path })
  return (name) => Either.map(find({ name }), ({ key }) => key)
})
