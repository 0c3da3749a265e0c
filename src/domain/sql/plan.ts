// What PostgreSQL's plan for a query says about the rows that it needs. PostgreSQL runs the whole query again over
// what is fetched, so fetching too much is always safe. Each rule here says why some rows can be left out.
import { conjunctsOf, summedIn } from "./expressions.ts"
import { equalities, type Flow, find, partsOf, renamed, type Visible } from "./flow.ts"
import type { Column, Table } from "./tables.ts"
import { namesUnder, type Tree } from "./tree.ts"

/** One node of `EXPLAIN (VERBOSE, FORMAT JSON)`. */
export interface PlanNode {
  readonly "Node Type": string
  readonly "Parent Relationship"?: string
  readonly "Subplan Name"?: string
  readonly "Relation Name"?: string
  readonly "Join Type"?: string
  readonly "Hash Cond"?: string
  readonly "Merge Cond"?: string
  readonly "Join Filter"?: string
  readonly "Sort Key"?: ReadonlyArray<string>
  readonly "CTE Name"?: string
  readonly "Group Key"?: ReadonlyArray<string>
  readonly "Grouping Sets"?: ReadonlyArray<
    Partial<Record<"Group Keys" | "Hash Keys", ReadonlyArray<ReadonlyArray<string>>>>
  >
  readonly Window?: string
  readonly Alias?: string
  readonly Filter?: string
  readonly Output?: ReadonlyArray<string>
  readonly Plans?: ReadonlyArray<PlanNode>
}

/** One reading of a table. A table that is joined to itself has two. */
export interface Scan {
  readonly alias: string
  readonly table: Table
  /** A row that fails any of these plays no part in the answer. */
  readonly conjuncts: ReadonlyArray<string>
}

export interface ScanColumn {
  readonly scan: Scan
  readonly column: Column
  /** The aliases of the CTEs that it was reached through, if any. No row is left unfetched on such a column's word. */
  readonly through?: string
}

/** A row of `to` plays no part in the answer unless its value is in one of the columns `from`. */
export interface Link {
  readonly from: ReadonlyArray<ScanColumn>
  readonly to: ScanColumn
}

export interface Join {
  readonly from: ScanColumn
  readonly to: ScanColumn
}

/** A `sum`, `avg` or `count` over the rows of some scans, and the equalities of the joins that feed it. */
export interface Sum {
  readonly over: ReadonlyArray<ScanColumn>
  /** Those, and for a total of totals the columns that were grouped with them. */
  readonly rows: ReadonlyArray<ScanColumn>
  readonly joins: ReadonlyArray<Join>
}

export interface Plan {
  readonly scans: ReadonlyArray<Scan>
  readonly links: ReadonlyArray<Link>
  /** The columns by which a correlated subquery looks rows up, once for each outer row. */
  readonly lookedUp: ReadonlyArray<ScanColumn>
  readonly sums: ReadonlyArray<Sum>
  readonly expressions: ReadonlyArray<string>
}

const JOINS = ["Hash Join", "Merge Join", "Nested Loop"]
const ROW_BY_ROW = ["Hash", "Sort", "Incremental Sort", "Materialize", "Memoize", "Result", "ProjectSet"]
const SUMS = ["sum", "avg", "count"]
const GROUPING = ["Aggregate", "Group"]
/** Which rows these keep, or what they add to them, depends on the other rows. */
const WHOLE_INPUT = ["Limit", "Unique", "WindowAgg"]

/** The sides whose unmatched rows are dropped. Those of a preserved side reach the answer, and are never left out. */
const DROPS_UNMATCHED: Readonly<Record<string, ReadonlyArray<string>>> = {
  Inner: ["Outer", "Inner"],
  Semi: ["Outer", "Inner"],
  "Right Semi": ["Outer", "Inner"],
  Left: ["Inner"],
  Anti: ["Inner"],
  Right: ["Outer"],
  "Right Anti": ["Outer"]
}

const NOTHING: Flow = { columns: [], joins: [] }

const isSubplan = (node: PlanNode): boolean => node["Subplan Name"] !== undefined

export const inputsOf = (node: PlanNode): ReadonlyArray<PlanNode> => node.Plans?.filter((own) => !isSubplan(own)) ?? []

const isSure = ({ from, to }: Link): boolean => [to, ...from].every(({ through }) => through === undefined)

export const readPlan = (
  root: PlanNode,
  tables: ReadonlyArray<Table>,
  { derived, subqueries }: Pick<Tree, "derived" | "subqueries">
): Plan => {
  const [scans, links, sums, expressions] = [[] as Scan[], [] as Link[], [] as Sum[], [] as string[]]
  const lookedUp: Array<ScanColumn> = []
  const ctes = new Map<string, Flow & { readonly outputs: PlanNode["Output"] }>()
  const subqueryValues = new Map<string, Visible | undefined>()

  const scanned = (node: PlanNode, table: Table, enclosing: ReadonlyArray<Visible>): Flow => {
    const scan = { alias: node.Alias ?? "", table, conjuncts: conjunctsOf(node.Filter) }
    const named = { scan, alias: scan.alias, canNarrow: true, group: undefined }
    const columns = table.columns.map((column) => ({ ...named, column, name: column.name }))
    scans.push(scan)
    const correlated = equalities(scan.conjuncts, columns, (other) => find(enclosing, other))
    links.push(...correlated, ...equalities(scan.conjuncts, columns, (other) => subqueryValues.get(other)))
    lookedUp.push(...correlated.map(({ to }) => to))
    return { columns, joins: [] }
  }

  const joined = (node: PlanNode, outer: Flow, inner: Flow): Flow => {
    const type = node["Join Type"] ?? ""
    const conjuncts = [node["Hash Cond"], node["Merge Cond"], node["Join Filter"]].flatMap(conjunctsOf)
    const towards = (target: Flow, source: Flow): ReturnType<typeof equalities> =>
      equalities(conjuncts, target.columns, (other) => find(source.columns, other))
    const sides = { Outer: towards(outer, inner), Inner: towards(inner, outer) }
    for (const [side, found] of Object.entries(sides)) {
      if (DROPS_UNMATCHED[type]?.includes(side)) links.push(...found.filter(({ to }) => to.canNarrow))
    }
    const multiplying = /Semi|Anti/.test(type) ? [] : [...sides.Outer, ...sides.Inner]
    return {
      columns: [...outer.columns, ...inner.columns],
      joins: [
        ...outer.joins,
        ...inner.joins,
        ...multiplying.flatMap(({ from, to }) => (to.group ? [] : from.map((one) => ({ from: one, to }))))
      ]
    }
  }

  /** A CTE's columns go by names that are not sure enough to fetch by. */
  const through = (alias: string, inside: Flow, outputs: PlanNode["Output"]): Flow => {
    const here = <A extends ScanColumn>(own: A): A => ({ ...own, through: `${alias} ${own.through ?? ""}` })
    return {
      columns: renamed(inside, outputs, alias, namesUnder(derived, alias) ?? []).map(here),
      joins: inside.joins.map(({ from, to }) => ({ from: here(from), to: here(to) }))
    }
  }

  const flowOf = (node: PlanNode, enclosing: ReadonlyArray<Visible>): Flow => {
    const type = node["Node Type"]
    const table = tables.find(({ name }) => name === node["Relation Name"])
    if (table) return scanned(node, table, enclosing)
    const [alias, cte] = [node.Alias ?? "", ctes.get(`CTE ${node["CTE Name"]}`)]
    if (cte) return through(alias, cte, cte.outputs)
    const inputs = inputsOf(node)
    const first = inputs[0] ? visit(inputs[0], enclosing) : NOTHING
    const others = inputs
      .slice(1)
      .map((input) => visit(input, JOINS.includes(type) ? [...enclosing, ...first.columns] : enclosing))
    if (JOINS.includes(type)) return joined(node, first, others[0] ?? NOTHING)
    if (ROW_BY_ROW.includes(type)) return first
    if (type === "Subquery Scan") {
      const [names, outputs] = [subqueries.get(alias), inputs[0]?.Output]
      return names ? { ...first, columns: renamed(first, outputs, alias, names) } : through(alias, first, outputs)
    }
    // Any other node may hold rows from elsewhere under its first input's names, as a UNION does.
    if (!GROUPING.includes(type) && !WHOLE_INPUT.includes(type)) return NOTHING
    for (const argument of [...(node.Output ?? []), node.Filter ?? ""].flatMap((output) => summedIn(output, SUMS))) {
      // An output also spells out the totals that were made beneath it, and those are not made again here.
      const isOfTotals = summedIn(argument, SUMS).length > 0
      const over = partsOf(first.columns, argument).filter(
        (own) => !own.group || isOfTotals || own.alias !== own.scan.alias
      )
      const groups = over.flatMap(({ group, through }) =>
        group ? first.columns.filter((own) => own.group === group && own.through === through) : []
      )
      if (over.length > 0) sums.push({ over, rows: [...over, ...groups], joins: first.joins })
    }
    const canNarrow = GROUPING.includes(type) && node["Grouping Sets"] === undefined
    return {
      columns: first.columns.map((own) => ({ ...own, canNarrow: own.canNarrow && canNarrow, group: node })),
      joins: []
    }
  }

  /** `enclosing` holds the columns that a correlated subquery or a lateral join may refer to. */
  const visit = (node: PlanNode, enclosing: ReadonlyArray<Visible>): Flow => {
    const subplans = (kind: string): ReadonlyArray<PlanNode> =>
      node.Plans?.filter((own) => own["Parent Relationship"] === kind) ?? []
    for (const own of subplans("InitPlan")) {
      const flow = visit(own, enclosing)
      ctes.set(own["Subplan Name"] ?? "", { ...flow, outputs: own.Output })
      subqueryValues.set(`(${own["Subplan Name"]}).col1`, find(flow.columns, own.Output?.[0]))
    }
    const flow = flowOf(node, enclosing)
    for (const own of subplans("SubPlan")) visit(own, [...enclosing, ...flow.columns])
    expressions.push(...(node.Output ?? []), node.Filter ?? "", node["Join Filter"] ?? "")
    return flow
  }

  visit(root, [])
  return { scans, links: links.filter(isSure), lookedUp, sums, expressions }
}
