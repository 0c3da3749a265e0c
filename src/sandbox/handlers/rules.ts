import { conflict, type Problem, refused, rejectedByDatabase } from "../api/problems.ts"
import { snakeCase } from "../contract/names.ts"
import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"

interface Change {
  readonly db: Database
  /** Undefined for a new row. */
  readonly before: Row | undefined
  readonly after: Row
}

type Rule = (change: Change) => Problem | undefined

const TITLE_MAX = 200

const checkFails = (name: string): Problem => rejectedByDatabase(`the row violates check constraint "${name}"`)

const changes = ({ after, before }: Change, ...names: Array<string>): boolean =>
  names.some((name) => after[name] !== before?.[name])

const record: Rule = (change) => {
  const { ends_at, starts_at, title } = change.after
  const newTitle = changes(change, "title") ? String(title) : ""
  if ([...newTitle].length > TITLE_MAX) return checkFails("records_title_length")
  if (/\u2014|[.!?]$/.test(newTitle)) {
    return refused("record_title_grammar", "A title has no em dash and no closing punctuation.")
  }
  const reversed = typeof starts_at === "string" && typeof ends_at === "string" && ends_at < starts_at
  return reversed ? checkFails("records_dates_in_order") : undefined
}

const shift: Rule = (change) => {
  const { after, before } = change
  if (before?.shift_state === "Canceled" && changes(change, "starts_at", "ends_at", "membership_id")) {
    return refused("shift_canceled", "A Canceled shift cannot be moved or reassigned.")
  }
  if (after.membership_id && after.engagement_id) return checkFails("shifts_one_worker")
  const reversed = changes(change, "starts_at", "ends_at") && String(after.ends_at) <= String(after.starts_at)
  return reversed ? checkFails("shifts_end_after_start") : undefined
}

const sheet: Rule = ({ before }) =>
  before?.published_at ? refused("sheet_published", "A published sheet cannot be edited.") : undefined

/** A line is written or deleted only while its document is Proposed. */
const lockedBy =
  (resource: string, reference: string, state: string): Rule =>
  ({ after, db }) => {
    const parent = db.table(resource).get(after[reference])
    const { noun } = db.resource(resource)
    return parent === undefined || parent[state] === "Proposed"
      ? undefined
      : refused(`${snakeCase(noun)}_locked`, `The ${noun} is ${parent[state]}, so its lines are fixed.`)
  }

const LINE_LOCKS: Readonly<Record<string, Rule>> = {
  changeOrderLines: lockedBy("changeOrders", "change_order_id", "change_order_state"),
  invoiceLines: lockedBy("invoices", "invoice_id", "invoice_state"),
  poLines: lockedBy("purchaseOrders", "purchase_order_id", "po_state")
}

/** What single tables forbid, beyond their keys and unique columns. */
export const RULES: Readonly<Record<string, Rule>> = {
  ...LINE_LOCKS,
  budgets: (change) =>
    changes(change, "currency_code") && change.db.table("budgetLines").matching("budget_id", change.after.id).size > 0
      ? refused("field_immutable", "A budget's currency is fixed once it has lines.")
      : undefined,
  callSheets: sheet,
  certificationHolders: ({ after, before, db }) =>
    before === undefined && after.person_id === db.actorId
      ? refused("credential_self_issue", "Nobody may record their own certification.")
      : undefined,
  certifications: ({ after, before, db }) => {
    const isNamesake = (row: Row) => String(row.name).toLowerCase() === String(after.name).toLowerCase()
    const taken = db
      .table("certifications")
      .all()
      .some((row) => row !== before && isNamesake(row))
    return taken ? conflict("Another certification already has this name.") : undefined
  },
  daySheets: sheet,
  expenses: (change) =>
    change.before && change.before.expense_state !== "Proposed" && changes(change, "amount_minor", "incurred_on")
      ? refused("expense_locked", "An expense's amount and date are fixed once it is decided.")
      : undefined,
  invoices: (change) =>
    change.before && changes(change, "project_id", "currency_code")
      ? refused("field_immutable", "An invoice keeps its project and currency.")
      : undefined,
  records: record,
  shifts: shift
}

export const refusalOfDelete = (db: Database, resource: string, row: Row): Problem | undefined =>
  resource === "records" && row.record_state === "Canceled"
    ? refused("record_retained", "A Canceled record is kept, and cannot be deleted.")
    : LINE_LOCKS[resource]?.({ db, before: row, after: row })
