import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { type Field, fieldOf, membersOf, rowShape } from "../contract/shapes.ts"
import { findNamed, fold } from "../names.ts"
import { quote } from "../text.ts"
import { VENDORS_HAVE_NO_NAME } from "../xos/references.ts"
import { findReferent, identifyingFields, type Referent } from "./references.ts"

/** A reference that is followed. */
export interface Link extends Referent {
  readonly field: Field
}

/** A field of a row, or of a row reached from it through `links`. With `members`, a part of that field's object. */
export interface FieldPath {
  readonly links: ReadonlyArray<Link>
  readonly field: Field
  readonly members: ReadonlyArray<Field>
}

export const pathTo = (field: Field): FieldPath => ({ links: [], field, members: [] })

/** The field at the end of a path. */
export const leafOf = ({ field, members }: FieldPath): Field => members.at(-1) ?? field

/** The type of each value at the end of a path: for a list, that of its items. */
export const valueFieldOf = (path: FieldPath): Field => leafOf(path).item ?? leafOf(path)

/** The field of the listed row where a path begins. */
export const rootOf = ({ field, links }: FieldPath): Field => links[0]?.field ?? field

/** The list whose rows hold the end of a path. */
export const ownerOf = (list: Operation, { links }: FieldPath): Operation => links.at(-1)?.list ?? list

export const nameOf = ({ field, links, members }: FieldPath): string =>
  [...links.map((link) => link.field), field, ...members].map(({ name }) => name).join(".")

/** A path that passes through a list, and so can have several values for one row. */
export const isPlural = ({ field, links, members }: FieldPath): boolean =>
  [...links.map((link) => link.field), field, ...members].some(({ kind }) => kind === "array")

const anyField = (operation: Operation, name: string): Checked<Field> =>
  /^[A-Za-z]\w*$/.test(name)
    ? Either.right(fieldOf(operation, name, {}))
    : refuse(`${quote(name)} is not a field's name.`)

/** A field of the rows that an operation returns. */
export const findField = (operation: Operation, given: string): Checked<Field> => {
  const { fields, open } = rowShape(operation)
  if (open && !fields.has(given)) return anyField(operation, given)
  if (operation.resource === "vendors" && !fields.has(given) && /name$/.test(fold(given)))
    return refuse(VENDORS_HAVE_NO_NAME)
  return findNamed(`field of ${operation.resource}`, given, fields)
}

const LONGEST_CHAIN = 4

const segmentsOf = (text: string): Checked<ReadonlyArray<string>> => {
  const segments = text.split(".").map((segment) => segment.trim())
  return segments.length > LONGEST_CHAIN + 1
    ? refuse(`${quote(text)} follows more than ${LONGEST_CHAIN} references.`)
    : Either.right(segments)
}

const findLink = (owner: Operation, segment: string): Checked<Link> => {
  const [name = "", resource] = segment.split(":").map((part) => part.trim())
  return Either.flatMap(findField(owner, name), (field) =>
    Either.map(findReferent(owner, field, resource), (referent) => ({ field, ...referent }))
  )
}

/** References that follow each other, such as `membership_id.person_id` or `target_id:records`. */
export const parseLinks = (list: Operation, text: string): Checked<ReadonlyArray<Link>> =>
  Either.gen(function* () {
    const links: Array<Link> = []
    for (const segment of yield* segmentsOf(`${text}.`)) {
      const last = links.at(-1)
      // `project_id.name` asks for what following `project_id` gives anyway.
      if (last && identifyingFields(last.list).includes(segment)) break
      if (segment !== "") links.push(yield* findLink(last?.list ?? list, segment))
    }
    return links
  })

const findMembers = (
  owner: Operation,
  of: Field,
  [name, ...rest]: ReadonlyArray<string>
): Checked<ReadonlyArray<Field>> => {
  if (name === undefined) return Either.right([])
  const { fields, open } = membersOf(owner, of)
  const found = open && !fields.has(name) ? anyField(owner, name) : findNamed(`member of ${of.name}`, name, fields)
  return Either.flatMap(found, (member) => Either.map(findMembers(owner, member, rest), (later) => [member, ...later]))
}

/** `title`, `purchase_order_id.po_state` or `total.total_minor`. */
export const parsePath = (list: Operation, text: string): Checked<FieldPath> =>
  Either.gen(function* () {
    const segments = yield* segmentsOf(text)
    const links: Array<Link> = []
    for (const [at, segment] of segments.slice(0, -1).entries()) {
      const owner = links.at(-1)?.list ?? list
      const field = segment.includes(":") ? undefined : yield* findField(owner, segment)
      if (field?.kind === "other" && !/_ids?$/.test(field.name)) {
        return { links, field, members: yield* findMembers(owner, field, segments.slice(at + 1)) }
      }
      links.push(yield* findLink(owner, segment))
    }
    return { links, field: yield* findField(links.at(-1)?.list ?? list, segments.at(-1) ?? ""), members: [] }
  })
