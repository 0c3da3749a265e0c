import * as Either from "effect/Either"
import { conflict, type Problem, refused } from "../api/problems.ts"
import type { Lifecycle } from "../contract/model.ts"
import { snakeCase } from "../contract/names.ts"
import type { Database } from "../store/database.ts"
import { changeOrderTotal } from "../store/totals.ts"
import type { Row } from "../types.ts"
import { type Call, change, type Handler, type Outcome, onRow } from "./call.ts"

/** `given` is the row overlaid with the request. */
type FurtherRule = (to: unknown, given: Row, db: Database) => Problem | undefined

/** What some moves need beyond being allowed. */
const FURTHER_RULES: Readonly<Record<string, FurtherRule>> = {
  change_order: (to, order, db) =>
    to === "Priced" && changeOrderTotal(db, order).unpriced_count > 0
      ? refused("change_order_unpriced", "Every line needs a price first.")
      : undefined,
  invoice: (to, { counterparty_id }, db) =>
    to === "Approved" && db.table("vendors").where("counterparty_id", counterparty_id)[0]?.created_by === db.actorId
      ? refused("sod_vendor_creator", "Whoever created a vendor may not approve its invoices.")
      : undefined,
  project: (_, { reason }) =>
    reason ? undefined : refused("transition_reason_required", "Changing a project's state needs a reason."),
  purchase_order: (to) =>
    to === "Approved" ? refused("purchase_order_use_rpc", "An order is approved by its approve action.") : undefined,
  record: (to, { blocker_text, replan_reason }) => {
    if (to === "Blocked" && !blocker_text) return refused("record_blocker_required", "Blocked needs blocker_text.")
    if (to === "Deferred" && !replan_reason) return refused("record_replan_required", "Deferred needs replan_reason.")
    return undefined
  },
  shift: (to) =>
    to === "Accepted"
      ? refused("shift_accept_rpc", "A shift is accepted by its worker, with its accept action.")
      : undefined
}

/** What arriving in a state also sets, by lifecycle and state. */
const STAMPS: Readonly<Record<string, (db: Database) => Row>> = {
  "change_order Approved": (db) => ({ approved_at: db.clock.stamp(), approved_by: db.actorId }),
  "change_order Priced": (db) => ({ priced_by: db.actorId }),
  "engagement Active": (db) => ({ activated_at: db.clock.stamp() }),
  "engagement Complete": (db) => ({ completed_at: db.clock.stamp() }),
  "incident Closed": (db) => ({ closed_at: db.clock.stamp(), closed_signed_off_by: db.actorId }),
  "purchase_order Sent": (db) => ({ sent_at: db.clock.stamp() })
}

export const refusalOfMove = (
  db: Database,
  { field, moves, name }: Lifecycle,
  row: Row,
  to: unknown,
  request: Row
): Problem | undefined =>
  moves[String(row[field])]?.includes(String(to))
    ? FURTHER_RULES[name]?.(to, { ...row, ...request }, db)
    : refused(`${name}_transition_not_allowed`, `There is no move from ${row[field]} to ${to}.`)

const move = (call: Call, lifecycle: Lifecycle, row: Row, to: unknown, columns: Row = {}): Outcome => {
  const { field, name } = lifecycle
  const why = refusalOfMove(call.db, lifecycle, row, to, call.body)
  if (why !== undefined) return Either.left(why)
  return change(call, row, {
    ...columns,
    [field]: to,
    ...(name === "project" ? { production_state: to } : {}),
    ...STAMPS[`${name} ${to}`]?.(call.db)
  })
}

export const transition = (lifecycle: Lifecycle): Handler =>
  onRow((call, row) => {
    const { field, name, staleIsConflict } = lifecycle
    const { expected_state: expected, to_state: to, reason: _, ...columns } = call.body
    if (row[field] === expected) return move(call, lifecycle, row, to, columns)
    const detail = `The ${call.resource.noun} is ${row[field]}, not ${expected}.`
    return Either.left(staleIsConflict ? conflict(detail) : refused(`${name}_state_conflict`, detail))
  })

/** The actions that are one move of their resource's lifecycle under another name, with the state that they reach. */
export const NAMED_MOVES: Readonly<Record<string, string>> = {
  "changeOrders.approve": "Approved",
  "incidents.close": "Closed",
  "invoices.approve": "Approved"
}

export const moveTo = (lifecycle: Lifecycle, to: string): Handler =>
  onRow((call, row) => move(call, lifecycle, row, to))

/** An action that a row takes only in one state. */
export const inState = (field: string, state: string, handle: (call: Call, row: Row) => Outcome): Handler =>
  onRow((call, row) => {
    const { noun } = call.resource
    return row[field] === state
      ? handle(call, row)
      : Either.left(refused(`${snakeCase(noun)}_transition_not_allowed`, `The ${noun} is ${row[field]}, not ${state}.`))
  })

/** An action that stamps a column, which can be done only once. */
export const stampOnce = (column: string, byColumn?: string): Handler =>
  onRow((call, row) => {
    const { db, resource } = call
    return row[column] === null
      ? change(call, row, { [column]: db.clock.stamp(), ...(byColumn === undefined ? {} : { [byColumn]: db.actorId }) })
      : Either.left(refused(`${snakeCase(resource.noun)}_already_done`, `The ${resource.noun} already has ${column}.`))
  })
