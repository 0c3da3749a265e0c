// An id of the wrong kind, such as a person's for a membership, matches nothing, and with `ne` everything.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import { fieldOf, keyOf, rowShape } from "../../domain/contract/shapes.ts"
import type { Row } from "../../domain/json.ts"
import type { Condition } from "../../domain/query/conditions.ts"
import { type FieldPath, nameOf, ownerOf, valueFieldOf } from "../../domain/query/paths.ts"
import type { QueryParameters } from "../../domain/query/query.ts"
import type { Related } from "../../domain/query/Related.ts"
import { type Referent, referenceOf, whyNoTarget } from "../../domain/query/references.ts"
import { referentOfId } from "../../domain/values/body.ts"
import { quoted } from "../../domain/values/spelling.ts"
import { canonicalKey } from "../../domain/values.ts"
import { note } from "../../layers/CurrentCall.ts"
import type { ReadError } from "../../layers/Reader.ts"
import { type Query, Rows } from "../../layers/Rows.ts"
import { absentAmong, searchIn } from "./storedText.ts"

type Checking = Effect.Effect<void, ReadError, Rows>

/** The ids that no row has. Undefined if the rows cannot be read, as with a key that lacks their scope. */
const missingFrom = (
  referent: Referent,
  ids: ReadonlyArray<string>
): Effect.Effect<ReadonlyArray<string> | undefined, never, Rows> =>
  Effect.flatMap(Rows, ({ lookUp }) => lookUp({ ...referent, fields: [referent.key] }, ids)).pipe(
    Effect.match({ onSuccess: (found) => ids.filter((id) => !found.has(id)), onFailure: () => undefined })
  )

const refuseIds = (name: string, { key, list }: Referent, ids: ReadonlyArray<string>, hint = ""): Checked<never> =>
  refuse(
    `${name} takes the ${key} of a row of ${list.resource}, and none that this key can see has ${quoted(ids)}.${hint}`
  )

const checkIds = Effect.fnUntraced(function* (
  query: Query,
  path: FieldPath,
  ids: ReadonlyArray<string>
): Effect.fn.Return<void, ReadError, Rows> {
  if (ids.length === 0) return
  const [name, owner, field] = [nameOf(path), ownerOf(query.operation, path), valueFieldOf(path)]
  const referent = Either.getOrUndefined(referentOfId(owner, field, ids[0]))
  const missing = referent && (yield* missingFrom(referent, ids))
  // Rows may still refer to one that is gone or hidden, and then its id is right.
  const unused = yield* Effect.orElseSucceed(
    absentAmong(missing ?? ids, searchIn({ ...query, conditions: [] }, path)),
    () => missing ?? []
  )
  if (unused.length === 0) return
  if (!referent || !missing)
    return yield* note(`No row was found with ${quoted(unused)} in ${name}. ${whyNoTarget(owner, field) ?? ""}`.trim())
  const hasPerson = referent.list !== owner && rowShape(referent.list).fields.has("person_id")
  return yield* refuseIds(name, referent, unused, hasPerson ? ` For a person's id, test ${name}.person_id.` : "")
})

const idsIn = (condition: Condition, operator: "in" | "not_in"): ReadonlyArray<string> =>
  condition.operator === operator && valueFieldOf(condition.path).kind === "uuid" ? condition.values.map(String) : []

/** Refuses an id to leave out that is no row's. The rows that come back could not show that. */
export const checkExcludedIds = (query: Query): Checking =>
  Effect.forEach(query.conditions, (condition) => checkIds(query, condition.path, idsIn(condition, "not_in")), {
    discard: true
  })

/** The references that a query asks for. One that a matching row has is right, and costs no request. */
export class WantedIds {
  private readonly unseen: ReadonlyArray<{ readonly path: FieldPath; readonly ids: Set<string> }>

  constructor(private readonly query: Query) {
    // Asking for rows by their own ids is the way to learn which of them still exist.
    this.unseen = query.conditions
      .filter(({ path }) => nameOf(path) !== keyOf(query.operation))
      .map((condition) => ({ path: condition.path, ids: new Set(idsIn(condition, "in")) }))
  }

  see(rows: ReadonlyArray<Row>, related: Related): void {
    for (const { ids, path } of this.unseen.filter(({ ids }) => ids.size > 0)) {
      for (const value of rows.flatMap((row) => related.valuesAt(row, path))) ids.delete(canonicalKey(String(value)))
    }
  }

  /** Refuses those that were not seen and are no row's. */
  check(): Checking {
    return Effect.forEach(this.unseen, ({ ids, path }) => checkIds(this.query, path, [...ids]), { discard: true })
  }
}

/** For a report that came back empty: refuses a parameter whose id is no row's. */
export const checkParameterIds = Effect.fnUntraced(function* (
  operation: Operation,
  given: QueryParameters
): Effect.fn.Return<void, ReadError, Rows> {
  for (const [name, id] of given) {
    const field = fieldOf(operation, name, operation.parameters.find((one) => one.name === name)?.schema ?? {})
    const referent = field.kind === "uuid" ? referenceOf(operation, field) : undefined
    if (referent && (yield* missingFrom(referent, [id]))?.length) return yield* refuseIds(name, referent, [id])
  }
})
