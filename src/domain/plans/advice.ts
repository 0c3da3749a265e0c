// What a refused repeat is told: what happened to the earlier change, and how to finish it.
import { quote } from "../text.ts"
import { hasHappened, hasStuckWrite, recordOf, recordsOf } from "./history.ts"
import { isPlanId } from "./ids.ts"
import type { Repeat } from "./repeats.ts"
import { andUnknown, countsOf } from "./report.ts"

const OVERRIDE = "If it really is to be done again, pass repeat: true."
const IN_DOUBT = "That write is in doubt: it may stand, and no key protects it. Look for it in XOS."

const adviceOnSingle = ({ change: { history }, of }: Repeat): string => {
  if (of === "a write in doubt") return `${IN_DOUBT} If it is not there, pass repeat: true.`
  const { intent, outcome } = recordOf(history, 0)
  if (of === "a write that happened")
    return `That write happened${outcome?.id ? ` (row ${outcome.id})` : ""}, though its result may not have reached you. ${OVERRIDE}`
  const finish = intent
    ? `To finish it, repeat that call with idempotency_key ${quote(intent.idempotency_key, 300)}: XOS then does it only if it has not yet.`
    : "Wait for its result."
  return `That write is still running, or its answer was lost. ${finish} ${OVERRIDE}`
}

const adviceOnPlan = ({ change: { history, id, planned, state }, of }: Repeat): string => {
  // A write that XOS stored in part has happened too.
  const applied = recordsOf(history).filter(([, record]) => hasHappened(record)).length
  if (applied === planned.length)
    return `All of its writes are applied. If this call has others besides, ask for only those. ${OVERRIDE}`
  const progress = `${applied} of its ${planned.length} writes are applied${andUnknown(countsOf(history, planned.length))}.`
  if (of === "a write in doubt") {
    // `repeat` on a new plan would send again the writes that did happen, too. On the old plan it does not.
    const finish =
      state === "going"
        ? `send it and the rest with xos_apply {"plan_id": "${id}", "repeat": true}`
        : "ask for only what is missing, with repeat: true"
    return `${progress} ${IN_DOUBT} If it is not there, ${finish}. If it is, plan only what is left.`
  }
  const resume = `xos_apply {"plan_id": "${id}"}, which repeats nothing`
  const canBeMended = `One of them failed. If that can be mended, finish it with ${resume}; or plan`
  const finish = state !== "going" ? "Plan" : hasStuckWrite(history) ? canBeMended : `Finish it with ${resume}; or plan`
  return `${progress} ${finish} only what is left, or reverse it with xos_plan {"undo": "${id}"}. ${OVERRIDE}`
}

export const adviceOn = (repeat: Repeat): string =>
  isPlanId(repeat.change.id) ? adviceOnPlan(repeat) : adviceOnSingle(repeat)
