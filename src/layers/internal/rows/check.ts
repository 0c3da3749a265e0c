// The test of each row that comes back. XOS's filter is a hint, and this is the truth.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../../domain/checked.ts"
import { rowShape } from "../../../domain/contract/shapes.ts"
import type { Row } from "../../../domain/json.ts"
import { type Condition, judge } from "../../../domain/query/conditions.ts"
import { type FieldPath, nameOf } from "../../../domain/query/paths.ts"
import { pathsIn, type Query, where } from "../../../domain/query/query.ts"
import type { Related } from "../../../domain/query/Related.ts"
import type { ReadError } from "../../Reader.ts"

/** Some of a query's rows. */
export interface Batch {
  readonly rows: ReadonlyArray<Row>
  /** How many were read to find them. */
  readonly read: number
  /** How many were left out because a row that they refer to is gone or hidden. */
  readonly unresolved: number
}

export type Follow = (
  related: Related,
  rows: ReadonlyArray<Row>,
  paths: ReadonlyArray<FieldPath>
) => Effect.Effect<void, ReadError>

const archivedTests = ({ archived, operation }: Query): ReadonlyArray<Condition> =>
  archived !== "include" && operation.takes("archived") && rowShape(operation).fields.has("archived_at")
    ? [where(operation, "archived_at", { operator: "is_null", value: archived === undefined })]
    : []

const sift = (
  conditions: ReadonlyArray<Condition>,
  rows: ReadonlyArray<Row>,
  related: Related
): Checked<Omit<Batch, "read">> => {
  const matching: Array<Row> = []
  let unresolved = 0
  for (const row of rows) {
    const verdicts = conditions.map((condition) => judge(condition, row, related))
    const unknown = conditions[verdicts.indexOf("unknown")]
    if (verdicts.includes("no")) continue
    if (unknown) {
      return refuse(
        `${nameOf(unknown.path)} is masked or unreadable on some of these rows, so it is not known whether they match. Leave that test out, or filter those rows out by another field.`
      )
    }
    if (verdicts.includes("unseen")) unresolved++
    else matching.push(row)
  }
  return Either.right({ rows: matching, unresolved })
}

/** The rows that match. What they refer to is fetched only for those that pass the tests of their own fields. */
export const check = Effect.fnUntraced(function* (
  query: Query,
  rows: ReadonlyArray<Row>,
  related: Related,
  follow: Follow
): Effect.fn.Return<Batch, ReadError> {
  const conditions = [...query.conditions, ...archivedTests(query)]
  const linked = pathsIn(query).filter(({ links }) => links.length > 0)
  const own = conditions.filter(({ path }) => path.links.length === 0)
  const candidates =
    linked.length === 0 ? rows : rows.filter((row) => own.every((condition) => judge(condition, row, related) !== "no"))
  if (linked.length > 0) yield* follow(related, candidates, linked)
  return { ...(yield* sift(conditions, candidates, related)), read: rows.length }
})

/** Refuses an answer that rests on a reference which never led to a row. */
export const checkResolved = ({ deadEnd }: Related): Checked<void> =>
  deadEnd
    ? refuse(
        `${deadEnd.field.name} led to no row of ${deadEnd.list.resource} at all: it points somewhere else, or this API key may not see those rows. No answer that depends on it can be given.`
      )
    : Either.void
