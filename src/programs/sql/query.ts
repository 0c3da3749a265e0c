// One SELECT over XOS. PostgreSQL plans it, the rows that the plan needs are fetched, and the SQL then runs unchanged.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { refuse } from "../../domain/checked.ts"
import type { Contract } from "../../domain/contract/Contract.ts"
import { asksForTables, tablesToDescribe } from "../../domain/sql/describe.ts"
import { checkGuards } from "../../domain/sql/guards.ts"
import { tooLarge } from "../../domain/sql/limits.ts"
import { toMistake } from "../../domain/sql/mistakes.ts"
import { checkMixing, mixingNotes } from "../../domain/sql/mixing.ts"
import { notesOn } from "../../domain/sql/notes.ts"
import { checkNullsFirst } from "../../domain/sql/nullsFirst.ts"
import { type Source, sourcesIn } from "../../domain/sql/sources.ts"
import { tablesNamed } from "../../domain/sql/tables.ts"
import { tidySql, wordsIn } from "../../domain/sql/text.ts"
import { isSameResult, TRIAL_ZONES } from "../../domain/sql/zones.ts"
import { QueryTooLarge, type ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { XosConfig } from "../../layers/Config.ts"
import { CurrentCall, millisLeft, note, usedZone } from "../../layers/CurrentCall.ts"
import { type EngineError, type Execute, SqlEngine } from "../../layers/SqlEngine.ts"
import type { ReadServices } from "../../layers/services.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { callZone, knownZone } from "../read/zone.ts"
import { type Computed, compute, sift } from "./compute.ts"
import { describeTables } from "./describeTables.ts"
import { makeFetcher } from "./fetcher.ts"
import { gather } from "./gather.ts"
import { inspect, type Question } from "./inspect.ts"
import { spellingNotes, textsNearPatterns } from "./spellings.ts"

export interface QueryOptions {
  /** How many of the result's rows to give. `rowCount` counts them all. */
  readonly limit: number
  /** A resource whose rows are wanted in `sources` with every field, just as XOS gave them. */
  readonly whole?: string | undefined
  /** What `now()` gives, in milliseconds, for a query that is asked again. */
  readonly now?: number | undefined
}

export interface QueryResult extends Computed {
  readonly sources: ReadonlyArray<Source>
}

type OnEngine = <A>(use: (execute: Execute) => Effect.Effect<A, EngineError | ToolError>) => Effect.Effect<A, ToolError>

/** Looking for the projects' zone costs a request, so it waits until the query is seen to have a use for one. */
const inspectInZone = Effect.fnUntraced(function* (onEngine: OnEngine, asked: Omit<Question, "zones">) {
  const inspectIn = (zone: string | undefined) => {
    const question = { ...asked, zones: zone === undefined ? TRIAL_ZONES : [zone] }
    return Effect.map(
      onEngine((execute) => inspect(execute, question)),
      (inspection) => ({ zone, inspection })
    )
  }
  const first = yield* inspectIn((yield* CurrentCall).timeZone ?? (yield* XosConfig).timeZone)
  if (first.inspection.zoneUse === "none") return first
  const zone = yield* first.inspection.zoneUse === "certain" ? callZone : knownZone
  if (zone === undefined) return first
  yield* usedZone(zone)
  return zone === first.zone ? first : yield* inspectIn(zone)
})

const answer = Effect.fnUntraced(function* (
  contract: Contract,
  sql: string,
  options: QueryOptions
): Effect.fn.Return<QueryResult, ToolError, ReadServices> {
  const { limit, now = yield* Clock.currentTimeMillis, whole } = options
  const [engine, policy] = [yield* SqlEngine, yield* WritePolicy]
  const tables = tablesNamed(contract, wordsIn(sql))
  const onEngine: OnEngine = (use) =>
    Effect.catchTag(engine.transaction(now, use), "SqlError", (error) =>
      Effect.fail(toMistake(error, contract, sql, tables))
    )

  const { inspection, zone } = yield* inspectInZone(onEngine, { sql, tables })
  const zones = zone === undefined && inspection.zoneUse === "possible" ? TRIAL_ZONES : [zone ?? "UTC"]
  yield* Effect.forEach(inspection.tables, ({ list }) => policy.authorise(list))

  const fetcher = yield* makeFetcher
  const gathering = gather({
    fetcher,
    // Which rows pass, and so which come first, is not known before the zone is.
    inspection: zones.length > 1 ? { ...inspection, top: undefined } : inspection,
    sift: (...what) => onEngine((execute) => sift(execute, ...what, zones)),
    whole
  })
  const [{ contents, found }, nearby] = yield* Effect.all([gathering, textsNearPatterns(fetcher, inspection.plan)], {
    concurrency: 2
  })
  yield* checkGuards(contents, inspection)
  yield* checkMixing(contents, found, inspection)
  yield* checkNullsFirst(found, inspection.greatestFirst)

  const [first, ...others] = yield* onEngine((execute) =>
    compute(execute, { sql, tables, zones }, inspection, contents, limit)
  )
  if (!first || others.some((other) => other.rowCount !== first.rowCount || !isSameResult(first, other))) {
    // The answer does depend on the zone. With none, `callZone` refuses and says which there are.
    return yield* Effect.zipRight(callZone, answer(contract, sql, options))
  }
  const notes = [
    ...(yield* spellingNotes(fetcher, inspection.plan, contents, nearby)),
    ...mixingNotes(contents, found, inspection),
    ...notesOn(contents, found, inspection)
  ]
  yield* Effect.forEach(notes, note)
  return { ...first, sources: sourcesIn(contents, inspection) }
})

/** An answer is over all the rows, or there is none. */
const asTooLarge = (error: ToolError): ToolError => {
  if (error._tag === "OutOfTime")
    return tooLarge(error.during === "the wait for a request's turn" ? "rate limit" : "call time")
  return error._tag === "ApiProblem" && error.status === 429 ? tooLarge("rate limit") : error
}

/** Its notes, and the zone if it used one, join the call's remarks. */
export const runQuery = Effect.fn("runQuery")(function* (
  given: string,
  options: QueryOptions
): Effect.fn.Return<QueryResult, ToolError, ReadServices> {
  const sql = yield* tidySql(given)
  if (asksForTables(sql))
    return yield* refuse('xos_list_resources finds the tables, and "describe a_table, another" lists their columns.')
  const contract = yield* (yield* Catalog).contract
  const described = tablesToDescribe(sql)
  if (described) {
    const { columns, rows } = yield* describeTables(contract, described)
    return { columns, rows: rows.slice(0, options.limit), rowCount: rows.length, sources: [] }
  }
  return yield* answer(contract, sql, options).pipe(
    Effect.mapError(asTooLarge),
    Effect.timeoutFail({ duration: yield* millisLeft, onTimeout: () => tooLarge("call time") })
  )
})

/** For a file, where a part of the result would pass for the whole. */
export const runWholeQuery = (
  sql: string,
  options: QueryOptions
): Effect.Effect<QueryResult, ToolError, ReadServices> =>
  Effect.filterOrFail(
    runQuery(sql, options),
    ({ rowCount }) => rowCount <= options.limit,
    ({ rowCount }) =>
      new QueryTooLarge({
        outOf: "rows",
        detail: `The result has ${rowCount} rows, and the limit is ${options.limit}. Narrow it with WHERE.`
      })
  )
