// Drafts the reverse of a change, newest write first. Rows that someone changed since are left alone.
import * as Either from "effect/Either"
import type { Conflict } from "../../errors/ToolError.ts"
import { resourceShape } from "../contract/shapes.ts"
import { validateBody } from "../contract/validate.ts"
import { mapValues, pick, type Row } from "../json.ts"
import { asSendableInstant, canonicalKey, sameValue } from "../values.ts"
import { draftWrite } from "./draft.ts"
import { BLIND, changesTo, conflictsIn, fieldsThatDiffer, hasMoved, type Observation, sameStored } from "./findings.ts"
import type { Write } from "./format.ts"
import { hasHappened, valuesLeftBy } from "./history.ts"
import type { Proposed } from "./preview.ts"
import type { Irreversible, Reversible } from "./reversal.ts"
import { kindOf, rowKeyOf, targetIdOf } from "./rows.ts"

export interface LeftAlone {
  readonly operation_id: string
  readonly id: string | null
  readonly label: string | null
  readonly why: string
  readonly conflicts?: ReadonlyArray<Conflict> | undefined
  readonly changed_by?: string | undefined
}

type Verdict =
  | {
      readonly _tag: "Write"
      readonly body: Row | undefined
      readonly against: Observation
      readonly leaves: Observation
    }
  | { readonly _tag: "Nothing to do" }
  | {
      readonly _tag: "Conflict"
      readonly why: string
      readonly conflicts?: ReadonlyArray<Conflict>
      readonly by?: unknown
    }
  | { readonly _tag: "Impossible"; readonly why: string }

const NOTHING: Verdict = { _tag: "Nothing to do" }
const UNREADABLE: Verdict = { _tag: "Impossible", why: "its row cannot be read" }

const reverseUpdate = ({ operation, record }: Reversible, now: Observation): Verdict => {
  if (now._tag === "Blind") return UNREADABLE
  if (now._tag === "Gone") return { _tag: "Conflict", why: "deleted since" }
  const { before = {}, body = {} } = record.intent
  const left = pick(valuesLeftBy(record, true), Object.keys(body))
  const notAsBefore = fieldsThatDiffer(before, left).filter((name) => !sameStored(before[name], now.row[name]))
  if (notAsBefore.length === 0) return NOTHING
  // One changed field holds back the others: an old start with someone else's end is what nobody meant.
  const conflicts = conflictsIn(left, now.row).filter(({ field }) => !sameStored(before[field], now.row[field]))
  if (conflicts.length > 0) return { _tag: "Conflict", why: "changed since", conflicts, by: now.row.updated_by }
  const { fields } = resourceShape(operation)
  const old = mapValues(pick(before, Object.keys(body)), (value, name) =>
    fields.get(name)?.kind === "instant" ? asSendableInstant(value) : value
  )
  if (Either.isLeft(validateBody(operation, old)))
    return { _tag: "Impossible", why: "XOS would not accept the old values" }
  return { _tag: "Write", body: old, against: now, leaves: { ...now, row: { ...now.row, ...old } } }
}

const reverseCreate = ({ inverse, record }: Reversible, now: Observation): Verdict => {
  if (now._tag !== "Row") return now._tag === "Gone" ? NOTHING : UNREADABLE
  if (now.objection) return { _tag: "Conflict", why: now.objection }
  const made: Write = { ...record.intent, before: valuesLeftBy(record, true), version: record.outcome?.version }
  const conflicts = changesTo(inverse, made, now, { attempted: false, me: undefined, totalsMayMove: true })
  // Format 1 did not keep the whole row, and then only the version can tell.
  const isWhole = "created_at" in (made.before ?? {})
  if (conflicts.length > 0 || (!isWhole && hasMoved(made, now)))
    return { _tag: "Conflict", why: "changed since", conflicts, by: now.row.updated_by }
  return { _tag: "Write", body: undefined, against: now, leaves: { _tag: "Gone" } }
}

const reverseDelete = ({ record }: Reversible, now: Observation, me: string | undefined): Verdict => {
  if (now._tag !== "Gone") return now._tag === "Row" ? NOTHING : UNREADABLE
  const { inTrash } = now
  if (!inTrash) return { _tag: "Impossible", why: "the row is not in Trash" }
  const ourStamp = record.outcome?.deleted_at
  const isAnothers = ourStamp
    ? !sameValue(ourStamp, inTrash.deleted_at)
    : me !== undefined && typeof inTrash.deleted_by === "string" && inTrash.deleted_by !== me
  if (isAnothers)
    return {
      _tag: "Conflict",
      why: hasHappened(record) ? "restored and deleted again since" : "deleted by someone else",
      by: inTrash.deleted_by
    }
  const { before } = record.intent
  return {
    _tag: "Write",
    body: { subject_urn: inTrash.subject_urn },
    against: { _tag: "Row", row: inTrash, version: undefined },
    leaves: before ? { _tag: "Row", row: before, version: undefined } : BLIND
  }
}

const verdictOn = (done: Reversible, now: Observation, me: string | undefined): Verdict => {
  const kind = kindOf(done.operation)
  return kind === "update"
    ? reverseUpdate(done, now)
    : kind === "create"
      ? reverseCreate(done, now)
      : reverseDelete(done, now, me)
}

export const rowKeyIn = ({ inverse, operation, path }: Reversible): string =>
  rowKeyOf(kindOf(operation) === "create" ? inverse : operation, path) ?? ""

/** How long a request may still be on its way, held up in XOS, in a gateway or in a suspended process. */
const LANDING_MILLIS = 5 * 60_000

/** Its row shows nothing to reverse, but that is no proof while XOS may still be working on it. */
export const unsettledIn = (nothingToDo: ReadonlyArray<Reversible>, now: number): ReadonlyArray<Irreversible> =>
  nothingToDo
    .filter(({ record }) => !hasHappened(record) && now - Date.parse(record.intent.at) < LANDING_MILLIS)
    .map(({ operation, path }) => ({
      operation_id: operation.id,
      id: targetIdOf(operation, path),
      why: "it has no answer yet and may still land, though its row does not show it: plan the undo again in 5 minutes"
    }))

export interface Undo {
  readonly writes: ReadonlyArray<Proposed>
  readonly conflicts: ReadonlyArray<LeftAlone>
  readonly irreversible: ReadonlyArray<Irreversible>
  /** Writes whose rows are already as they were before. */
  readonly nothingToDo: ReadonlyArray<Reversible>
}

/** `rowsNow` has each row by `rowKeyIn`. */
export const draftUndo = (
  reversible: ReadonlyArray<Reversible>,
  rowsNow: ReadonlyMap<string, Observation>,
  me: string | undefined
): Undo => {
  const rows = new Map(rowsNow)
  const undo = {
    writes: [] as Array<Proposed>,
    conflicts: [] as Array<LeftAlone>,
    irreversible: [] as Array<Irreversible>,
    nothingToDo: [] as Array<Reversible>
  }
  /** Rows that stay as they are, and the ids that they refer to: deleting a parent would take them with it. */
  const kept = new Set<unknown>()
  const referredTo = new Set<unknown>()
  let last = { group: "", step: 0 }

  for (const done of reversible) {
    const { index, inverse, operation, path, record } = done
    const key = rowKeyIn(done)
    if (kept.has(key)) continue
    const id = targetIdOf(kindOf(operation) === "create" ? inverse : operation, path)
    const about = { operation_id: operation.id, id }
    const isParentOfKept = kindOf(operation) === "create" && referredTo.has(canonicalKey(id ?? ""))
    const verdict: Verdict = isParentOfKept
      ? { _tag: "Conflict", why: "a row that is left alone refers to it" }
      : verdictOn(done, rows.get(key) ?? BLIND, me)
    if (verdict._tag === "Nothing to do") {
      undo.nothingToDo.push(done)
      continue
    }
    const draft =
      verdict._tag === "Write"
        ? draftWrite(inverse, { path: kindOf(operation) === "delete" ? {} : path, body: verdict.body }, verdict.against)
        : undefined
    if (verdict._tag === "Write" && draft && Either.isRight(draft)) {
      // Updates go back a step at a time. A child deleted before its parent can only come back after it.
      const group = `${inverse.id} ${record.intent.step ?? -index}`
      if (group !== last.group) last = { group, step: last.step + 1 }
      const write = {
        ...draft.right,
        label: draft.right.label ?? record.intent.label,
        step: last.step,
        reverses: index
      }
      undo.writes.push({ index: undo.writes.length, operation: inverse, write })
      rows.set(key, verdict.leaves)
      continue
    }
    kept.add(key)
    for (const value of Object.values(record.intent.body ?? {})) referredTo.add(value)
    if (verdict._tag === "Conflict") {
      const { by, conflicts, why } = verdict
      undo.conflicts.push({
        ...about,
        label: record.intent.label,
        why,
        conflicts,
        changed_by: typeof by === "string" && by !== "" ? by : undefined
      })
    } else {
      const refusal = draft && Either.isLeft(draft) ? draft.left.message : ""
      undo.irreversible.push({ ...about, why: verdict._tag === "Impossible" ? verdict.why : refusal })
    }
  }
  return undo
}
