import { bodyFieldsOf } from "../contract/body.ts"
import { memoise, type Operation } from "../contract/Contract.ts"
import type { PathValues } from "../contract/routes.ts"
import { keyOf, resourceShape, rowReaderOf } from "../contract/shapes.ts"
import { asArray, asRow, asText, type Row } from "../json.ts"
import { identifyingFields } from "../query/references.ts"
import { canonicalKey } from "../values.ts"
import { stateFieldOf } from "../xos/states.ts"
import type { Kind } from "./life.ts"
import { isSecretField } from "./withhold.ts"

export const RESTORE = "trashItems.restore"

export const kindOf = ({ method, verb }: Operation): Kind => {
  if (method === "POST") return verb === "create" ? "create" : "action"
  return method === "DELETE" ? "delete" : "update"
}

/** Names the row that a write is aimed at, the same for every operation on it. */
export const rowKeyOf = (operation: Operation, path: PathValues): string | undefined => {
  const values = rowReaderOf(operation)?.pathNames.map((name) => path[name])
  if (!values?.every((value) => value !== undefined)) return undefined
  return JSON.stringify([operation.resource, ...values.map(canonicalKey)])
}

/** The path of the row that a create made. */
export const createdPathOf = (create: Operation, path: PathValues, id: string | undefined): PathValues | undefined => {
  const name = create.sibling("get", "GET")?.pathNames.at(-1)
  return name === undefined || id === undefined ? undefined : { ...path, [name]: id }
}

/** Names the row that a write was aimed at or, for a create, that it made. */
export const writtenRowKeyOf = (operation: Operation, path: PathValues, id: string | undefined): string | undefined => {
  if (kindOf(operation) !== "create") return rowKeyOf(operation, path)
  const [get, created] = [operation.sibling("get", "GET"), createdPathOf(operation, path, id)]
  return get && created && rowKeyOf(get, created)
}

/** The row's own key among a write's path values. */
export const targetIdOf = (operation: Operation, path: PathValues): string | null =>
  operation.verb === "create" ? null : (path[operation.pathNames.at(-1) ?? ""] ?? null)

const LONGEST_LABEL = 80

/** How a person knows a row: its name or title, or else its number. */
export const nameOfRow = (operation: Operation, row: Row | undefined): string | null => {
  const get = operation.sibling("get", "GET")
  const name =
    get &&
    row &&
    identifyingFields(get).find(
      (field) =>
        /^(string|number)$/.test(typeof row[field]) && !field.endsWith("state") && !isSecretField(operation, field)
    )
  if (!name) return null
  const label = typeof row[name] === "number" ? `${name} ${row[name]}` : String(row[name])
  return label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL).toWellFormed()}…` : label
}

/** A shift, say: no row of the resource has a name or a number. */
export const isNameless = (operation: Operation): boolean => {
  const get = operation.sibling("get", "GET")
  return get !== undefined && identifyingFields(get).every((field) => field.endsWith("state"))
}

/** A row of a nameless resource goes by its role and its first day or time, as in `RIGGER, 2027-06-14T12:00Z`. */
const descriptionOf = (operation: Operation, row: Row): string | null => {
  const shown = [...resourceShape(operation).fields.values()].filter(
    ({ name }) => asText(row[name]) !== "" && !isSecretField(operation, name)
  )
  const role = shown.find(({ name }) => name === "role_code")
  const time = shown.find(
    ({ kind, name }) => (kind === "instant" || kind === "date") && !/^(created|updated|deleted|archived)_at$/.test(name)
  )
  const parts = [role, time].flatMap((field) => (field ? [asText(row[field.name])] : []))
  return parts.join(", ").replace(/(T\d\d:\d\d):[\d.]+(?:Z|\+00:00)$/, "$1Z") || null
}

/** What a result or the journal calls a row. */
export const labelOf = (operation: Operation, row: Row | undefined): string | null =>
  row && isNameless(operation) ? descriptionOf(operation, row) : nameOfRow(operation, row)

/** The key of the row that a reply is about. A create that returns a secret names it `<thing>_id`. */
export const replyIdOf = (operation: Operation, data: unknown): string | undefined => {
  const reply = asRow(data)
  const id = reply[keyOf(operation) ?? "id"] ?? Object.entries(reply).find(([name]) => name.endsWith("_id"))?.[1]
  return typeof id === "string" || typeof id === "number" ? String(id) : undefined
}

/** The fields of the resource that a person can edit. */
export const settableFields: (operation: Operation) => ReadonlySet<string> = memoise((operation: Operation) => {
  const update = operation.sibling("update", "PATCH")
  return new Set(update ? bodyFieldsOf(update) : [])
})

/** The field that the resource's transitions move. */
export const lifecycleFieldOf = (operation: Operation): string | undefined => {
  const [only, ...others] = [...resourceShape(operation).fields.keys()].filter((name) => name.endsWith("_state"))
  return stateFieldOf(operation.resource) ?? (others.length === 0 ? only : undefined)
}

const PREVIEWS = new Set(["bulkPreview", "dryRun", "preview"])

export const isPreview = ({ verb }: Operation): boolean => PREVIEWS.has(verb)

export const isBulkUpdate = ({ verb }: Operation): boolean => verb === "bulkUpdate"

/** The rows of a bulk update's body. */
export const bulkRowsOf = (body: Row | undefined): ReadonlyArray<{ readonly id: string; readonly set: Row }> =>
  asArray(body?.rows)
    .map(asRow)
    .map(({ id, set }) => ({ id: canonicalKey(String(id)), set: asRow(set) }))

/** A bulk update is judged as one row, with a field `<id>.<name>` for each value that it sets. */
export const asOneRow = (body: Row | undefined, rowWith: (id: string) => Row | undefined): Row =>
  Object.fromEntries(
    bulkRowsOf(body).flatMap(({ id, set }) =>
      Object.keys(set).map((name) => [`${id}.${name}`, rowWith(id)?.[name] ?? null])
    )
  )

/** What a write counts for against `--max-writes` and a plan's limit. */
export const rowsWrittenBy = (operation: Operation, body: Row | undefined): number => {
  if (operation.verb === "bulkPreview" || operation.verb === "dryRun") return 0
  return Math.max(1, asArray(body?.rows).length)
}
