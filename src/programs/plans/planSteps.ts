import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { requiredFieldsOf } from "../../domain/contract/body.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import { groupBy, type Row } from "../../domain/json.ts"
import { Drafts, tooManyWrites } from "../../domain/plans/Drafts.ts"
import { BLIND } from "../../domain/plans/findings.ts"
import type { StepCriteria } from "../../domain/plans/format.ts"
import { refuseFaults } from "../../domain/plans/grid.ts"
import { checkOwnZone } from "../../domain/plans/shift.ts"
import { MOST_WRITES, parseStep, type Step, type StepArguments } from "../../domain/plans/steps.ts"
import { counted } from "../../domain/text.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { CurrentCall, note } from "../../layers/CurrentCall.ts"
import type { ReadServices } from "../../layers/services.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { callZone, inNamedZone, knownZone } from "../read/zone.ts"
import { noteAftermath } from "./aftermath.ts"
import { noteChildren } from "./children.ts"
import type { Choice, Chosen } from "./chosen.ts"
import { type About, freeze } from "./freeze.ts"
import { inStep } from "./inStep.ts"
import { noteOwnOrders, withLines } from "./orderLines.ts"
import { type Unfound, unfoundReferences } from "./referenced.ts"
import { choicesOf } from "./targets.ts"

/** Where XOS requires a reason and the step gives none, the plan's is meant. */
const withReason = (operation: Operation, step: StepArguments, reason: string | undefined): StepArguments =>
  reason &&
  requiredFieldsOf(operation).includes("reason") &&
  !/reason/i.test(`${step.sql} ${step.table}`) &&
  !step.bind?.reason
    ? { ...step, body: { reason, ...step.body } }
    : step

/** The policy is asked about every step before any body is looked at. */
const parseSteps = Effect.fnUntraced(function* (given: ReadonlyArray<StepArguments>, reason: string | undefined) {
  if (given.length > MOST_WRITES) return yield* inStep(MOST_WRITES + 1, tooManyWrites())
  const [contract, { authorise }] = [yield* (yield* Catalog).contract, yield* WritePolicy]
  const authorised = yield* Effect.forEach(given, (step, at) =>
    Effect.zip(
      inStep(at + 1, Effect.flatMap(contract.findOperation(step.operation_id), authorise)),
      Effect.succeed(step)
    )
  )
  const named = new Map<string, Step>()
  const steps: Array<Step> = []
  for (const [at, [{ operation }, step]] of authorised.entries()) {
    const parsed = yield* inStep(at + 1, parseStep(operation, withReason(operation, step, reason), at + 1, named))
    if (parsed.as !== undefined) named.set(parsed.as, parsed)
    steps.push(parsed)
  }
  return steps
})

/** Drafts the step's writes. In a sheet or a query it goes on past a fault, to tell them all at once. */
const draftStep = Effect.fnUntraced(function* (
  drafts: Drafts,
  step: Step,
  choice: Choice,
  unfound: ReadonlyMap<Chosen, ReadonlyArray<Unfound>>
) {
  // Hours are as long in one zone as in another.
  const zone = step.shift?.needsZone ? yield* inNamedZone(callZone, step.timeZone) : "UTC"
  if (step.shift?.needsZone && (step.timeZone ?? (yield* CurrentCall).timeZone) === undefined)
    for (const { seen } of choice.chosen) if (seen?._tag === "Row") yield* checkOwnZone(step.shift, seen.row, zone)
  const faults = [...choice.faults]
  const withBadCells = new Set(faults.map(({ number }) => number))
  let skipped = 0
  for (const one of choice.chosen) {
    let { body } = one
    for (const { meant, within } of unfound.get(one) ?? []) {
      const header = one.line?.columns.find(({ field }) => field.name === within)?.header
      if (Either.isLeft(meant) && one.line) faults.push({ ...one.line, header, message: meant.left.message })
      else body = { ...body, [within]: yield* meant }
    }
    if (one.line && withBadCells.has(one.line.number)) continue
    const added = drafts.add(step, { ...one, body, seen: one.seen ?? BLIND }, zone)
    if (Either.isLeft(added) && one.line) faults.push({ ...one.line, message: added.left.message })
    else if (!(yield* added)) skipped += 1
    if (drafts.isOverLimit) return yield* tooManyWrites()
  }
  yield* refuseFaults(faults)
  const blank = step.shift ? "only nulls to shift" : "nothing to set"
  if (choice.chosen.length === 0)
    yield* note(`Step ${step.number}: ${step.filter ? "the filter matches" : "the query gives"} no rows.`)
  if (skipped > 0) yield* note(`Step ${step.number}: ${counted(skipped, "row")} with ${blank} left alone.`)
})

/** How the steps chose their rows, each with the zone that it was read in, if any step used one. */
const selectionsOf = Effect.fnUntraced(function* (choices: ReadonlyMap<Step, Choice>, usedZone: string | undefined) {
  const selecting = [...choices].filter(([{ filter }, { question }]) => filter ?? question)
  const needsDefault = usedZone !== undefined && selecting.some(([{ timeZone }]) => timeZone === undefined)
  const byDefault = needsDefault ? yield* knownZone : undefined
  return selecting.map(
    ([{ archived, filter, number, timeZone }, { question }]): StepCriteria => ({
      step: number,
      filter,
      question,
      archived,
      time_zone: timeZone ?? byDefault
    })
  )
})

/** Checks every step, reads its rows, and freezes absolute values. Sends no write. */
export const planSteps = Effect.fn("planSteps")(function* (
  given: ReadonlyArray<StepArguments>,
  about: Pick<About, "reason" | "on_failure" | "repeat">
): Effect.fn.Return<Row, ToolError, ReadServices> {
  const choices = yield* choicesOf(yield* parseSteps(given, about.reason))
  const chosen = [...choices.values()].flatMap((choice) => choice.chosen)
  const unfound = groupBy(yield* unfoundReferences(chosen), ({ one }) => one)
  const drafts = new Drafts()
  for (const [step, choice] of choices) yield* inStep(step.number, draftStep(drafts, step, choice, unfound))
  const [writes] = yield* Effect.all(
    [withLines(drafts.writes), noteAftermath(drafts.writes), noteChildren(drafts.writes), noteOwnOrders(drafts.writes)],
    { concurrency: "unbounded" }
  )

  const call = yield* CurrentCall
  const time_zone = call.timeZone ?? (yield* call.remarks).time_zone
  return yield* freeze(writes, { ...about, time_zone, selections: yield* selectionsOf(choices, time_zone) })
})
