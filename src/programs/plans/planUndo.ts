import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Contract, Operation } from "../../domain/contract/Contract.ts"
import { validateBody } from "../../domain/contract/validate.ts"
import { pick, type Row } from "../../domain/json.ts"
import type { Change } from "../../domain/plans/format.ts"
import { type Done, type Irreversible, reversalOf, writesThatHappened } from "../../domain/plans/reversal.ts"
import { targetIdOf } from "../../domain/plans/rows.ts"
import { quote } from "../../domain/text.ts"
import { canonicalKey, holds, sameVersion } from "../../domain/values.ts"
import { InvalidParams, type ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { Journal } from "../../layers/Journal.ts"
import { orAbsent, type ReadError, type Versioned } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { type Aim, currentRow, prefetch } from "./currentRows.ts"
import { allowedRestore, type Drafted, freeze } from "./freeze.ts"

const idOf = ({ intent, operation }: Done): string => canonicalKey(targetIdOf(operation, intent.path) ?? "")

const aimOf = ({ intent, operation }: Done): Aim => ({ operation, path: intent.path })

const inTrash = (
  contract: Contract,
  deletes: ReadonlyArray<Done>
): Effect.Effect<ReadonlyMap<string, Row>, ReadError, Rows> => {
  const list = contract.operations.get("trashItems.list")
  return list
    ? Effect.flatMap(Rows, ({ lookUp }) => lookUp({ list, key: "subject_id" }, deletes.map(idOf)))
    : Effect.succeed(new Map())
}

/** What the row as it is now says about the latest write to it that is not yet accounted for. */
const judge = (
  { intent, operation, reversible, versionAfter, written }: Done,
  now: Versioned | undefined
): "as left" | "no evidence" | "gone" | "changed" => {
  if (!now) return "gone"
  if (now.version && intent.version && sameVersion(now.version, intent.version)) return "no evidence"
  if (now.version && versionAfter) return sameVersion(versionAfter, now.version) ? "as left" : "changed"
  // Without the version that the write left, its values have to do.
  if (!reversible) return "no evidence"
  return operation.method === "PATCH" && holds(now.row, written) ? "as left" : "changed"
}

/** Plans the reverse of a plan or a single write, step by step. Rows that someone changed since are left alone. */
export const planUndo = Effect.fnUntraced(function* (
  changeId: string,
  reason: string | undefined
): Effect.fn.Return<Row, ToolError, ReadServices> {
  const contract = yield* (yield* Catalog).contract
  const [{ authorise }, journal] = yield* Effect.all([WritePolicy, Journal])
  const [history, original] = yield* Effect.all([journal.history(changeId), journal.loadPlan(changeId)])
  if (history.size === 0) {
    const message = `The journal has no write under ${quote(changeId)}. Pass the change_id of a write, or of an applied plan, made with this API key in the last 30 days.`
    return yield* new InvalidParams({ message })
  }
  const restore = yield* allowedRestore(contract)
  const { done, ...reversal } = reversalOf(contract, history, restore !== undefined)
  const reversible = (method: string): ReadonlyArray<Done> =>
    done.filter((write) => write.reversible && write.operation.method === method)
  yield* Effect.forEach(new Set(reversible("PATCH").map(({ operation }) => operation)), authorise)
  const trash = yield* inTrash(contract, reversible("DELETE"))
  const rows = yield* prefetch(done.filter((write) => !trash.has(idOf(write))).map(aimOf))

  const drafted: Array<Drafted> = []
  const irreversible: Array<Irreversible> = [...reversal.irreversible]
  const conflicts: Array<Row> = []
  const verdicts = new Map<string, "ours" | "left alone">()
  let last = { group: "", step: 0 }
  const add = (group: string, operation: Operation, change: Omit<Change, "operation_id">): void => {
    if (group !== last.group) last = { group, step: last.step + 1 }
    drafted.push({ operation, change: { ...change, step: last.step, operation_id: operation.id } })
  }

  for (const write of done) {
    const { index, intent, key, operation } = write
    const about = { operation_id: operation.id, id: idOf(write) }
    const trashed = trash.get(about.id)
    if (!verdicts.has(key) && trashed && restore && operation.method === "DELETE") {
      // One at a time: a child deleted before its parent can only come back after it.
      add(key, restore, { path: {}, label: intent.label, body: { subject_urn: trashed.subject_urn } })
      verdicts.set(key, "ours")
      continue
    }
    if (!verdicts.has(key)) {
      const now = yield* orAbsent(currentRow(rows, aimOf(write)))
      if (now) rows.set(key, now)
      const finding = judge(write, now)
      if (finding === "no evidence") continue
      verdicts.set(key, finding === "as left" ? "ours" : "left alone")
      if (finding === "gone" && operation.method === "DELETE") {
        if (write.reversible) irreversible.push({ ...about, why: "the row is not in Trash" })
      } else if (finding !== "as left") {
        conflicts.push({ ...about, label: intent.label, why: now ? "changed since" : "deleted since" })
      }
    }
    if (verdicts.get(key) !== "ours" || !write.reversible || operation.method !== "PATCH") continue
    if (Either.isLeft(validateBody(operation, write.original))) {
      irreversible.push({ ...about, why: "XOS would not accept the old values" })
      continue
    }
    add(`step ${original?.writes[index]?.step ?? -index}`, operation, {
      path: intent.path,
      label: intent.label,
      body: write.original,
      before: pick(write.written, Object.keys(write.original)),
      version: rows.get(key)?.version
    })
  }
  const about = { reason, undoes: changeId, undoes_writes: writesThatHappened(history).length }
  return { ...(yield* freeze(contract, drafted, about)), irreversible, conflicts }
})
