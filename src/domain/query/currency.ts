import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { type Field, membersOf, rowShape } from "../contract/shapes.ts"
import { listed } from "../text.ts"
import { type FieldPath, type Link, nameOf } from "./paths.ts"
import { referenceOf } from "./references.ts"

export const isMoney = ({ name }: Field): boolean => name.endsWith("_minor")

const currencyAmong = (fields: ReadonlyMap<string, Field>): Field | undefined =>
  fields.get("currency_code") ?? fields.get("currency")

/** The references that every row has, and so the rows that it may belong to. */
const parentsOf = (list: Operation): ReadonlyArray<Link> =>
  [...rowShape(list).fields.values()]
    .filter(({ kind, name, nullable }) => kind === "uuid" && !nullable && name !== "org_id")
    .flatMap((field) => {
      const referent = referenceOf(list, field)
      return referent ? [{ field, ...referent }] : []
    })

const isProject = ({ list }: Link): boolean => list.resource === "projects"

/** Where the currency of a resource's amounts is: on the row, or on a parent up to two links away. */
export const currencyOf = (list: Operation): Checked<FieldPath> => {
  const parents = parentsOf(list)
  const nearer = parents.filter((link) => !isProject(link))
  // Nearly everything belongs to a project, whose currency gives way to that of an order or a budget.
  const byDistance: ReadonlyArray<ReadonlyArray<ReadonlyArray<Link>>> = [
    [[]],
    nearer.map((link) => [link]),
    nearer.flatMap((link) => parentsOf(link.list).flatMap((next) => (isProject(next) ? [] : [[link, next]]))),
    parents.filter(isProject).map((link) => [link])
  ]
  for (const chains of byDistance) {
    const found = chains.flatMap((links) => {
      const field = currencyAmong(rowShape(links.at(-1)?.list ?? list).fields)
      return field ? [{ links, field, members: [] }] : []
    })
    if (found[0])
      return found.length === 1 ? Either.right(found[0]) : unknown(list, `it could be ${listed(found.map(nameOf))}`)
  }
  return unknown(list, "neither they nor a required parent have one")
}

const unknown = (list: Operation, why: string): Checked<never> =>
  refuse(
    `Money is never added across currencies, and the currency of ${list.resource} rows is not known: ${why}. Use count, or xos_list.`
  )

/** Where the currency of one amount is. A total such as `total.total_minor` has its own beside it. */
export const currencyOfAmount = (list: Operation, amount: FieldPath): Checked<FieldPath> => {
  const within = amount.members.slice(0, -1)
  const beside = amount.members.length > 0 && currencyAmong(membersOf(list, within.at(-1) ?? amount.field).fields)
  return beside ? Either.right({ ...amount, members: [...within, beside] }) : currencyOf(list)
}

/** What to say of amounts that were compared or put in order. `codes` are their currencies, if those are known. */
export const comparedAcross = (amounts: string, codes: ReadonlyArray<string> | undefined): string =>
  codes
    ? `${amounts} is in several currencies (${listed(codes.toSorted())}), and was compared as bare numbers, unconverted.`
    : `${amounts} was compared as bare numbers, whatever each row's currency.`
