// Names and numbers start again in each project, so a name in a write means a row of that write's project.
import * as Either from "effect/Either"
import { memoise, type Operation } from "../contract/Contract.ts"
import { bodyShape, type Field, rowShape } from "../contract/shapes.ts"
import type { Row } from "../json.ts"
import type { FieldPath, Link } from "../query/paths.ts"
import { referenceOf } from "../query/references.ts"
import { type BodyReader, readMember } from "./body.ts"

export const PROJECT = "project_id"

const MOST_LINKS = 2

const requiredLinksOf = (list: Operation): ReadonlyArray<Link> =>
  [...rowShape(list).fields.values()].flatMap((field) => {
    const referent = field.kind === "uuid" && !field.nullable ? referenceOf(list, field) : undefined
    return referent && field.name !== PROJECT ? [{ field, ...referent }] : []
  })

const pathWithin = (list: Operation, links: number): FieldPath | undefined => {
  const field = rowShape(list).fields.get(PROJECT)
  if (field || links === 0) return field && { links: [], field, members: [] }
  return requiredLinksOf(list).flatMap((link) => {
    const rest = pathWithin(link.list, links - 1)
    return rest ? [{ ...rest, links: [link, ...rest.links] }] : []
  })[0]
}

/** Where a row's project is: on the row, or on what it belongs to, as a line's is on its order. */
export const projectPathOf: (list: Operation) => FieldPath | undefined = memoise((list: Operation) =>
  pathWithin(list, MOST_LINKS)
)

/** The references that put a written row into a project: a task's scope node, a line's order. */
export const anchorsOf = (operation: Operation): ReadonlyArray<Link> => {
  const list = operation.sibling("list", "GET")
  return list ? requiredLinksOf(list).filter((link) => projectPathOf(link.list)) : []
}

/** The field for a project that a write may name and cannot set. It says where to look for the write's other names. */
export const unsentProjectField = (operation: Operation): Field | undefined => {
  const list = operation.sibling("list", "GET")
  return list && !bodyShape(operation).fields.has(PROJECT) ? projectPathOf(list)?.field : undefined
}

/** Whether a body, at any depth, has a name for a row that belongs to a project. */
export const namesProjectRows = (operation: Operation, body: Row): boolean => {
  let found = false
  const keyFor: BodyReader["keyFor"] = ({ list }, name) => {
    found ||= projectPathOf(list) !== undefined
    return Either.right(name)
  }
  for (const [name, value] of Object.entries(body)) {
    const field = bodyShape(operation).fields.get(name)
    if (field && ["uuid", "array", "other"].includes(field.kind))
      readMember(operation, field, value, { calendar: undefined, keyFor })
  }
  return found
}
