import type { Database } from "../store/database.ts"
import type { Row, RowCounts } from "../types.ts"
import { addMember } from "./people.ts"
import { type Add, cycle, cycleRows, type NonEmpty, onSite, type Projects, times } from "./seeding.ts"

const ROLES: NonEmpty<{ code: string; title: string; rateMinor: number }> = [
  { code: "RIGGER", title: "Rigger", rateMinor: 4_800 },
  { code: "STAGEHAND", title: "Stagehand", rateMinor: 3_200 },
  { code: "ELECTRICIAN", title: "Electrician", rateMinor: 5_250 },
  { code: "STAGE_MANAGER", title: "Stage Manager", rateMinor: 6_500 }
]
const CREW_SIZE = 16

/** Gives the crew's memberships, without those of the key's person and the colleague. */
export const seedPeople = (db: Database, add: Add): Array<Row> => {
  const pay = ({ id }: Row, role_code: string, rate_minor: number | null) =>
    add("payRates", { membership_id: id, role_code, rate_minor, effective_from: "2027-01-01", currency_code: "USD" })

  pay(db.table("memberships").first() ?? {}, "PRODUCER", 9_000)
  return times(CREW_SIZE, (index) => {
    const { code, rateMinor, title } = cycle(ROLES, index)
    const joined = addMember(db, `Sample ${title} ${Math.floor(index / ROLES.length) + 1}`)
    pay(joined, code, index % 8 === 5 ? null : rateMinor + index * 25)
    return db.update("memberships", joined, { role_code: code })
  })
}

export const seedShifts = (add: Add, { harbor }: Projects, crew: ReadonlyArray<Row>, counts: RowCounts): void => {
  const { shifts: shiftCount = 64, timeEntries: entryCount = 48 } = counts
  const dayOf = (index: number) => Math.floor(index / crew.length) % 30
  const callOf = (index: number) => (index % 3) * 2
  const shifts = times(shiftCount, (index) => {
    const member = cycleRows(crew, index)
    const worked = index < entryCount
    const unfilled = !worked && index % 8 === 7
    return add("shifts", {
      project_id: harbor.id,
      membership_id: unfilled ? null : member?.id,
      role_code: member?.role_code,
      starts_at: onSite(dayOf(index), callOf(index)),
      ends_at: onSite(dayOf(index), callOf(index) + 8),
      break_minutes: 30,
      shift_state: worked ? "Complete" : unfilled ? "Proposed" : "Scheduled"
    })
  })
  for (let index = 0; index < entryCount; index++) {
    const member = cycleRows(crew, index)
    const forgotToClockOut = index % 23 === 22
    add("timeEntries", {
      membership_id: member?.id,
      shift_id: index % 12 === 11 ? null : shifts[index]?.id,
      role_code: member?.role_code,
      clock_in_at: onSite(dayOf(index), callOf(index)),
      clock_out_at: forgotToClockOut ? null : onSite(dayOf(index), callOf(index) + 7.5 + (index % 5) * 0.25)
    })
  }
}
