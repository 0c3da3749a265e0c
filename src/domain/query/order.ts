import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Row } from "../json.ts"
import { COLLATIONS, type Collation, comparable, compare } from "../values/compare.ts"
import { type FieldPath, leafOf, nameOf } from "./paths.ts"
import { type Related, UNSEEN } from "./Related.ts"

export interface SortTerm {
  readonly path: FieldPath
  readonly descending: boolean
}

/** `-due_at`, and also `due_at desc`, `due_at:desc` and `+due_at`. */
export const splitSortTerm = (term: string): { readonly name: string; readonly descending: boolean } => {
  const direction = /[\s:.](asc|desc)(?:ending)?$/i.exec(term)
  return {
    name: term.slice(0, direction?.index).replace(/^[+-]/, "").trim(),
    descending: term.startsWith("-") || direction?.[1]?.toLowerCase() === "desc"
  }
}

export const spellSortTerm = ({ descending, path }: SortTerm): string => `${descending ? "-" : ""}${nameOf(path)}`

/** A row's place in an order: its values for the terms, and last the identity that settles ties. */
export type Place = ReadonlyArray<unknown>

/** Nulls come last in either direction, and so do rows whose reference leads nowhere. */
export const placeOf = (row: Row, identity: string, terms: ReadonlyArray<SortTerm>, related: Related): Place => [
  ...terms.map(({ path }) => related.valuesAt(row, path)[0]).map((value) => (value === UNSEEN ? null : value)),
  identity
]

/** Refuses to sort by a value that cannot be seen: the row that has it may belong at the top. */
export const checkSortable = (places: ReadonlyArray<Place>, terms: ReadonlyArray<SortTerm>): Checked<void> => {
  const hidden = terms.find(({ path }, at) =>
    places.some((place) => place[at] !== null && comparable(leafOf(path), place[at]) === undefined)
  )
  return hidden
    ? refuse(
        `${nameOf(hidden.path)} is masked or unreadable on some of these rows, so they cannot be put in its order. Sort by another field, or filter those rows out by one.`
      )
    : Either.void
}

/** Compares places by their terms alone, so rows that tie give 0. */
export const byTerms =
  (terms: ReadonlyArray<SortTerm>, collation?: Collation) =>
  (a: Place, b: Place): number => {
    for (const [at, { descending, path }] of terms.entries()) {
      if (a[at] === b[at]) continue
      const field = leafOf(path)
      const [x, y] = [comparable(field, a[at]), comparable(field, b[at])]
      if (x === undefined || y === undefined) return x === undefined ? 1 : -1
      const difference = compare(field, x, y, collation)
      if (difference !== 0) return descending ? -difference : difference
    }
    return 0
  }

export const byPlace = (terms: ReadonlyArray<SortTerm>, collation?: Collation): ((a: Place, b: Place) => number) => {
  const byValues = byTerms(terms, collation)
  return (a, b) =>
    byValues(a, b) || Number(String(a.at(-1)) > String(b.at(-1))) - Number(String(a.at(-1)) < String(b.at(-1)))
}

export const isInOrder = (places: ReadonlyArray<Place>, order: (a: Place, b: Place) => number): boolean =>
  places.every((place, at) => at === 0 || order(places[at - 1] ?? place, place) <= 0)

/** The way of ordering text under which these places are in order, if there is one. */
export const collationOf = (
  places: ReadonlyArray<Place>,
  order: (collation: Collation) => (a: Place, b: Place) => number
): Collation | undefined => COLLATIONS.find((collation) => isInOrder(places, order(collation)))
