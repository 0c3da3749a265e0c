// Where a plan puts amounts in order, or compares them with a figure. 100 yen is not 100 cents there either.
import { type Meeting, meetingIn, namesCurrency } from "./amounts.ts"
import type { ResultColumn } from "./cells.ts"
import { asColumn, isConstant, operationsIn } from "./expressions.ts"
import type { PlanNode } from "./plan.ts"
import { COMPARISONS, conditionsOf, correlationOf, type PlanView } from "./planView.ts"

export interface Ranking extends Meeting {
  /** The result has each row's currency, so its reader can see what was compared. */
  readonly showsCurrency: boolean
  /** It is a table's own filter, which can keep the rows of another currency from being read at all. */
  readonly isFilter: boolean
}

/** A share of one amount in another has no currency. */
const isShare = ({ readIn }: PlanView, expression: string): boolean =>
  operationsIn(expression, ["/"]).some(({ right }) => readIn(right).some(({ column }) => column.role === "money"))

const ordersAt = (view: PlanView, node: PlanNode): ReadonlyArray<Meeting> => {
  const keys = (node["Sort Key"] ?? []).map((key) => view.expand(key.replace(/(?: DESC)?(?: NULLS \w+)?$/, "")))
  return keys.flatMap((key, at) =>
    isShare(view, key)
      ? []
      : meetingIn(view, view.feeding(node), key, [...keys.slice(0, at), ...correlationOf(node).map(view.expand)])
  )
}

/** Zero is the same in every currency. */
const isFigure = (expression: string): boolean => isConstant(expression) && /[1-9]/.test(expression)

const comparisonsIn = (view: PlanView, expressions: ReadonlyArray<string>): ReadonlyArray<Meeting> =>
  expressions
    .map(view.expand)
    .filter((expression) => !namesCurrency(expression))
    .flatMap((expression) => operationsIn(expression, COMPARISONS))
    .flatMap(({ left, right }) => (isFigure(right) ? [left] : isFigure(left) ? [right] : []))
    .flatMap((compared) => (isShare(view, compared) ? [] : meetingIn(view, view.nodes, compared, [])))

/** Without those that the query keeps to one currency. */
export const rankingsIn = (view: PlanView, shown: ReadonlyArray<ResultColumn>): ReadonlyArray<Ranking> => {
  // A total such as an invoice's is an object that holds its own currency.
  const holdsCurrency = (output: string): boolean =>
    namesCurrency(output) ||
    (asColumn(output) !== undefined &&
      view.readIn(output).some(({ column }) => column.role === "money" && column.type === "jsonb"))
  const showsCurrency =
    view.root.Output?.map(view.expand).some(holdsCurrency) ?? shown.some(({ name }) => name.includes("currency"))
  const as = (meetings: ReadonlyArray<Meeting>, isFilter: boolean): ReadonlyArray<Ranking> =>
    meetings.filter(({ pinned }) => pinned.length === 0).map((meeting) => ({ ...meeting, showsCurrency, isFilter }))
  return view.nodes.flatMap((node) => [
    ...as(comparisonsIn(view, conditionsOf(node)), node["Relation Name"] !== undefined),
    ...as([...comparisonsIn(view, node.Output ?? []), ...ordersAt(view, node)], false)
  ])
}
