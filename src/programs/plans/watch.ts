// Reading a planned write's row when its turn comes: it must be unchanged, and still one that the step was meant for.
import type * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Operation } from "../../domain/contract/Contract.ts"
import { keyOf } from "../../domain/contract/shapes.ts"
import { pick } from "../../domain/json.ts"
import { lastingEffectsOf } from "../../domain/plans/draft.ts"
import { hasMoved, type Observation } from "../../domain/plans/findings.ts"
import type { Plan, StepCriteria, Write } from "../../domain/plans/format.ts"
import type { History } from "../../domain/plans/history.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import { isBulkUpdate, kindOf, rowKeyOf, targetIdOf } from "../../domain/plans/rows.ts"
import { canonicalKey } from "../../domain/values.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { CurrentCall, unremarked } from "../../layers/CurrentCall.ts"
import type { ReadServices } from "../../layers/services.ts"
import { observe } from "../write/observe.ts"
import type { AnswersNow } from "./answers.ts"
import { addedUnder } from "./children.ts"
import { haveLinesChanged, LINES_CHANGED } from "./orderLines.ts"
import { rowsChosenBy } from "./targets.ts"

const LEFT_THE_FILTER = "The row no longer meets the step's filter."

const idOf = (operation: Operation, { path }: Write): string => canonicalKey(targetIdOf(operation, path) ?? "")

/** Only an undo's deletes are of rows that should have no children but the change's own. */
const addedSinceUndoWasPlanned = (
  plan: Plan,
  step: Arr.NonEmptyReadonlyArray<Proposed>
): Effect.Effect<ReadonlyMap<string, string>, ToolError, ReadServices> => {
  const [{ operation }] = step
  if (plan.undoes === undefined || kindOf(operation) !== "delete") return Effect.succeed(new Map())
  const parents = new Map(step.map(({ write }) => [idOf(operation, write), write.before ?? {}]))
  return addedUnder(operation, parents, new Set(plan.writes.flatMap(({ path }) => Object.values(path))))
}

/** Why a write no longer follows from its step's query, if it does not. */
export const whyStale = ({ answer }: Write, now: AnswersNow): string | undefined =>
  answer === undefined || !now || now.has(answer)
    ? undefined
    : "The step's query no longer gives this row with these values: something that it read has changed. Plan the rest again."

/** The keys of the rows that the filter chooses now. One whose values fit no row any more chooses none. */
const chosenNow = Effect.fnUntraced(function* (operation: Operation, { path }: Write, selection: StepCriteria) {
  const parent = pick(path, operation.sibling("list", "GET")?.pathNames ?? [])
  const call = yield* CurrentCall
  const keys = yield* rowsChosenBy(operation, { ...selection, path: parent }).pipe(
    Stream.map((chosen) => rowKeyOf(operation, chosen.path)),
    Stream.runCollect,
    // What was said of the filter's values was said when the plan was made.
    Effect.provideService(CurrentCall, unremarked(call, selection.time_zone)),
    Effect.catchTag("InvalidParams", () => Effect.succeed([]))
  )
  return new Set(keys)
})

/** Adds to a reading why the write is no longer meant for that row, if it is not. */
export type Watch = (write: Write, seen: Observation) => Effect.Effect<Observation, ToolError, ReadServices>

/**
 * A row that nobody touched can leave a filter only through a row that it refers to, or by an edit that leaves its
 * version still. So a first step's filter is run once more, and any step's for each row that has changed.
 */
export const watchFor = Effect.fnUntraced(function* (
  plan: Plan,
  history: History,
  step: Arr.NonEmptyReadonlyArray<Proposed>,
  answers: AnswersNow
): Effect.fn.Return<Watch, ToolError, ReadServices> {
  const [{ operation, write: first }] = step
  const added = yield* addedSinceUndoWasPlanned(plan, step)
  const selection = plan.selections?.find(({ step }) => step === first.step)
  const isFirstStep = plan.writes[0]?.step === first.step
  const chosen = selection?.filter && isFirstStep ? yield* chosenNow(operation, first, selection) : undefined

  const isStillChosen = Effect.fnUntraced(function* (write: Write, isTouched: boolean) {
    const key = rowKeyOf(operation, write.path)
    if (!selection || !isTouched) return chosen?.has(key) ?? true
    if (!selection.filter) return selection.question !== undefined
    const filter = { $and: [selection.filter, { [keyOf(operation) ?? "id"]: targetIdOf(operation, write.path) }] }
    return (yield* chosenNow(operation, write, { ...selection, filter })).has(key)
  })

  const watch: Watch = Effect.fnUntraced(function* (write, seen) {
    if (seen._tag !== "Row" || isBulkUpdate(operation)) return seen
    const isTouched = hasMoved(write, seen)
    const [unannounced] = isTouched
      ? lastingEffectsOf(operation, write.body, seen.row).filter((effect) => !write.effects?.includes(effect))
      : []
    if (unannounced)
      return {
        ...seen,
        objection: `The row has changed so that the write would do more than the plan said. ${unannounced}`
      }
    const gained = added.get(idOf(operation, write))
    if (gained) return { ...seen, objection: `The row is not deleted, as ${gained}.` }
    const stale = whyStale(write, answers)
    if (stale) return { ...seen, objection: stale }
    if (yield* haveLinesChanged(plan, history, operation, write)) return { ...seen, objection: LINES_CHANGED }
    if (!(yield* isStillChosen(write, isTouched))) return { ...seen, objection: LEFT_THE_FILTER }
    if (!isTouched || !selection?.filter) return seen
    // Running the filter took requests, and the row's own reading must be the last before its write.
    const again = yield* observe({ operation, write })
    return again._tag === "Row" && hasMoved(seen, again) ? yield* watch(write, again) : again
  })
  return watch
})
