// Where the plan stands, and what the person can do about it.
import type { JSX } from "preact"
import { useRef } from "preact/hooks"
import type { Opened } from "../../src/domain/page/protocol.ts"
import type { Screen, Session } from "../Session.ts"
import { tallyOf } from "../tally.ts"
import { foreign, useVoice } from "../words/voice.ts"
import { causeOf, Failures } from "./Failures.tsx"

interface DecisionProps {
  readonly plan: Opened
  readonly screen: Screen
  readonly session: Session
}

interface Choice {
  readonly text: string
  readonly act: () => Promise<void>
  readonly isMain?: boolean
}

export const Decision = ({ plan, screen: { busy, problem }, session }: DecisionProps): JSX.Element => {
  const { count, words } = useVoice()
  const status = useRef<HTMLParagraphElement>(null)
  const { counts, state, undoes, undone_by } = plan.status
  const { all, applied } = tallyOf(plan)
  const isRunning = state === "applying"
  const hasBegun = counts.applied + counts.unknown > 0
  const mayApply = all > 0 && (state === "waiting" || state === "unfinished")
  const left = count(all - applied)
  const isPartial = hasBegun && state !== "applied" && undone_by === undefined

  const choices: ReadonlyArray<Choice | false> = [
    undoes !== undefined && { text: words.back, act: () => session.show(undoes) },
    undone_by !== undefined && { text: words.seeUndo, act: () => session.show(undone_by) },
    hasBegun && undoes === undefined && state !== "undone" && { text: words.undo, act: () => session.undo() },
    mayApply && { text: hasBegun ? words.discardRest : words.discard, act: () => session.discard() },
    mayApply && {
      text: hasBegun ? words.applyRest(left) : undoes ? words.applyUndo : words.apply(left),
      act: () => session.apply(),
      isMain: true
    }
  ]
  // The button goes when it is pressed, and the focus must not go with it.
  const choose = (act: Choice["act"]): void => {
    status.current?.focus()
    void act()
  }
  const tally = words.appliedOf(count(applied), count(all))

  return (
    <footer>
      {!isRunning && undone_by === undefined && <Failures plan={plan} problem={problem} />}
      {problem && problem.failures.length === 0 && (
        <div class="caution danger" role="alert">
          <strong>{causeOf(problem.code, words)}</strong>
          {problem.code !== "not_confirmed" && <p class="detail">{foreign(problem.message)}</p>}
        </div>
      )}
      <div class="decision" data-state={busy ?? state}>
        <p ref={status} role="status" tabIndex={-1}>
          {busy ? words.busy[busy] : all > 0 && words.outcomes[state]}
          {!busy && !isRunning && isPartial && <strong> {tally}.</strong>}
        </p>
        {isRunning && (
          <label class="running">
            <progress max={all} value={applied} />
            {tally}
          </label>
        )}
        {!busy && !isRunning && (
          <div class="buttons">
            {choices
              .filter((choice) => choice !== false)
              .map(({ act, isMain, text }) => (
                <button key={text} type="button" class={isMain ? "main" : undefined} onClick={() => choose(act)}>
                  {text}
                </button>
              ))}
          </div>
        )}
      </div>
    </footer>
  )
}
