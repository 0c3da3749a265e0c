import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { lazily } from "../domain/lazy.ts"
import { NotConfirmed } from "../errors/ToolError.ts"
import type { Services } from "../layers/services.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { text } from "./inputs.ts"
import { pageTools } from "./page.ts"
import { Repeat } from "./writing.ts"

const program = lazily(() => import("../programs/plans/applyPlan.ts"))

const forTheModel = defineTool({
  name: "xos_apply",
  title: "Apply a plan",
  description: "Run a plan. If complete is false, call again: it resumes and repeats nothing.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
  needs: "--write",
  input: Schema.Struct({ plan_id: text(), repeat: Repeat }),
  run: ({ plan_id, repeat }) =>
    Effect.catchTag(
      Effect.flatMap(program, ({ applyPlan }) => applyPlan(plan_id, { repeat })),
      "NotConfirmed",
      // This write has its page already.
      (refusal) => (refusal.answer === "needs the page" ? new NotConfirmed({ answer: "awaits a click" }) : refusal)
    )
})

export const apply: Tool<Services> = { ...forTheModel, pageTools }
