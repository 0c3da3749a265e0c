import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { lazily } from "../domain/lazy.ts"
import { InvalidParams } from "../errors/ToolError.ts"
import type { ReadServices } from "../layers/services.ts"
import { inNamedZone } from "../programs/read/zone.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { TimeZone, text } from "./inputs.ts"
import { Step } from "./planStep.ts"
import { Repeat } from "./writing.ts"

// Plans bring a schema validator and a calendar with them. Most runs never make one, so these load on first use.
const forSteps = lazily(() => import("../programs/plans/planSteps.ts"))
const forUndo = lazily(() => import("../programs/plans/planUndo.ts"))

export const plan: Tool<ReadServices> = defineTool({
  name: "xos_plan",
  title: "Plan changes",
  description:
    "Check and freeze up to 1,000 writes, and show the first ten; changes nothing. Then call xos_apply. Use it for more than one row, or for dependent creates. Pass undo instead of steps to reverse a change.",
  annotations: { readOnlyHint: true },
  needs: "--write",
  opensPage: true,
  narrowing: "The plan itself is whole.",
  input: Schema.Struct({
    steps: Schema.optional(Schema.Array(Step)),
    undo: Schema.optional(text("A change_id")),
    reason: Schema.optional(text("Why, for the person who confirms")),
    on_failure: Schema.optional(Schema.Literal("stop", "continue")),
    time_zone: TimeZone,
    repeat: Repeat
  }),
  run: Effect.fnUntraced(function* ({ steps = [], time_zone, undo, ...about }) {
    if ((undo === undefined) === (steps.length === 0))
      return yield* new InvalidParams({ message: "xos_plan takes either steps (at least one) or undo (a change_id)." })
    const planning =
      undo === undefined ? (yield* forSteps).planSteps(steps, about) : (yield* forUndo).planUndo(undo, about)
    return yield* inNamedZone(planning, time_zone)
  })
})
