import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Catalog } from "../layers/Catalog.ts"
import { XosConfig } from "../layers/Config.ts"
import { identity } from "../layers/reading/identity.ts"
import type { Road } from "../layers/reading/read.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { Writer } from "../layers/Writer.ts"
import { defineTool, type Tool } from "./defineTool.ts"

export const whoami: Tool<Catalog | XosConfig | Writer | Road> = defineTool({
  name: "xos_whoami",
  description: "The person and organization that the API key acts for, and what this server allows.",
  annotations: { readOnlyHint: true },
  input: Schema.Struct({}),
  run: Effect.fnUntraced(function* () {
    const [config, policy, { allowance }] = yield* Effect.all([XosConfig, WritePolicy, Writer])
    const contract = yield* (yield* Catalog).contract
    const { writeFault } = policy.scope(contract)
    return {
      ...(yield* identity(contract)),
      access: {
        read_only: config.write.length === 0,
        write: config.write,
        allow_delete: config.allowDelete && config.write.length > 0,
        deny: config.deny,
        confirm: config.confirm,
        writes_left: allowance.left() ?? null,
        ...(writeFault !== undefined && { problem: writeFault })
      }
    }
  })
})
