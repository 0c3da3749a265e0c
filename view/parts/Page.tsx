import type { JSX } from "preact"
import { useEffect, useRef } from "preact/hooks"
import type { Opened } from "../../src/domain/page/protocol.ts"
import { mayGoOn } from "../../src/domain/page/protocol.ts"
import type { Screen, Session } from "../Session.ts"
import { tallyOf } from "../tally.ts"
import type { Voice } from "../words/voice.ts"
import { foreign, useVoice } from "../words/voice.ts"
import { Cautions } from "./Cautions.tsx"
import { Decision } from "./Decision.tsx"
import { Steps } from "./Steps.tsx"

const headingOf = (plan: Opened, { count, words }: Voice): string => {
  const [{ state, undoes }, { all }] = [plan.status, tallyOf(plan)]
  if (all === 0) return undoes ? words.nothingToUndo : words.nothingToDo
  if (state === "waiting") return (undoes ? words.undoToReview : words.toReview)(count(all))
  return (undoes ? words.undoOf : words.planOf)(count(all))
}

const Header = ({ plan, takesFocus }: { readonly plan: Opened; readonly takesFocus: boolean }): JSX.Element => {
  const voice = useVoice()
  const heading = useRef<HTMLHeadingElement>(null)
  useEffect(() => (takesFocus ? heading.current?.focus() : undefined), [takesFocus])
  const { organization } = plan.review
  const { state, writes } = plan.status
  return (
    <header>
      <div>
        <p class="eyebrow">XOS{organization && <bdi> · {foreign(organization.name ?? organization.id)}</bdi>}</p>
        <h1 ref={heading} tabIndex={-1}>
          {headingOf(plan, voice)}
        </h1>
      </div>
      {writes.length > 0 && (
        <span class="pill" data-state={state}>
          {voice.words.states[state]}
        </span>
      )}
    </header>
  )
}

export const Page = ({ screen, session }: { readonly screen: Screen; readonly session: Session }): JSX.Element => {
  const { words } = useVoice()
  const { hasNoPlan, plan, problem } = screen
  // The focus follows the person from one plan to another. The first plan must not take it from their chat.
  const shown = useRef(new Set<string>()).current
  if (!plan)
    return (
      <main>
        <p role="status">{hasNoPlan ? words.noPlan : problem ? words.cannotShow : words.preparing}</p>
        {problem && <p class="detail">{foreign(problem.message)}</p>}
      </main>
    )
  shown.add(plan.status.plan_id)
  return (
    <main key={plan.status.plan_id}>
      <Header plan={plan} takesFocus={shown.size > 1} />
      <Cautions review={plan.review} isAhead={mayGoOn(plan.status.state)} />
      <Steps steps={plan.review.steps} status={plan.status} />
      <Decision plan={plan} screen={screen} session={session} />
    </main>
  )
}
