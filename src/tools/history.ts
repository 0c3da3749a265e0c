import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { lazily } from "../domain/lazy.ts"
import type { ReadServices } from "../layers/services.ts"
import { inNamedZone } from "../programs/read/zone.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { commaList, TimeZone, text } from "./inputs.ts"

const program = lazily(() => import("../programs/plans/historyResult.ts"))

export const history: Tool<ReadServices> = defineTool({
  name: "xos_history",
  title: "Earlier changes",
  description: "Your changes of the last 30 days, newest first, to finish or undo. With change_id, its writes too.",
  annotations: { readOnlyHint: true },
  needs: "--write",
  narrowing: "xos-mcp log at a terminal shows all of it.",
  input: Schema.Struct({
    change_id: Schema.optional(text()),
    resource: Schema.optional(commaList()),
    since: Schema.optional(text("A day, or an age: 2h, 7d")),
    time_zone: TimeZone
  }),
  run: ({ change_id: changeId, resource: resources, since, time_zone }) =>
    Effect.flatMap(program, ({ historyResult }) =>
      inNamedZone(historyResult({ changeId, resources, since }), time_zone)
    )
})
