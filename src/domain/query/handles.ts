// How people name a row when they do not have its id: by its name, its number or its key, or by its person's name.
import { memoise, type Operation } from "../contract/Contract.ts"
import { keyOf, rowShape } from "../contract/shapes.ts"
import { numberIn } from "./numbers.ts"
import type { FieldPath } from "./paths.ts"
import { column } from "./query.ts"
import { identifyingFields, nameFields, referenceOf } from "./references.ts"

/** A row's own code. Others, such as `currency_code`, are references. */
const codeFields = (list: Operation): ReadonlyArray<string> =>
  [...rowShape(list).fields.values()]
    .filter(({ kind, name }) => name === "code" || (name === keyOf(list) && kind === "text"))
    .map(({ name }) => name)

const ownHandles = (list: Operation): ReadonlyArray<FieldPath> =>
  [...new Set([...identifyingFields(list), ...codeFields(list)])]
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

/** What a handle would hold on the row with this name. Undefined if it could not hold it. */
export const handleValue = (list: Operation, { field }: FieldPath, name: string): string | number | undefined => {
  if (field.kind === "number") return numberIn(list, field.name, name)
  return field.pattern?.test(name) === false ? undefined : name
}
