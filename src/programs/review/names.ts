import * as Effect from "effect/Effect"
import type { Contract } from "../../domain/contract/Contract.ts"
import { asText, groupBy, isRow } from "../../domain/json.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import { isNameless, nameOfRow } from "../../domain/plans/rows.ts"
import { handlesOf } from "../../domain/query/handles.ts"
import type { Reference, Review } from "../../domain/review/Review.ts"
import { PERSON, shortLabel } from "../../domain/review/steps.ts"
import { typed } from "../../domain/review/typed.ts"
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
const namesFor = Effect.fnUntraced(function* (
  references: ReadonlyArray<Reference>,
  contract: Contract,
  lookups: Lookups
): Effect.fn.Return<(reference: Reference) => Reference> {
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
    const name = shortLabel(nameOfRow(person && people.has(one) ? person.list : list, row))
    return name === null ? { ...reference, unnamed: "nameless" } : { ...reference, name }
  })
  const named = new Map(toldApart(found).map((reference) => [keyOfReference(reference), reference]))
  return (reference) => named.get(keyOfReference(reference)) ?? { ...reference, unnamed: "nameless" }
})

export const withNames = Effect.fnUntraced(function* (
  steps: Review["steps"],
  contract: Contract,
  lookups: Lookups
): Effect.fn.Return<Review["steps"]> {
  const references = valuesIn(steps).filter((value) => value.kind === "reference")
  const named = yield* namesFor(references, contract, lookups)
  return mapSteps(steps, (value) => (value.kind === "reference" ? named(value) : value))
})

/** Whose row a write is for, if the row has no name of its own. */
const personOf = ({ operation, row, write }: Proposed): Reference | undefined => {
  const values = isNameless(operation) ? { ...write.body, ...write.before, ...row } : {}
  return Object.entries(values)
    .filter(([name]) => PERSON.test(name))
    .map(([name, value]) => typed(operation, name, value, { currency: null, zone: "UTC" }))
    .find((value) => value.kind === "reference")
}

/** Puts the person's name before the label of a shift or a timesheet. These labels are shown, and never stored. */
export const withPeople = Effect.fnUntraced(function* (
  writes: ReadonlyArray<Proposed>,
  lookups: Lookups
): Effect.fn.Return<ReadonlyArray<Proposed>> {
  const [people, contract] = [writes.map(personOf), writes[0]?.operation.contract]
  if (!contract) return writes
  const named = yield* namesFor(
    people.filter((person) => person !== undefined),
    contract,
    lookups
  )
  return writes.map((one, at) => {
    const name = people[at] && named(people[at]).name
    return name ? { ...one, write: { ...one.write, label: [name, one.write.label ?? []].flat().join(", ") } } : one
  })
})
