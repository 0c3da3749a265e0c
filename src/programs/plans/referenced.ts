// Checks that the rows which a plan refers to are there, so that a mistyped id does not stop it half-way.
import * as Effect from "effect/Effect"
import { groupBy } from "../../domain/json.ts"
import { type Mention, mayBeUnlisted, mentionsIn } from "../../domain/plans/mentions.ts"
import { RESTORE } from "../../domain/plans/rows.ts"
import { queryOf } from "../../domain/query/query.ts"
import type { Referent } from "../../domain/query/references.ts"
import { listed, quote } from "../../domain/text.ts"
import { sameValue } from "../../domain/values.ts"
import { note } from "../../layers/CurrentCall.ts"
import { orAbsent } from "../../layers/Reader.ts"
import { Rows, START } from "../../layers/Rows.ts"
import { orIfUnreadable } from "../write/observe.ts"
import type { Chosen, Planning } from "./chosen.ts"

export interface Missing {
  readonly one: Chosen
  /** The body's field. */
  readonly within: string
  readonly message: string
}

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

/** One batch for each resource that is referred to, whatever the number of steps. */
export const missingReferences = (chosen: ReadonlyArray<Chosen>): Planning<ReadonlyArray<Missing>> => {
  const steps = [...new Set(chosen.map(({ step }) => step))]
  const mayComeEarlier = ({ field, list }: Mention, { step }: Chosen): boolean =>
    steps.some(
      ({ number, operation: { id, resource, verb } }) =>
        number <= step.number &&
        (id === RESTORE || (field.kind !== "uuid" && verb === "create" && resource === list.resource))
    )
  const all = chosen.flatMap((one) => uncheckedIn(one).map((mention) => ({ ...mention, one })))

  const check = Effect.fnUntraced(function* (mentions: typeof all) {
    const [first] = mentions
    if (!first) return []
    const absent = yield* orIfUnreadable(orAbsent(absentAmong(first, mentions)), undefined)
    const unfound = mentions.filter(({ value }) => absent?.has(value) ?? true)
    const isSure = (mention: (typeof all)[number]): boolean =>
      absent !== undefined &&
      !mayBeUnlisted(mention.list.resource, mention.field.name) &&
      !mayComeEarlier(mention, mention.one)
    const unsure = new Set(unfound.filter((mention) => !isSure(mention)).map(({ field }) => field.name))
    if (unsure.size > 0) yield* note(`Could not confirm in ${first.list.resource} what ${listed(unsure)} refers to.`)
    return unfound.filter(isSure).map(({ field, key, list, one, value, within }) => ({
      one,
      within,
      message: `${field.name}: no row of ${list.resource} that this key can see has the ${key} ${quote(value)}.`
    }))
  })
  const byTarget = groupBy(all, ({ key, list }) => `${list.resource}.${key}`)
  return Effect.map(Effect.forEach(byTarget.values(), check, { concurrency: 4 }), (each) => each.flat())
}
