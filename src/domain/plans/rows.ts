import type { Operation } from "../contract/Contract.ts"
import type { PathValues } from "../contract/routes.ts"
import { keyOf, rowReaderOf } from "../contract/shapes.ts"
import { asArray, asRow, pick, type Row } from "../json.ts"
import { identifyingFields } from "../query/references.ts"
import { canonicalKey, sameValue } from "../values.ts"
import { isSecretField } from "./withhold.ts"

/** Names the row that a write is aimed at, the same for every operation on it. */
export const rowKeyOf = (operation: Operation, path: PathValues): string | undefined => {
  const values = rowReaderOf(operation)?.pathNames.map((name) => path[name])
  if (!values?.every((value) => value !== undefined)) return undefined
  return JSON.stringify([operation.resource, ...values.map(canonicalKey)])
}

/** Names the row that a create made. */
export const createdRowKeyOf = (create: Operation, path: PathValues, id: string | undefined): string | undefined => {
  const get = create.sibling("get", "GET")
  return get && id !== undefined ? rowKeyOf(get, { ...path, [get.pathNames.at(-1) ?? ""]: id }) : undefined
}

/** The row's own key among a write's path values. */
export const targetIdOf = (operation: Operation, path: PathValues): string | null =>
  operation.verb === "create" ? null : (path[operation.pathNames.at(-1) ?? ""] ?? null)

const LONGEST_LABEL = 80

/** How a person knows a row: its name or title, or else its number. */
export const labelOf = (operation: Operation, row: Row | undefined): string | null => {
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

/** The key of the row that a reply is about. A create that returns a secret names it `<thing>_id`. */
export const replyIdOf = (operation: Operation, data: unknown): string | undefined => {
  const reply = asRow(data)
  const id = reply[keyOf(operation) ?? "id"] ?? Object.entries(reply).find(([name]) => name.endsWith("_id"))?.[1]
  return typeof id === "string" || typeof id === "number" ? String(id) : undefined
}

/** The fields that differ between two readings of a row, apart from the bookkeeping that always does. */
export const difference = (before: Row, after: Row): { readonly before: Row; readonly after: Row } => {
  const changed = Object.keys(after).filter(
    (name) => !name.startsWith("updated_") && name in before && !sameValue(before[name], after[name])
  )
  return { before: pick(before, changed), after: pick(after, changed) }
}

const PREVIEWS = new Set(["bulkPreview", "dryRun", "preview"])

export const isPreview = ({ verb }: Operation): boolean => PREVIEWS.has(verb)

/** What a write counts for against `--max-writes` and a plan's limit. */
export const rowsWrittenBy = (operation: Operation, body: Row | undefined): number => {
  if (operation.verb === "bulkPreview" || operation.verb === "dryRun") return 0
  return Math.max(1, asArray(body?.rows).length)
}
