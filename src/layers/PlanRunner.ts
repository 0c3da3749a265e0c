import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Row } from "../domain/json.ts"
import type { StepArguments } from "../domain/plans/steps.ts"
import type { ToolError } from "../errors/ToolError.ts"
import { Catalog } from "./Catalog.ts"
import { XosConfig } from "./Config.ts"
import { Journal } from "./Journal.ts"
import { Pager } from "./Pager.ts"
import type { Road } from "./reading/read.ts"
import { WritePolicy } from "./WritePolicy.ts"
import { Writer } from "./Writer.ts"
import { XosApi } from "./XosApi.ts"

type Needs = XosConfig | Catalog | Journal | Pager | Writer | Road

export class PlanRunner extends Context.Tag("xos-mcp/PlanRunner")<
  PlanRunner,
  {
    readonly plan: (steps: ReadonlyArray<StepArguments>, reason: string | undefined) => Effect.Effect<Row, ToolError>
    readonly planUndo: (changeId: string, reason: string | undefined) => Effect.Effect<Row, ToolError>
    readonly apply: (planId: string) => Effect.Effect<Row, ToolError>
  }
>() {
  static readonly layer: Layer.Layer<PlanRunner, never, Needs> = Layer.effect(
    this,
    Effect.map(Effect.context<Needs>(), (context) => {
      const services = Context.pick(XosConfig, Journal, Pager, Writer, WritePolicy, XosApi)(context)
      const { contract } = Context.get(context, Catalog)
      // Plans bring a schema validator and a calendar with them. Most runs never make one, so these load on first use.
      return PlanRunner.of({
        plan: Effect.fnUntraced(function* (steps, reason) {
          const { planSteps } = yield* Effect.promise(() => import("./plans/planSteps.ts"))
          return yield* planSteps(yield* contract, steps, reason)
        }, Effect.provide(services)),
        planUndo: Effect.fnUntraced(function* (changeId, reason) {
          const { planUndo } = yield* Effect.promise(() => import("./plans/planUndo.ts"))
          return yield* planUndo(yield* contract, changeId, reason)
        }, Effect.provide(services)),
        apply: Effect.fnUntraced(function* (planId) {
          const { applyPlan } = yield* Effect.promise(() => import("./plans/applyPlan.ts"))
          return yield* Effect.scoped(applyPlan(yield* contract, planId))
        }, Effect.provide(services))
      })
    })
  )
}
