// Chooses among the rows that have a name, or says why none of them is the one.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { groupBy, type Row } from "../json.ts"
import { resembling } from "../names.ts"
import type { FieldPath } from "../query/paths.ts"
import { identifyingFields, type Referent } from "../query/references.ts"
import { listed, quote } from "../text.ts"
import { isScalar } from "./read.ts"

const MOST_CANDIDATES = 8

export interface Found {
  readonly key: unknown
  /** Undefined if the row has none, or it was not asked for. */
  readonly project?: string | undefined
}

/** A row under one of the things that it is called. */
export interface Candidate extends Found {
  readonly handle: FieldPath
  readonly value: string
  readonly row: Row
}

/** A name, and the project in which it is meant, if that is known. */
export interface Sought {
  readonly name: string
  readonly project?: string | undefined
}

/** A row that belongs to no project serves them all. */
export const within = (all: ReadonlyArray<Candidate>, wanted: string | undefined): ReadonlyArray<Candidate> =>
  wanted === undefined ? all : all.filter(({ project = wanted }) => project === wanted)

/** Enough to tell a row from its namesake. */
const describe = ({ list }: Referent, { key, project, row: read, value }: Candidate): string => {
  const row: Row = { project_id: project, ...read }
  const details = [...identifyingFields(list), "project_id", "archived_at"].filter(
    (name) => isScalar(row[name]) && String(row[name]) !== value
  )
  return `${quote(key)} (${[quote(value), ...details.map((name) => `${name} ${quote(row[name])}`)].join(", ")})`
}

const oneForEachRow = (candidates: ReadonlyArray<Candidate>): ReadonlyArray<Candidate> =>
  [...groupBy(candidates, ({ key }) => key).values()].flatMap((same) => same.slice(0, 1))

const describeAll = (referent: Referent, candidates: ReadonlyArray<Candidate>): string =>
  listed(
    oneForEachRow(candidates).map((candidate) => describe(referent, candidate)),
    MOST_CANDIDATES
  )

/** Undefined if no row fits. */
export const choose = (
  referent: Referent,
  name: string,
  fitting: ReadonlyArray<Candidate>
): Checked<Found> | undefined => {
  const rows = oneForEachRow(fitting)
  if (rows.length <= 1) return rows[0] && Either.right(rows[0])
  const areApart = new Set(rows.flatMap(({ project, row }) => project ?? row.project_id ?? [])).size === rows.length
  return refuse(
    `${quote(name)} could be ${rows.length} rows of ${referent.list.resource}. Give ${areApart ? "the row's project_id, or " : ""}the id of one: ${describeAll(referent, rows)}.`
  )
}

export const onlyElsewhere = (referent: Referent, name: string, others: ReadonlyArray<Candidate>): Checked<never> =>
  refuse(
    `No row of ${referent.list.resource} in this row's project is called ${quote(name)}. If one in another project is meant, give its id: ${describeAll(referent, others)}.`
  )

export const noneIs = (referent: Referent, name: string, all: ReadonlyArray<Candidate>): Checked<never> => {
  const byValue = groupBy(all, ({ value }) => value)
  const closest = resembling(name, byValue.keys()).flatMap((value) => byValue.get(value) ?? [])
  const hint = closest.length > 0 ? ` Nearest: ${describeAll(referent, closest)}.` : ""
  return refuse(`No row of ${referent.list.resource} has the id, name or number ${quote(name)}.${hint}`)
}
