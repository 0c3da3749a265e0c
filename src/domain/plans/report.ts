import type { Row } from "../json.ts"
import type { Plan } from "./format.ts"
import { fateOf, type History, hasHappened, type Progress, progressOf, recordOf } from "./history.ts"

const MOST_LABELS = 10

export type Counts = Readonly<Record<Progress, number>>

export const countsOf = (history: History, writes: number): Counts => {
  const counts = { applied: 0, failed: 0, unknown: 0, not_attempted: 0 }
  for (let index = 0; index < writes; index++) counts[progressOf(recordOf(history, index))]++
  return counts
}

/** To follow a count of applied writes, which alone would suggest that the rest did not happen. */
export const andUnknown = ({ unknown }: Counts): string => (unknown > 0 ? `, and ${unknown} more may be` : "")

/** Where a whole plan stands, earlier applies included. */
export const reportOf = (
  plan: Plan,
  history: History,
  failures: ReadonlyArray<Row>
): Row & Counts & { readonly complete: boolean } => {
  const counts = countsOf(history, plan.writes.length)
  const applied = plan.writes.flatMap((write, index) => {
    const record = recordOf(history, index)
    return fateOf(record) === "applied" || (hasHappened(record) && record.outcome?.id)
      ? [{ write, outcome: record.outcome }]
      : []
  })
  const labels = applied
    .filter(({ outcome, write }) => write.operation_id.endsWith(".create") && outcome?.id !== undefined)
    .toSorted((a, b) => Number(a.write.as === undefined) - Number(b.write.as === undefined))
    .slice(0, MOST_LABELS)
    .map(({ outcome, write }) => [write.as ?? outcome?.id, outcome?.label ?? write.label])
    .filter(([, label]) => label !== null)
  return {
    complete: counts.applied === plan.writes.length,
    ...counts,
    failures,
    created: Object.fromEntries(
      applied.flatMap(({ outcome, write: { as } }) => (as === undefined ? [] : [[as, outcome?.id ?? null]]))
    ),
    ...(labels.length > 0 && { labels: Object.fromEntries(labels) }),
    ...(plan.leaves?.length && { left: plan.leaves }),
    change_id: plan.id
  }
}
