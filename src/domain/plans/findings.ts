// What a row says about a write. Conflicts are judged by field: some updates leave the version still, and some ignore it.

import { type Conflict, RowChanged } from "../../errors/ToolError.ts"
import type { Operation } from "../contract/Contract.ts"
import { isMasked, type Row } from "../json.ts"
import { listed } from "../text.ts"
import { sameValue, sameVersion } from "../values.ts"
import { readsAsNullWhenRestricted } from "../xos/refusals.ts"
import type { Write } from "./format.ts"
import type { Finding } from "./life.ts"
import { asOneRow, bulkRowsOf, isBulkUpdate, kindOf, settableFields } from "./rows.ts"

export interface SeenRow {
  readonly _tag: "Row"
  readonly row: Row
  readonly version: string | undefined
  /** Why the write is no longer meant for this row, whatever its values: it has left the step's filter, say. */
  readonly objection?: string | undefined
}

/** What reading a write's row gave. "Blind": it has none, or this key may not read it. */
export type Observation =
  SeenRow | { readonly _tag: "Gone"; readonly inTrash?: Row | undefined } | { readonly _tag: "Blind" }

export const BLIND: Observation = { _tag: "Blind" }

export interface Circumstances {
  /** An attempt may have got through since `write.version` was read. */
  readonly attempted: boolean
  /** The person whom the key acts for, if that is known. */
  readonly me: string | undefined
  /** The caller named the version, and so wants no other. */
  readonly exactVersion?: boolean | undefined
  /** Earlier steps wrote other rows, from which XOS may work out this one's totals. */
  readonly totalsMayMove?: boolean | undefined
}

const isBookkeeping = (name: string): boolean => name === "updated_at" || name === "updated_by"

const sorted = (list: ReadonlyArray<unknown>): ReadonlyArray<string> => list.map((item) => JSON.stringify(item)).sort()

/** XOS gives "" for some nulls, and keeps lists as sets. */
export const sameStored = (a: unknown, b: unknown): boolean =>
  sameValue(a ?? "", b ?? "") || (Array.isArray(a) && Array.isArray(b) && sameValue(sorted(a), sorted(b)))

const tidied = (value: unknown): unknown => (typeof value === "string" ? value.trim() : value)

/** The field's value can be read, and so can show whether a write took. */
const shows = (operation: Operation, row: Row, name: string): boolean =>
  Object.hasOwn(row, name) &&
  !isMasked(row[name]) &&
  !(row[name] === null && readsAsNullWhenRestricted(operation.resource, name))

export const fieldsThatDiffer = (expected: Row, found: Row): ReadonlyArray<string> =>
  Object.keys(expected).filter(
    (name) => !isBookkeeping(name) && Object.hasOwn(found, name) && !sameStored(expected[name], found[name])
  )

/** The fields of a body that a row can show, and does not have. */
export const valuesMissingFrom = (operation: Operation, body: Row, row: Row): ReadonlyArray<string> =>
  Object.keys(body).filter((name) => shows(operation, row, name) && !sameStored(tidied(body[name]), tidied(row[name])))

export const hasMoved = ({ version }: Pick<Write, "version">, seen: SeenRow): boolean =>
  version !== undefined && seen.version !== undefined && !sameVersion(version, seen.version)

export const conflictsIn = (
  expected: Row,
  found: Row,
  names = fieldsThatDiffer(expected, found)
): ReadonlyArray<Conflict> => names.map((field) => ({ field, expected: expected[field], found: found[field] }))

/** Who last edited a row is known only if the edit moved its version. */
export const rowChanged = (
  write: Pick<Write, "version">,
  seen: SeenRow,
  conflicts: ReadonlyArray<Conflict>
): RowChanged => {
  const editor = seen.row.updated_by
  const where =
    conflicts.length > 0
      ? ` in ${listed(
          conflicts.map(({ field }) => field),
          8
        )}`
      : ""
  return new RowChanged({
    detail: conflicts.length === 0 && seen.objection ? seen.objection : `The row changed${where} since it was read.`,
    conflicts,
    changedBy: typeof editor === "string" && editor !== "" && hasMoved(write, seen) ? editor : undefined
  })
}

/** Under an unmoved version, a field that nobody can set was worked out by XOS from other rows or from the time. */
export const changesTo = (
  operation: Operation,
  write: Write,
  seen: SeenRow,
  { totalsMayMove }: Circumstances
): ReadonlyArray<Conflict> => {
  const counts = (name: string): boolean =>
    hasMoved(write, seen) ||
    seen.version === undefined ||
    settableFields(operation).has(name) ||
    name.endsWith("_state") ||
    (!totalsMayMove && /(^|_)(total|minor)$/.test(name))
  const expected = { ...write.basis, ...write.before }
  const differing = fieldsThatDiffer(expected, seen.row)
  return conflictsIn(expected, seen.row, kindOf(operation) === "update" ? differing : differing.filter(counts))
}

/** Where some of the old values were masked or not kept, only the version can vouch for them. */
const knowsOldValues = (operation: Operation, { before = {}, body = {} }: Write, row: Row): boolean =>
  Object.keys(kindOf(operation) === "update" ? body : row).every(
    (name) => isBookkeeping(name) || (Object.hasOwn(before, name) && !isMasked(before[name]))
  )

const isUntouched = (operation: Operation, write: Write, seen: SeenRow, circumstances: Circumstances): boolean => {
  if (changesTo(operation, write, seen, circumstances).length > 0) return false
  // After an attempt, the old values under a new version may be someone's reversal of it.
  const needsVersion =
    circumstances.attempted || circumstances.exactVersion || !knowsOldValues(operation, write, seen.row)
  return !(needsVersion && hasMoved(write, seen))
}

/** Some deletes revoke or end the row, and keep it. */
const isRevoked = ({ before = {} }: Write, row: Row): boolean =>
  ["revoked_at", "ended_at", "valid_to"].some((name) => before[name] === null && typeof row[name] === "string")

/** The values that an action's body asks for, under the names by which its row is judged. */
const valuesAskedBy = (operation: Operation, { body = {} }: Write): Row => {
  if (!isBulkUpdate(operation)) return body
  const sets = new Map(bulkRowsOf(body).map(({ id, set }) => [id, set]))
  return asOneRow(body, (id) => sets.get(id))
}

/**
 * What an action changes is not known. But it is not done by someone else, and a field that an edit can set gets no
 * value but the one that was asked for.
 */
const mayBeOurAction = (operation: Operation, write: Write, seen: SeenRow, circumstances: Circumstances): boolean => {
  const { me } = circumstances
  const editor = seen.row.updated_by
  const isSomeoneElses = me !== undefined && typeof editor === "string" && editor !== "" && editor !== me
  if (isSomeoneElses && hasMoved(write, seen)) return false
  const asked = valuesAskedBy(operation, write)
  return changesTo(operation, write, seen, circumstances)
    .filter(({ field }) => isBulkUpdate(operation) || settableFields(operation).has(field))
    .every(({ field, found }) => Object.hasOwn(asked, field) && sameStored(tidied(asked[field]), tidied(found)))
}

export const findingOf = (
  operation: Operation,
  write: Write,
  seen: Observation,
  circumstances: Circumstances
): Finding => {
  const kind = kindOf(operation)
  if (seen._tag === "Blind") return "blind"
  if (seen._tag === "Gone")
    return kind === "delete" || (kind === "action" && circumstances.attempted) ? "done" : "changed"

  const { body = {} } = write
  const isAsWanted =
    kind === "update" &&
    Object.keys(body).every((name) => shows(operation, seen.row, name)) &&
    valuesMissingFrom(operation, body, seen.row).length === 0
  if (circumstances.attempted && (isAsWanted || (kind === "delete" && isRevoked(write, seen.row)))) return "done"
  if (isUntouched(operation, write, seen, circumstances)) return seen.objection === undefined ? "untouched" : "changed"
  if (kind === "action") return mayBeOurAction(operation, write, seen, circumstances) ? "done" : "changed"
  return isAsWanted && !circumstances.exactVersion ? "done" : "changed"
}
