import { asColumn } from "./expressions.ts"
import { inputsOf, type Plan, type PlanNode, type Scan } from "./plan.ts"
import type { Column } from "./tables.ts"

export interface Order {
  readonly column: Column
  readonly descending: boolean
  readonly nullsFirst: boolean
  /** A later sort key decides among equal values, so every row that ties with the last one is needed. */
  readonly needsTies: boolean
}

/** Only the first `count` rows of a scan that pass its filter can reach the answer. */
export interface Top {
  readonly scan: Scan
  readonly count: number
  readonly order: Order | undefined
}

/** Text is left out: XOS's collation may not be the engine's. */
const SORTABLE = ["numeric", "integer", "timestamptz", "date", "uuid"]

const PRESERVED: Readonly<Record<string, number>> = { Left: 0, Right: 1 }

/** The alias of the scan of which every row gives this node at least one row. */
const preservedAlias = (node: PlanNode | undefined): string | undefined => {
  if (node?.["Node Type"] === "Seq Scan") return node.Alias
  if (!node || node.Filter !== undefined) return undefined
  const side = ["Hash", "Materialize"].includes(node["Node Type"]) ? 0 : PRESERVED[node["Join Type"] ?? ""]
  return side === undefined ? undefined : preservedAlias(inputsOf(node)[side])
}

const below = (node: PlanNode | undefined, types: ReadonlyArray<string>): PlanNode | undefined =>
  node && types.includes(node["Node Type"]) && node.Filter === undefined ? below(inputsOf(node)[0], types) : node

const orderOf = (scan: Scan, [first = "", ...later]: ReadonlyArray<string>): Order | undefined => {
  const [, key = "", descending, nulls] = /^(.*?)( DESC)?(?: NULLS (FIRST|LAST))?$/s.exec(first) ?? []
  const named = asColumn(key)
  const column = scan.table.columns.find(({ name }) => name === named?.name && scan.alias === named.alias)
  if (!column || !SORTABLE.includes(column.type)) return undefined
  const nullsFirst = nulls ? nulls === "FIRST" : descending !== undefined
  return { column, descending: descending !== undefined, nullsFirst, needsTies: later.length > 0 }
}

/** `count` is the outermost LIMIT plus its OFFSET, which EXPLAIN does not print. */
export const topOf = (root: PlanNode, { scans }: Plan, count: number | undefined): Top | undefined => {
  const limit = below(root, ["Subquery Scan"])
  if (count === undefined || limit?.["Node Type"] !== "Limit") return undefined
  const input = below(inputsOf(limit)[0], ["Result"])
  const sortKeys = input?.["Node Type"] === "Sort" ? input["Sort Key"] : undefined
  const alias = preservedAlias(sortKeys && input ? inputsOf(input)[0] : input)
  const scan = scans.find((own) => own.alias === alias)
  // Another scan of the table could add rows that get into the answer without the rows that they join to.
  if (!scan || scans.some((other) => other !== scan && other.table === scan.table)) return undefined
  const order = sortKeys && orderOf(scan, sortKeys)
  return sortKeys && !order ? undefined : { scan, count, order }
}
