import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { describe, withoutProse } from "../domain/contract/describe.ts"
import { toolFor } from "../domain/contract/routes.ts"
import { type Row, sizeOf } from "../domain/json.ts"
import { lazily } from "../domain/lazy.ts"
import { cautionFor } from "../domain/xos/cautions.ts"
import type { Catalog } from "../layers/Catalog.ts"
import { XosConfig } from "../layers/Config.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { findOperation, text } from "./inputs.ts"

const sqlTables = lazily(() => import("../domain/sql/tables.ts"))

export const describeOperation: Tool<Catalog | XosConfig | WritePolicy> = defineTool({
  name: "xos_describe_operation",
  title: "Describe an operation",
  description: "An operation's parameters, body and response. For a list: its fields and what they refer to.",
  annotations: { readOnlyHint: true },
  narrowing: "The operator can raise --max-result-chars.",
  input: Schema.Struct({ operation_id: text("Such as purchaseOrders.list") }),
  run: Effect.fnUntraced(function* ({ operation_id }) {
    const operation = yield* findOperation(operation_id)
    const { details, id, method, module, path } = operation
    const decision = (yield* WritePolicy).decide(operation)
    const described = describe(operation)
    const caution = cautionFor(id)
    const table = (yield* sqlTables).tableNameOf(operation)
    const whole = {
      operation: {
        id,
        method,
        path,
        module,
        capability: details.capability,
        summary: details.summary,
        description: details.description,
        tool: toolFor(operation),
        allowed: decision.verdict === "allowed",
        ...(decision.verdict !== "allowed" && { why_not: decision.detail })
      },
      ...(caution && { caution }),
      ...(table && { table }),
      ...described
    }
    const { maxResultChars } = yield* XosConfig
    if (sizeOf(whole) <= maxResultChars) return whole
    const response = withoutProse(described.response)
    const terse: Row = {
      ...whole,
      response,
      truncated: "Field descriptions are left out. The operator can raise --max-result-chars."
    }
    return sizeOf(terse) <= maxResultChars ? terse : { ...terse, request_body: withoutProse(described.request_body) }
  })
})
