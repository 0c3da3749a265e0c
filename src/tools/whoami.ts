import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Catalog } from "../layers/Catalog.ts"
import type { Reader } from "../layers/Reader.ts"
import { WriteCount } from "../layers/WriteCount.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { identity } from "../programs/read/identity.ts"
import { defineTool, type Tool } from "./defineTool.ts"

export const whoami: Tool<Catalog | WritePolicy | WriteCount | Reader> = defineTool({
  name: "xos_whoami",
  title: "Who am I",
  description: "The person and organization that the API key acts for, and what this server allows.",
  annotations: { readOnlyHint: true },
  input: Schema.Struct({}),
  run: Effect.fnUntraced(function* () {
    const { permissions, scope } = yield* WritePolicy
    const contract = yield* (yield* Catalog).contract
    const { writeFault } = scope(contract)
    return {
      ...(yield* identity(contract)),
      access: {
        read_only: permissions.write.length === 0,
        write: permissions.write,
        allow_delete: permissions.allowDelete && permissions.write.length > 0,
        deny: permissions.deny,
        confirm: permissions.confirm,
        writes_left: (yield* (yield* WriteCount).left) ?? null,
        ...(writeFault !== undefined && { problem: writeFault })
      }
    }
  })
})
