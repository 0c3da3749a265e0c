// Confidential values may not go to disk. For the plans that it made, a process has them here.
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as Option from "effect/Option"
import * as Ref from "effect/Ref"
import type { Outcome, Plan } from "../../../domain/plans/format.ts"
import type { History } from "../../../domain/plans/history.ts"

const MOST_WRITES = 10_000

interface WholePlan {
  readonly plan: Plan
  readonly outcomes: HashMap.HashMap<number, Outcome>
}

type WholePlans = HashMap.HashMap<string, WholePlan>

export interface MemoryOnly {
  readonly keepPlan: (plan: Plan) => Effect.Effect<void>
  /** Does nothing unless the plan is kept here. */
  readonly keepOutcome: (planId: string, write: number, outcome: Outcome) => Effect.Effect<void>
  /** Drops expired plans, and the oldest ones past a bound on their writes. */
  readonly prune: Effect.Effect<void>
  readonly plan: (id: string) => Effect.Effect<Plan | undefined>
  /** A stored history, with the values that its outcomes withhold put back. */
  readonly fillIn: (planId: string, stored: History) => Effect.Effect<History>
}

const stillWorthKeeping = (all: WholePlans, now: number): WholePlans => {
  const newestFirst = HashMap.toEntries(all)
    .filter(([, { plan }]) => Date.parse(plan.expires_at) > now)
    .sort(([, a], [, b]) => b.plan.expires_at.localeCompare(a.plan.expires_at))
  const writesBefore = Arr.scan(newestFirst, 0, (sum, [, { plan }]) => sum + Math.max(1, plan.writes.length))
  return HashMap.fromIterable(newestFirst.filter((_, at) => (writesBefore[at + 1] ?? 0) <= MOST_WRITES))
}

/** Another process may have taken a write further since, and then its stored outcome stands. */
const filledIn = (stored: History, { outcomes }: WholePlan): History =>
  HashMap.map(stored, (record, write) => {
    const whole = Option.getOrUndefined(HashMap.get(outcomes, write))
    return whole && whole.outcome === record.outcome?.outcome ? { ...record, outcome: whole } : record
  })

export const makeMemoryOnly: Effect.Effect<MemoryOnly> = Effect.map(Ref.make<WholePlans>(HashMap.empty()), (plans) => {
  const find = (id: string): Effect.Effect<WholePlan | undefined> =>
    Effect.map(Ref.get(plans), (all) => Option.getOrUndefined(HashMap.get(all, id)))
  return {
    keepPlan: (plan) => Ref.update(plans, HashMap.set(plan.id, { plan, outcomes: HashMap.empty() })),
    keepOutcome: (planId, write, outcome) =>
      Ref.update(
        plans,
        HashMap.modify(planId, (whole) => ({ ...whole, outcomes: HashMap.set(whole.outcomes, write, outcome) }))
      ),
    prune: Effect.flatMap(Clock.currentTimeMillis, (now) => Ref.update(plans, (all) => stillWorthKeeping(all, now))),
    plan: (id) => Effect.map(find(id), (whole) => whole?.plan),
    fillIn: (planId, stored) => Effect.map(find(planId), (whole) => (whole ? filledIn(stored, whole) : stored))
  }
})
