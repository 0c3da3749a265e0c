import type { Database } from "../store/database.ts"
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
}
