import type { Contract, Operation } from "../contract/Contract.ts"
import type { PathValues } from "../contract/routes.ts"
import { resourceShape } from "../contract/shapes.ts"
import { isMasked, mapValues, type Row } from "../json.ts"
import { asSendableInstant } from "../values.ts"
import { type Change, type History, mayHaveHappened, standingOf } from "./format.ts"
import { isPreview, rowKeyOf, targetIdOf } from "./rows.ts"

export const RESTORE = "trashItems.restore"

/** Why a write, as the journal holds it, cannot be undone; undefined if it can. */
export const whyIrreversible = (operation: Operation, stored: Change, mayRestore: boolean): string | undefined => {
  if (stored.withheld) return "its values are confidential, so the journal does not keep them"
  if (operation.method === "POST")
    return operation.verb === "create" ? "a create is not undone" : "an action is not undone"
  if (operation.method === "DELETE")
    return mayRestore ? undefined : `restoring needs --write ${RESTORE}; a person can restore it from Trash in XOS`
  const isKnown = (name: string): boolean =>
    stored.before !== undefined && Object.hasOwn(stored.before, name) && !isMasked(stored.before[name])
  return Object.keys(stored.body ?? {}).every(isKnown) ? undefined : "the old values could not be read"
}

export interface Irreversible {
  readonly operation_id: string
  readonly id: string | null
  readonly why: string
}

/** All that one change did to one row. */
export interface Touched {
  readonly operation: Operation
  readonly path: PathValues
  label: string | null
  update: Operation | undefined
  /** Each updated field's value before the first write, and after the last. */
  original: Row
  written: Row
  versionBefore: string | undefined
  /** Undefined if the last write's reply did not say. */
  versionAfter: string | undefined
  deleted: boolean
}

export interface Reversal {
  /** In the reverse of the order in which each row was last written. */
  readonly touched: ReadonlyArray<Touched>
  readonly irreversible: ReadonlyArray<Irreversible>
}

export const reversalOf = (contract: Contract, history: History, mayRestore: boolean): Reversal => {
  const rows = new Map<string, Touched>()
  const irreversible: Array<Irreversible> = []
  for (const [, record] of [...history].sort(([a], [b]) => a - b)) {
    const { intent, outcome } = record
    if (!intent || (standingOf(record) !== "applied" && !mayHaveHappened(record))) continue
    const operation = contract.operations.get(intent.operation_id)
    if (!operation) {
      irreversible.push({ operation_id: intent.operation_id, id: null, why: "XOS no longer has this operation" })
      continue
    }
    if (isPreview(operation)) continue
    const { path } = intent
    const key = rowKeyOf(operation, path)
    const why =
      whyIrreversible(operation, intent, mayRestore) ?? (key === undefined ? "its row cannot be read" : undefined)
    if (why !== undefined)
      irreversible.push({ operation_id: operation.id, id: targetIdOf(operation, path) ?? outcome?.id ?? null, why })
    if (key === undefined) continue

    const row: Touched = rows.get(key) ?? {
      operation,
      path,
      label: intent.label,
      update: undefined,
      original: {},
      written: {},
      versionBefore: intent.version,
      versionAfter: undefined,
      deleted: false
    }
    rows.delete(key)
    rows.set(key, row)
    row.versionAfter = outcome?.version
    if (why !== undefined) continue
    if (operation.method === "DELETE") row.deleted = true
    else {
      const { fields } = resourceShape(operation)
      const sendable = mapValues(intent.before ?? {}, (value, name) =>
        fields.get(name)?.kind === "instant" ? asSendableInstant(value) : value
      )
      row.update = operation
      row.original = { ...sendable, ...row.original }
      row.written = { ...row.written, ...intent.body, ...outcome?.after }
    }
  }
  return { touched: [...rows.values()].filter(({ deleted, update }) => deleted || update).reverse(), irreversible }
}
