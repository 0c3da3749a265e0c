// Parts each scan's filter into what XOS is asked and what the engine must still test. PostgreSQL works out the values.
import * as Effect from "effect/Effect"
import { asArray } from "../../domain/json.ts"
import { readResult } from "../../domain/sql/cells.ts"
import type { Plan, Scan } from "../../domain/sql/plan.ts"
import { canBeSent, ownConjuncts, type Proposal, type Test } from "../../domain/sql/pushdown.ts"
import { script, setZone } from "../../domain/sql/statements.ts"
import type { Usage } from "../../domain/sql/usage.ts"
import { FAR_ZONES, inNoZone } from "../../domain/sql/zones.ts"
import type { EngineError, Execute } from "../../layers/SqlEngine.ts"

export interface Filter {
  readonly tests: ReadonlyArray<Test>
  /** Conjuncts over the scan's own row that the tests do not settle. */
  readonly rest: ReadonlyArray<string>
  /** The tests and the rest are the scan's whole filter. */
  readonly isWhole: boolean
}

export type Filters = ReadonlyMap<Scan, Filter>

/** One value for each expression. If any fails, none is known: the query itself may never reach that one. */
const evaluate = (
  execute: Execute,
  expressions: ReadonlyArray<string>,
  zone: string
): Effect.Effect<ReadonlyArray<unknown>, EngineError> =>
  execute(script(["savepoint evaluating", setZone(zone)])).pipe(
    Effect.zipRight(execute(`select ${expressions}`)),
    Effect.map((raw) => readResult(raw).rows[0] ?? []),
    Effect.catchTag("SqlError", () => Effect.as(execute("rollback to evaluating"), []))
  )

export const filtersOf = Effect.fnUntraced(function* (
  execute: Execute,
  { scans }: Plan,
  { isGuarded }: Usage,
  zones: ReadonlyArray<string>
): Effect.fn.Return<{ readonly filters: Filters; readonly movesWithZone: boolean }, EngineError> {
  const conjuncts = new Map(scans.map((scan) => [scan, ownConjuncts(scan, isGuarded)]))
  const proposals = [...conjuncts.values()].flat().flatMap((conjunct) => conjunct.proposals)
  const expressions = [...new Set(proposals.flatMap(({ values }) => (typeof values === "string" ? [values] : [])))]
  const byZone = yield* Effect.forEach(expressions.length > 0 ? zones : [], (zone) =>
    evaluate(execute, expressions, zone)
  )

  const valuesOf = ({ values }: Proposal, zone: string): unknown =>
    typeof values === "string" ? byZone[zones.indexOf(zone)]?.[expressions.indexOf(values)] : values
  const isSameIn = (tried: ReadonlyArray<string>, proposal: Proposal): boolean =>
    new Set(tried.map((zone) => inNoZone(valuesOf(proposal, zone)))).size === 1

  const toTest = (proposal: Proposal): ReadonlyArray<Test> => {
    const given = asArray(valuesOf(proposal, zones[0] ?? ""))
    const values = given.filter((value) => canBeSent(proposal, value))
    return given.length > 0 && values.length === given.length && isSameIn(zones, proposal)
      ? [{ ...proposal, values }]
      : []
  }
  const toFilter = (scan: Scan): Filter => {
    const own = (conjuncts.get(scan) ?? []).map((conjunct) => ({
      ...conjunct,
      tests: conjunct.proposals.flatMap(toTest)
    }))
    return {
      tests: own.flatMap(({ tests }) => tests),
      rest: own.filter((one) => !one.isExact || one.tests.length < one.proposals.length).map(({ text }) => text),
      isWhole: own.length === scan.conjuncts.length
    }
  }
  return {
    filters: new Map(scans.map((scan) => [scan, toFilter(scan)])),
    movesWithZone: proposals.some(
      (proposal) => proposal.column.type === "timestamptz" && !isSameIn(FAR_ZONES, proposal)
    )
  }
})
