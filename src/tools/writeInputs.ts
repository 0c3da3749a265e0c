import * as Schema from "effect/Schema"

export const Repeat: Schema.optional<typeof Schema.Boolean> = Schema.optional(
  Schema.Boolean.annotations({ description: "Overrides possible_repeat" })
)
