import * as Effect from "effect/Effect"
import type { Row } from "../../domain/json.ts"
import { Drafts, type Target, tooManyWrites } from "../../domain/plans/Drafts.ts"
import { MOST_WRITES, parseStep, type Step, type StepArguments } from "../../domain/plans/steps.ts"
import { counted } from "../../domain/text.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { CurrentCall, inZone, note } from "../../layers/CurrentCall.ts"
import type { ReadServices } from "../../layers/services.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { callZone } from "../read/zone.ts"
import { type About, freeze } from "./freeze.ts"
import { inStep } from "./inStep.ts"
import { targetsOf } from "./targets.ts"

/** The policy is asked about every step before any body is looked at. */
const parseSteps = Effect.fnUntraced(function* (given: ReadonlyArray<StepArguments>) {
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
    const parsed = yield* inStep(at + 1, parseStep(operation, step, at + 1, named))
    if (parsed.as !== undefined) named.set(parsed.as, parsed)
    steps.push(parsed)
  }
  return steps
})

const draftStep = Effect.fnUntraced(function* (drafts: Drafts, step: Step, targets: ReadonlyArray<Target>) {
  // Hours are as long in one zone as in another.
  const zone = step.shift?.needsZone ? yield* inZone(callZone, step.timeZone) : "UTC"
  const skipped = (yield* Effect.forEach(targets, (target) => drafts.add(step, target, zone))).filter((added) => !added)
  if (targets.length === 0) yield* note(`Step ${step.number}: the filter matches no rows.`)
  if (skipped.length > 0)
    yield* note(`Step ${step.number}: ${counted(skipped.length, "row")} with only nulls to shift left alone.`)
})

/** Checks every step, reads its rows, and freezes absolute values. Sends no write. */
export const planSteps = Effect.fn("planSteps")(function* (
  given: ReadonlyArray<StepArguments>,
  about: Pick<About, "reason" | "on_failure" | "repeat">
): Effect.fn.Return<Row, ToolError, ReadServices> {
  const steps = yield* parseSteps(given)
  const targets = yield* targetsOf(steps)
  const drafts = new Drafts()
  for (const step of steps) yield* inStep(step.number, draftStep(drafts, step, targets.get(step) ?? []))

  const call = yield* CurrentCall
  const time_zone = call.timeZone ?? (yield* call.remarks).time_zone
  const selections = steps.flatMap(({ archived, filter, number, timeZone }) =>
    filter ? [{ step: number, filter, archived, time_zone: timeZone ?? time_zone }] : []
  )
  return yield* freeze(drafts.writes, { ...about, time_zone, selections })
})
