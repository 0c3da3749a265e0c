import * as Effect from "effect/Effect"
import type { Contract } from "../../domain/contract/Contract.ts"
import { asText, groupBy, isRow } from "../../domain/json.ts"
import { labelOf } from "../../domain/plans/rows.ts"
import { handlesOf } from "../../domain/query/handles.ts"
import type { Reference, Review } from "../../domain/review/Review.ts"
import { shortLabel } from "../../domain/review/steps.ts"
import { mapSteps, valuesIn } from "../../domain/review/values.ts"
import type { Lookup } from "../../layers/Rows.ts"
import { type Lookups, rowsFor } from "./lookups.ts"

const keyOfReference = ({ id, key, resource }: Reference): string => JSON.stringify([resource, key, id])

/** Handing a task from one Alex Rivera to another must not look like no change. */
const toldApart = (references: ReadonlyArray<Reference>): ReadonlyArray<Reference> =>
  [...groupBy(references, ({ key, name, resource }) => JSON.stringify([resource, key, name])).values()].flatMap(
    (same) =>
      same.map((one) =>
        same.length > 1 && one.name !== null ? { ...one, name: `${one.name} (…${one.id.slice(-6)})` } : one
      )
  )

/** Gives each reference its row's name, or says why it has none. A membership goes by its person's name. */
export const withNames = Effect.fnUntraced(function* (
  steps: Review["steps"],
  contract: Contract,
  lookups: Lookups
): Effect.fn.Return<Review["steps"]> {
  const references = valuesIn(steps).filter((value) => value.kind === "reference")
  const distinct = [...new Map(references.map((one) => [keyOfReference(one), one])).values()].flatMap((reference) => {
    const list = contract.operations.get(`${reference.resource}.list`)
    const handles = list ? handlesOf(list) : []
    const person = handles.find(({ links }) => links.length > 0)?.links[0]
    return list && handles.length > 0 ? [{ reference, list, person }] : []
  })
  const own = yield* rowsFor(lookups, distinct, ({ list, reference }) => [{ list, key: reference.key }, reference.id])
  const people = yield* rowsFor(lookups, distinct, (one): readonly [Lookup, string] | undefined => {
    const row = own.get(one)
    const id = one.person && isRow(row) ? asText(row[one.person.field.name]) : ""
    return one.person && id !== "" ? [one.person, id] : undefined
  })

  const found = distinct.map((one): Reference => {
    const { list, person, reference } = one
    const row = people.get(one) ?? own.get(one) ?? "not found"
    if (!isRow(row)) return { ...reference, unnamed: row }
    const name = shortLabel(labelOf(person && people.has(one) ? person.list : list, row))
    return name === null ? { ...reference, unnamed: "nameless" } : { ...reference, name }
  })
  const named = new Map(toldApart(found).map((reference) => [keyOfReference(reference), reference]))
  return mapSteps(steps, (value) =>
    value.kind === "reference" ? (named.get(keyOfReference(value)) ?? { ...value, unnamed: "nameless" }) : value
  )
})
