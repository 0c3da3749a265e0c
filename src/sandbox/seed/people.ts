import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"
import { type Add, cycle, type NonEmpty, onSite, onSiteDate, type Projects, times } from "./seeding.ts"

export const addPerson = (db: Database, full_name: string, id?: string): Row => {
  const [given_name, ...rest] = full_name.split(" ")
  return db.insert("people", { id, full_name, given_name, family_name: rest.join(" ") || null })
}

/** Adds a person who belongs to the organization, and gives their membership. */
export const addMember = (db: Database, fullName: string, id?: string): Row =>
  db.insert("memberships", { person_id: addPerson(db, fullName, id).id })

const ROLES: NonEmpty<{ code: string; rateMinor: number }> = [
  { code: "RIGGER", rateMinor: 4_800 },
  { code: "STAGEHAND", rateMinor: 3_200 },
  { code: "ELECTRICIAN", rateMinor: 5_250 },
  { code: "STAGE_MANAGER", rateMinor: 6_500 }
]

/** The role of the crew member in this place of the list. */
export const roleAt = (index: number): string => cycle(ROLES, index).code

/** Invented. Two share a name, and some have accents or an apostrophe. */
const CREW = [
  ...["José Núñez", "Alex Rivera", "Priya Nair", "Hannah Brandt", "Marcus Bell", "Zoë Lindqvist", "Alex Rivera"],
  ...["Tomás Ferreira", "Keisha Moore", "Liam O'Connor", "Mei Tanaka", "Omar Haddad", "Grace Adeyemi", "Noah Petrov"],
  ...["Inés Castaño", "Ruth Kaplan"]
]

const OUTSIDERS = ["Dmitri Volkov", "Carla Mendes", "Sam Whitlock"]

/** Gives the crew's memberships, without those of the key's person and the colleague. */
export const seedCrew = (db: Database, add: Add): Array<Row> => {
  const pay = (membership: Row | undefined, role_code: string, rate_minor: number | null, from = "2027-01-01") =>
    add("payRates", {
      membership_id: membership?.id,
      role_code,
      rate_minor,
      effective_from: from,
      currency_code: "USD"
    })

  pay(db.table("memberships").first(), "PRODUCER", 9_000)
  const crew = CREW.map((name, index) => {
    const { code, rateMinor } = cycle(ROLES, index)
    const member = addMember(db, name)
    pay(member, code, index % 8 === 5 ? null : rateMinor + index * 25)
    return member
  })
  // Last year's rate is still on file.
  pay(crew[0], roleAt(0), 4_500, "2026-01-01")
  return crew
}

/** Gives the engagements. The last outsider has not finished onboarding. */
export const seedOutsideCrew = (db: Database, add: Add, { harbor }: Projects): Array<Row> =>
  OUTSIDERS.map((name, index) => {
    const isActive = index < OUTSIDERS.length - 1
    return add("engagements", {
      created_by: null,
      updated_by: null,
      person_id: addPerson(db, name).id,
      project_id: harbor.id,
      role_type: index === 0 ? "Contractor" : "Crew",
      worker_classification: "Independent Contractor",
      pay_basis: "Day Rate",
      start_date: onSiteDate(0),
      end_date: onSiteDate(8),
      engagement_state: isActive ? "Active" : "Onboarding",
      activated_at: isActive ? onSite(-20) : null
    })
  })

const GIVEN_NAMES: NonEmpty<string> = ["Ada", "Ben", "Cora", "Dev", "Elif", "Finn", "Gia", "Hugo", "Iris", "Jon", "Kai"]
const FAMILY_NAMES: NonEmpty<string> = ["Abbott", "Baker", "Chen", "Duarte", "Evans", "Fox", "Gupta"]

/** Adds members until there are `count` people. */
export const seedMorePeople = (db: Database, count = 0): void => {
  times(Math.max(0, count - db.table("people").all().length), (index) =>
    addMember(db, `${cycle(GIVEN_NAMES, index)} ${cycle(FAMILY_NAMES, index)} ${index + 1}`)
  )
}
