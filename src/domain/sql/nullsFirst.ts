// DESC puts nulls first, so "the dearest line" would be one that has no price yet, and "the last task due" one with no date.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { counted } from "../text.ts"
import { inputsOf, type PlanNode, type ScanColumn } from "./plan.ts"
import { conditionsOf, nodesFrom, type PlanView } from "./planView.ts"
import type { Found } from "./reads.ts"

/** These keep or number rows by their place in the order. */
const PICKING = ["Limit", "Unique", "WindowAgg"]

const RANKED = ["numeric", "integer", "date", "timestamptz"]

/** A key that is not simply null wherever its column is, or an order that sees to nulls itself. */
const MINDS_NULLS = /\b(?:COALESCE|GREATEST|LEAST|sum|avg|min|max|count)\(|\bCASE | IS (?:NOT )?NULL/

const descendingIn = (view: PlanView, picker: PlanNode): ReadonlyArray<ScanColumn> => {
  const sort = nodesFrom(picker, inputsOf).find((own) => own["Sort Key"])
  const keys = (sort?.["Sort Key"] ?? []).map(view.expand)
  if (!sort || keys.some((key) => MINDS_NULLS.test(key))) return []
  const tested = view.feeding(sort).flatMap(conditionsOf).map(view.expand).flatMap(view.readIn)
  // Under a LIMIT, later keys only break ties. Elsewhere the earlier ones are the groups.
  return (picker["Node Type"] === "Limit" ? keys.slice(0, 1) : keys)
    .filter((key) => key.endsWith(" DESC"))
    .flatMap(view.readIn)
    .filter(({ column }) => RANKED.includes(column.type) && tested.every((other) => other.column !== column))
}

/** The columns by which the greatest rows are picked, with nothing said of nulls. */
export const greatestFirstIn = (view: PlanView, sql: string): ReadonlyArray<ScanColumn> =>
  /\bnulls\s+first\b/i.test(sql)
    ? []
    : view.nodes.filter((node) => PICKING.includes(node["Node Type"])).flatMap((node) => descendingIn(view, node))

export const checkNullsFirst = (found: Found, columns: ReadonlyArray<ScanColumn>): Checked<void> => {
  for (const { column, scan } of columns) {
    const count = found.get(scan)?.filter((row) => column.valueIn(row) === null).length ?? 0
    if (count === 0) continue
    return refuse(
      `${scan.table.name}.${column.name} is null in ${counted(count, "row")} that the query read, and DESC would put those ahead of the greatest value. Write DESC NULLS LAST, or DESC NULLS FIRST if that is meant.`
    )
  }
  return Either.void
}
