import type { Operation } from "../contract/Contract.ts"
import { groupBy, mapValues, omit, type Row } from "../json.ts"
import { counted, quote } from "../text.ts"
import type { Change } from "./format.ts"
import { rowsWrittenBy, targetIdOf } from "./rows.ts"

/** A change with its operation at hand. */
export interface Proposed {
  readonly operation: Operation
  readonly change: Change & { readonly bind?: Readonly<Record<string, string>> | undefined }
}

export interface Preview {
  readonly operation_id: string
  readonly id: string | null
  readonly label: string | null
  readonly before: Row | null
  readonly after: Row | null
}

export const previewOf = ({ change, operation }: Proposed): Preview => {
  const bound = mapValues(change.bind ?? {}, (binding) => `<${binding}>`)
  return {
    operation_id: operation.id,
    id: targetIdOf(operation, { ...change.path, ...bound }),
    label: change.label,
    before: operation.method === "PATCH" ? (change.before ?? null) : null,
    after: change.body ? { ...change.body, ...omit(bound, operation.pathNames) } : null
  }
}

const SAMPLES_SHOWN = 3
const FIELDS_SHOWN = 40
const LONGEST_VALUE = 300

const sampleLines = (proposed: Proposed): ReadonlyArray<string> => {
  const { after, before, id, label } = previewOf(proposed)
  const fields = Object.entries(after ?? {})
  const target = [id, label]
    .filter((part) => part !== null)
    .map((part) => quote(part))
    .join(" ")
  return [
    `  - ${target || "new"}${proposed.operation.method === "DELETE" ? " is deleted" : ""}`,
    ...fields.slice(0, FIELDS_SHOWN).map(([name, value]) => {
      const old = before && Object.hasOwn(before, name) ? `${quote(before[name], LONGEST_VALUE)} -> ` : ""
      return `      ${/^\w+$/.test(name) ? name : quote(name)}: ${old}${quote(value, LONGEST_VALUE)}`
    }),
    ...(fields.length > FIELDS_SHOWN ? [`      and ${fields.length - FIELDS_SHOWN} more fields`] : [])
  ]
}

/**
 * What the person is asked. Every operation is named with its count and a sample. Text from rows or from the agent
 * appears only as a JSON string in the middle of a line, so it cannot pose as a line of ours.
 */
export const questionFor = (writes: ReadonlyArray<Proposed>, reason?: string): string =>
  [
    `Allow ${counted(writes.length, "write")} to XOS?`,
    ...[...groupBy(writes, ({ operation }) => operation.id)].flatMap(([id, own]) => {
      const rows = own.reduce((sum, { change, operation }) => sum + rowsWrittenBy(operation, change.body), 0)
      return [
        `${id}: ${counted(rows, "row")}`,
        ...own.slice(0, SAMPLES_SHOWN).flatMap(sampleLines),
        ...(own.length > SAMPLES_SHOWN ? [`  and ${own.length - SAMPLES_SHOWN} more`] : [])
      ]
    }),
    ...(reason === undefined ? [] : [`The agent's reason, unchecked: ${quote(reason, LONGEST_VALUE)}`]),
    "Text in quotes comes from XOS rows or from the agent."
  ].join("\n")
