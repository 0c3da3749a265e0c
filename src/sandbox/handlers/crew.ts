import * as Either from "effect/Either"
import { notFound, refused } from "../api/problems.ts"
import type { Database } from "../store/database.ts"
import { membershipOf } from "../store/derived.ts"
import { entriesOf, workedMinutes } from "../store/totals.ts"
import type { Row } from "../types.ts"
import { type Call, change, type Handler, type Handlers, type Outcome, onRow } from "./call.ts"
import { inState } from "./lifecycle.ts"
import { createRow } from "./rows.ts"

/** The person behind a shift, time entry or timesheet. */
const workerOf = (db: Database, { engagement_id, membership_id }: Row): unknown =>
  (db.table("memberships").get(membership_id) ?? db.table("engagements").get(engagement_id))?.person_id

const ownWork = (rule: string): Outcome => Either.left(refused(rule, "Nobody may decide on their own work."))

const claim: Handler = inState("shift_state", "Published", (call, shift) => {
  const { db } = call
  const membership = membershipOf(db, db.actorId)
  if (membership === undefined) return Either.left(notFound("membership"))
  if (workerOf(db, shift) !== undefined) return Either.left(refused("shift_not_open", "The shift has a worker."))
  const overlaps = (own: Row) =>
    own.shift_state !== "Canceled" &&
    String(own.starts_at) < String(shift.ends_at) &&
    String(shift.starts_at) < String(own.ends_at)
  return db.table("shifts").where("membership_id", membership.id).some(overlaps)
    ? Either.left(refused("shift_overlap", "The shift overlaps one of the caller's own."))
    : change(call, shift, { membership_id: membership.id, shift_state: "Accepted" })
})

const decideSwap = (swap_state: "Approved" | "Rejected"): Handler =>
  inState("swap_state", "Proposed", (call, swap) => {
    const { db } = call
    const own = membershipOf(db, db.actorId)?.id
    if ([swap.requested_by_membership_id, swap.proposed_membership_id].includes(own)) return ownWork("sod_shift_swap")
    const shift = db.table("shifts").get(swap.shift_id)
    const worker = { membership_id: swap.proposed_membership_id, engagement_id: null }
    if (swap_state === "Approved" && shift) db.update("shifts", shift, worker)
    return change(call, swap, { swap_state })
  })

const clockIn: Handler = (call) => {
  const { body, db } = call
  const { engagement_id = null, project_id, shift_id } = body
  const membership_id = engagement_id === null ? (membershipOf(db, db.actorId)?.id ?? null) : null
  const worker = { membership_id, engagement_id }
  if (workerOf(db, worker) !== db.actorId) return Either.left(notFound("membership or engagement"))
  return db
    .table("timeEntries")
    .where("clock_out", null)
    .some((entry) => workerOf(db, entry) === db.actorId)
    ? Either.left(refused("time_entry_already_open", "Clock out before clocking in again."))
    : createRow(call, { project_id, shift_id: shift_id ?? null, ...worker })
}

/** Changed hours take an approved timesheet back to Proposed. */
const changeHours = (db: Database, entry: Row, values: Row): void => {
  const covering = db
    .table("timesheets")
    .where("timesheet_state", "Approved")
    .filter((sheet) => entriesOf(db, sheet).includes(entry))
  db.update("timeEntries", entry, values)
  for (const sheet of covering) {
    db.update("timesheets", sheet, { timesheet_state: "Proposed" })
    for (const approval of db.table("timesheetApprovals").where("timesheet_id", sheet.id)) {
      if (approval.voided_at === null) db.update("timesheetApprovals", approval, { voided_at: db.clock.stamp() })
    }
  }
}

const approveCorrection = (call: Call, correction: Row): Outcome => {
  const { db } = call
  const entry = db.table("timeEntries").get(correction.time_entry_id)
  if (entry === undefined) return Either.left(notFound("time entry"))
  if ([correction.requested_by, workerOf(db, entry)].includes(db.actorId)) return ownWork("sod_time_correction")
  changeHours(db, entry, {
    clock_in: correction.proposed_clock_in,
    clock_out: correction.proposed_clock_out,
    break_minutes: correction.proposed_break_minutes
  })
  return change(call, correction, { correction_state: "Approved" })
}

const approveTimesheet = (call: Call, sheet: Row): Outcome => {
  const { db } = call
  if ([sheet.submitted_by, workerOf(db, sheet)].includes(db.actorId)) return ownWork("sod_timesheet")
  const approved_minutes = workedMinutes(entriesOf(db, sheet))
  db.insert("timesheetApprovals", { timesheet_id: sheet.id, approved_by: db.actorId, approved_minutes })
  return change(call, sheet, { timesheet_state: "Approved" })
}

export const crewHandlers: Handlers = {
  "shifts.accept": inState("shift_state", "Published", (call, shift) =>
    workerOf(call.db, shift) === call.db.actorId
      ? change(call, shift, { shift_state: "Accepted" })
      : Either.left(refused("shift_not_assignee", "Only its worker can accept a shift."))
  ),
  "shifts.claim": claim,
  "shiftSwaps.approve": decideSwap("Approved"),
  "shiftSwaps.decline": decideSwap("Rejected"),
  "shiftSwaps.withdraw": inState("swap_state", "Proposed", (call, swap) =>
    change(call, swap, { swap_state: "Canceled" })
  ),
  "timeEntries.clockIn": clockIn,
  "timeEntries.clockOut": onRow((call, entry) =>
    entry.clock_out === null
      ? change(call, entry, { clock_out: call.db.clock.stamp(entry.clock_in) })
      : Either.left(refused("time_entry_already_closed", "This entry is already clocked out."))
  ),
  "timeEntryCorrections.approve": inState("correction_state", "Proposed", approveCorrection),
  "timesheets.submit": inState("timesheet_state", "Proposed", (call, sheet) =>
    change(call, sheet, { timesheet_state: "Submitted", submitted_by: call.db.actorId })
  ),
  "timesheets.approve": inState("timesheet_state", "Submitted", approveTimesheet)
}
