// What the tools that write have in common.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { lazily } from "../domain/lazy.ts"
import type * as Program from "../programs/write/single.ts"

export const Repeat: Schema.optional<typeof Schema.Boolean> = Schema.optional(
  Schema.Boolean.annotations({ description: "Overrides possible_repeat" })
)

const program = lazily(() => import("../programs/write/single.ts"))

export const singleWrite: typeof Program.singleWrite = (operation, given) =>
  Effect.flatMap(program, (loaded) => loaded.singleWrite(operation, given))
