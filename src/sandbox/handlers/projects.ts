import * as Either from "effect/Either"
import { conflict, refused } from "../api/problems.ts"
import type { Database } from "../store/database.ts"
import { membershipOf } from "../store/derived.ts"
import { moneyTotal } from "../store/money.ts"
import { isCommitted, orderValue } from "../store/totals.ts"
import type { Row } from "../types.ts"
import { change, type Handler, type Handlers, onRow, reply, replyWithWholePage } from "./call.ts"
import { createRow } from "./rows.ts"

interface Criterion {
  readonly project_id: unknown
  readonly gate: number
  readonly criterion_id: unknown
  readonly blocking: boolean
  readonly satisfied: boolean
}

const FINISHED_STATES: ReadonlySet<unknown> = new Set(["Complete", "Canceled"])

const gateOf = (db: Database, phaseCode: unknown): number => Number(db.table("canonPhases").get(phaseCode)?.gate)

/** The criteria of the gate out of the project's phase. One is met when it has evidence. */
export const readiness = (db: Database, project: Row): Array<Criterion> => {
  const gate = gateOf(db, project.current_phase_code)
  const evidence = db.table("gateEvidence").where("project_id", project.id)
  return db
    .table("canonGateCriteria")
    .where("gate", gate)
    .map(({ criterion_id, is_blocking }) => ({
      project_id: project.id,
      gate,
      criterion_id,
      blocking: is_blocking === true,
      satisfied: evidence.some((row) => row.criterion_id === criterion_id)
    }))
}

const blockers = (db: Database, project: Row): Array<Criterion> =>
  readiness(db, project).filter(({ blocking, satisfied }) => blocking && !satisfied)

/** The work is the caller's own. Orders in another currency than the organization's count as unpriced. */
const home: Handler = ({ db }) => {
  const membershipId = membershipOf(db, db.actorId)?.id
  const isOwn = ({ assignee_membership_ids: assignees, owner_party_id }: Row) =>
    owner_party_id === db.actorId || (Array.isArray(assignees) && assignees.includes(membershipId))
  const open = db
    .table("records")
    .all()
    .filter((row) => isOwn(row) && !FINISHED_STATES.has(row.record_state))
  const atRisk = db
    .table("projects")
    .all()
    .filter((project) => !FINISHED_STATES.has(project.project_state) && blockers(db, project).length > 0)
  const currency = db.table("organizations").get(db.orgId)?.default_currency_code
  const orders = db.table("purchaseOrders").all().filter(isCommitted)
  const values = orders.map((order) => (order.currency_code === currency ? orderValue(db, order) : null))
  return reply({
    open_work_count: open.length,
    blocked_work_count: open.filter((row) => row.record_state === "Blocked").length,
    projects_at_risk_count: atRisk.length,
    alert_count: atRisk.length + db.table("records").matching("record_state", "Blocked").size,
    committed_spend: moneyTotal(values, currency)
  })
}

export const projectHandlers: Handlers = {
  "home.get": home,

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
    const unmet = blockers(db, project)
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
