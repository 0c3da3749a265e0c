import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Resource } from "../domain/contract/Contract.ts"
import { groupBy, type Row, sizeOf } from "../domain/json.ts"
import { lazily } from "../domain/lazy.ts"
import { findName } from "../domain/names.ts"
import { InvalidParams } from "../errors/ToolError.ts"
import { Catalog } from "../layers/Catalog.ts"
import { XosConfig } from "../layers/Config.ts"
import type { WritePolicy } from "../layers/WritePolicy.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { text } from "./inputs.ts"

const LONGEST_QUERY = 500

const searching = lazily(() => import("../programs/read/search.ts"))

const overview = (resources: ReadonlyArray<Resource>, budget: number): Row => {
  const byModule = (show: (own: ReadonlyArray<Resource>) => unknown): Row =>
    Object.fromEntries([...groupBy(resources, ({ module }) => module)].map(([module, own]) => [module, show(own)]))
  const verbsOf = ({ name, operations }: Resource): [string, string] => [
    name,
    operations.map(({ verb }) => verb).join(",")
  ]
  const whole = { modules: byModule((own) => Object.fromEntries(own.map(verbsOf))) }
  if (sizeOf(whole) <= budget) return whole
  const names = {
    modules: byModule((own) => own.map(({ name }) => name).join(",")),
    truncated: "Operations are left out. Pass module or query."
  }
  return sizeOf(names) <= budget
    ? names
    : { modules: byModule((own) => own.length), truncated: "Shows resource counts only. Pass module or query." }
}

const moduleListing = (resources: ReadonlyArray<Resource>, budget: number): Row => {
  const listing = (described: boolean): ReadonlyArray<Row> =>
    resources.map(({ module, name, operations }) => ({
      resource: name,
      module,
      description: described ? operations[0]?.about : undefined,
      operations: operations.map(({ id }) => id)
    }))
  const whole = { resources: listing(true) }
  return sizeOf(whole) <= budget
    ? whole
    : { resources: listing(false), truncated: "Descriptions are left out. Pass query." }
}

export const listResources: Tool<Catalog | XosConfig | WritePolicy> = defineTool({
  name: "xos_list_resources",
  title: "Find operations",
  description: "Find operations by query (cheapest) or by module. No argument lists them all (5,000 tokens).",
  annotations: { readOnlyHint: true },
  narrowing: "Pass query, or module.",
  input: Schema.Struct({
    query: Schema.optional(text('A few words, English or Spanish: "approve purchase order"')),
    module: Schema.optional(text("Such as Finance"))
  }),
  run: Effect.fnUntraced(function* ({ module: given, query }) {
    const { maxResultChars } = yield* XosConfig
    const contract = yield* (yield* Catalog).contract
    const resources = [...contract.resources.values()]
    const module =
      given && (yield* findName("module", given, [...new Set(resources.map((resource) => resource.module))]))
    if (query === undefined) {
      return module
        ? moduleListing(
            resources.filter((resource) => resource.module === module),
            maxResultChars
          )
        : overview(resources, maxResultChars)
    }
    if (query.length > LONGEST_QUERY)
      return yield* new InvalidParams({ message: `query is over ${LONGEST_QUERY} characters. Give a few words.` })
    return yield* (yield* searching).searchOperations(contract, query, module)
  })
})
