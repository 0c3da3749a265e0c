import type { Row } from "../types.ts"
import type { Database } from "./database.ts"
import { lineTotal } from "./money.ts"
import { changeOrderTotal, invoiceTotal, receivedValue } from "./totals.ts"

type Derive = (db: Database, row: Row) => Row

export const membershipOf = (db: Database, personId: unknown): Row | undefined =>
  db.table("memberships").where("person_id", personId)[0]

const nextLineNumber = (siblings: ReadonlyArray<Row>): number =>
  siblings.reduce((highest, line) => Math.max(highest, Number(line.line_number)), 0) + 1

const projectOf = (db: Database, resource: string, id: unknown): Row => {
  const parent = db.table(resource).get(id)
  return parent === undefined ? {} : { project_id: parent.project_id }
}

const callersMembership = (db: Database, column: string): Row => {
  const membership = membershipOf(db, db.actorId)
  return membership === undefined ? {} : { [column]: membership.id }
}

/** Each department's costs go to one ledger account. */
export const accountFor = (urid: unknown): string | null => (typeof urid === "string" ? `5${urid.charAt(0)}00` : null)

const budgetLineAmounts: Derive = (_, row) => ({ line_total_minor: lineTotal(row), account_code: accountFor(row.urid) })

const changeOrderLineAccounts: Derive = (db, row) => ({
  account_code: accountFor(row.urid),
  cost_center_id: db.table("budgetLines").get(row.budget_line_id)?.cost_center_id ?? null
})

const tick: Derive = (db, { done }) => ({ done_by: done ? db.actorId : null, done_at: done ? db.clock.stamp() : null })

const match: Derive = (db, row) => {
  const billed = invoiceTotal(db, { id: row.invoice_id }).total_minor
  const received = receivedValue(db, db.table("receiptLines").where("goods_receipt_id", row.goods_receipt_id))
  const variance_minor = billed === null || received === null ? null : billed - received
  return { variance_minor, matched: variance_minor === 0 }
}

/** Columns that the database works out for a new row. Values that were given win over them. */
export const DERIVED_ON_INSERT: Readonly<Record<string, Derive>> = {
  budgetLines: (db, row) => ({ ...budgetLineAmounts(db, row), actual_minor: 0 }),
  certificationHolders: (db) => ({ verified_by: db.actorId }),
  changeOrderLines: changeOrderLineAccounts,
  changeOrders: (db, row) => ({
    change_order_number: db.nextNumber("changeOrders"),
    requested_by: db.actorId,
    total: changeOrderTotal(db, row)
  }),
  chatMessages: (db) => callersMembership(db, "author_membership_id"),
  comments: (_, row) => ({ author_person_id: row.created_by }),
  credentials: (db, row) => ({
    ...projectOf(db, "credentialCategories", row.credential_category_id),
    credential_number: `CR-${String(db.nextNumber("credentials")).padStart(6, "0")}`,
    issued_by: db.actorId
  }),
  expenses: (db) => ({ submitter_person_id: db.actorId }),
  formSubmissions: (db) => callersMembership(db, "submitted_by_membership_id"),
  gateEvidence: (db) => ({ attested_by: db.actorId }),
  incidents: (db) => ({ incident_number: db.nextNumber("incidents"), reported_by: db.actorId }),
  invoiceMatches: match,
  invoices: (db, row) => ({
    payee_person_id: db.table("engagements").get(row.engagement_id)?.person_id ?? null,
    total: invoiceTotal(db, row)
  }),
  poLines: (db, row) =>
    row.line_number === 0
      ? { line_number: nextLineNumber(db.table("poLines").where("purchase_order_id", row.purchase_order_id)) }
      : {},
  purchaseOrders: (db) => ({ po_number: 1000 + db.nextNumber("purchaseOrders") }),
  recordChecklistItems: tick,
  records: (db, row) => ({
    record_key: `REC-${db.nextNumber("records")}`,
    ...projectOf(db, "scopeNodes", row.scope_node_id)
  }),
  shiftSwaps: (db, row) => ({
    ...projectOf(db, "shifts", row.shift_id),
    ...callersMembership(db, "requested_by_membership_id")
  }),
  showcallerLinks: (db, row) => projectOf(db, "runsOfShow", row.run_of_show_id),
  timeEntryCorrections: (db) => ({ requested_by: db.actorId })
}

/** Columns that follow others when a row changes, with the columns that they follow. */
export const DERIVED_ON_UPDATE: Readonly<Record<string, { from: ReadonlyArray<string>; derive: Derive }>> = {
  budgetLines: { from: ["quantity", "unit_price_minor", "urid"], derive: budgetLineAmounts },
  changeOrderLines: { from: ["urid", "budget_line_id"], derive: changeOrderLineAccounts },
  chatMessages: { from: ["body"], derive: (db) => ({ edited_at: db.clock.stamp() }) },
  recordChecklistItems: { from: ["done"], derive: tick },
  records: { from: ["scope_node_id"], derive: (db, row) => projectOf(db, "scopeNodes", row.scope_node_id) },
  // The new worker has not accepted anything.
  shifts: {
    from: ["membership_id", "engagement_id"],
    derive: (_, row) => (row.shift_state === "Accepted" ? { shift_state: "Published" } : {})
  }
}
