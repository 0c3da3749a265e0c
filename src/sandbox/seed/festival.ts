import type { Database } from "../store/database.ts"
import type { Row, RowCounts } from "../types.ts"
import { seedActivity } from "./activity.ts"
import { seedBilling } from "./billing.ts"
import { seedWorkingBudget } from "./budgets.ts"
import { seedBadges, seedCertificates } from "./credentials.ts"
import { seedShifts } from "./crew.ts"
import { seedOrders } from "./orders.ts"
import { seedCrew, seedMorePeople, seedOutsideCrew } from "./people.ts"
import { type Add, type Festival, onSite, type Projects } from "./seeding.ts"
import { seedSafety, seedShow, seedWorkforce } from "./site.ts"
import { seedWork } from "./work.ts"

/** It has no budget envelope yet, which holds it at its first gate. */
export const seedHarbor = (add: Add): Row =>
  add("projects", {
    project_key: "HARBOR-27",
    name: "Harbor Lights Festival 2027",
    time_zone: "America/New_York",
    description: "Three nights of music and light on the waterfront.",
    jurisdiction_id: "US-FL",
    region_code: "NA-SE-MIA",
    venue_id: add("venues", { name: "Bayside Pier", locality: "Miami", time_zone: "America/New_York" }).id,
    tier_code: "02",
    currency: "USD",
    starts_on: "2027-06-18",
    ends_on: "2027-06-20",
    project_state: "Active",
    production_state: "Active"
  })

const seedProjects = (add: Add, harbor: Row): Projects => ({
  harbor,
  lantern: add("projects", {
    project_key: "LANTERN-27",
    name: "Lantern Nights Lisbon 2027",
    time_zone: "Europe/Lisbon",
    venue_id: add("venues", { name: "Doca das Lanternas", locality: "Lisboa", time_zone: "Europe/Lisbon" }).id,
    currency: "EUR",
    starts_on: "2027-07-09",
    ends_on: "2027-07-10",
    budget_envelope_minor: 18_000_000,
    current_phase_code: "ENG",
    project_state: "Active",
    production_state: "Active"
  }),
  winter: add("projects", { project_key: "WINTER-28", name: "Winter Glow 2028", time_zone: "America/Chicago" })
})

const seedGateEvidence = (add: Add, { harbor, lantern }: Projects): void => {
  const attest = ({ id: project_id }: Row, criteria: ReadonlyArray<string>) => {
    for (const criterion_id of criteria) add("gateEvidence", { project_id, criterion_id, assertion_rank: 4 })
  }
  attest(harbor, ["G1.DATES_SET", "G1.VENUE_NAMED"])
  attest(lantern, ["G1.BUDGET_ENVELOPE", "G1.DATES_SET", "G2.VENDORS_INSURED"])
}

const seedPlatform = (add: Add, { crew, harbor }: Festival): void => {
  for (const [index, { person_id }] of crew.slice(0, 2).entries()) {
    const values = { channel: index + 1, charged: index === 0 }
    add("objects", { object_key: "radios", title: `Radio ${index + 1}`, project_id: harbor.id, values })
    add("advanceAllocations", { project_id: harbor.id, person_id, item_name: "Parking pass" })
  }
  const settings = { "finance.base_currency": "USD", "crew.overtime_after_hours": 8, "crew.require_meal_break": true }
  for (const [setting_key, value] of Object.entries(settings)) {
    add("settingValues", { scope_type: "Organization", setting_key, value, created_by: null, updated_by: null })
  }
  add("apiKeys", { name: "Sample reporting key", scopes: ["reports"], expires_at: onSite(200) })
  add("integrations", { name: "Sample accounting link", provider: "sample_ledger" })
  add("aiSuggestions", { operation_id: "projects.update", target_id: harbor.id, values: { anchor_on: "2027-06-18" } })
  add("automations", {
    name: "Tell the producer about blocked work",
    trigger_event: "record.updated",
    conditions: { match: "all", conditions: [{ field: "record_state", operator: "eq", value: "Blocked" }] },
    actions: [{ type: "notify" }]
  })
}

export const seedFestival = (db: Database, add: Add, harbor: Row, counts: RowCounts): void => {
  const crew = seedCrew(db, add)
  const projects = seedProjects(add, harbor)
  const festival = { ...projects, crew, outsiders: seedOutsideCrew(db, add, projects) }
  seedMorePeople(db, counts.people)
  seedGateEvidence(add, projects)
  seedPlatform(add, festival)
  seedOrders(db, add, projects, counts)
  seedWorkingBudget(db, add, harbor)
  seedBilling(db, add, festival)
  seedShifts(db, add, festival, counts)
  seedCertificates(db, add, festival, counts)
  seedBadges(add, festival)
  seedWork(add, festival, counts.records)
  seedShow(add, festival)
  seedSafety(add, festival)
  seedWorkforce(db, add, festival)
  seedActivity(db, add, festival)
}
