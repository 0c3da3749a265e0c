import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"

export const addPerson = (db: Database, full_name: string, id?: string): Row => {
  const [given_name, ...rest] = full_name.split(" ")
  return db.insert("people", { id, full_name, given_name, family_name: rest.join(" ") || null })
}

/** Adds a person who belongs to the organization, and gives their membership. */
export const addMember = (db: Database, fullName: string, id?: string): Row =>
  db.insert("memberships", { person_id: addPerson(db, fullName, id).id })
