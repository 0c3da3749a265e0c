import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import { groupBy, type Row } from "../../domain/json.ts"
import type { Observation } from "../../domain/plans/findings.ts"
import { extentOf, type History } from "../../domain/plans/history.ts"
import { isPlanId } from "../../domain/plans/ids.ts"
import { type Reversible, reversalOf } from "../../domain/plans/reversal.ts"
import { kindOf, targetIdOf } from "../../domain/plans/rows.ts"
import { draftUndo, rowKeyIn, unsettledIn } from "../../domain/plans/undo.ts"
import { leavesOf } from "../../domain/review/leaves.ts"
import { counted, quote } from "../../domain/text.ts"
import { canonicalKey } from "../../domain/values.ts"
import { InvalidParams, type ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { Journal } from "../../layers/Journal.ts"
import type { ReadServices } from "../../layers/services.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { personName } from "../write/explain.ts"
import { findInTrash, observeAll } from "../write/observe.ts"
import { addedUnder } from "./children.ts"
import { type About, freeze } from "./freeze.ts"
import { isAllowed } from "./isAllowed.ts"
import { alreadyReversed } from "./reversed.ts"

const MOST_NAMES_LOOKED_UP = 3

/** A created row that has gained children is no longer the change's alone. */
const withAddedChildren = Effect.fnUntraced(function* (
  reversible: ReadonlyArray<Reversible>,
  rows: ReadonlyMap<string, Observation>
) {
  const creates = reversible.flatMap((done) => {
    const seen = rows.get(rowKeyIn(done))
    const id = canonicalKey(targetIdOf(done.inverse, done.path) ?? "")
    return kindOf(done.operation) === "create" && seen?._tag === "Row" ? [{ done, id, seen }] : []
  })
  const own = new Set(creates.map(({ id }) => id))
  const judged = new Map(rows)
  for (const [inverse, alike] of groupBy(creates, ({ done }) => done.inverse)) {
    const added = yield* addedUnder(inverse, new Map(alike.map(({ id, seen }) => [id, seen.row])), own)
    for (const { done, id, seen } of alike) judged.set(rowKeyIn(done), { ...seen, objection: added.get(id) })
  }
  return judged
})

/** Each row as it is now, in a few batches however many are gone. */
const rowsNow = Effect.fnUntraced(function* (reversible: ReadonlyArray<Reversible>) {
  const newest = [...new Map(reversible.toReversed().map((done) => [rowKeyIn(done), done])).values()]
  const idOf = ({ operation, path }: Reversible): string => canonicalKey(targetIdOf(operation, path) ?? "")
  const deletes = newest.filter(({ operation }) => kindOf(operation) === "delete")
  const trash = deletes[0] && (yield* findInTrash(deletes[0].operation, deletes.map(idOf)))
  const trashed = deletes.filter((done) => trash?.has(idOf(done)))
  const others = newest.filter((done) => !trashed.includes(done))
  const seen = yield* observeAll(
    others.map(({ inverse, operation, path }) => ({
      operation: kindOf(operation) === "create" ? inverse : operation,
      write: { path }
    }))
  )
  const now = new Map<string, Observation>([
    ...trashed.map((done) => [rowKeyIn(done), { _tag: "Gone", inTrash: trash?.get(idOf(done)) }] as const),
    ...others.flatMap((done, at) => (seen[at] ? [[rowKeyIn(done), seen[at]] as const] : []))
  ])
  return yield* withAddedChildren(reversible, now)
})

/** A plan whose own file is gone has lost entries too: its folder was removed, or it is in its last day of thirty. */
const unknownPart = Effect.fnUntraced(function* (changeId: string, history: History) {
  if (!isPlanId(changeId) || (yield* (yield* Journal).loadHeader(changeId))) return []
  const why = `part of the journal is missing, so this covers the ${counted(HashMap.size(history), "write")} that it still has, and there may have been more`
  return [{ operation_id: "unknown", id: null, why }]
})

/** Plans the reverse of a plan or a single write. */
export const planUndo = Effect.fn("planUndo")(function* (
  changeId: string,
  about: Pick<About, "reason" | "on_failure" | "repeat">
): Effect.fn.Return<Row, ToolError, ReadServices> {
  const [contract, { authorise }, journal] = [yield* (yield* Catalog).contract, yield* WritePolicy, yield* Journal]
  const history = yield* journal.history(changeId)
  if (HashMap.isEmpty(history)) {
    const message = `The journal has no write under ${quote(changeId)}. Pass the change_id of a write, or of an applied plan, that you made in the last 30 days. xos_history lists them.`
    return yield* new InvalidParams({ message })
  }
  // A plan's undo also stops the plan. Nothing stops a single write that waits to be retried, so it is not called undone.
  if (!isPlanId(changeId) && extentOf(history).writes === 0) {
    const message = `${changeId} has changed nothing so far, so there is nothing to undo. If its call is still running, it may yet.`
    return yield* new InvalidParams({ message })
  }
  const reversal = reversalOf(contract, history, yield* isAllowed)
  const reversed = new Set(yield* alreadyReversed(changeId))
  const reversible = reversal.reversible.filter(({ index }) => !reversed.has(index))
  yield* Effect.forEach(new Set(reversible.map(({ inverse }) => inverse)), authorise)

  const undo = draftUndo(reversible, yield* rowsNow(reversible), (yield* journal.owner)?.person_id)
  const irreversible = [
    ...(yield* unknownPart(changeId, history)),
    ...reversal.irreversible,
    ...undo.irreversible,
    ...unsettledIn(undo.nothingToDo, yield* Clock.currentTimeMillis)
  ]
  const editors = [...new Set(undo.conflicts.flatMap(({ changed_by }) => changed_by ?? []))].slice(
    0,
    MOST_NAMES_LOOKED_UP
  )
  const names = new Map(
    yield* Effect.forEach(editors, (id) => Effect.map(personName(contract, id), (name) => [id, name] as const), {
      concurrency: "unbounded"
    })
  )
  const conflicts = undo.conflicts.map((left) => ({
    ...left,
    changed_by: names.get(left.changed_by ?? "") ?? left.changed_by
  }))

  const { attempts, writes } = extentOf(history)
  const plan = yield* freeze(undo.writes, {
    // One row that changes again should not keep the others from going back. But deleting its parent would take it too.
    on_failure:
      about.on_failure ?? (undo.writes.some(({ operation }) => kindOf(operation) === "delete") ? "stop" : "continue"),
    reason: about.reason,
    repeat: about.repeat,
    undoes: changeId,
    undoes_writes: writes,
    undoes_attempts: attempts,
    leaves: leavesOf([...irreversible, ...conflicts], history)
  })
  const alike = [...groupBy(irreversible, ({ operation_id, why }) => `${operation_id} ${why}`).values()]
  return {
    ...plan,
    irreversible: alike.map((same) => (same.length === 1 ? same[0] : { ...same[0], id: null, writes: same.length })),
    conflicts,
    ...(reversed.size > 0 && { notes: [`An earlier undo has already reversed ${counted(reversed.size, "write")}.`] })
  }
})
