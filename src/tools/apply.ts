import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Services } from "../layers/services.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { text } from "./inputs.ts"

export const apply: Tool<Services> = defineTool({
  name: "xos_apply",
  title: "Apply a plan",
  description:
    "Run a plan, stopping at the first failure. If complete is false, call again: it resumes and repeats nothing.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
  needs: "--write",
  input: Schema.Struct({ plan_id: text() }),
  run: ({ plan_id }) =>
    Effect.flatMap(
      Effect.promise(() => import("../programs/plans/applyPlan.ts")),
      ({ applyPlan }) => Effect.scoped(applyPlan(plan_id))
    )
})
