// The reads behind one review. None of them can fail it or hold it up: what could not be read is said instead.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import type { Row } from "../../domain/json.ts"
import { canonicalKey } from "../../domain/values.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { millisLeft, steadyMillis } from "../../layers/CurrentCall.ts"
import { type Lookup, Rows } from "../../layers/Rows.ts"

const PATIENCE_MILLIS = 10_000
/** What the call keeps for its own result. */
const MARGIN_MILLIS = 2000
const SIDE_BY_SIDE = 6

const nameOf = ({ key, list, path = {} }: Lookup): string => JSON.stringify([list.id, key, path])

export interface Lookups {
  /** Whole rows by their keys, each read once. Undefined if the resource could not be read. */
  readonly rows: (lookup: Lookup, keys: ReadonlyArray<string>) => Effect.Effect<ReadonlyMap<string, Row> | undefined>
  /** Any other read of a resource, on the same terms. */
  readonly attempt: <A, R>(
    resource: string,
    read: Effect.Effect<A, ToolError, R>
  ) => Effect.Effect<A | undefined, never, R>
  /** A sentence for each resource that could not be read. */
  readonly failures: Effect.Effect<ReadonlyArray<string>>
}

/** In our own words: XOS's message is someone else's text. */
const whyUnread = (error: ToolError | { readonly _tag: "TimeoutException" }): string => {
  if (error._tag === "Denied") return "the operator denies it"
  if (error._tag === "ApiProblem") return `XOS answered ${error.status}`
  return error._tag === "TimeoutException" || error._tag === "OutOfTime"
    ? "it took too long"
    : "XOS gave no usable answer"
}

export const makeLookups: Effect.Effect<Lookups, never, Rows> = Effect.gen(function* () {
  const { lookUp } = yield* Rows
  const deadline = (yield* steadyMillis) + Math.min(PATIENCE_MILLIS, (yield* millisLeft) - MARGIN_MILLIS)
  const failed = yield* Ref.make<ReadonlyMap<string, string>>(new Map())
  const tables = new Map<string, { readonly asked: Set<string>; readonly found: Map<string, Row> }>()

  const attempt: Lookups["attempt"] = (resource, read) =>
    Effect.gen(function* () {
      if ((yield* Ref.get(failed)).has(resource)) return undefined
      return yield* Effect.timeout(read, Math.max(0, deadline - (yield* steadyMillis)))
    }).pipe(
      Effect.catchAll((error) =>
        Effect.as(
          Ref.update(failed, (all) => new Map(all).set(resource, whyUnread(error))),
          undefined
        )
      )
    )

  const rows: Lookups["rows"] = Effect.fnUntraced(function* (lookup, keys) {
    const name = nameOf(lookup)
    const table = tables.get(name) ?? { asked: new Set<string>(), found: new Map<string, Row>() }
    tables.set(name, table)
    const lacking = [...new Set(keys.map(canonicalKey))].filter((key) => !table.asked.has(key))
    if (lacking.length === 0) return table.found
    const found = yield* attempt(lookup.list.resource, lookUp(lookup, lacking))
    for (const [key, row] of found ?? []) table.found.set(key, row)
    for (const key of found ? lacking : []) table.asked.add(key)
    return found && table.found
  })

  const failures = Effect.map(Ref.get(failed), (all) =>
    [...all]
      .map(([resource, why]) => `This review lacks what is in ${resource}, which could not be read: ${why}.`)
      .sort()
  )
  return { rows, attempt, failures }
})

/** One lookup for each lot of items that need the same one, side by side. Gives each item its row, if it came. */
export const rowsFor = <A>(
  lookups: Lookups,
  items: ReadonlyArray<A>,
  wanted: (item: A) => readonly [lookup: Lookup, key: string] | undefined
): Effect.Effect<ReadonlyMap<A, Row | "unreadable" | "not found">> => {
  const asked = items.flatMap((item) => {
    const [lookup, key] = wanted(item) ?? []
    return lookup && key !== undefined ? [{ item, lookup, key: canonicalKey(key) }] : []
  })
  const lots = Arr.groupBy(asked, ({ lookup }) => nameOf(lookup))
  return Effect.forEach(
    Object.values(lots),
    (lot) =>
      Effect.map(
        lookups.rows(
          lot[0].lookup,
          lot.map(({ key }) => key)
        ),
        (found) => lot.map(({ item, key }) => [item, found ? (found.get(key) ?? "not found") : "unreadable"] as const)
      ),
    { concurrency: SIDE_BY_SIDE }
  ).pipe(Effect.map((each) => new Map(each.flat())))
}
