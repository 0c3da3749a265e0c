// A line is worth its quantity times its price. Neither says by itself what a write to the line costs.
import * as BigDecimal from "effect/BigDecimal"
import { resourceShape } from "../contract/shapes.ts"
import { groupBy, type Row } from "../json.ts"
import type { Edit } from "./edits.ts"

const FACTORS = ["quantity", "unit_price_minor"]

/** Rounded half away from zero, as XOS does. In decimals, since 1.005 * 100 is not 100.5 as a float. */
export const lineTotal = (quantity: number, price: number): number => {
  const exact = BigDecimal.multiply(BigDecimal.unsafeFromNumber(quantity), BigDecimal.unsafeFromNumber(price))
  return BigDecimal.unsafeToNumber(BigDecimal.round(exact, { scale: 0, mode: "half-from-zero" }))
}

export const movesLineTotal = ({ after, kind, proposed }: Edit): boolean =>
  FACTORS.every((name) => resourceShape(proposed.operation).fields.has(name)) &&
  (kind === "delete" || FACTORS.some((name) => name in after))

/** Nothing for a line that is unpriced, masked or free of charge. */
const totalAs = (name: string, { is_no_cost, quantity, unit_price_minor: price }: Row): Row =>
  typeof quantity === "number" && typeof price === "number" && is_no_cost !== true
    ? { [name]: lineTotal(quantity, price) }
    : {}

const worthOf = ({ kind }: Edit, old: Row, next: Row): Row => {
  if (kind === "update") return { ...totalAs("old_line_total_minor", old), ...totalAs("new_line_total_minor", next) }
  const total = totalAs("line_total_minor", next)
  return kind === "delete" ? { ...total, quantity: old.quantity } : total
}

/** What each line comes to when its turn comes: one step may set its quantity, and a later one its price. */
export const lineTotals = (edits: ReadonlyArray<Edit>): ReadonlyMap<Edit, Row> => {
  const totals = new Map<Edit, Row>()
  const lineOf = ({ id, proposed }: Edit): string => `${proposed.operation.resource} ${id || proposed.index}`
  for (const own of groupBy(edits.filter(movesLineTotal), lineOf).values()) {
    // The row was read just now, and some of these edits may be in it already.
    let line: Row = Object.assign({}, own[0]?.row, ...own.map(({ before }) => before).reverse())
    for (const edit of own) {
      const next = { ...line, ...edit.after }
      totals.set(edit, worthOf(edit, line, next))
      line = next
    }
  }
  return totals
}
