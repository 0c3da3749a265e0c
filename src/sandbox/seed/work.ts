import type { Row } from "../types.ts"
import { type Add, cycle, cycleRows, type Festival, type NonEmpty, onSite, times } from "./seeding.ts"

const AREAS: NonEmpty<string> = ["Main Stage", "Pier Stage", "Lantern Walk", "Food Court", "North Gate", "Backstage"]
const GEAR = [
  "decking, truss, roof, motors, speakers, consoles, lighting, video wall, cabling, generators",
  "barriers, fencing, tents, flooring, signage, radios, furniture, water, bins, decor"
].flatMap((names) => names.split(", "))
const CHORES: NonEmpty<readonly [kind: string, title: string]> = [
  ["Task", "Confirm the power plan"],
  ["Task", "Book security"],
  ["Inspection", "Fire safety walk"],
  ["Task", "Order signage"],
  ["Milestone", "Drawings signed off"],
  ["Task", "Brief the volunteers"],
  ["Inspection", "Structural check"]
]
const STATES: NonEmpty<string> = [
  "Proposed",
  "Ready",
  "Scheduled",
  "Active",
  "Blocked",
  "In Review",
  "Complete",
  "Active"
]
const LOAD_IN_COUNT = AREAS.length * GEAR.length

export const seedWork = (add: Add, festival: Festival, recordCount = 300): void => {
  const { crew, harbor, lantern, winter } = festival
  const harborNodes = AREAS.map((name) => add("scopeNodes", { project_id: harbor.id, name }))
  const otherNodes = [lantern, winter].map(({ id }) => add("scopeNodes", { project_id: id, name: "Whole site" }))
  const nodes = [...harborNodes, ...otherNodes]
  for (const { id, name, time_zone } of [harbor, lantern, winter]) add("calendars", { name, time_zone, project_id: id })

  const staffing = (index: number): Row => ({
    xyz: cycle(["X", "Y", "Z"], index),
    external_visibility: index % 4 === 0 ? ["Crew", "Vendor"] : [],
    owner_party_id: index % 5 === 4 ? null : cycleRows(crew, index)?.person_id,
    assignee_membership_ids: times(index % 3, (nth) => cycleRows(crew, index + nth)?.id)
  })

  const loadIns = times(Math.min(recordCount, LOAD_IN_COUNT), (index) => {
    const step = Math.floor(index / AREAS.length)
    const [day, hour] = [Math.floor(step / 5), (step % 5) * 2]
    return add("records", {
      ...staffing(index),
      title: `Load-in: ${cycle(AREAS, index)} ${GEAR[step]}`,
      scope_node_id: cycleRows(harborNodes, index)?.id,
      phase_code: "BLD",
      record_state: "Scheduled",
      starts_at: onSite(day, hour),
      ends_at: onSite(day, hour + 1.5),
      due_at: index % 4 === 3 ? null : onSite(day, 12)
    })
  })

  for (let index = 0; index < recordCount - loadIns.length; index++) {
    const [record_kind, chore] = cycle(CHORES, index)
    const node = cycleRows(nodes, index)
    const record_state = cycle(STATES, Math.floor(index / 3))
    const day = -1 - ((index * 37) % 90)
    add("records", {
      ...staffing(index),
      record_kind,
      title: `${chore}: ${node?.name} ${index + 1}`,
      scope_node_id: node?.id,
      phase_code: cycle(["SCP", "ENG", "ADV"], index),
      record_state,
      blocker_text: record_state === "Blocked" ? "Waiting for the harbor permit." : null,
      progress_pct: record_state === "Complete" ? 100 : record_state === "Active" ? (index % 9) * 10 : null,
      starts_at: index % 3 === 1 ? null : onSite(day),
      ends_at: index % 3 === 1 ? null : onSite(day, 4),
      due_at: index % 5 === 2 ? null : onSite(day + 1, 9)
    })
  }

  // In each area, the first few deliveries wait for the one before.
  for (const [index, successor] of loadIns.slice(AREAS.length, AREAS.length * 4).entries()) {
    add("recordDependencies", { predecessor_id: loadIns[index]?.id, successor_id: successor.id, lag_minutes: 30 })
  }
  for (const record of loadIns.slice(-2)) add("comments", { record_id: record.id, body: "Trucks use the north gate." })
  for (const { id: record_id } of loadIns.slice(0, 1)) {
    for (const [index, label] of ["Check the delivery note", "Level the ground", "Sign off the deck"].entries()) {
      add("recordChecklistItems", { record_id, position: index + 1, label, done: index < 2 })
    }
  }
}
