// The review page's own tools. Only hosts with MCP Apps get them, and those hosts keep them from the model.
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { lazily } from "../domain/lazy.ts"
import { PAGE_TOOLS } from "../domain/page/protocol.ts"
import type { Services } from "../layers/services.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { text } from "./inputs.ts"

const actions = lazily(() => import("../programs/page/actions.ts"))

const OnePlan = Schema.Struct({ plan_id: text() })

const open = defineTool({
  name: PAGE_TOOLS.open,
  title: "Show a plan",
  description: "For the review page: all that a plan changes, and where it stands.",
  annotations: { readOnlyHint: true },
  input: OnePlan,
  run: ({ plan_id }) => Effect.flatMap(actions, ({ openPage }) => openPage(plan_id))
})

const status = defineTool({
  name: PAGE_TOOLS.status,
  title: "Follow a plan",
  description: "For the review page: how far a plan has got.",
  annotations: { readOnlyHint: true },
  input: OnePlan,
  run: ({ plan_id }) => Effect.flatMap(actions, ({ statusForPage }) => statusForPage(plan_id))
})

const apply = defineTool({
  name: PAGE_TOOLS.apply,
  title: "Apply the plan on screen",
  description: "For the review page: the person clicked Apply.",
  annotations: { readOnlyHint: false, idempotentHint: true },
  input: Schema.Struct({ plan_id: text(), secret: text() }),
  run: ({ plan_id, secret }) =>
    Effect.flatMap(actions, ({ applyFromPage }) => applyFromPage(plan_id, Redacted.make(secret)))
})

const discard = defineTool({
  name: PAGE_TOOLS.discard,
  title: "Discard the plan on screen",
  description: "For the review page: the person clicked Discard.",
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true },
  input: OnePlan,
  run: ({ plan_id }) => Effect.flatMap(actions, ({ discardPlan }) => discardPlan(plan_id))
})

export const pageTools: ReadonlyArray<Tool<Services>> = [open, status, apply, discard]
