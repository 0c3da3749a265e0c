import type { Database } from "../store/database.ts"
import { accountFor } from "../store/derived.ts"
import type { Add, NonEmpty } from "./seeding.ts"

const DEPARTMENTS = [
  ["0000", "Executive"],
  ["1000", "Creative"],
  ["2000", "Talent"],
  ["3000", "Marketing"],
  ["4000", "Environment"],
  ["5000", "Production"],
  ["6000", "Operations"]
]

const PHASES = [
  ["SCP", "Scope", "PLAN", "Decide what the production is."],
  ["ENG", "Engage", "PLAN", "Bring in the people and vendors."],
  ["ADV", "Advance", "PLAN", "Settle every detail ahead of arrival."],
  ["BLD", "Build", "SITE", "Put the site together."],
  ["OPR", "Operate", "SITE", "Run the show."],
  ["CLS", "Close", "WRAP", "Clear the site and settle the accounts."]
]

const GATE_CRITERIA = [
  ["G1.BUDGET_ENVELOPE", "A budget envelope is agreed.", true],
  ["G1.DATES_SET", "The show's dates are set.", true],
  ["G1.VENUE_NAMED", "A venue is named.", false],
  ["G2.VENDORS_INSURED", "Every vendor's insurance is on file.", true],
  ["G2.CREW_BOOKED", "The heads of department are booked.", false],
  ["G3.BASELINE_SET", "The baseline budget is set.", true],
  ["G4.STRUCTURES_INSPECTED", "Every structure has passed inspection.", true],
  ["G5.SITE_CLEARED", "The audience has left the site.", true],
  ["G6.ACCOUNTS_SETTLED", "Every invoice is settled.", true]
] as const

const ROLES = [
  ["PRODUCER", "Producer", "0000"],
  ["BUYER", "Buyer", "6000"],
  ["RIGGER", "Rigger", "5000"],
  ["STAGEHAND", "Stagehand", "5000"],
  ["ELECTRICIAN", "Electrician", "5000"],
  ["STAGE_MANAGER", "Stage Manager", "5000"]
]

const RECORD_KINDS = [
  ["Task", "Work that someone does."],
  ["Milestone", "A date by which something must be true."],
  ["Inspection", "A check with a result."],
  ["Permit", "An authority's leave to go ahead."],
  ["Shift", "A stretch of crew time."]
]

const seedPickLists = (add: Add): void => {
  for (const [criterion_id, statement, is_blocking] of GATE_CRITERIA) {
    add("canonGateCriteria", { gate: Number(criterion_id[1]), criterion_id, statement, is_blocking })
  }
  for (const [role_code, role, dept_code] of ROLES) add("canonRoles", { role_code, role, dept_code })
  for (const [record_kind, definition] of RECORD_KINDS) add("canonRecordKinds", { record_kind, definition })
  for (const team of ["Audio", "Lighting", "Rigging"]) {
    add("canonTeams", { team_id: team.toUpperCase(), team, dept_code: "5000" })
  }
  for (const [dept_code, department] of DEPARTMENTS) {
    const account = { account_code: accountFor(dept_code), account_name: `${department} costs` }
    add("canonGlAccounts", { ...account, account_type: "Expense" })
  }
  for (const enum_label of ["Minor", "Moderate", "Severe"]) {
    const record_id = `SEV-${enum_label.toUpperCase()}`
    add("canonStdEnumerations", { record_id, enum_domain: "Incident Severity", enum_label })
  }
}

export interface Element {
  readonly element_id: string
  readonly name: string
  readonly urid: string
  readonly unit_basis: string
  readonly priceMinor: number
}

export const ELEMENTS: NonEmpty<Element> = [
  { element_id: "EL-1001", name: "Stage deck", urid: "4000.01.01", unit_basis: "each", priceMinor: 8_550 },
  { element_id: "EL-1002", name: "Box truss", urid: "4000.01.02", unit_basis: "metre", priceMinor: 2_275 },
  { element_id: "EL-1003", name: "Crowd barrier", urid: "4000.02.01", unit_basis: "metre", priceMinor: 1_199 },
  { element_id: "EL-1004", name: "Line array speaker", urid: "5000.01.01", unit_basis: "day", priceMinor: 18_500 },
  { element_id: "EL-1005", name: "Moving light", urid: "5000.02.01", unit_basis: "day", priceMinor: 9_525 },
  { element_id: "EL-1006", name: "Generator", urid: "6000.01.01", unit_basis: "day", priceMinor: 42_000 },
  { element_id: "EL-1007", name: "Two-way radio", urid: "6000.02.01", unit_basis: "day", priceMinor: 1_233 }
]

export const seedCanon = (db: Database, add: Add): void => {
  for (const [dept_code, department] of DEPARTMENTS) add("canonDepartments", { dept_code, department })
  for (const [index, [phase_code, phase, act_code, definition]] of PHASES.entries()) {
    const gate_exit = "Every blocking criterion has evidence."
    add("canonPhases", { gate: index + 1, phase_code, phase, act_code, definition, gate_exit })
  }
  for (const [index, label] of ["Guessed", "Estimated", "Quoted", "Contracted"].entries()) {
    add("canonAssertionRanks", { rank: index + 1, label })
  }
  const { fields, lifecycle } = db.resource("records")
  for (const [index, record_state] of (fields.get("record_state")?.choices ?? []).entries()) {
    add("canonRecordStates", { record_state, sort_order: index + 1, is_terminal: !lifecycle?.moves[record_state] })
  }
  for (const { priceMinor: _, ...element } of ELEMENTS) add("canonElements", element)
  seedPickLists(add)
}
