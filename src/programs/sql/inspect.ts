// Has PostgreSQL check and plan a query over empty tables, which tells what it uses and which rows it needs.
import * as Effect from "effect/Effect"
import { type BadArguments, refuse } from "../../domain/checked.ts"
import { asArray, asRow, asText, parseJson } from "../../domain/json.ts"
import type { Meeting } from "../../domain/sql/amounts.ts"
import { readResult } from "../../domain/sql/cells.ts"
import { checkDays } from "../../domain/sql/days.ts"
import { tooLarge } from "../../domain/sql/limits.ts"
import { greatestFirstIn } from "../../domain/sql/nullsFirst.ts"
import { type Plan, type PlanNode, readPlan, type ScanColumn } from "../../domain/sql/plan.ts"
import { viewOf } from "../../domain/sql/planView.ts"
import { type Ranking, rankingsIn } from "../../domain/sql/rankings.ts"
import { AS_READER, createTables, script, setZone } from "../../domain/sql/statements.ts"
import type { Table } from "../../domain/sql/tables.ts"
import { ONLY_SELECT, wrapped } from "../../domain/sql/text.ts"
import { type Top, topOf } from "../../domain/sql/top.ts"
import { summedColumnsIn, totalsIn } from "../../domain/sql/totals.ts"
import { limitIn, readTree, type Tree } from "../../domain/sql/tree.ts"
import { type Usage, usageOf } from "../../domain/sql/usage.ts"
import { checkOffsets, FAR_ZONES, type ZoneUse } from "../../domain/sql/zones.ts"
import { listed } from "../../domain/text.ts"
import type { EngineError, Execute } from "../../layers/SqlEngine.ts"
import { type Filters, filtersOf } from "./filters.ts"

export interface Question {
  readonly sql: string
  /** Every table that the text might name. */
  readonly tables: ReadonlyArray<Table>
  /** The call's zone, or the zones to try if it has none. The answer is written in the first. */
  readonly zones: ReadonlyArray<string>
}

export interface Inspection {
  /** The tables that the query does name. */
  readonly tables: ReadonlyArray<Table>
  readonly plan: Plan
  readonly filters: Filters
  readonly top: Top | undefined
  readonly usage: Usage
  readonly hasTotals: boolean
  readonly totals: ReadonlyArray<Meeting>
  readonly rankings: ReadonlyArray<Ranking>
  readonly greatestFirst: ReadonlyArray<ScanColumn>
  readonly summed: ReadonlyArray<ScanColumn>
  readonly zoneUse: ZoneUse
}

// This plan is only read, never run. These keep its shape plain, and its joins the same whatever the estimates.
const PLAIN_PLANS = [
  "set local enable_mergejoin = off",
  "set local enable_nestloop = off",
  "set local enable_eager_aggregate = off",
  "set local join_collapse_limit = 1"
]

/** A view holds the query's parse tree, and PostgreSQL records the columns that it depends on. */
const defineView = Effect.fnUntraced(function* (execute: Execute, sql: string) {
  yield* execute(`create or replace temp view "the query" as ${wrapped(sql, "1")}`)
  const { rows } = yield* execute(
    `select ev_action, pg_get_viewdef(ev_class) from pg_rewrite where ev_class = '"the query"'::regclass and rulename = '_RETURN'`
  )
  return { tree: asText(rows[0]?.[0]), definition: asText(rows[0]?.[1]) }
})

/** Functions that act, that differ from call to call, or that look into the engine itself. */
const FORBIDDEN = `provolatile = 'v' or proname ~ '^(pg_(?!typeof)|lo_|txid_|has_|current_setting)|xml'`

const factsAbout = Effect.fnUntraced(function* (execute: Execute, { functions, relations }: Tree) {
  const called = `from pg_proc where oid = any('{${functions}}'::oid[])`
  const named = `from pg_class where oid = any('{${relations}}'::oid[])`
  const { rows } = yield* execute(`select
    array(select proname::text ${called} and (${FORBIDDEN})),
    array(select proname::text ${called} and provolatile = 's' and pronargs > 0),
    array(select relname::text ${named} and relnamespace = pg_my_temp_schema()),
    array(select relname::text ${named} and relnamespace <> pg_my_temp_schema()),
    array(select (select relname from pg_class where oid = refobjid) || '.' ||
        (select attname from pg_attribute where attrelid = refobjid and attnum = refobjsubid)
      from pg_depend where classid = 'pg_rewrite'::regclass and refobjsubid > 0 and objid =
        (select oid from pg_rewrite where ev_class = '"the query"'::regclass and rulename = '_RETURN'))`)
  const [forbidden = [], stable = [], ours = [], foreign = [], columns = []] = asArray(rows[0]).map((names) =>
    asArray(names).map(asText)
  )
  return { forbidden, stable, ours, foreign, columns }
})

/** `'2027-06-17'` is another instant in each zone, and `'today'` another date. */
const hasLocalLiterals = Effect.fnUntraced(function* (execute: Execute, sql: string) {
  const [east, west] = yield* Effect.forEach(FAR_ZONES, (zone) =>
    Effect.zipRight(execute(setZone(zone)), defineView(execute, sql))
  )
  return east?.tree !== west?.tree
})

/** A plan holds its constants worked out, so a short query can have a vast one, and the server has to read it. */
const LONGEST_PLAN = 1_000_000

const explain = Effect.fnUntraced(function* (execute: Execute, sql: string) {
  const text = asText((yield* execute(`explain (verbose, costs off, format json) ${wrapped(sql)}`)).rows[0]?.[0])
  if (text.length > LONGEST_PLAN) return yield* tooLarge("engine memory")
  return asRow(asArray(parseJson(text))[0]).Plan as PlanNode
})

export const inspect = Effect.fnUntraced(function* (
  execute: Execute,
  question: Question
): Effect.fn.Return<Inspection, EngineError | BadArguments> {
  const { sql, zones } = question
  yield* execute(script([...createTables(question.tables), AS_READER, ...PLAIN_PLANS, setZone(zones[0] ?? "UTC")]))
  // Only one whole SELECT can be a cursor. Text that passes this is also safe to put between parentheses.
  yield* execute(`declare shape cursor for ${sql}`)
  const { columns: shown } = readResult(yield* execute("fetch 0 from shape"))

  const view = yield* defineView(execute, sql)
  const tree = readTree(view.tree)
  const facts = yield* factsAbout(execute, tree)
  if (tree.locksOrSamples) return yield* refuse(`${ONLY_SELECT} Leave out FOR UPDATE and TABLESAMPLE.`)
  if (facts.forbidden.length > 0) {
    return yield* refuse(
      `A query cannot call ${listed(facts.forbidden)}: only functions that compute from their arguments, and now().`
    )
  }
  if (facts.foreign.length > 0) {
    return yield* refuse(
      `Only XOS's resources are tables, and not PostgreSQL's own (${listed(facts.foreign)}). xos_list_resources finds them, and "describe a_table, another" lists their columns.`
    )
  }
  yield* checkOffsets(view.definition)

  const tables = question.tables.filter(({ name }) => facts.ours.includes(name))
  const root = yield* explain(execute, sql)
  const plan = readPlan(root, tables, tree)
  const planView = viewOf(root, plan, tree.derived)
  yield* checkDays(planView, sql)
  const [totals, rankings] = [totalsIn(planView), rankingsIn(planView, shown)]
  const usage = usageOf({
    tables,
    dependsOn: (table, column) => facts.columns.includes(`${table.name}.${column.name}`),
    sql,
    totals,
    rankings,
    shown,
    usesWholeRows: tree.usesWholeRows
  })

  const mayUseZone = tree.hasInstants && (tree.readsSettings || facts.stable.length > 0)
  const isLocal = tree.hasTimeLiterals && (yield* hasLocalLiterals(execute, sql))
  const { filters, movesWithZone } = yield* filtersOf(execute, plan, usage, mayUseZone ? zones : zones.slice(0, 1))
  const showsInstants = shown.some(({ kind }) => kind === "instant")
  return {
    tables,
    plan,
    filters,
    top: topOf(root, plan, limitIn(view.definition)),
    usage,
    hasTotals: tree.hasTotals,
    totals,
    rankings,
    greatestFirst: greatestFirstIn(planView, sql),
    summed: summedColumnsIn(planView),
    zoneUse: isLocal || movesWithZone ? "certain" : mayUseZone ? "possible" : showsInstants ? "shown" : "none"
  }
})
