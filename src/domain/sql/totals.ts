// The sums and averages of money in a plan, and what each is grouped by. Naming a currency somewhere in a query does not
// keep euros and dollars apart: only the grouping does. Nothing here decides which rows are fetched.
import { asColumn, asComparison, columnsIn, conjunctsOf, isConstant, summedIn, withColumns } from "./expressions.ts"
import { inputsOf, type Join, type Plan, type PlanNode, type ScanColumn } from "./plan.ts"
import { columnNamed } from "./tables.ts"
import type { Tree } from "./tree.ts"

export interface Total {
  readonly amount: ScanColumn
  /** Rows that differ in any of these are not added together. */
  readonly keys: ReadonlyArray<ScanColumn>
  /** The equalities that lead from the amount's rows to those of the keys. */
  readonly joins: ReadonlyArray<Join>
}

/** Subqueries that each use a column twice would double the text at every level. */
const MOST_EXPANSIONS = 200

const nodesFrom = (node: PlanNode, below: (node: PlanNode) => ReadonlyArray<PlanNode>): ReadonlyArray<PlanNode> => [
  node,
  ...below(node).flatMap((own) => nodesFrom(own, below))
]

/** Rewrites an expression over subqueries and CTEs as one over tables. EXPLAIN gives each of them its own alias. */
const expanderFor = (nodes: ReadonlyArray<PlanNode>, names: Tree["derived"]): ((expression: string) => string) => {
  const outputsOf = (alias: string): ReadonlyArray<string> | undefined => {
    const node = nodes.find((own) => own.Alias === alias)
    if (node?.["Node Type"] === "Subquery Scan") return inputsOf(node)[0]?.Output
    if (node?.["Node Type"] !== "CTE Scan") return undefined
    return nodes.find((own) => own["Subplan Name"] === `CTE ${node["CTE Name"]}`)?.Output
  }
  return (whole) => {
    let left = MOST_EXPANSIONS
    const expand = (expression: string): string =>
      withColumns(expression, ({ alias, name }) => {
        const at = (names.get(alias) ?? names.get(alias.replace(/_\d+$/, "")))?.indexOf(name) ?? -1
        const output = left > 0 ? outputsOf(alias)?.[at] : undefined
        if (output === undefined) return undefined
        left -= 1
        return expand(output)
      })
    return expand(whole)
  }
}

/** A total of a rollup spans all the keys that some of its sets leave out. */
const groupingOf = (node: PlanNode): ReadonlyArray<string> => {
  const sets = node["Grouping Sets"]?.flatMap((set) => [...(set["Group Keys"] ?? []), ...(set["Hash Keys"] ?? [])])
  if (sets) return sets.flat().filter((key) => sets.every((set) => set.includes(key)))
  return node["Group Key"] ?? /PARTITION BY (.*?)(?: ORDER BY .*)?$/s.exec(node.Window ?? "")?.slice(1) ?? []
}

const isScan = (node: PlanNode): boolean => node["Node Type"].endsWith(" Scan")

const conditionsOf = (node: PlanNode): ReadonlyArray<string> =>
  [node.Filter, node["Hash Cond"], node["Merge Cond"], node["Join Filter"]].flatMap(conjunctsOf)

const sidesOf = (conjunct: string): ReadonlyArray<string> => {
  const comparison = asComparison(conjunct)
  return comparison?.operator === "=" ? [comparison.left, comparison.right] : []
}

/** A correlated subquery totals the rows of one outer row at a time. */
const correlationOf = (node: PlanNode): ReadonlyArray<string> =>
  nodesFrom(node, inputsOf)
    .filter(isScan)
    .flatMap(conditionsOf)
    .map(sidesOf)
    .flatMap((sides) => (sides.some(isConstant) ? [] : sides))

/** What this node itself sums or averages. Its output also spells out the totals that were made beneath it. */
const totalledAt = (node: PlanNode, output: string): ReadonlyArray<string> => {
  const totalledIn = (expression: string): ReadonlyArray<string> => summedIn(expression, ["sum", "avg"])
  const [window] = node.Window?.split(" ") ?? []
  const beneath = inputsOf(node)[0]?.Output?.flatMap(totalledIn) ?? []
  return totalledIn(output).filter((argument) =>
    window ? output.includes(`(${argument}) OVER ${window}`) : !beneath.includes(argument)
  )
}

const namesCurrency = (expression: string): boolean =>
  /->> 'currency'/.test(expression) || columnsIn(expression).some(({ name }) => name.includes("currency"))

/** Leaves out the totals that the query itself groups, filters or converts by currency. */
export const totalsIn = (root: PlanNode, { scans }: Plan, names: Tree["derived"]): ReadonlyArray<Total> => {
  const nodes = nodesFrom(root, (node) => node.Plans ?? [])
  const expand = expanderFor(nodes, names)
  const readIn = (expression: string): ReadonlyArray<ScanColumn> =>
    columnsIn(expression).flatMap(({ alias, name }) => {
      const scan = scans.find((own) => own.alias === alias)
      const column = scan && columnNamed(scan.table, name)
      return column ? [{ scan, column }] : []
    })

  // The rows that are judged have passed their own table's filter, but maybe no later one.
  const picksCurrency = (node: PlanNode): boolean =>
    conditionsOf(node).some((own) => namesCurrency(expand(own)) && (!node["Relation Name"] || sidesOf(own).length > 0))
  if (nodes.some(picksCurrency)) return []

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
  // A month holds many dates, so the date itself would tell more rows apart than the key does.
  const keysIn = (key: string): ReadonlyArray<ScanColumn> =>
    readIn(key).filter(({ column }) => asColumn(key) || !["date", "timestamptz"].includes(column.type))

  return nodes
    .filter((node) => ["Aggregate", "WindowAgg"].includes(node["Node Type"]))
    .flatMap((node) => {
      const grouping = [...groupingOf(node), ...correlationOf(node)].map(expand)
      if (grouping.some(namesCurrency)) return []
      return [...(node.Output ?? []), ...conjunctsOf(node.Filter)]
        .filter((output) => !namesCurrency(expand(output)))
        .flatMap((output) => totalledAt(node, output))
        .flatMap((argument) => readIn(expand(argument).replace(/\S+ IS (?:NOT )?NULL|count\([\w.]+\)/g, "")))
        .filter(({ column }) => column.role === "money")
        .map((amount) => ({ amount, keys: grouping.flatMap(keysIn), joins }))
    })
}
