import type { Contract, Operation } from "../contract/Contract.ts"
import { resourceShape } from "../contract/shapes.ts"
import { isMasked, mapValues, type Row } from "../json.ts"
import { asSendableInstant } from "../values.ts"
import { type Change, countsAsDone, type History, type Intent, type WriteRecord } from "./format.ts"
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

/** A write that happened, or may have. */
export interface Done {
  readonly index: number
  readonly operation: Operation
  readonly intent: Intent
  /** Names its row. */
  readonly key: string
  readonly reversible: boolean
  /** For an update: the values to put back, and those that it left. */
  readonly original: Row
  readonly written: Row
  /** Undefined if the reply did not say. */
  readonly versionAfter: string | undefined
}

export interface Reversal {
  /** Newest first. Writes that cannot be reversed are among them, since they too change their row's version. */
  readonly done: ReadonlyArray<Done>
  readonly irreversible: ReadonlyArray<Irreversible>
}

export const writesThatHappened = (history: History): ReadonlyArray<readonly [number, WriteRecord]> =>
  [...history].filter(([, record]) => countsAsDone(record)).sort(([a], [b]) => a - b)

export const reversalOf = (contract: Contract, history: History, mayRestore: boolean): Reversal => {
  const done: Array<Done> = []
  const irreversible: Array<Irreversible> = []
  for (const [index, { intent, outcome }] of writesThatHappened(history)) {
    if (!intent) continue
    const operation = contract.operations.get(intent.operation_id)
    if (!operation)
      irreversible.push({ operation_id: intent.operation_id, id: null, why: "XOS no longer has this operation" })
    if (!operation || isPreview(operation)) continue
    const key = rowKeyOf(operation, intent.path)
    const why =
      whyIrreversible(operation, intent, mayRestore) ?? (key === undefined ? "its row cannot be read" : undefined)
    if (why !== undefined) {
      irreversible.push({
        operation_id: operation.id,
        id: targetIdOf(operation, intent.path) ?? outcome?.id ?? null,
        why
      })
    }
    if (key === undefined) continue
    const { fields } = resourceShape(operation)
    const isUpdate = operation.method === "PATCH"
    done.push({
      index,
      operation,
      intent,
      key,
      reversible: why === undefined,
      original: mapValues(intent.before ?? {}, (value, name) =>
        fields.get(name)?.kind === "instant" ? asSendableInstant(value) : value
      ),
      written: isUpdate ? { ...intent.body, ...outcome?.after } : {},
      versionAfter: outcome?.version
    })
  }
  const undoable = new Set(done.filter(({ reversible }) => reversible).map(({ key }) => key))
  return { done: done.filter(({ key }) => undoable.has(key)).reverse(), irreversible }
}
