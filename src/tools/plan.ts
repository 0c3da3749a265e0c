import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidParams } from "../errors/ToolError.ts"
import type { ReadServices } from "../layers/services.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { commaList, Id, object, Path, text } from "./inputs.ts"

const Step = Schema.Struct({
  operation_id: text("Any write, such as records.update"),
  id: Id,
  filter: Schema.optional(object("Instead of id: every matching row, as in xos_list")),
  body: Schema.optional(object()),
  shift: Schema.optional(
    Schema.Struct({
      fields: commaList("Such as starts_at,ends_at"),
      by: text("ISO 8601 duration: PT2H, -P1D"),
      time_zone: Schema.optional(text("Days keep this zone's clock time; default UTC"))
    }).annotations({ description: "With an update: moves each row's dates or times" })
  ),
  as: Schema.optional(text("Names this step's result")),
  bind: Schema.optional(object('Body fields, or id, from earlier results: {"purchase_order_id":"po.id"}')),
  path: Path
})

export const plan: Tool<ReadServices> = defineTool({
  name: "xos_plan",
  title: "Plan changes",
  description:
    "Check and freeze up to 1,000 writes, and show the first ten; changes nothing. Then call xos_apply. Use it for more than one row, or for dependent creates. Pass undo instead of steps to reverse earlier updates and deletes.",
  annotations: { readOnlyHint: true },
  needs: "--write",
  narrowing: "The plan itself is whole.",
  input: Schema.Struct({
    steps: Schema.optional(Schema.Array(Step)),
    undo: Schema.optional(text("A change_id")),
    reason: Schema.optional(text("Why, for the person who confirms"))
  }),
  run: Effect.fnUntraced(function* ({ reason, steps = [], undo }) {
    if ((undo === undefined) === (steps.length === 0))
      return yield* new InvalidParams({ message: "xos_plan takes either steps (at least one) or undo (a change_id)." })
    // Plans bring a schema validator and a calendar with them. Most runs never make one, so these load on first use.
    const { planSteps } = yield* Effect.promise(() => import("../programs/plans/planSteps.ts"))
    const { planUndo } = yield* Effect.promise(() => import("../programs/plans/planUndo.ts"))
    return yield* undo === undefined ? planSteps(steps, reason) : planUndo(undo, reason)
  })
})
