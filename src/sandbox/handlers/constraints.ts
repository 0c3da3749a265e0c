import { conflict, type Problem, refused, rejectedByDatabase } from "../api/problems.ts"
import type { Resource } from "../contract/model.ts"
import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"

const badValue = (db: Database, resource: Resource, values: Row): Problem | undefined => {
  for (const [name, value] of Object.entries(values)) {
    const field = resource.fields.get(name)
    if (field === undefined || field.array || value === null) continue
    if (field.target !== undefined && db.table(field.target).get(value) === undefined) {
      return rejectedByDatabase(`the row violates foreign key constraint "${resource.table}_${name}_fkey"`)
    }
    // The document gives only a pattern for these, so the database is the first to know.
    if (field.type === "state" && field.choices.length > 1 && !field.choices.includes(String(value))) {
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

const fixedField = (db: Database, resource: Resource, values: Row, before: Row | undefined): Problem | undefined => {
  if (resource.name !== "budgets" || before === undefined) return undefined
  const changesCurrency = "currency_code" in values && values.currency_code !== before.currency_code
  return changesCurrency && db.table("budgetLines").matching("budget_id", before.id).size > 0
    ? refused("field_immutable", "A budget's currency is fixed once it has lines.")
    : undefined
}

/** Why the database would not store `values`, as a new row or over `before`. */
export const violation = (db: Database, resource: Resource, values: Row, before?: Row): Problem | undefined =>
  fixedField(db, resource, values, before) ?? badValue(db, resource, values) ?? duplicate(db, resource, values, before)
