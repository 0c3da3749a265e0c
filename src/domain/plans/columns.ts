// What the columns of a query or a sheet can stand for, given the step that they are for.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { checkBody, requiredFieldsOf } from "../contract/body.ts"
import { bodyShape, type Field, fieldOf, keyOf, resourceShape, rowReaderOf } from "../contract/shapes.ts"
import { groupBy } from "../json.ts"
import { matchName, unknownName } from "../names.ts"
import { listed, quote } from "../text.ts"
import { unsentProjectField } from "../values/projects.ts"
import type { Column } from "./grid.ts"
import { fieldsSetBy, type Step } from "./steps.ts"

/** The path parameter that each line has to fill. A create has none. */
export const keyParameterOf = ({ operation, path = {} }: Step): string | undefined =>
  operation.verb === "create"
    ? undefined
    : operation.pathNames.findLast((name) => matchName(name, Object.keys(path)) === undefined)

/** The lines are aimed at the resource's own rows, and not at something within one. */
export const isKeyedByRow = (step: Step): boolean =>
  keyParameterOf(step) !== undefined && keyParameterOf(step) === rowReaderOf(step.operation)?.pathNames.at(-1)

export const keyFieldOf = (step: Step): Field | undefined => {
  const [name, { operation }] = [keyParameterOf(step), step]
  const own = isKeyedByRow(step) ? resourceShape(operation).fields.get(keyOf(operation) ?? "") : undefined
  return own ?? (name === undefined ? undefined : fieldOf(operation, name, { type: "string" }))
}

export const currencyColumn = ({ operation }: Step, header: string): Column => ({
  header,
  role: "currency",
  field: fieldOf(operation, "currency", { type: "string" })
})

/** A column that says which project each line is in, where the operation itself takes none. */
export const projectColumn = ({ operation }: Step, header: string): Column | undefined => {
  const field = unsentProjectField(operation)
  return field && { header, role: "echo", field }
}

/** Says why an operation cannot set a field, and what it can set. */
export const whyNotSettable = ({ operation }: Step, name: string): string =>
  Either.match(checkBody(operation, { [name]: null }), {
    onLeft: ({ message }) => message,
    onRight: () => unknownName(`field in the body of ${operation.id}`, name, [...bodyShape(operation).fields.keys()])
  })

/** The fields that each line must give, since the step does not. `expected_state` is each row's own. */
export const fieldsNeededFromLines = (step: Step): ReadonlyArray<string> =>
  requiredFieldsOf(step.operation).filter((name) => name !== "expected_state" && !fieldsSetBy(step).includes(name))

/** Refuses columns that could not make a whole write, whatever their cells hold. */
export const checkColumns = (step: Step, columns: ReadonlyArray<Column>): Checked<void> => {
  const { bind, operation, shift } = step
  const twice = [...groupBy(columns, ({ field }) => field.name)].find(([, alike]) => alike.length > 1)
  if (twice)
    return refuse(`The columns ${listed(twice[1].map(({ header }) => quote(header)))} are all ${twice[0]}. Keep one.`)

  const set = columns.filter(({ role }) => role === "value").map(({ field }) => field.name)
  const taken = set.filter((name) => Object.hasOwn(bind, name) || shift?.fields.includes(name))
  if (taken.length > 0) return refuse(`${listed(taken)} is set by a column, and by shift or bind too. Set it once.`)

  const missing = fieldsNeededFromLines(step).filter((name) => !set.includes(name))
  if (missing.length > 0)
    return refuse(`${operation.id} needs ${listed(missing)}. Give each as a column, or for all rows in \`body\`.`)
  return operation.method === "PATCH" && set.length + fieldsSetBy(step).length === 0
    ? refuse(`No column sets a field, and there is no body, so ${operation.id} would change nothing.`)
    : Either.void
}
