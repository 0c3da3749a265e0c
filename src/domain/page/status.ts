// Where a plan stands, for the review page and for the model that made the plan.
import type { Plan } from "../plans/format.ts"
import { type History, type Progress, progressOf, recordOf } from "../plans/history.ts"
import { type Counts, countsOf } from "../plans/report.ts"

export type PlanState =
  "waiting" | "applying" | "unfinished" | "applied" | "discarded" | "expired" | "partly undone" | "undone"

export interface WriteStatus {
  readonly progress: Progress
  readonly error?: string | undefined
  readonly status?: number | undefined
}

export interface PlanStatus {
  readonly plan_id: string
  readonly state: PlanState
  readonly counts: Counts
  /** By position in the plan. */
  readonly writes: ReadonlyArray<WriteStatus>
  readonly undoes: string | undefined
  readonly undone_by: string | undefined
}

/** What the journal knows of a plan besides its entries. */
export interface Marks {
  readonly isLocked: boolean
  readonly isDiscarded: boolean
  /** The latest undo that has begun, and has not itself been undone. */
  readonly undo: { readonly id: string; readonly isWhole: boolean } | undefined
}

const stateOf = (plan: Plan, counts: Counts, { isDiscarded, isLocked, undo }: Marks, now: number): PlanState => {
  const total = plan.writes.length
  if (undo) return undo.isWhole ? "undone" : "partly undone"
  if (total > 0 && counts.applied === total) return "applied"
  if (isDiscarded) return "discarded"
  if (isLocked) return "applying"
  if (Date.parse(plan.expires_at) <= now) return "expired"
  return counts.not_attempted === total ? "waiting" : "unfinished"
}

export const statusOf = (plan: Plan, history: History, marks: Marks, now: number): PlanStatus => {
  const counts = countsOf(history, plan.writes.length)
  return {
    plan_id: plan.id,
    state: stateOf(plan, counts, marks, now),
    counts,
    writes: plan.writes.map((_, index) => {
      const record = recordOf(history, index)
      return { progress: progressOf(record), error: record.outcome?.error, status: record.outcome?.status }
    }),
    undoes: plan.undoes,
    undone_by: marks.undo?.id
  }
}
