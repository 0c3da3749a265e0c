import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type Checked, refuse } from "../domain/checked.ts"
import { omit, pick, type Row } from "../domain/json.ts"
import { fold } from "../domain/names.ts"
import { LARGEST_PAGE } from "../layers/Rows.ts"
import type { ReadServices } from "../layers/services.ts"
import { pageResult } from "../programs/read/page.ts"
import { rowResult } from "../programs/read/row.ts"
import { inNamedZone } from "../programs/read/zone.ts"
import { decoderFor, defineTool, type Tool } from "./defineTool.ts"
import { Archived, commaList, findOperation, Id, object, Path, TimeZone, text, wholeNumber } from "./inputs.ts"

const listOptions = {
  filter: Schema.optional(object()),
  sort: Schema.optional(commaList()),
  fields: Schema.optional(commaList()),
  limit: Schema.optional(wholeNumber(1, LARGEST_PAGE, "rows in a page")),
  cursor: Schema.optional(text()),
  archived: Archived,
  time_zone: TimeZone
}
const decodeListOptions = decoderFor("query", Schema.Struct(listOptions))

const URL_FORM = /^filter\[([^\]]+)\](?:\[([^\]]+)\])?$/

/** `{"filter[name][eq]": x}`, as a URL spells it, becomes `{filter: {name: {eq: x}}}`. */
const nestFilters = (query: Row): Checked<Row> => {
  const flat = Object.keys(query).filter((name) => URL_FORM.test(name))
  if (flat.length === 0) return Either.right(query)
  if (query.filter) return refuse("query has both filter and filter[…] members. Give one filter.")
  const filter = new Map<string, Row>()
  for (const name of flat) {
    const [, field = "", operator = "eq"] = URL_FORM.exec(name) ?? []
    filter.set(field, { ...filter.get(field), [operator]: query[name] })
  }
  return Either.right({ ...omit(query, flat), filter: Object.fromEntries(filter) })
}

export const read: Tool<ReadServices> = defineTool({
  name: "xos_read",
  title: "Other reads",
  description: "Any other GET, such as projects.gateReadiness or a report.",
  annotations: { readOnlyHint: true },
  narrowing: "Narrow it with the operation's query parameters.",
  input: Schema.Struct({
    operation_id: text(),
    id: Id,
    query: Schema.optional(object("Query parameters by name")),
    path: Path
  }),
  run: Effect.fnUntraced(function* ({ operation_id, query: given = {}, ...target }) {
    const operation = yield* findOperation(operation_id, "GET")
    const query = operation.paged ? yield* nestFilters(given) : given
    // These mean what they mean in xos_list. The rest go to XOS by name.
    const isOption = (name: string): boolean => {
      if (fold(name) === "timezone") return !operation.takes(name)
      return (
        Object.hasOwn(listOptions, fold(name)) &&
        (operation.paged || (fold(name) === "fields" && operation.takes("fields")))
      )
    }
    const names = Object.keys(query).filter(isOption)
    const { time_zone, ...options } = yield* decodeListOptions(pick(query, names))
    const all = { ...options, ...target, others: omit(query, names) }
    return yield* inNamedZone(operation.paged ? pageResult(operation, all) : rowResult(operation, all), time_zone)
  })
})
