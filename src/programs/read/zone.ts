import * as Effect from "effect/Effect"
import { InvalidParams, type ToolError } from "../../errors/ToolError.ts"
import { XosConfig } from "../../layers/Config.ts"
import { CurrentCall, usedZone } from "../../layers/CurrentCall.ts"
import type { ReadServices } from "../../layers/services.ts"

/** The zone of the call's days and local times. */
export const callZone: Effect.Effect<string, ToolError, ReadServices> = Effect.gen(function* () {
  const zone = (yield* CurrentCall).timeZone ?? (yield* XosConfig).timeZone
  if (zone === undefined) return yield* new InvalidParams({ message: "This needs a zone. Give time_zone." })
  return yield* Effect.as(usedZone(zone), zone)
})
