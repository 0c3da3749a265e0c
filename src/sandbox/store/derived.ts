import type { Row } from "../types.ts"
import type { Database } from "./database.ts"
import { lineTotal } from "./money.ts"

type Derive = (db: Database, row: Row) => Row

const nextLineNumber = (siblings: ReadonlyArray<Row>): number =>
  siblings.reduce((highest, line) => Math.max(highest, Number(line.line_number)), 0) + 1

const projectOfScopeNode: Derive = (db, row) => {
  const node = db.table("scopeNodes").get(row.scope_node_id)
  return node === undefined ? {} : { project_id: node.project_id }
}

/** Columns that the database works out for a new row. Values that were given win over them. */
export const DERIVED_ON_INSERT: Readonly<Record<string, Derive>> = {
  records: (db, row) => ({ record_key: `REC-${db.nextNumber("records")}`, ...projectOfScopeNode(db, row) }),
  purchaseOrders: (db) => ({ po_number: 1000 + db.nextNumber("purchaseOrders") }),
  poLines: (db, row) =>
    row.line_number === 0
      ? { line_number: nextLineNumber(db.table("poLines").where("purchase_order_id", row.purchase_order_id)) }
      : {},
  budgetLines: (_, row) => ({ line_total_minor: lineTotal(row) }),
  comments: (_, row) => ({ author_person_id: row.created_by })
}

/** Columns that follow others when a row changes, with the columns that they follow. */
export const DERIVED_ON_UPDATE: Readonly<Record<string, { from: ReadonlyArray<string>; derive: Derive }>> = {
  records: { from: ["scope_node_id"], derive: projectOfScopeNode },
  budgetLines: { from: ["quantity", "unit_price_minor"], derive: (_, row) => ({ line_total_minor: lineTotal(row) }) }
}
