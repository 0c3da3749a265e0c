import type { Database } from "../store/database.ts"
import type { WorldOptions } from "../types.ts"
import { seedCanon } from "./canon.ts"
import { seedFestival, seedHarbor } from "./festival.ts"
import { addMember } from "./people.ts"
import type { Add } from "./seeding.ts"

/** Fills an empty database, as the colleague. The same options always give the same rows. */
export const seedOrganization = (db: Database, { festival, rows = {} }: WorldOptions): void => {
  const add: Add = (resource, values) => db.insert(resource, values)
  seedCanon(db, add)
  add("organizations", { id: db.orgId, name: "Harbor Lights Productions" })
  addMember(db, "Demo Producer", db.firstPersonId)
  addMember(db, "Sample Buyer", db.colleagueId)
  const harbor = seedHarbor(add)
  if (festival === false) add("scopeNodes", { project_id: harbor.id, name: "Main Stage" })
  else seedFestival(db, add, harbor, rows)
}
