import type { Database } from "../store/database.ts"
import type { Row, RowCounts } from "../types.ts"
import { seedPeople, seedShifts } from "./crew.ts"
import { seedMoney } from "./money.ts"
import { type Add, onSite, type Projects } from "./seeding.ts"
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

const seedPlatform = (add: Add, { harbor }: Projects, crew: ReadonlyArray<Row>): void => {
  for (const [index, { person_id }] of crew.slice(0, 2).entries()) {
    const values = { channel: index + 1, charged: index === 0 }
    add("objects", { object_key: "radios", title: `Radio ${index + 1}`, project_id: harbor.id, values })
    add("advanceAllocations", { project_id: harbor.id, person_id, item_name: "Parking pass" })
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
  const crew = seedPeople(db, add)
  const projects = seedProjects(add, harbor)
  seedPlatform(add, projects, crew)
  seedMoney(db, add, projects, counts)
  seedShifts(add, projects, crew, counts)
  seedWork(add, projects, crew, counts.records)
}
