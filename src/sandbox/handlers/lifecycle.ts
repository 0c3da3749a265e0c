import * as Either from "effect/Either"
import { conflict, type Problem, refused } from "../api/problems.ts"
import type { Lifecycle } from "../contract/model.ts"
import type { Row } from "../types.ts"
import { change, type Handler, onRow } from "./call.ts"

/** What some moves need beyond being allowed. `given` is the row overlaid with the request. */
const FURTHER_RULES: Readonly<Record<string, (to: unknown, given: Row) => Problem | undefined>> = {
  project: (_, { reason }) =>
    reason ? undefined : refused("transition_reason_required", "Changing a project's state needs a reason."),
  purchase_order: (to) =>
    to === "Approved" ? refused("purchase_order_use_rpc", "An order is approved by its approve action.") : undefined,
  record: (to, { blocker_text, replan_reason }) => {
    if (to === "Blocked" && !blocker_text) return refused("record_blocker_required", "Blocked needs blocker_text.")
    if (to === "Deferred" && !replan_reason) return refused("record_replan_required", "Deferred needs replan_reason.")
    return undefined
  }
}

export const refusalOfMove = (
  { field, moves, name }: Lifecycle,
  row: Row,
  to: unknown,
  request: Row
): Problem | undefined =>
  moves[String(row[field])]?.includes(String(to))
    ? FURTHER_RULES[name]?.(to, { ...row, ...request })
    : refused(`${name}_transition_not_allowed`, `There is no move from ${row[field]} to ${to}.`)

export const transition = (lifecycle: Lifecycle): Handler =>
  onRow((call, row) => {
    const { field, name } = lifecycle
    const { expected_state: expected, to_state: to, reason: _, ...columns } = call.body
    if (row[field] !== expected) {
      const detail = `The ${call.resource.noun} is ${row[field]}, not ${expected}.`
      return Either.left(name === "project" ? conflict(detail) : refused(`${name}_state_conflict`, detail))
    }
    const why = refusalOfMove(lifecycle, row, to, call.body)
    if (why !== undefined) return Either.left(why)
    return change(call, row, {
      ...columns,
      [field]: to,
      ...(name === "project" ? { production_state: to } : {}),
      ...(name === "purchase_order" && to === "Sent" ? { sent_at: call.db.clock.stamp() } : {})
    })
  })
