// What an undo can put back, and what it cannot.
import type { Contract, Operation } from "../contract/Contract.ts"
import type { PathValues } from "../contract/routes.ts"
import { resourceShape } from "../contract/shapes.ts"
import { isMasked } from "../json.ts"
import { isRestorable } from "../xos/trash.ts"
import type { Intent, Write } from "./format.ts"
import { type History, hasHappened, mayHaveHappened, recordsOf, type WriteRecord } from "./history.ts"
import { createdPathOf, isPreview, kindOf, RESTORE, targetIdOf } from "./rows.ts"

export type IsAllowed = (operation: Operation) => boolean

export const goesToTrash = (operation: Operation): boolean =>
  isRestorable(operation.resource, resourceShape(operation).fields.keys())

/** The operation that reverses this one, if XOS has any. */
export const inverseOf = (operation: Operation): Operation | undefined => {
  switch (kindOf(operation)) {
    case "update":
      return operation
    case "create":
      return operation.sibling("get", "GET") && operation.sibling("delete", "DELETE")
    case "delete":
      return goesToTrash(operation) ? operation.contract.operations.get(RESTORE) : undefined
    case "action":
      return undefined
  }
}

const NO_INVERSE = {
  create: "XOS has no delete for these rows",
  delete: "Trash does not keep these rows, so nobody can restore them",
  action: "an action is not undone",
  update: ""
}

/** Why a write, as the journal holds it, cannot be undone; undefined if it can. */
export const whyIrreversible = (operation: Operation, stored: Write, isAllowed: IsAllowed): string | undefined => {
  const [kind, inverse] = [kindOf(operation), inverseOf(operation)]
  if (isPreview(operation)) return undefined
  if (stored.withheld && kind !== "delete") return "its values are confidential, so the journal does not keep them"
  if (!inverse) return NO_INVERSE[kind]
  if (kind === "create")
    return isAllowed(inverse) ? undefined : `deleting the row needs --write ${inverse.id} --allow-delete`
  if (kind === "delete")
    return isAllowed(inverse)
      ? undefined
      : `restoring needs --write ${RESTORE}; a person can restore it from Trash in XOS`
  const { before = {}, bind, body = {} } = stored
  const isKnown = (name: string): boolean => Object.hasOwn(before, name) && !isMasked(before[name])
  const isOfNewRow = operation.pathNames.some((name) => bind?.[name])
  return isOfNewRow || Object.keys(body).every(isKnown)
    ? undefined
    : "the old values could not be read, or may not be kept"
}

export interface Irreversible {
  readonly operation_id: string
  readonly id: string | null
  readonly why: string
}

/** A write that happened, or may have, and can be reversed if its row is still as it left it. */
export interface Reversible {
  readonly index: number
  readonly operation: Operation
  readonly inverse: Operation
  readonly record: WriteRecord & { readonly intent: Intent }
  /** Of the row that it wrote or made. */
  readonly path: PathValues
}

/** A state that XOS changed by itself, which no update can set back. */
const statesReset = (operation: Operation, { intent, outcome }: WriteRecord): ReadonlyArray<string> =>
  kindOf(operation) === "update" && !intent?.effects
    ? Object.entries(outcome?.before ?? {})
        .filter(([name]) => name.endsWith("_state"))
        .map(([name, was]) => `XOS also changed ${name} from ${was} to ${outcome?.after?.[name]}`)
    : []

export const reversalOf = (
  contract: Contract,
  history: History,
  isAllowed: IsAllowed
): { readonly reversible: ReadonlyArray<Reversible>; readonly irreversible: ReadonlyArray<Irreversible> } => {
  const reversible: Array<Reversible> = []
  const irreversible: Array<Irreversible> = []
  for (const [index, record] of recordsOf(history)) {
    const { intent, outcome } = record
    if (!intent || !mayHaveHappened(record) || outcome?.already || outcome?.replayed) continue
    const operation = contract.operations.get(intent.operation_id)
    const id = (operation && targetIdOf(operation, intent.path)) ?? outcome?.id ?? null
    const leave = (why: string): number => irreversible.push({ operation_id: intent.operation_id, id, why })
    if (!operation) leave("XOS no longer has this operation")
    if (!operation || isPreview(operation)) continue

    const isUnsettled = operation.method === "POST" && !hasHappened(record)
    const why = isUnsettled
      ? "it may or may not have happened: look for it in XOS"
      : whyIrreversible(operation, intent, isAllowed)
    const inverse = inverseOf(operation)
    const path = kindOf(operation) === "create" ? createdPathOf(operation, intent.path, outcome?.id) : intent.path
    if (why === undefined && inverse && path)
      reversible.push({ index, operation, inverse, record: { ...record, intent }, path })
    else leave(why ?? "XOS did not say which row it made")
    for (const effect of [...(intent.effects ?? []), ...statesReset(operation, record)]) leave(effect)
  }
  return { reversible: reversible.reverse(), irreversible }
}
