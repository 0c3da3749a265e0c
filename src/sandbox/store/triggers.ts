import type { Resource } from "../contract/model.ts"
import { capitalised, snakeCase } from "../contract/names.ts"
import type { Row } from "../types.ts"
import type { Database } from "./database.ts"
import { changeOrderTotal, invoiceTotal, spentOn } from "./totals.ts"
import { urnOf } from "./trash.ts"

export interface Write {
  readonly kind: "created" | "updated" | "deleted"
  readonly resource: Resource
  readonly row: Row
  readonly before?: Row
}

type Trigger = (db: Database, write: Write) => void

/** XOS works these out as it reads, so a parent's version does not move with them. */
const refreshParent =
  (resource: string, reference: string, values: (db: Database, parent: Row) => Row): Trigger =>
  (db, { row }) => {
    const parent = db.table(resource).get(row[reference])
    if (parent !== undefined) db.amend(resource, parent, values(db, parent))
  }

const RECORD_DATES = ["starts_at", "ends_at", "due_at"]
const UNSCHEDULED_STATES: ReadonlySet<unknown> = new Set(["Proposed", "Ready"])

const noteReplan: Trigger = (db, { before, row }) => {
  if (before === undefined || UNSCHEDULED_STATES.has(before.record_state)) return
  if (RECORD_DATES.every((date) => before[date] === row[date])) return
  const dates = RECORD_DATES.flatMap((date) => [
    [`old_${date}`, before[date]],
    [`new_${date}`, row[date]]
  ])
  db.insert("recordReplans", {
    record_id: row.id,
    reason: row.replan_reason === before.replan_reason ? null : row.replan_reason,
    from_state: before.record_state,
    to_state: row.record_state,
    ...Object.fromEntries(dates)
  })
}

const TRIGGERS: Readonly<Record<string, Trigger>> = {
  changeOrderLines: refreshParent("changeOrders", "change_order_id", (db, order) => ({
    total: changeOrderTotal(db, order)
  })),
  expenses: refreshParent("budgetLines", "budget_line_id", (db, line) => ({ actual_minor: spentOn(db, line) })),
  invoiceLines: refreshParent("invoices", "invoice_id", (db, invoice) => ({ total: invoiceTotal(db, invoice) })),
  records: noteReplan
}

const IN_THE_FEED: ReadonlySet<string> = new Set(["projects", "records", "shifts", "purchaseOrders", "invoices"])

/** The summary is the stock sentence of the event's type, as in XOS, and says nothing of this row. */
export const activityEvent = ({ kind, resource, row }: Write, actorId: unknown): Row => ({
  actor_id: actorId,
  created_by: actorId,
  updated_by: actorId,
  verb: `${snakeCase(resource.noun)}.${kind}`,
  subject_urn: urnOf(resource, row.id),
  project_id: row.project_id ?? row.id,
  summary: `${capitalised(resource.noun)} ${kind}.`
})

/** What else changes when a row does. The seed writes a feed of its own. */
export const afterWrite = (db: Database, write: Write): void => {
  const { name } = write.resource
  TRIGGERS[name]?.(db, write)
  if (db.clock.isRunning && IN_THE_FEED.has(name)) db.insert("activityEvents", activityEvent(write, db.actorId))
}
