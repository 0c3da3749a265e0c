// How people name a row when they do not have its id: by its name, its number or its key, or by its person's name.
import pluralize from "pluralize"
import { memoise, type Operation } from "../contract/Contract.ts"
import { rowShape } from "../contract/shapes.ts"
import { fold } from "../names.ts"
import { words } from "../text.ts"
import type { FieldPath } from "./paths.ts"
import { column } from "./query.ts"
import { identifyingFields, nameFields, referenceOf } from "./references.ts"

const ownHandles = (list: Operation): ReadonlyArray<FieldPath> =>
  identifyingFields(list)
    .map((name) => column(list, name))
    .filter(
      ({ field }) =>
        !field.name.endsWith("state") && !field.maskable && (field.kind === "text" || field.kind === "number")
    )

export const handlesOf: (list: Operation) => ReadonlyArray<FieldPath> = memoise((list: Operation) => {
  const field = nameFields(list).length === 0 ? rowShape(list).fields.get("person_id") : undefined
  const person = field && referenceOf(list, field)
  const personal =
    field && person ? ownHandles(person.list).map((path) => ({ ...path, links: [{ field, ...person }] })) : []
  return [...ownHandles(list), ...personal]
})

/** A given or family name alone counts only when no whole name fits. */
export const isPartOfName = ({ field }: FieldPath): boolean =>
  /^(given|family|first|last|middle)_name$/.test(field.name)

/** 1001 from `1001`, `#1001`, `PO-1001` or `purchase order 1001`. Another prefix, such as `INV-1001`, means another row. */
const numberIn = (list: Operation, fieldName: string, name: string): number | undefined => {
  const [, prefix = "", digits] = /^(\D{0,40})(\d{1,15})$/.exec(name) ?? []
  const nouns = words(pluralize.singular(list.resource))
  const prefixes = [
    "",
    fieldName.replace(/_?number$/, ""),
    nouns.join(""),
    nouns.at(-1),
    nouns.map((noun) => noun[0]).join("")
  ]
  const bare = fold(prefix)
    .replace(/[#.:]/g, "")
    .replace(/(number|no)$/, "")
  return digits !== undefined && prefixes.some((known) => fold(known ?? "") === bare) ? Number(digits) : undefined
}

/** What a handle would hold on the row with this name. Undefined if it could not hold it. */
export const handleValue = (list: Operation, { field }: FieldPath, name: string): string | number | undefined => {
  if (field.kind === "number") return numberIn(list, field.name, name)
  return field.pattern?.test(name) === false ? undefined : name
}
