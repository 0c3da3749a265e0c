// What a person can do on the review page.
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Row } from "../../domain/json.ts"
import { type Applied, FOR_THE_PAGE, mayGoOn, type Opened } from "../../domain/page/protocol.ts"
import type { Plan } from "../../domain/plans/format.ts"
import { InvalidParams, NotConfirmed, type ToolError } from "../../errors/ToolError.ts"
import { Approvals, type Secret } from "../../layers/Approvals.ts"
import { XosConfig } from "../../layers/Config.ts"
import { type Call, CurrentCall } from "../../layers/CurrentCall.ts"
import { Journal } from "../../layers/Journal.ts"
import type { ReadServices, Services } from "../../layers/services.ts"
import { applyPlan, findPlan } from "../plans/applyPlan.ts"
import { reviewOfSome } from "../review/review.ts"
import { readStatus } from "./status.ts"

/** The plan is not read again meanwhile, so what is sent is what the secret vouched for. */
const asLoaded = <A, E, R>(effect: Effect.Effect<A, E, R>, plan: Plan): Effect.Effect<A, E, R | Journal> =>
  Effect.updateService(effect, Journal, (journal) => ({
    ...journal,
    loadPlan: (id) => (id === plan.id ? Effect.succeed(plan) : journal.loadPlan(id))
  }))

const withYes = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.flatMap(CurrentCall, (call) =>
    Effect.provideService(effect, CurrentCall, { ...call, ask: () => Effect.succeed("yes") } satisfies Call)
  )

export const openPage = Effect.fn("openPage")(function* (id: string): Effect.fn.Return<Row, ToolError, ReadServices> {
  const plan = yield* findPlan(id)
  // The page shows every write, and marks those that have been applied.
  const review = yield* reviewOfSome(plan, () => true)
  const [status, { locale }] = [yield* readStatus(plan), yield* XosConfig]
  const secret = mayGoOn(status.state) ? yield* (yield* Approvals).issue(plan) : undefined
  return { plan_id: id, [FOR_THE_PAGE]: { review, status, locale, secret } satisfies Opened<Secret> }
})

export const statusForPage = Effect.fnUntraced(function* (id: string): Effect.fn.Return<Row, ToolError, Journal> {
  return { plan_id: id, [FOR_THE_PAGE]: yield* readStatus(yield* findPlan(id)) }
})

/** The yes lasts for this call and this plan. If the plan pauses, the page alone gets the secret for the next call. */
export const applyFromPage = Effect.fn("applyFromPage")(function* (
  id: string,
  secret: Secret
): Effect.fn.Return<Row, ToolError, Services> {
  const plan = yield* findPlan(id)
  if (!(yield* (yield* Approvals).spend(secret, plan))) return yield* new NotConfirmed({ answer: "stale page" })
  const report = yield* withYes(asLoaded(applyPlan(id), plan))
  const next = report.complete ? undefined : yield* (yield* Approvals).issue(plan)
  return { ...report, [FOR_THE_PAGE]: { secret: next } satisfies Applied<Secret> }
})

/** Nothing more of the plan can be applied, by anyone. What has been applied stays, and can be undone. */
export const discardPlan = Effect.fn("discardPlan")(function* (
  id: string
): Effect.fn.Return<Row, ToolError, Journal | Scope.Scope> {
  const journal = yield* Journal
  yield* findPlan(id)
  if (!(yield* journal.lock(id)))
    return yield* new InvalidParams({ message: `${id} is being applied, so it was not discarded.` })
  yield* journal.mark(id, "discarded")
  return { plan_id: id }
}, Effect.scoped)
