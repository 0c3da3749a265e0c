import { randomUUID } from "node:crypto"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Row } from "../../domain/json.ts"
import { claimOf } from "../../domain/plans/claims.ts"
import { FORMAT_VERSION, PLAN_LIFE_MILLIS } from "../../domain/plans/constants.ts"
import type { Plan, PlanHeader } from "../../domain/plans/format.ts"
import { type Proposed, previewsOf, WRITES_SHOWN } from "../../domain/plans/preview.ts"
import { refusalFor } from "../../domain/plans/repeats.ts"
import { keepsText, storable } from "../../domain/plans/withhold.ts"
import type { Sampling } from "../../domain/review/values.ts"
import { forAgent } from "../../domain/review/words.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { XosConfig } from "../../layers/Config.ts"
import { CurrentCall } from "../../layers/CurrentCall.ts"
import { Holds, printsOf } from "../../layers/Holds.ts"
import { Journal, newChangeId } from "../../layers/Journal.ts"
import type { ReadServices } from "../../layers/services.ts"
import { WriteCount } from "../../layers/WriteCount.ts"
import { makeLookups } from "../review/lookups.ts"
import { withPeople } from "../review/names.ts"
import { reviewOf } from "../review/review.ts"

/** `changes` has more rows, as XOS holds them. */
const IN_A_PREVIEW: Sampling = { upTo: 3, otherwise: 1 }

export interface About
  extends Omit<PlanHeader, "v" | "id" | "expires_at" | "write_count" | "repeats" | "notes" | "note_count"> {
  readonly repeat?: boolean | undefined
}

const withKey = (proposed: Proposed): Proposed => {
  const { operation, write } = proposed
  if (operation.method !== "POST") return proposed
  // Until its bound values are known, a POST repeats nothing that the write it binds to does not.
  const prints = write.bind ? {} : printsOf(operation, write)
  return { ...proposed, write: { ...write, idempotency_key: randomUUID(), ...prints } }
}

/** What may go to disk. A reason or a filter tends to repeat the values that it is about. */
const storedFormOf = (plan: Plan, writes: ReadonlyArray<Proposed>): Plan => {
  const stored = writes.map(({ operation, write }) => storable(operation, write))
  const isPrivate = (step: number): boolean =>
    writes.some(({ operation, write }) => write.step === step && (write.confidential || !keepsText(operation)))
  return {
    ...plan,
    notes: undefined,
    reason: stored.some(({ withheld }) => withheld) ? undefined : plan.reason,
    selections: plan.selections?.map((selection) => (isPrivate(selection.step) ? { step: selection.step } : selection)),
    writes: stored
  }
}

/** Gives the writes their idempotency keys, stores them as a plan, and says what it would do. */
export const freeze = Effect.fnUntraced(function* (
  drafted: ReadonlyArray<Proposed>,
  { repeat, ...about }: About
): Effect.fn.Return<
  Row & { readonly plan_id: string; readonly irreversible: ReadonlyArray<Row> },
  ToolError,
  ReadServices
> {
  const id = yield* newChangeId("plan")
  const writes = drafted.map(withKey)
  yield* Effect.scoped((yield* WriteCount).reserve(writes.map((proposed) => claimOf(id, proposed))))
  const repeats = yield* (yield* Holds).repeatedBy(writes)
  const refusal = repeat ? undefined : refusalFor(repeats)
  if (refusal) return yield* refusal

  const expiresAt = new Date((yield* Clock.currentTimeMillis) + PLAN_LIFE_MILLIS).toISOString()
  const { notes } = yield* (yield* CurrentCall).remarks
  const whole: Plan = {
    v: FORMAT_VERSION,
    id,
    expires_at: expiresAt,
    write_count: writes.length,
    ...about,
    notes,
    note_count: notes?.length,
    repeats: repeat ? repeats.map(({ change }) => change.id) : undefined,
    writes: writes.map(({ write }) => write)
  }
  const stored = storedFormOf(whole, writes)
  const isAllKept = writes.every(({ index, operation }) => keepsText(operation) && !stored.writes[index]?.withheld)
  yield* (yield* Journal).savePlan(stored, isAllKept && !notes ? undefined : whole)

  // The result has the notes, and what an undo leaves, under their own names.
  const lookups = yield* makeLookups
  const changes = previewsOf(yield* withPeople(writes.slice(0, WRITES_SHOWN), lookups))
  const review = yield* reviewOf(writes, { ...whole, notes: [], leaves: [] }, IN_A_PREVIEW, lookups)
  return {
    plan_id: id,
    writes: writes.length,
    ...forAgent(review, (yield* XosConfig).locale, changes.length),
    changes,
    expires_at: expiresAt
  }
})
