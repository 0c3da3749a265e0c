import { isDeepStrictEqual } from "node:util"
import * as Either from "effect/Either"
import type { Row } from "../types.ts"
import { type Call, type Handler, reply } from "./call.ts"
import { violation } from "./constraints.ts"
import { refusalOfMove } from "./lifecycle.ts"

interface BulkRow {
  readonly id: string
  readonly set: Row
  readonly expect?: Row
}

interface Refusal {
  readonly id: string
  readonly rule: unknown
  readonly message: string
}

interface Change {
  readonly row: Row
  /** Only the values that differ from the row's. */
  readonly values: Row
}

const plan = ({ db, resource }: Call, { expect = {}, id, set }: BulkRow): Either.Either<Change, Refusal> => {
  const row = db.table(resource.name).get(id)
  if (row === undefined) return Either.left({ id, rule: "not_found", message: `No such ${resource.noun} was found.` })
  const differing = (values: Row) =>
    Object.entries(db.stored(resource.name, values)).filter(([name, value]) => !isDeepStrictEqual(row[name], value))

  const [stale] = differing(expect)
  if (stale) return Either.left({ id, rule: "bulk_value_conflict", message: `${stale[0]} is not as expected.` })

  const values = Object.fromEntries(differing(set))
  const { lifecycle } = resource
  const why =
    violation(db, resource, values, row) ??
    (lifecycle && lifecycle.field in values
      ? refusalOfMove(db, lifecycle, row, values[lifecycle.field], set)
      : undefined)
  return why === undefined
    ? Either.right({ row, values })
    : Either.left({ id, rule: why.members?.rule ?? "constraint_violation", message: why.detail })
}

const inverseOf = ({ row, values }: Change): BulkRow => ({
  id: String(row.id),
  set: Object.fromEntries(Object.keys(values).map((name) => [name, row[name]])),
  expect: values
})

/** All or nothing, and a refusal is still a success as far as the status goes. */
export const bulk =
  (mode: "preview" | "update"): Handler =>
  (call) => {
    const { body, db, resource } = call
    // Validation has already held the rows to this shape.
    const rows = body.rows as ReadonlyArray<BulkRow>
    const planned = rows.map((row, index) =>
      rows.findIndex(({ id }) => id === row.id) === index
        ? plan(call, row)
        : Either.left({ id: row.id, rule: "bulk_duplicate_row", message: "The row is named more than once." })
    )
    const refused = planned.filter(Either.isLeft).map(({ left }) => left)
    const accepted = planned.filter(Either.isRight).map(({ right }) => right)
    const changes = accepted.filter(({ values }) => Object.keys(values).length > 0)
    const committed = mode === "update" && refused.length === 0
    if (committed) for (const { row, values } of changes) db.update(resource.name, row, values)
    return reply({
      preview: mode === "preview",
      committed,
      changed: changes.length,
      unchanged: accepted.length - changes.length,
      refused,
      inverse: changes.map(inverseOf)
    })
  }
