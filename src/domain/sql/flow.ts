// The columns that flow out of one node of a plan, and how an expression above finds them.
import { alternativesIn, asColumn, asComparison, columnsIn } from "./expressions.ts"
import type { Join, PlanNode, ScanColumn } from "./plan.ts"
import type { Column } from "./tables.ts"

/** A scan's column, under the name by which the nodes above know it. */
export interface Visible extends ScanColumn {
  readonly alias: string
  readonly name: string
  /** Leaving out the rows with some value here changes only the tuples that have that value, or null. */
  readonly canNarrow: boolean
  /** The node that grouped its rows, if one did. */
  readonly group: PlanNode | undefined
  /** The name is that of an expression, in which this column is one part. */
  readonly isPart?: boolean
}

export interface Flow {
  readonly columns: ReadonlyArray<Visible>
  readonly joins: ReadonlyArray<Join>
}

export const find = (columns: ReadonlyArray<Visible>, expression = ""): Visible | undefined => {
  const wanted = asColumn(expression)
  return wanted && columns.find(({ alias, isPart, name }) => !isPart && alias === wanted.alias && name === wanted.name)
}

export const partsOf = (columns: ReadonlyArray<Visible>, expression = ""): ReadonlyArray<Visible> => {
  const named = columnsIn(expression)
  return columns.filter((own) => named.some(({ alias, name }) => alias === own.alias && name === own.name))
}

/** The columns of a subquery or a CTE, under the names that it gives them. */
export const renamed = (
  inside: Flow,
  outputs: PlanNode["Output"],
  alias: string,
  names: ReadonlyArray<string>
): Flow["columns"] =>
  names.flatMap((name, at): ReadonlyArray<Visible> => {
    const whole = find(inside.columns, outputs?.[at])
    return whole
      ? [{ ...whole, alias, name }]
      : partsOf(inside.columns, outputs?.[at]).map((part) => ({ ...part, alias, name, isPart: true }))
  })

/** Types whose equal values are equal in JavaScript too. A guard must see every row of a maskable or money column. */
const areAlike = (from: Column, to: Column): boolean =>
  ["uuid", "text", "numeric", "integer", "date"].includes(to.type) &&
  from.type.replace("[]", "") === to.type &&
  [from, to].every(({ mask, role }) => !mask && role !== "money" && role !== "parent's currency")

/** The equalities among `conjuncts` between a column of `targets` and one that `source` knows. */
export const equalities = (
  conjuncts: ReadonlyArray<string>,
  targets: ReadonlyArray<Visible>,
  source: (expression: string) => Visible | undefined
): ReadonlyArray<{ readonly from: ReadonlyArray<Visible>; readonly to: Visible }> =>
  conjuncts.flatMap((conjunct) => {
    const { left = "", operator, right = "" } = asComparison(conjunct) ?? {}
    const readings = operator === "=" || operator === "= ANY" ? [[left, right]] : []
    if (operator === "=") readings.push([right, left])
    return readings.flatMap(([target, other = ""]) => {
      const [to, alternatives] = [find(targets, target), alternativesIn(other)]
      const from = alternatives.flatMap((alternative) => source(alternative) ?? [])
      const isWhole =
        to && from.length === alternatives.length && from.every(({ column }) => areAlike(column, to.column))
      return isWhole ? [{ from, to }] : []
    })
  })
