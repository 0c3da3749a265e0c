// Which amounts meet in one total, order or comparison, and what keeps their currencies apart. Naming a currency somewhere
// in a query does not: only a grouping, a filter on these very rows or a conversion does.
import { asColumn, asComparison, columnsIn, hasSubquery } from "./expressions.ts"
import { inputsOf, type Join, type PlanNode, type ScanColumn } from "./plan.ts"
import { conditionsOf, type PlanView, sidesOf, valuesOnly } from "./planView.ts"

export interface Meeting {
  readonly amounts: ReadonlyArray<ScanColumn>
  /** Rows that differ in any of these do not meet. */
  readonly keys: ReadonlyArray<ScanColumn>
  /** The equalities that lead from the amounts' rows to those of the keys. */
  readonly joins: ReadonlyArray<Join>
  /** The aliases of scans that keep to one currency. An amount counts only if it joins to a row of each. */
  readonly pinned: ReadonlyArray<string>
}

const isCurrency = (expression: string): boolean =>
  /->> 'currency'/.test(expression) || columnsIn(expression).some(({ name }) => name.includes("currency"))

/** `max(currency)` beside a total does nothing to it. */
export const namesCurrency = (expression: string): boolean =>
  isCurrency(expression.replace(/\b(?:min|max|count|string_agg|array_agg)\((?:DISTINCT )?[\w.]+[,)]/g, "("))

const NULLABLE_SIDE: Readonly<Record<string, number>> = { Left: 1, Anti: 1, Right: 0, "Right Anti": 0 }

/** The nodes whose filters drop no row of the other side of their join. */
const optionalIn = ({ feeding }: PlanView, scope: ReadonlyArray<PlanNode>): ReadonlyArray<PlanNode> =>
  scope.flatMap((node) => [inputsOf(node)[NULLABLE_SIDE[node["Join Type"] ?? ""] ?? -1] ?? []].flat().flatMap(feeding))

/** In a UNION, a column of the first branch stands for that of every branch. */
const inEveryBranch = ({ expand }: PlanView, scope: ReadonlyArray<PlanNode>, expression: string): string => {
  const others = scope
    .filter((node) => node["Node Type"].endsWith("Append"))
    .flatMap((node) => {
      const [first = [], ...later] = inputsOf(node).map(({ Output = [] }) => Output.map(expand))
      return first.flatMap((output, at) => (expression.includes(output) ? later.map((own) => own[at]) : []))
    })
  return [expression, ...others].join(" ")
}

/** How the amounts in an expanded expression meet, for each value of `grouping`. None if the query keeps them apart. */
export const meetingIn = (
  view: PlanView,
  scope: ReadonlyArray<PlanNode>,
  expression: string,
  grouping: ReadonlyArray<string>
): ReadonlyArray<Meeting> => {
  const { expand, joins, readIn } = view
  const moneyIn = (text: string): ReadonlyArray<ScanColumn> =>
    readIn(valuesOnly(text)).filter(({ column }) => column.role === "money")
  if (moneyIn(expression).length === 0 || [expression, ...grouping].some(namesCurrency)) return []
  const amounts = moneyIn(grouping.length > 0 ? expression : inEveryBranch(view, scope, expression))
  // A month holds many dates, so the date itself would tell more rows apart than the key does.
  const keys = grouping.flatMap((key) =>
    readIn(key).filter(({ column }) => asColumn(key) || !["date", "timestamptz"].includes(column.type))
  )

  const tests = (/SubPlan/.test(expression) ? view.nodes : scope).flatMap((node) =>
    conditionsOf(node)
      .map(expand)
      .filter(namesCurrency)
      .map((text) => ({ node, text }))
  )
  const pins = tests.filter(({ text }) => {
    const comparison = asComparison(text)
    return comparison?.operator === "=" && columnsIn(comparison.right).length === 0
  })
  // The rows that are judged have passed their own table's filter, but no later one.
  const isPinnedLater = pins.some(({ node, text }) => !node["Relation Name"] || hasSubquery(text))
  // A join by currency keeps them apart if it brings in a rate, or the row that they are grouped by.
  const others = [
    ...columnsIn(expression)
      .filter(({ name }) => !name.endsWith("_minor"))
      .map(({ alias }) => alias),
    ...keys.map(({ scan }) => scan.alias)
  ].filter((alias) => amounts.every(({ scan }) => scan.alias !== alias))
  const isMatched = tests.some(({ text }) => {
    const aliases = new Set(
      sidesOf(text)
        .flatMap(columnsIn)
        .map(({ alias }) => alias)
    )
    return aliases.size > 1 && (/SubPlan/.test(expression) || others.some((alias) => aliases.has(alias)))
  })
  if (isPinnedLater || isMatched) return []
  const optional = optionalIn(view, scope)
  const isOwn = ({ Alias }: PlanNode): boolean => amounts.some(({ scan }) => scan.alias === Alias)
  const pinned = pins.flatMap(({ node }) => (isOwn(node) || !optional.includes(node) ? (node.Alias ?? []) : []))
  return [{ amounts, keys, joins, pinned }]
}
