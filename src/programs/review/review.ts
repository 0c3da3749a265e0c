import * as Effect from "effect/Effect"
import { fateOf, recordOf } from "../../domain/plans/history.ts"
import { consequencesOf } from "../../domain/review/consequences.ts"
import { editsOf } from "../../domain/review/edits.ts"
import type { Review } from "../../domain/review/Review.ts"
import { stepsOf } from "../../domain/review/steps.ts"
import { currencyIn } from "../../domain/review/typed.ts"
import { quote } from "../../domain/text.ts"
import { InvalidParams, type ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { Journal } from "../../layers/Journal.ts"
import type { ReadServices } from "../../layers/services.ts"
import { isAllowed } from "../plans/freeze.ts"

/** What is still to do of a stored plan, with every row. Load this file with `lazily`. */
export const reviewOfPlan = Effect.fn("reviewOfPlan")(function* (
  planId: string
): Effect.fn.Return<Review, ToolError, ReadServices> {
  const [journal, contract] = [yield* Journal, yield* (yield* Catalog).contract]
  const plan = yield* journal.loadPlan(planId)
  if (!plan) return yield* new InvalidParams({ message: `Unknown plan_id ${quote(planId)}.` })
  const history = yield* journal.history(planId)
  const left = [...plan.writes.entries()].filter(([index]) => fateOf(recordOf(history, index)) !== "applied")
  const writes = yield* Effect.forEach(left, ([index, write]) =>
    Effect.map(contract.findOperation(write.operation_id), (operation) => ({ index, operation, write }))
  )
  const zone = plan.time_zone ?? "UTC"
  const edits = writes
    .flatMap(editsOf)
    .map((edit) => ({ ...edit, zone, currency: currencyIn({ ...edit.row, ...edit.after }) }))
  const id = (yield* journal.owner)?.organization_id
  return {
    plan_id: planId,
    expires_at: plan.expires_at,
    undoes: plan.undoes ?? null,
    organization: id ? { id, name: null } : null,
    zones: [zone],
    writes: writes.length,
    already_applied: plan.writes.length - writes.length,
    steps: stepsOf(edits, plan.writes),
    ...consequencesOf(writes, yield* isAllowed),
    notes: plan.leaves ?? [],
    claim: plan.reason ?? null
  }
})
