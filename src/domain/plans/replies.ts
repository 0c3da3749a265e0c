// What XOS's successful reply says about a write.
import type { Operation } from "../contract/Contract.ts"
import { rowReaderOf } from "../contract/shapes.ts"
import { isRow, omit, pick, type Row } from "../json.ts"
import { fieldsThatDiffer, sameStored, valuesMissingFrom } from "./findings.ts"
import type { Outcome, Write } from "./format.ts"
import type { Nature } from "./life.ts"
import type { Owner } from "./Owner.ts"
import { isBulkUpdate, kindOf, RESTORE, settableFields } from "./rows.ts"

/** Actions that do their work on their own row. Others, such as recording a payment, can leave it as it was. */
const CHANGES_ITS_ROW =
  /^(transition|approve|reject|decline|accept|submit|withdraw|cancel|close|reopen|publish|archive|unarchive|revoke|passGate|clockOut)$/

export const returnsItsRow = (operation: Operation): boolean => {
  const reply = operation.details.response?.$ref
  return reply !== undefined && reply === operation.sibling("get", "GET")?.details.response?.$ref
}

/** XOS keeps Idempotency-Keys by organization. A caller that may not ask who it is has an API key, which is made for one. */
export const isReplayedFor = (owner: Owner | undefined): boolean => owner?.organization_id !== null

export const natureOf = (operation: Operation, isReplayed: boolean): Nature => ({
  kind: kindOf(operation),
  isReplayed,
  showsOnRow:
    isBulkUpdate(operation) ||
    operation.id === RESTORE ||
    (CHANGES_ITS_ROW.test(operation.verb) && rowReaderOf(operation) !== undefined && returnsItsRow(operation))
})

/** The reply, if it is the row that was written. `records.duplicate` answers with another. */
export const ownRowIn = (operation: Operation, data: unknown, seen: Row | undefined): Row | undefined =>
  isRow(data) && (kindOf(operation) === "update" || returnsItsRow(operation)) && (!seen || seen.id === data.id)
    ? data
    : undefined

/** Values that XOS dropped, as opposed to ones that it stored in a form of its own, such as rounded. */
export const droppedFields = (
  operation: Operation,
  { before = {}, body = {} }: Write,
  row: Row
): ReadonlyArray<string> => {
  const kind = kindOf(operation)
  if (kind !== "create" && kind !== "update") return []
  return valuesMissingFrom(operation, body, row).filter(
    (name) =>
      row[name] === null || body[name] === null || (Object.hasOwn(before, name) && sameStored(before[name], row[name]))
  )
}

export interface Aftermath extends Pick<Outcome, "before" | "after"> {
  /** Editable fields that changed although this write did not set them. */
  readonly strays: ReadonlyArray<string>
}

/** What a write did to its row, from the row just before and just after. */
export const aftermathOf = (operation: Operation, { body = {} }: Write, seen: Row | undefined, row: Row): Aftermath => {
  const kind = kindOf(operation)
  const asSent = kind === "action" ? [] : Object.keys(body).filter((name) => sameStored(body[name], row[name]))
  if (kind === "create") return { after: omit(row, asSent), strays: [] }
  const changed = fieldsThatDiffer(seen ?? {}, row)
  const strays = changed.filter((name) => settableFields(operation).has(name) && !Object.hasOwn(body, name))
  const own = changed.filter((name) => !strays.includes(name) && (kind === "action" || !Object.hasOwn(body, name)))
  return {
    before: pick(seen ?? {}, own),
    after: omit(pick(row, kind === "action" ? own : [...own, ...Object.keys(body)]), asSent),
    strays
  }
}
