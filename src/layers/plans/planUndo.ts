import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Contract } from "../../domain/contract/Contract.ts"
import { validateBody } from "../../domain/contract/validate.ts"
import { pick, type Row } from "../../domain/json.ts"
import { type Irreversible, reversalOf, type Touched } from "../../domain/plans/reversal.ts"
import { targetIdOf } from "../../domain/plans/rows.ts"
import { quote } from "../../domain/text.ts"
import { canonicalKey, holds, sameVersion } from "../../domain/values.ts"
import { InvalidParams, type ToolError } from "../../errors/ToolError.ts"
import { Journal } from "../Journal.ts"
import type { Pager } from "../Pager.ts"
import { lookUp } from "../reading/lookup.ts"
import { orAbsent, type ReadError, type Road, type Versioned } from "../reading/read.ts"
import { WritePolicy } from "../WritePolicy.ts"
import type { Writer } from "../Writer.ts"
import { currentRow, prefetch } from "./currentRows.ts"
import { allowedRestore, type Drafted, freeze } from "./freeze.ts"

const idOf = ({ operation, path }: Touched): string => canonicalKey(targetIdOf(operation, path) ?? "")

const inTrash = (
  contract: Contract,
  deleted: ReadonlyArray<Touched>
): Effect.Effect<ReadonlyMap<string, Row>, ReadError, Pager> => {
  const list = contract.operations.get("trashItems.list")
  return list ? lookUp({ list, key: "subject_id" }, deleted.map(idOf)) : Effect.succeed(new Map())
}

/** Whether the row is still as the change left it. Without the version that it left, its values have to do. */
const isAsLeft = ({ versionAfter, written }: Touched, now: Versioned): boolean =>
  versionAfter && now.version ? sameVersion(versionAfter, now.version) : holds(now.row, written)

/** Plans the reverse of a plan or a single write. Rows that someone changed since are left alone. */
export const planUndo = Effect.fnUntraced(function* (
  contract: Contract,
  changeId: string,
  reason: string | undefined
): Effect.fn.Return<Row, ToolError, Journal | Writer | Pager | Road> {
  const [{ authorise }, journal] = yield* Effect.all([WritePolicy, Journal])
  const history = yield* journal.history(changeId)
  if (history.size === 0) {
    const message = `The journal has no write under ${quote(changeId)}. Pass the change_id of a write, or of an applied plan, made with this API key in the last 30 days.`
    return yield* new InvalidParams({ message })
  }
  const restore = yield* allowedRestore(contract)
  const reversal = reversalOf(contract, history, restore !== undefined)
  const { touched } = reversal
  yield* Effect.forEach(new Set(touched.flatMap(({ update }) => update ?? [])), authorise)
  const trash = yield* inTrash(
    contract,
    touched.filter(({ deleted }) => deleted)
  )
  const rows = yield* prefetch(touched.filter((row) => !trash.has(idOf(row))))

  const restores: Array<Drafted> = []
  const updates: Array<Omit<Drafted["change"], "step"> & { readonly operation: Drafted["operation"] }> = []
  const irreversible: Array<Irreversible> = [...reversal.irreversible]
  const conflicts: Array<Row> = []
  for (const row of touched) {
    const { label, original, path, update, written } = row
    const about = { operation_id: (update ?? row.operation).id, id: idOf(row) }
    const trashed = row.deleted ? trash.get(idOf(row)) : undefined
    const now = trashed ? undefined : yield* orAbsent(currentRow(rows, row))
    if (trashed && restore) {
      // One at a time: a child deleted before its parent can only come back after it.
      const body = { subject_urn: trashed.subject_urn }
      restores.push({
        operation: restore,
        change: { step: restores.length + 1, operation_id: restore.id, path: {}, label, body }
      })
    } else if (now?.version && row.versionBefore && sameVersion(now.version, row.versionBefore)) {
      continue
    } else if (row.deleted && !now) {
      irreversible.push({ ...about, why: "the row is not in Trash" })
      continue
    } else if (!now || !update || !isAsLeft(row, now)) {
      conflicts.push({ ...about, label, why: now ? "changed since" : "deleted since" })
      continue
    }
    if (!update) continue
    if (Either.isLeft(validateBody(update, original)))
      irreversible.push({ ...about, why: "XOS would not accept the old values" })
    else
      updates.push({
        operation: update,
        operation_id: update.id,
        path,
        label,
        body: original,
        before: pick(now?.row ?? written, Object.keys(original)),
        version: now?.version
      })
  }

  const drafted = [
    ...restores,
    ...updates.map(({ operation, ...change }) => ({ operation, change: { ...change, step: restores.length + 1 } }))
  ]
  return { ...(yield* freeze(contract, drafted, { reason, undoes: changeId })), irreversible, conflicts }
})
