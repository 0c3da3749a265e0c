import type { Database } from "../store/database.ts"
import type { Row, RowCounts } from "../types.ts"
import { roleAt } from "./people.ts"
import { type Add, cycleRows, type Festival, onSite, onSiteDate } from "./seeding.ts"

/** By place in the crew: one rigger's certificate has expired, one expires during the show, and one has none. */
const RIGGING_EXPIRY: Readonly<Record<number, string | undefined>> = { 0: "2026-12-15", 4: onSiteDate(5), 8: undefined }

export const seedCertificates = (db: Database, add: Add, { crew, outsiders }: Festival, counts: RowCounts): void => {
  const certify = (name: string, issuing_body: string) => add("certifications", { name, issuing_body })
  const safety = certify("Site Safety", "Harbor Safety Council")
  const rigging = certify("Arena Rigging", "Riggers' Guild")
  const electrical = certify("Entertainment Electrician", "Riggers' Guild")
  const firstAid = certify("First Aid", "Harbor Safety Council")

  const held = (worker: Row | undefined, certification: Row | undefined, expires_on: string | null): Row => ({
    person_id: worker?.person_id,
    certification_id: certification?.id,
    issued_on: "2024-12-15",
    expires_on
  })
  const ofCrew = crew.flatMap((member, place) => {
    const riggingExpiry = place in RIGGING_EXPIRY ? RIGGING_EXPIRY[place] : "2029-03-31"
    return [
      ...(place === 9 ? [] : [held(member, safety, null)]),
      ...(roleAt(place) === "RIGGER" && riggingExpiry ? [held(member, rigging, riggingExpiry)] : []),
      ...(roleAt(place) === "ELECTRICIAN" ? [held(member, electrical, "2028-09-30")] : []),
      ...(roleAt(place) === "STAGE_MANAGER" ? [held(member, firstAid, "2028-01-31")] : [])
    ]
  })
  const own = [...ofCrew, held(outsiders[0], safety, null), held(outsiders[0], rigging, "2028-05-31")]

  const { certificationHolders: count = own.length } = counts
  for (const values of own.slice(0, count)) add("certificationHolders", values)
  // Further rows go to the people who were added for scale, if there are any, so that the crew's gaps stay.
  const members = db.table("memberships").all()
  const added = members.slice(members.indexOf(crew.at(-1) ?? {}) + 1)
  const holders = added.length > 0 ? added : members.slice(0, 2)
  for (let index = 0; index < count - own.length; index++) {
    const certification = cycleRows([safety, rigging, electrical, firstAid], index + Math.floor(index / holders.length))
    add("certificationHolders", held(cycleRows(holders, index), certification, onSiteDate((index % 900) - 100)))
  }
}

/** The last two members and the outsider who is still onboarding have no badge yet. */
export const seedBadges = (add: Add, { crew, harbor, outsiders }: Festival): void => {
  const { id } = add("credentialCategories", { project_id: harbor.id, name: "Crew, all areas", code: "CREW" })
  add("credentialCategories", { project_id: harbor.id, name: "Crew parking", code: "PARK", category_kind: "Parking" })
  const badge = { credential_category_id: id, valid_from: onSite(0, -8), valid_to: onSite(9) }
  for (const member of crew.slice(0, -2)) add("credentials", { ...badge, holder_person_id: member.person_id })
  for (const engagement of outsiders.slice(0, -1)) {
    add("credentials", { ...badge, holder_person_id: engagement.person_id, engagement_id: engagement.id })
  }
}
