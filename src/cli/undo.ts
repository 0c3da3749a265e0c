import { constants } from "node:os"
import * as Effect from "effect/Effect"
import { refuse } from "../domain/checked.ts"
import { asArray, asRow, asText, type Row } from "../domain/json.ts"
import type { Sampling } from "../domain/review/values.ts"
import { forTerminal } from "../domain/review/words.ts"
import { withoutKey } from "../domain/settings/connection.ts"
import { counted, quote } from "../domain/text.ts"
import { EFFECTS } from "../domain/xos/effects.ts"
import type { ToolError } from "../errors/ToolError.ts"
import { XosConfig } from "../layers/Config.ts"
import { Credential } from "../layers/Credential.ts"
import { asCall, type Client, CurrentCall, NO_CLIENT } from "../layers/CurrentCall.ts"
import type { Services } from "../layers/services.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { applyPlan } from "../programs/plans/applyPlan.ts"
import { planUndo } from "../programs/plans/planUndo.ts"
import { reviewOfPlan } from "../programs/review/review.ts"
import type { CommandLine } from "./commandLine.ts"
import { isAtTerminal, print, type Report, saysYes, tell } from "./print.ts"
import { nextSignal } from "./signals.ts"

const AT_A_TERMINAL: Sampling = { upTo: 20, otherwise: 5 }
const ROWS_NAMED = 20
const PROGRESS_EVERY = 100
const MOST_IDLE_ROUNDS = 5

/** Its person has said yes by the time that anything is applied. */
const TERMINAL: Client = {
  ...NO_CLIENT,
  clientName: "xos-mcp undo",
  ask: () => Effect.succeed("yes"),
  progress: (done, total) => (done % PROGRESS_EVERY === 0 && done !== total ? tell(`${done} of ${total}`) : Effect.void)
}

/** Why nothing is to be changed; undefined after a yes. */
const whyNot = Effect.fnUntraced(function* (flags: CommandLine["flags"]) {
  const { confirm } = (yield* WritePolicy).permissions
  if (flags.has("yes") && !confirm) return undefined
  if (isAtTerminal()) return (yield* saysYes("Undo it?")) ? undefined : "The answer was not yes."
  return confirm
    ? "--confirm needs a person's yes at a terminal, and --yes does not stand in for one."
    : "There is no terminal to ask at. To go ahead without being asked, pass --yes."
})

/** No client is waiting to give up, so the work may take as long as it needs. */
const unhurried = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  asCall(
    Effect.flatMap(CurrentCall, ({ offTheClock }) => offTheClock(work)),
    TERMINAL
  )

/** Applies again after each pause, for as long as that gets anywhere. A failed write ends it. */
const applyWhole = (planId: string, appliedBefore = 0, idleRounds = 0): Effect.Effect<Row, ToolError, Services> =>
  unhurried(applyPlan(planId)).pipe(
    Effect.flatMap((report) => {
      const idle = report.applied === appliedBefore ? idleRounds + 1 : 0
      if (report.complete || idle >= MOST_IDLE_ROUNDS) return Effect.succeed(report)
      return Effect.delay(
        Effect.suspend(() => applyWhole(planId, Number(report.applied), idle)),
        `${2 ** idle} seconds`
      )
    }),
    Effect.catchTag("PlanFailed", ({ report }) => Effect.succeed(report))
  )

const someOf = (lines: ReadonlyArray<string>): ReadonlyArray<string> =>
  lines.length > ROWS_NAMED ? [...lines.slice(0, ROWS_NAMED), `And ${lines.length - ROWS_NAMED} more.`] : lines

const leftAlone = ({ changed_by, id, label, why }: Row): string =>
  `Left alone: ${quote(label ?? id)}, ${why}${changed_by ? ` by ${quote(changed_by)}` : ""}.`

const failed = ({ detail, id, label }: Row): string => `Failed: ${quote(label ?? id)}. ${asText(detail)}`

/** A notice that was sent stays sent. That is said, but it is no failure of the undo. */
const isSideEffect = ({ why }: Row): boolean => EFFECTS.some(({ text }) => text === why)

const ending = (status: number, ...lines: ReadonlyArray<string>): Report => ({ json: undefined, lines, status })

const showAndApply = Effect.fnUntraced(function* (
  changeId: string | undefined,
  flags: CommandLine["flags"]
): Effect.fn.Return<Report, ToolError, Services | Credential> {
  if (changeId === undefined) return yield* refuse("undo takes the id of a change. xos-mcp log lists them.")
  const [{ locale }, { apiKey }] = [yield* XosConfig, yield* Credential]
  const plan = yield* unhurried(planUndo(changeId.trim(), {}))
  const planId = asText(plan.plan_id)
  const review = yield* unhurried(reviewOfPlan(planId, AT_A_TERMINAL))
  const conflicts = asArray(plan.conflicts).map(asRow)
  const isWhole = conflicts.length === 0 && asArray(plan.irreversible).map(asRow).every(isSideEffect)
  const notes = [...review.notes, ...someOf(conflicts.map(leftAlone)), ...asArray(plan.notes).map(asText)]
  if (review.writes === 0)
    return ending(isWhole ? 0 : 1, ...notes, isWhole ? "Nothing is left to undo." : "Nothing can be undone.")

  yield* print(forTerminal({ ...review, notes }, locale).map((line) => withoutKey(apiKey, line)))
  const refusal = yield* whyNot(flags)
  if (refusal !== undefined) return ending(1, "", `Nothing was changed. ${refusal}`)

  const report = yield* applyWhole(planId)
  if (!report.complete) {
    const reached = `${report.applied} of ${counted(review.writes, "write")} applied, as ${planId}.`
    const failures = someOf(asArray(report.failures).map(asRow).map(failed))
    return ending(1, "", ...failures, `Not finished: ${reached} Run the command again for the rest.`)
  }
  const done = `${counted(review.writes, "write")} applied, as ${planId}.`
  return isWhole ? ending(0, "", `Undone: ${done}`) : ending(1, "", `Undone in part: ${done} The rest is listed above.`)
})

const stopped: Effect.Effect<Report> = Effect.gen(function* () {
  const signal = yield* nextSignal("SIGINT", "SIGTERM", "SIGHUP")
  yield* tell("stopping, once the writes that have left are journalled. Ctrl-C again quits at once.")
  return ending(128 + constants.signals[signal], "", "Stopped. Run the command again for what is left.")
})

/**
 * Shows the reverse of a change, and applies it after a yes. The status is 0 only if every write is reversed. A signal
 * interrupts the work, which sends nothing more, journals what has left and gives back its locks.
 */
export const undo = (
  changeId: string | undefined,
  flags: CommandLine["flags"]
): Effect.Effect<Report, ToolError, Services | Credential> => Effect.raceFirst(showAndApply(changeId, flags), stopped)
