import { randomUUID } from "node:crypto"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Contract, Operation } from "../../domain/contract/Contract.ts"
import { groupBy, type Row } from "../../domain/json.ts"
import { FORMAT_VERSION, PLAN_LIFE_MILLIS, type Plan, type PlannedWrite } from "../../domain/plans/format.ts"
import { previewOf } from "../../domain/plans/preview.ts"
import { RESTORE, whyIrreversible } from "../../domain/plans/reversal.ts"
import { isPreview, rowsWrittenBy } from "../../domain/plans/rows.ts"
import { storable } from "../../domain/plans/withhold.ts"
import { InvalidParams, type ToolError } from "../../errors/ToolError.ts"
import { Journal, newChangeId } from "../../layers/Journal.ts"
import { WriteCount } from "../../layers/WriteCount.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { claimOf } from "../../layers/Writer.ts"

export const MOST_WRITES = 1000
const CHANGES_SHOWN = 10

export const tooManyWrites = (): InvalidParams =>
  new InvalidParams({
    message: `This takes the plan over ${MOST_WRITES} writes. Narrow the filter, or make several plans.`
  })

export interface Drafted {
  readonly operation: Operation
  readonly change: PlannedWrite
}

export const rowsIn = (drafted: ReadonlyArray<Drafted>): number =>
  drafted.reduce((sum, { change, operation }) => sum + Math.max(1, rowsWrittenBy(operation, change.body)), 0)

/** The restore operation, if the policy allows it. */
export const allowedRestore = (contract: Contract): Effect.Effect<Operation | undefined, never, WritePolicy> =>
  Effect.map(WritePolicy, ({ decide }) => {
    const restore = contract.operations.get(RESTORE)
    return restore && decide(restore).verdict === "allowed" ? restore : undefined
  })

/** Gives the writes their idempotency keys, stores them as a plan, and says what it would do. */
export const freeze = Effect.fnUntraced(function* (
  contract: Contract,
  drafted: ReadonlyArray<Drafted>,
  about: Pick<Plan, "reason" | "undoes" | "undoes_writes">
): Effect.fn.Return<Row, ToolError, Journal | WriteCount | WritePolicy> {
  const id = yield* newChangeId("plan")
  const keyed = drafted.map(({ change, operation }) => {
    const whole = { ...change, idempotency_key: operation.method === "POST" ? randomUUID() : undefined }
    return { operation, change: whole, stored: storable(operation, whole, change.confidential) }
  })
  yield* Effect.scoped(
    (yield* WriteCount).reserve(keyed.map(({ change, operation }, index) => claimOf(operation, change, id, index)))
  )

  const expiresAt = new Date((yield* Clock.currentTimeMillis) + PLAN_LIFE_MILLIS).toISOString()
  const whole: Plan = {
    v: FORMAT_VERSION,
    id,
    expires_at: expiresAt,
    ...about,
    writes: keyed.map(({ change }) => change)
  }
  const writes = keyed.map(({ stored }) => stored)
  // A reason tends to repeat the values that it is the reason for.
  const reason = writes.some(({ withheld }) => withheld) ? undefined : about.reason
  yield* (yield* Journal).savePlan({ ...whole, reason, writes }, whole)

  const mayRestore = (yield* allowedRestore(contract)) !== undefined
  const irreversible = keyed.flatMap(({ operation, stored }) => {
    const why = isPreview(operation) ? undefined : whyIrreversible(operation, stored, mayRestore)
    return why === undefined ? [] : [{ operation_id: operation.id, why }]
  })
  return {
    plan_id: id,
    writes: keyed.length,
    changes: keyed.slice(0, CHANGES_SHOWN).map(previewOf),
    irreversible: [...groupBy(irreversible, (entry) => JSON.stringify(entry)).values()].map((alike) => ({
      ...alike[0],
      writes: alike.length
    })),
    expires_at: expiresAt
  }
})
