import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Contract } from "../../domain/contract/Contract.ts"
import { groupBy } from "../../domain/json.ts"
import { countsAsDone, type History, type Plan, standingOf } from "../../domain/plans/format.ts"
import { rowKeyOf } from "../../domain/plans/rows.ts"
import type { JournalUnavailable } from "../../errors/ToolError.ts"
import { Journal } from "../../layers/Journal.ts"

interface Hold {
  readonly planId: string
  readonly key: string | undefined
  /** The fields that are held; undefined for the whole row. */
  readonly fields: ReadonlyArray<string> | undefined
}

/** A plan that can go on holds all its rows but those that failed for good. An expired one holds what it changed. */
const holdsOf = (contract: Contract, plan: Plan, history: History, now: number): ReadonlyArray<Hold> => {
  const writes = plan.writes.map((write, index) => ({
    write,
    standing: standingOf(history.get(index)),
    happened: countsAsDone(history.get(index))
  }))
  if (!writes.some(({ happened }) => happened) || writes.every(({ standing }) => standing === "applied")) return []
  const expired = Date.parse(plan.expires_at) <= now
  return writes
    .filter(({ happened, standing }) => happened || (!expired && standing !== "failed"))
    .map(({ write: { body = {}, operation_id, path, withheld = [] } }) => {
      const operation = contract.operations.get(operation_id)
      return {
        planId: plan.id,
        key: operation && rowKeyOf(operation, path),
        fields: expired ? [...Object.keys(body), ...withheld] : undefined
      }
    })
}

/** Gives the way to ask which half-applied plan, if any, a shift of a row's fields would run over. */
export const halfAppliedPlans = Effect.fnUntraced(function* (
  contract: Contract
): Effect.fn.Return<(key: string, fields: ReadonlyArray<string>) => string | undefined, JournalUnavailable, Journal> {
  const [journal, now] = yield* Effect.all([Journal, Clock.currentTimeMillis])
  const holds = yield* Effect.forEach(yield* journal.openPlans, (id) =>
    Effect.zipWith(journal.loadPlan(id), journal.history(id), (plan, history) =>
      plan ? holdsOf(contract, plan, history, now) : []
    )
  )
  const byRow = groupBy(holds.flat(), ({ key }) => key)
  return (key, fields) =>
    byRow.get(key)?.find((hold) => hold.fields?.some((name) => fields.includes(name)) ?? true)?.planId
})
