// A plan's expressions in terms of its tables' own columns, through any subquery or CTE. The guards and notes on money
// read this. Nothing here decides which rows can be left unfetched.
import { asColumn, asComparison, columnsIn, conjunctsOf, isConstant, operationsIn, withColumns } from "./expressions.ts"
import { inputsOf, type Join, type Plan, type PlanNode, type ScanColumn } from "./plan.ts"
import { columnNamed } from "./tables.ts"
import { namesUnder, type Tree } from "./tree.ts"

export interface PlanView {
  readonly root: PlanNode
  readonly nodes: ReadonlyArray<PlanNode>
  readonly expand: (expression: string) => string
  /** The columns of tables in an expanded expression. */
  readonly readIn: (expression: string) => ReadonlyArray<ScanColumn>
  /** Every equality that joins two tables, in both directions. */
  readonly joins: ReadonlyArray<Join>
  /** A node, and all those whose rows flow into it. */
  readonly feeding: (node: PlanNode) => ReadonlyArray<PlanNode>
}

/** Subqueries that each use a column twice would double the text at every level. */
const MOST_EXPANSIONS = 200

export const nodesFrom = (
  node: PlanNode,
  below: (node: PlanNode) => ReadonlyArray<PlanNode>
): ReadonlyArray<PlanNode> => [node, ...below(node).flatMap((own) => nodesFrom(own, below))]

const definitionOf = (nodes: ReadonlyArray<PlanNode>, scan: PlanNode): ReadonlyArray<PlanNode> =>
  nodes.filter((own) => own["Subplan Name"] === `CTE ${scan["CTE Name"]}`)

/** Rewrites an expression over subqueries and CTEs as one over tables. EXPLAIN gives each of them its own alias. */
const expanderFor = (nodes: ReadonlyArray<PlanNode>, names: Tree["derived"]): ((expression: string) => string) => {
  const outputsOf = (alias: string): ReadonlyArray<string> | undefined => {
    const node = nodes.find((own) => own.Alias === alias)
    if (node?.["Node Type"] === "Subquery Scan") return inputsOf(node)[0]?.Output
    if (node?.["Node Type"] !== "CTE Scan") return undefined
    return definitionOf(nodes, node)[0]?.Output
  }
  return (whole) => {
    let left = MOST_EXPANSIONS
    const expand = (expression: string): string =>
      withColumns(expression, ({ alias, name }) => {
        const at = namesUnder(names, alias)?.indexOf(name) ?? -1
        const output = left > 0 ? outputsOf(alias)?.[at] : undefined
        if (output === undefined) return undefined
        left -= 1
        return expand(output)
      })
    return expand(whole)
  }
}

const isScan = (node: PlanNode): boolean => node["Node Type"].endsWith(" Scan")

export const conditionsOf = (node: PlanNode): ReadonlyArray<string> =>
  [node.Filter, node["Hash Cond"], node["Merge Cond"], node["Join Filter"]].flatMap(conjunctsOf)

export const sidesOf = (conjunct: string): ReadonlyArray<string> => {
  const comparison = asComparison(conjunct)
  return comparison?.operator === "=" ? [comparison.left, comparison.right] : []
}

/** A correlated subquery totals the rows of one outer row at a time. */
export const correlationOf = (node: PlanNode): ReadonlyArray<string> =>
  nodesFrom(node, inputsOf)
    .filter(isScan)
    .flatMap(conditionsOf)
    .map(sidesOf)
    .flatMap((sides) => (sides.some(isConstant) ? [] : sides))

export const COMPARISONS: ReadonlyArray<string> = ["<", "<=", ">", ">=", "=", "<>"]

/** An expression without the parts that only test or count a value, and so do not pass it on. */
export const valuesOnly = (expression: string): string =>
  operationsIn(expression, COMPARISONS)
    .reduceRight((rest, { text }) => rest.replace(text, ""), expression)
    .replace(/\S+ IS (?:NOT )?NULL|count\((?:DISTINCT )?[\w.]+\)/g, "")

export const viewOf = (root: PlanNode, { scans }: Plan, names: Tree["derived"]): PlanView => {
  const nodes = nodesFrom(root, (node) => node.Plans ?? [])
  const expand = expanderFor(nodes, names)
  const readIn: PlanView["readIn"] = (expression) =>
    columnsIn(expression).flatMap(({ alias, name }) => {
      const scan = scans.find((own) => own.alias === alias)
      const column = scan && columnNamed(scan.table, name)
      return column ? [{ scan, column }] : []
    })
  const joins = nodes
    .flatMap((node) => (isScan(node) ? [] : conditionsOf(node)))
    .flatMap((conjunct) => {
      const [from, to] = sidesOf(expand(conjunct)).flatMap((side) => (asColumn(side) ? readIn(side) : []))
      return from && to
        ? [
            { from, to },
            { from: to, to: from }
          ]
        : []
    })
  const feeding: PlanView["feeding"] = (node) => {
    const reached = new Set([node])
    for (const own of reached) for (const input of [...inputsOf(own), ...definitionOf(nodes, own)]) reached.add(input)
    return [...reached]
  }
  return { root, nodes, expand, readIn, joins, feeding }
}
