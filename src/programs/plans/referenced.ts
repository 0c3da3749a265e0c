// Checks that the rows which a plan refers to are there, so that a mistyped id does not stop it half-way.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import { groupBy } from "../../domain/json.ts"
import { type Mention, mayBeUnlisted, mentionsIn } from "../../domain/plans/mentions.ts"
import { RESTORE } from "../../domain/plans/rows.ts"
import type { Step } from "../../domain/plans/steps.ts"
import { queryOf } from "../../domain/query/query.ts"
import type { Referent } from "../../domain/query/references.ts"
import { listed, quote } from "../../domain/text.ts"
import { sameValue } from "../../domain/values.ts"
import { note } from "../../layers/CurrentCall.ts"
import { orAbsent } from "../../layers/Reader.ts"
import { Rows, START } from "../../layers/Rows.ts"
import { resolveNames } from "../read/names.ts"
import { orIfUnreadable } from "../write/observe.ts"
import type { Chosen, Planning } from "./chosen.ts"

/** A reference that is no row's key. */
export interface Unfound {
  readonly one: Chosen
  /** The body's field. */
  readonly within: string
  /** The key that it stands for after all, or why there is none. */
  readonly meant: Checked<unknown>
}

type Use = Mention & { readonly one: Chosen }

/** A key that was found from a name needs no second look, and neither does one that the row has already. */
const uncheckedIn = ({ body = {}, line, seen, step }: Chosen): ReadonlyArray<Mention> => {
  const mentions = mentionsIn(step.operation, body)
  const typed = mentions.length > 0 ? JSON.stringify([step.body, line?.given]).toLowerCase() : ""
  const row = seen?._tag === "Row" ? seen.row : {}
  return mentions.filter(
    ({ value, within }) => typed.includes(value.toLowerCase()) && !sameValue(row[within], body[within])
  )
}

/** Undefined if this key cannot tell. A list of codes that shows no rows at all says nothing about any one code. */
const absentAmong = Effect.fnUntraced(function* ({ key, list }: Referent, mentions: ReadonlyArray<Mention>) {
  const rows = yield* Rows
  const values = [...new Set(mentions.map(({ value }) => value))]
  const found = yield* rows.lookUp({ list, key, fields: [key] }, values)
  const areCodes = mentions.some(({ field }) => field.kind !== "uuid")
  const isBare = areCodes && found.size === 0 && (yield* rows.page(queryOf(list), START, 1)).rows.length === 0
  return isBare ? undefined : new Set(values.filter((value) => !found.has(value)))
})

/** A code that no row has may be a row's name, as `Rigger` is for RIGGER. Its form alone could not tell. */
const explain = Effect.fnUntraced(function* (referent: Referent, unfound: ReadonlyArray<Use>) {
  const mayBeName = ({ field, one, within }: Use): boolean =>
    field.kind === "text" && typeof one.body?.[within] === "string"
  const names = unfound.filter(mayBeName).map(({ value }) => value)
  const keyFor = names.length > 0 ? yield* resolveNames(referent, names) : undefined
  return unfound.map((use): Unfound => {
    const { field, key, list, one, value, within } = use
    const meant =
      keyFor && mayBeName(use)
        ? keyFor(value)
        : refuse(`No row of ${list.resource} that this key can see has the ${key} ${quote(value)}.`)
    return { one, within, meant: Either.orElse(meant, ({ message }) => refuse(`${field.name}: ${message}`)) }
  })
})

/** A row that the plan itself restores, or creates under a code, is not there yet. */
const mayComeEarlier = (steps: ReadonlyArray<Step>, { field, list, one }: Use): boolean =>
  steps.some(
    ({ number, operation: { id, resource, verb } }) =>
      number <= one.step.number &&
      (id === RESTORE || (field.kind !== "uuid" && verb === "create" && resource === list.resource))
  )

/** One batch for each resource that is referred to, whatever the number of steps. */
export const unfoundReferences = (chosen: ReadonlyArray<Chosen>): Planning<ReadonlyArray<Unfound>> => {
  const steps = [...new Set(chosen.map(({ step }) => step))]
  const check = Effect.fnUntraced(function* (uses: ReadonlyArray<Use>) {
    const [first] = uses
    if (!first) return []
    const absent = yield* orIfUnreadable(orAbsent(absentAmong(first, uses)), undefined)
    const unfound = uses.filter(({ value }) => absent?.has(value) ?? true)
    const isSure = (use: Use): boolean =>
      absent !== undefined && !mayBeUnlisted(use.list.resource, use.field.name) && !mayComeEarlier(steps, use)
    const unsure = new Set(unfound.filter((use) => !isSure(use)).map(({ field }) => field.name))
    if (unsure.size > 0) yield* note(`Could not confirm in ${first.list.resource} what ${listed(unsure)} refers to.`)
    return yield* explain(first, unfound.filter(isSure))
  })
  const uses = chosen.flatMap((one) => uncheckedIn(one).map((mention) => ({ ...mention, one })))
  const byTarget = groupBy(uses, ({ key, list }) => `${list.resource}.${key}`)
  return Effect.map(Effect.forEach(byTarget.values(), check, { concurrency: 4 }), (each) => each.flat())
}
