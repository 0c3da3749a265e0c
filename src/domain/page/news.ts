import type { PlanState, PlanStatus } from "./status.ts"

const NEWS: Readonly<Record<PlanState, string>> = {
  waiting: "is on the person's screen and has not been applied. Do not plan it again.",
  applying: "is being applied; xos_history says how far it has got. Do not plan or apply this change again.",
  unfinished: "was started and is not finished. xos_history has the details. Do not plan again what is applied.",
  applied: "has been applied in full. Do not plan or apply this change again.",
  discarded: "was discarded by the person and cannot be applied. Do not plan it again unless they ask.",
  expired: "has expired and cannot be applied.",
  "partly undone": "was applied and then partly undone. xos_history has the details. Do not plan it again.",
  undone: "was applied and then undone. Do not plan it again unless the person asks."
}

/** What the model is told of a plan that the person dealt with on the page. It holds no text from any row. */
export const newsOf = ({ counts, plan_id, state, undoes, undone_by, writes }: PlanStatus): string =>
  [
    `XOS plan ${plan_id}${undoes ? `, the undo of ${undoes},` : ""} ${NEWS[state]}`,
    undone_by !== undefined && `Its undo is ${undone_by}.`,
    // A running count would be out of date by the time that the model read it.
    undone_by === undefined &&
      state !== "applying" &&
      `Writes: ${counts.applied} of ${writes.length} applied, ${counts.failed} failed, ${counts.unknown} unknown.`
  ]
    .filter((sentence) => sentence !== false)
    .join(" ")
