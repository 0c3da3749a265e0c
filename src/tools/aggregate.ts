import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ReadServices } from "../layers/services.ts"
import { totalsResult } from "../programs/read/totals.ts"
import { inNamedZone } from "../programs/read/zone.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { Archived, commaList, findStandard, object, Path, TimeZone, text, wholeNumber } from "./inputs.ts"

const DEFAULT_GROUPS = 50

export const aggregate: Tool<ReadServices> = defineTool({
  name: "xos_aggregate",
  title: "Count and total",
  description: "Exact counts and totals over all matching rows, without paging. Money is split by currency.",
  annotations: { readOnlyHint: true },
  narrowing: "Lower limit, or filter.",
  input: Schema.Struct({
    resource: text(),
    filter: Schema.optional(object("As in xos_list")),
    group_by: Schema.optional(commaList("f, ref_id.f, day(f), month(f)")),
    metrics: Schema.optional(
      Schema.Array(Schema.String).annotations({
        description: "count (default), sum(f), sum(f*g), avg(f), min(f), max(f), hours(from,to)"
      })
    ),
    sort: Schema.optional(commaList("Such as -count")),
    limit: Schema.optional(wholeNumber(1, 10_000, `Groups; default ${DEFAULT_GROUPS}`)),
    time_zone: TimeZone,
    archived: Archived,
    path: Path
  }),
  run: ({ limit = DEFAULT_GROUPS, resource, time_zone, ...given }) =>
    Effect.flatMap(findStandard(resource, "list"), (list) => inNamedZone(totalsResult(list, given, limit), time_zone))
})
