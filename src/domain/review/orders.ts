// A purchase order has no total in XOS's API. What XOS approves is the sum of its lines, without tax or shipping.
import pluralize from "pluralize"
import type { Contract } from "../contract/Contract.ts"
import { isRow, type Row } from "../json.ts"
import { splitBinding } from "../plans/bindings.ts"
import { type Query, queryOf, where } from "../query/query.ts"
import { canonicalKey } from "../values.ts"
import { type Edit, putsRowAtStake } from "./edits.ts"
import { lineTotal } from "./lines.ts"

export const LINES = { resource: "poLines", parent: "purchase_order_id" } as const

/** Undefined if XOS lists no lines. */
export const linesQuery = (contract: Contract, orders: ReadonlyArray<string>): Query | undefined => {
  const list = contract.operations.get(`${LINES.resource}.list`)
  const values = [...new Set(orders)]
  return (
    list && queryOf(list, { conditions: [where(list, LINES.parent, { operator: "in", values })], archived: "include" })
  )
}

export const needsOrderTotal = (edit: Edit): boolean =>
  edit.proposed.operation.resource === "purchaseOrders" && putsRowAtStake(edit)

/** A row that the plan itself makes has no id yet, and goes by its step's name. */
const keyAt = ({ proposed }: Edit, field: string, value: unknown): string => {
  const binding = proposed.write.bind?.[field]
  return binding === undefined ? canonicalKey(String(value)) : `as ${splitBinding(binding)[0]}`
}

const totalOf = (lines: ReadonlyArray<Row>): Row => {
  const priced = lines.flatMap(({ quantity = 1, unit_price_minor: price }) =>
    typeof price === "number" && typeof quantity === "number" ? [lineTotal(quantity, price)] : []
  )
  return { lines_total_minor: priced.reduce((a, b) => a + b, 0), unpriced_count: lines.length - priced.length }
}

/** Each order's total when its turn comes: a plan may raise the prices first, and approve the order afterwards. */
export const orderTotals = (now: ReadonlyArray<Row>, edits: ReadonlyArray<Edit>): ReadonlyMap<Edit, Row> => {
  const lines = new Map(now.map((line) => [canonicalKey(String(line.id)), line]))
  const totals = new Map<Edit, Row>()
  for (const edit of edits) {
    const { after, id, kind, proposed } = edit
    const key = kind === "create" ? `as ${proposed.write.as ?? proposed.index}` : keyAt(edit, "id", id)
    if (needsOrderTotal(edit))
      totals.set(edit, totalOf([...lines.values()].filter((line) => line[LINES.parent] === key)))
    if (proposed.operation.resource !== LINES.resource) continue
    if (kind === "create") lines.set(key, { ...after, [LINES.parent]: keyAt(edit, LINES.parent, after[LINES.parent]) })
    if (kind === "update" && lines.has(key)) lines.set(key, { ...lines.get(key), ...after })
    if (kind === "delete") lines.delete(key)
  }
  return totals
}

/** Other totals are XOS's own, so they cannot show what the plan first does to the lines. */
export const staleTotalsIn = (edits: ReadonlyArray<Edit>): ReadonlyArray<string> => {
  const written = new Set(edits.map(({ proposed }) => proposed.operation.resource))
  const totalled = edits.filter((edit) => putsRowAtStake(edit) && isRow(edit.row?.total) && !needsOrderTotal(edit))
  return [...new Set(totalled.map(({ proposed }) => proposed.operation.resource))]
    .filter((resource) => written.has(`${pluralize.singular(resource)}Lines`))
    .map((resource) => `The totals of ${resource} are as they stand now, before this plan changes any of their lines.`)
}
