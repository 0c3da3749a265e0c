// Builds the review of a change. Load this file with `lazily`: a write that nobody reviews needs none of it.
import * as Effect from "effect/Effect"
import { asText } from "../../domain/json.ts"
import type { Plan } from "../../domain/plans/format.ts"
import { fateOf, recordOf } from "../../domain/plans/history.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import { consequencesOf } from "../../domain/review/consequences.ts"
import { type Edit, editsOf } from "../../domain/review/edits.ts"
import { staleTotalsIn } from "../../domain/review/orders.ts"
import type { Review } from "../../domain/review/Review.ts"
import { stepsOf } from "../../domain/review/steps.ts"
import { asZone } from "../../domain/review/typed.ts"
import { type Sampling, sampled, valuesIn } from "../../domain/review/values.ts"
import { asQuestion } from "../../domain/review/words.ts"
import { counted, quote } from "../../domain/text.ts"
import { InvalidParams, type ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { XosConfig } from "../../layers/Config.ts"
import { CurrentCall } from "../../layers/CurrentCall.ts"
import { Journal } from "../../layers/Journal.ts"
import { readRow } from "../../layers/Reader.ts"
import type { ReadServices } from "../../layers/services.ts"
import { noteChildren } from "../plans/children.ts"
import { isAllowed } from "../plans/isAllowed.ts"
import { type Lookups, makeLookups } from "./lookups.ts"
import { withNames } from "./names.ts"
import { place } from "./place.ts"

const IN_A_QUESTION: Sampling = { upTo: 5, otherwise: 3 }

const organizationOf = Effect.fnUntraced(function* ({
  attempt
}: Lookups): Effect.fn.Return<Review["organization"], never, ReadServices> {
  const id = (yield* attempt("me", (yield* Journal).owner))?.organization_id
  if (!id) return null
  const get = (yield* attempt("the contract", (yield* Catalog).contract))?.operations.get("organizations.get")
  const read = get && (yield* attempt("organizations", readRow(get, { [get.pathNames[0] ?? "id"]: id })))
  return { id, name: asText(read?.row.name) || null }
})

const notesOf = ({ leaves = [], note_count: count = 0, notes }: Plan): ReadonlyArray<string> => [
  ...(notes ?? []),
  ...(count > 0 && !notes
    ? [
        `Planning made ${counted(count, "note")}, which only the process that planned has. Ask the agent, or plan again.`
      ]
    : []),
  ...leaves.map((left) => `Not reversed: ${left}`)
]

/** A single write has had no planning, so what that would remark on is found out here. */
const notesOnSingle = Effect.fnUntraced(function* (writes: ReadonlyArray<Proposed>, { attempt }: Lookups) {
  yield* attempt("the rows under it", noteChildren(writes))
  return (yield* (yield* CurrentCall).remarks).notes ?? []
})

const stepsFor = Effect.fnUntraced(function* (
  writes: ReadonlyArray<Proposed>,
  plan: Plan | undefined,
  sampling: Sampling | undefined,
  lookups: Lookups
) {
  const contract = writes[0]?.operation.contract
  if (!contract) return { edits: [], zones: [], steps: [] }
  const zone = plan?.time_zone ?? (yield* CurrentCall).timeZone ?? (yield* XosConfig).timeZone
  const namedZone = ({ proposed }: Edit): string | undefined =>
    asZone(plan?.selections?.find(({ step }) => step === proposed.write.step)?.time_zone ?? zone)
  const planned = plan?.writes ?? []
  const edits = yield* place(writes.flatMap(editsOf), contract, { lookups, planned, namedZone })
  const whole = stepsOf(edits, planned)
  const zones = [...new Set(valuesIn(whole).flatMap((value) => (value.kind === "instant" ? [value.zone] : [])))]
  // Cut down first, so that only the names which will be shown are looked up.
  return { edits, zones, steps: yield* withNames(sampling ? sampled(whole, sampling) : whole, contract, lookups) }
})

/** It cannot fail. Without `sampling` it has every row, and without `plan` it is of a single write. */
export const reviewOf = Effect.fn("reviewOf")(function* (
  writes: ReadonlyArray<Proposed>,
  plan: Plan | undefined,
  sampling?: Sampling,
  shared?: Lookups
): Effect.fn.Return<Review, never, ReadServices> {
  const lookups = shared ?? (yield* makeLookups)
  const [organization, { edits, steps, zones }, notes] = yield* Effect.all(
    [
      organizationOf(lookups),
      stepsFor(writes, plan, sampling, lookups),
      plan ? Effect.succeed(notesOf(plan)) : notesOnSingle(writes, lookups)
    ],
    { concurrency: "unbounded" }
  )
  const rows = new Map(edits.map(({ proposed, row }) => [proposed, row]))
  const withRows = writes.map((proposed) => ({ ...proposed, row: rows.get(proposed) }))
  return {
    plan_id: plan?.id ?? null,
    expires_at: plan?.expires_at ?? null,
    undoes: plan?.undoes ?? null,
    organization,
    zones,
    writes: writes.length,
    already_applied: (plan?.writes ?? writes).length - writes.length,
    steps,
    ...consequencesOf(withRows, yield* isAllowed),
    notes: [...notes, ...staleTotalsIn(edits), ...(yield* lookups.failures)],
    claim: plan?.reason ?? null
  }
})

/** Reviews those of a stored plan's writes whose position passes the test. */
export const reviewOfSome = Effect.fnUntraced(function* (
  plan: Plan,
  isShown: (index: number) => boolean,
  sampling?: Sampling
): Effect.fn.Return<Review, ToolError, ReadServices> {
  const contract = yield* (yield* Catalog).contract
  const shown = [...plan.writes.entries()].filter(([index]) => isShown(index))
  const writes = yield* Effect.forEach(shown, ([index, write]) =>
    Effect.map(contract.findOperation(write.operation_id), (operation) => ({ index, operation, write }))
  )
  return yield* reviewOf(writes, plan, sampling)
})

/** What is still to do of a stored plan. */
export const reviewOfPlan = Effect.fn("reviewOfPlan")(function* (
  planId: string,
  sampling?: Sampling
): Effect.fn.Return<Review, ToolError, ReadServices> {
  const journal = yield* Journal
  const plan = yield* journal.loadPlan(planId)
  if (!plan) return yield* new InvalidParams({ message: `Unknown plan_id ${quote(planId)}.` })
  const history = yield* journal.history(planId)
  return yield* reviewOfSome(plan, (index) => fateOf(recordOf(history, index)) !== "applied", sampling)
})

export const questionFor = (
  writes: ReadonlyArray<Proposed>,
  plan: Plan | undefined
): Effect.Effect<string, never, ReadServices> =>
  Effect.zipWith(reviewOf(writes, plan, IN_A_QUESTION), XosConfig, (review, { locale }) => asQuestion(review, locale))
