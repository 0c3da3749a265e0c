import type { Database } from "../store/database.ts"
import { entriesOf, workedMinutes } from "../store/totals.ts"
import type { Row, RowCounts } from "../types.ts"
import { roleAt } from "./people.ts"
import { type Add, cycle, type Festival, onSite, onSiteDate, times } from "./seeding.ts"

/** The places on each day's call that outside crew fill, which leaves two members free to cover. */
const OUTSIDE_PLACES = [12, 14]
/** Of the fourth day's shifts: one has nobody, and one goes to a member who already works those hours. */
const OPEN_SHIFT = 55
const DOUBLE_BOOKED = { shift: 63, member: 3 }

const workerAt = ({ crew, outsiders }: Festival, index: number): Row => {
  const place = index % crew.length
  const engagement = outsiders[OUTSIDE_PLACES.indexOf(place)]
  return engagement
    ? { membership_id: null, engagement_id: engagement.id }
    : { membership_id: crew[place]?.id, engagement_id: null }
}

const seedTimesheets = (db: Database, add: Add, festival: Festival): void => {
  // The last member's time is on no timesheet.
  for (let place = 0; place < festival.crew.length - 1; place++) {
    const timesheet_state = cycle(["Submitted", "Approved", "Submitted", "Proposed"], place)
    const sheet = add("timesheets", {
      ...workerAt(festival, place),
      project_id: festival.harbor.id,
      period_start: onSiteDate(0),
      period_end: onSiteDate(6),
      submitted_by: timesheet_state === "Proposed" ? null : db.colleagueId,
      timesheet_state
    })
    if (timesheet_state !== "Approved") continue
    const approved_minutes = workedMinutes(entriesOf(db, sheet))
    add("timesheetApprovals", { timesheet_id: sheet.id, approved_by: db.firstPersonId, approved_minutes })
  }
}

export const seedShifts = (db: Database, add: Add, festival: Festival, counts: RowCounts): void => {
  const { crew, harbor } = festival
  const { shifts: shiftCount = 64, timeEntries: entryCount = 48 } = counts
  const hoursAfterCall = (index: number, hours: number) =>
    onSite(Math.floor(index / crew.length) % 30, (index % 3) * 2 + hours)

  const shifts = times(shiftCount, (index) =>
    add("shifts", {
      ...(index === OPEN_SHIFT ? {} : workerAt(festival, index === DOUBLE_BOOKED.shift ? DOUBLE_BOOKED.member : index)),
      project_id: harbor.id,
      role_code: roleAt(index),
      starts_at: hoursAfterCall(index, 0),
      ends_at: hoursAfterCall(index, 8),
      time_zone: harbor.time_zone,
      scheduled_break_minutes: 30,
      shift_state: index < entryCount || index % 2 === 0 ? "Accepted" : index % 16 === 13 ? "Draft" : "Published"
    })
  )
  const entries = times(entryCount, (index) => {
    const forgotToClockOut = index % 23 === 22
    return add("timeEntries", {
      ...workerAt(festival, index),
      project_id: harbor.id,
      shift_id: index % 12 === 11 ? null : shifts[index]?.id,
      clock_in: hoursAfterCall(index, 0),
      clock_out: forgotToClockOut ? null : hoursAfterCall(index, 7.5 + (index % 5) * 0.25),
      break_minutes: forgotToClockOut ? 0 : 30,
      source: cycle(["Mobile", "Mobile", "Web"], index),
      needs_review: forgotToClockOut
    })
  })
  seedTimesheets(db, add, festival)

  for (const [index, entry] of entries.slice(0, 23).entries()) {
    if (entry.clock_out !== null) continue
    add("timeEntryCorrections", {
      time_entry_id: entry.id,
      reason: "Forgot to clock out.",
      proposed_clock_in: entry.clock_in,
      proposed_clock_out: hoursAfterCall(index, 8),
      proposed_break_minutes: 30
    })
  }
  for (const shift of shifts.slice(48, 49)) {
    const [requested_by_membership_id, proposed_membership_id] = [shift.membership_id, crew[12]?.id]
    add("shiftSwaps", { shift_id: shift.id, requested_by_membership_id, proposed_membership_id })
  }
}
