import type { Database } from "../store/database.ts"
import { type Add, type Festival, onSite, onSiteDate } from "./seeding.ts"

const DAYS_ON_SITE = 7
const FIRST_SHOW_DAY = 4

/** The sheets of the first three days are published. */
export const seedShow = (add: Add, { harbor }: Festival): void => {
  const project_id = harbor.id
  for (let day = 0; day < DAYS_ON_SITE; day++) {
    const sheet = { project_id, day: onSiteDate(day), published_at: day < 3 ? onSite(day - 1, 9) : null }
    const isShowDay = day >= FIRST_SHOW_DAY
    add("callSheets", sheet)
    add("daySheets", { ...sheet, body: isShowDay ? "Doors at 17:00, curfew at 23:00." : "Load-in from 08:00." })
    if (isShowDay) add("runsOfShow", { project_id, name: `Night ${day - FIRST_SHOW_DAY + 1}`, show_date: sheet.day })
  }
  const plan = { project_id, venue_id: harbor.venue_id, image_uri: "plans/harbor.png" }
  add("sitePlans", { ...plan, title: "Waterfront layout" })
  add("sitePlans", { ...plan, title: "Waterfront layout, first draft", plan_state: "Archived" })
}

export const seedSafety = (add: Add, { harbor }: Festival): void => {
  const project_id = harbor.id
  const report = (title: string, day: number, severity_enum_id: string, incident_state: string) =>
    add("incidents", {
      project_id,
      title,
      occurred_at: onSite(day, 3),
      severity_enum_id,
      incident_state,
      closed_at: incident_state === "Closed" ? onSite(day, 6) : null
    })
  const cut = report("Cut hand while unloading truss", 0, "SEV-MINOR", "Closed")
  report("Forklift clipped the north gate", 1, "SEV-MODERATE", "Contained")
  report("Heat exhaustion at the Pier Stage", 2, "SEV-MODERATE", "Reported")
  add("medicalEncounters", {
    incident_id: cut.id,
    patient_description: "Stagehand",
    treatment_notes: "Cleaned and dressed.",
    disposition: "Returned to work"
  })
  for (const [permit, ahj] of [
    ["Temporary structure permit", "City building department"],
    ["Amplified sound permit", "City events office"]
  ]) {
    const terms = { rule: `${permit} for outdoor events`, lead_time: "30 days", trigger_type: "Element" }
    add("permitRequirements", { project_id, jurisdiction_id: harbor.jurisdiction_id, permit, ahj, ...terms })
  }
}

export const seedWorkforce = (db: Database, add: Add, { crew, harbor }: Festival): void => {
  const { id: conversation_id } = add("conversations", { conversation_kind: "Group", group_id: db.newId() })
  for (const [index, body] of ["The truss truck is an hour late.", "Start on the decking meanwhile."].entries()) {
    add("chatMessages", { conversation_id, body, author_membership_id: crew[index]?.id })
  }
  const { id: form_template_id } = add("formTemplates", {
    name: "Daily rigging check",
    fields: [{ key: "points_checked", label: "Were all points checked?", kind: "yes_no" }],
    template_state: "Published"
  })
  add("formSubmissions", { form_template_id, project_id: harbor.id, answers: { points_checked: true } })
}
