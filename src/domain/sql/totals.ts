// The totals in a plan: sums, averages, extremes and spreads.
import { type Meeting, meetingIn, namesCurrency } from "./amounts.ts"
import { conjunctsOf, summedIn } from "./expressions.ts"
import { inputsOf, type PlanNode, type ScanColumn } from "./plan.ts"
import { correlationOf, type PlanView, valuesOnly } from "./planView.ts"

const SUMS = ["sum", "avg"]
const TOTALS = [...SUMS, "min", "max", "stddev\\w*", "var\\w+", "WITHIN GROUP "]

/** A total of a rollup spans all the keys that some of its sets leave out. */
const groupingOf = (node: PlanNode): ReadonlyArray<string> => {
  const sets = node["Grouping Sets"]?.flatMap((set) => [...(set["Group Keys"] ?? []), ...(set["Hash Keys"] ?? [])])
  if (sets) return sets.flat().filter((key) => sets.every((set) => set.includes(key)))
  return node["Group Key"] ?? /PARTITION BY (.*?)(?: ORDER BY .*)?$/s.exec(node.Window ?? "")?.slice(1) ?? []
}

/** What this node itself totals. Its output also spells out the totals that were made beneath it. */
const totalledAt = (node: PlanNode, output: string, aggregates: ReadonlyArray<string>): ReadonlyArray<string> => {
  const totalledIn = (expression: string): ReadonlyArray<string> => summedIn(expression, aggregates)
  const [window] = node.Window?.split(" ") ?? []
  const beneath = inputsOf(node)[0]?.Output?.flatMap(totalledIn) ?? []
  return totalledIn(output).filter((argument) =>
    window ? output.includes(`(${argument}) OVER ${window}`) : !beneath.includes(argument)
  )
}

const outputsOf = (node: PlanNode): ReadonlyArray<string> =>
  ["Aggregate", "WindowAgg"].includes(node["Node Type"]) ? [...(node.Output ?? []), ...conjunctsOf(node.Filter)] : []

/** The totals of money, without those that the query itself groups, filters or converts by currency. */
export const totalsIn = (view: PlanView): ReadonlyArray<Meeting> =>
  view.nodes.flatMap((node) =>
    outputsOf(node)
      .filter((output) => !namesCurrency(view.expand(output)))
      .flatMap((output) => totalledAt(node, output, TOTALS))
      .flatMap((argument) => {
        const grouping = [...groupingOf(node), ...correlationOf(node)].map(view.expand)
        return meetingIn(view, view.feeding(node), view.expand(argument), grouping)
      })
  )

/** The columns in which a null makes a sum or an average skip the row. */
export const summedColumnsIn = ({ expand, nodes, readIn }: PlanView): ReadonlyArray<ScanColumn> =>
  nodes
    .flatMap((node) => outputsOf(node).flatMap((output) => totalledAt(node, output, SUMS)))
    .flatMap((argument) => readIn(valuesOnly(expand(argument)).replace(/COALESCE\([\w.]+,/g, "")))
