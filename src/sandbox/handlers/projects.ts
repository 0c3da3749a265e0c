import * as Either from "effect/Either"
import { conflict, refused } from "../api/problems.ts"
import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"
import { change, type Handlers, onRow, reply, replyWithWholePage } from "./call.ts"
import { createRow } from "./rows.ts"

/** The sandbox keeps no evidence: a criterion is met when the project has the field that it asks about. */
const GATE_CRITERIA = [
  { name: "BUDGET_ENVELOPE", blocking: true, evidence: "budget_envelope_minor" },
  { name: "DATES_SET", blocking: true, evidence: "starts_on" },
  { name: "VENUE_NAMED", blocking: false, evidence: "venue_id" }
]

const gateOf = (db: Database, phaseCode: unknown): number => Number(db.table("canonPhases").get(phaseCode)?.gate)

const readiness = (db: Database, project: Row): Array<Row> => {
  const gate = gateOf(db, project.current_phase_code)
  return GATE_CRITERIA.map(({ blocking, evidence, name }) => ({
    project_id: project.id,
    gate,
    criterion_id: `G${gate}.${name}`,
    blocking,
    satisfied: project[evidence] !== null
  }))
}

export const projectHandlers: Handlers = {
  "home.get": ({ db }) => {
    const records = db.table("records").all()
    return reply({
      active_project_count: db.table("projects").matching("project_state", "Active").size,
      open_record_count: records.filter((row) => row.record_state !== "Complete" && row.record_state !== "Canceled")
        .length,
      pending_approval_count: db.table("purchaseOrders").matching("po_state", "Proposed").size
    })
  },

  "projects.gateReadiness": onRow(({ db }, project) => replyWithWholePage(readiness(db, project))),

  "projects.passGate": onRow((call, project) => {
    const { body, db } = call
    const current = project.current_phase_code
    if (body.expected_phase_code !== current) {
      return Either.left(conflict(`The project is in phase ${current}, not ${body.expected_phase_code}.`))
    }
    if (gateOf(db, body.to_phase_code) !== gateOf(db, current) + 1) {
      return Either.left(conflict(`${body.to_phase_code} is not the phase after ${current}.`))
    }
    const unmet = readiness(db, project).filter(({ blocking, satisfied }) => blocking && !satisfied)
    if (unmet.length === 0) return change(call, project, { current_phase_code: body.to_phase_code })
    const names = unmet.map((criterion) => criterion.criterion_id).join(", ")
    return Either.left(refused("gate_criteria_unmet", `The gate has blocking criteria without evidence: ${names}.`))
  }),

  "projects.archive": onRow((call, project) =>
    change(call, project, { archived_at: project.archived_at ?? call.db.clock.stamp() })
  ),

  "projects.unarchive": onRow((call, project) => change(call, project, { archived_at: null })),

  "records.duplicate": onRow((call, record) => {
    const writable = [...call.resource.fields.values()].filter((field) => field.creatable || field.updatable)
    return createRow(call, Object.fromEntries(writable.map(({ name }) => [name, record[name]])))
  })
}
