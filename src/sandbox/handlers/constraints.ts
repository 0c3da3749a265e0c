import { conflict, type Problem, rejectedByDatabase } from "../api/problems.ts"
import type { Resource } from "../contract/model.ts"
import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"
import { RULES } from "./rules.ts"

const badValue = (db: Database, resource: Resource, values: Row): Problem | undefined => {
  for (const [name, value] of Object.entries(values)) {
    const field = resource.fields.get(name)
    if (field === undefined || field.array || value === null) continue
    if (field.target !== undefined && db.table(field.target).get(value) === undefined) {
      return rejectedByDatabase(`the row violates foreign key constraint "${resource.table}_${name}_fkey"`)
    }
    // The document gives only a pattern for these, so the database is the first to know.
    if (field.type !== "enum" && field.choices.length > 1 && !field.choices.includes(String(value))) {
      return rejectedByDatabase(`invalid input value for ${name}: "${value}"`)
    }
  }
  return undefined
}

const duplicate = (db: Database, resource: Resource, values: Row, before: Row | undefined): Problem | undefined => {
  const after = { ...before, ...values }
  const clash = resource.unique?.find(
    ([first = "", ...others]) =>
      [first, ...others].some((name) => name in values) &&
      db
        .table(resource.name)
        .where(first, after[first])
        .some((row) => row !== before && others.every((name) => row[name] === after[name]))
  )
  return clash && conflict(`Another ${resource.noun} already has this ${clash.join(" and ")}.`)
}

/** Why the database would not store `values`, as a new row or over `before`. */
export const violation = (db: Database, resource: Resource, values: Row, before?: Row): Problem | undefined =>
  RULES[resource.name]?.({ db, before, after: { ...before, ...db.stored(resource.name, values) } }) ??
  badValue(db, resource, values) ??
  duplicate(db, resource, values, before)
