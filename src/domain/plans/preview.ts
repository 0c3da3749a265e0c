import type { Operation } from "../contract/Contract.ts"
import { groupBy, mapValues, omit, type Row } from "../json.ts"
import { counted, quote } from "../text.ts"
import type { Write } from "./format.ts"
import { rowsWrittenBy, targetIdOf } from "./rows.ts"

/** A write with its operation at hand. */
export interface Proposed {
  /** Its position in its change. */
  readonly index: number
  readonly operation: Operation
  readonly write: Write
  /** The row as it was read, which saves the review from reading it again. It is never stored. */
  readonly row?: Row | undefined
}

export interface Preview {
  readonly operation_id: string
  readonly id: string | null
  readonly label: string | null
  readonly before: Row | null
  readonly after: Row | null
}

export const previewOf = ({ operation, write }: Proposed): Preview => {
  const bound = mapValues(write.bind ?? {}, (binding) => `<${binding}>`)
  return {
    operation_id: operation.id,
    id: targetIdOf(operation, { ...write.path, ...bound }),
    label: write.label,
    before: operation.method === "PATCH" ? (write.before ?? null) : null,
    after: write.body ? { ...write.body, ...omit(bound, operation.pathNames) } : null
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
      const rows = own.reduce((sum, { operation, write }) => sum + rowsWrittenBy(operation, write.body), 0)
      return [
        `${id}: ${counted(rows, "row")}`,
        ...own.slice(0, SAMPLES_SHOWN).flatMap(sampleLines),
        ...(own.length > SAMPLES_SHOWN ? [`  and ${own.length - SAMPLES_SHOWN} more`] : [])
      ]
    }),
    ...(reason === undefined ? [] : [`The agent's reason, unchecked: ${quote(reason, LONGEST_VALUE)}`]),
    "Text in quotes comes from XOS rows or from the agent."
  ].join("\n")
