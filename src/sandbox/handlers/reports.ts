import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import { noAnswer } from "../api/problems.ts"
import type { Database } from "../store/database.ts"
import { lineTotal, moneyTotal } from "../store/money.ts"
import { compareRows } from "../store/order.ts"
import { entriesOf, orderLines, orderValue, receivedValue, spentOn, workedMinutes } from "../store/totals.ts"
import type { Row } from "../types.ts"
import { type Call, type Handler, type Handlers, type Outcome, replyWithWholePage } from "./call.ts"
import { readiness } from "./projects.ts"

/** One contribution to a row of a money report. */
interface Amounts {
  readonly dimension: unknown
  readonly currency: unknown
  readonly budget?: unknown
  readonly actual?: unknown
}

const BY_DIMENSION = compareRows([{ field: "dimension", descending: false }])

const moneyReport = (amounts: ReadonlyArray<Amounts>): Outcome => {
  const groups = Object.values(Arr.groupBy(amounts, ({ currency, dimension }) => `${dimension} ${currency}`))
  const rows = groups.map((group) => {
    const { currency, dimension } = group[0]
    const total = (side: "budget" | "actual") =>
      moneyTotal(
        group.map((one) => one[side]).filter((amount) => amount !== undefined),
        currency
      )
    return { dimension: dimension ?? "unassigned", budget: total("budget"), actual: total("actual") }
  })
  return replyWithWholePage(rows.sort(BY_DIMENSION))
}

const metrics = (dimension: unknown, project_id: unknown, values: Readonly<Record<string, number>>): Array<Row> =>
  Object.entries(values).map(([measure, value]) => ({
    dimension,
    project_id,
    measure,
    unit: measure.endsWith("_hours") ? "Hours" : "Count",
    value
  }))

const projectsAsked = ({ db, query }: Call): Array<Row> =>
  query.project_id === undefined ? db.table("projects").all() : db.table("projects").where("id", query.project_id)

const rowsAsked = (call: Call, resource: string): Array<Row> =>
  projectsAsked(call).flatMap((project) => call.db.table(resource).where("project_id", project.id))

const DIMENSIONS: Readonly<Record<string, (line: Row, project: Row, db: Database) => unknown>> = {
  account: (line) => line.account_code,
  costCenter: (line, _, db) => db.table("costCenters").get(line.cost_center_id)?.code,
  department: ({ urid }) => (typeof urid === "string" ? urid.slice(0, 4) : null),
  urid: (line) => line.urid,
  project: (_, project) => project.project_key
}

/** The lines of these budgets, and of their project's approved change orders. */
const budgeted = (db: Database, project: Row, budgets: ReadonlyArray<Row>, by: string): Array<Amounts> => {
  const amountOf = (line: Row, budget: Row | undefined) => ({
    dimension: DIMENSIONS[by]?.(line, project, db) ?? null,
    currency: budget?.currency_code,
    budget: lineTotal(line)
  })
  const lines = budgets.flatMap((budget) =>
    db
      .table("budgetLines")
      .where("budget_id", budget.id)
      .map((line) => ({ ...amountOf(line, budget), actual: spentOn(db, line) }))
  )
  const changes = db
    .table("changeOrders")
    .where("project_id", project.id)
    .filter((order) => order.change_order_state === "Approved")
    .flatMap(({ budget_id, id }) =>
      db
        .table("changeOrderLines")
        .where("change_order_id", id)
        .map((line) => amountOf(line, db.table("budgets").get(budget_id)))
    )
  return [...lines, ...changes]
}

const budgetVsActual: Handler = (call) =>
  moneyReport(
    projectsAsked(call).flatMap((project) => {
      const budgets = call.db.table("budgets").where("project_id", project.id)
      const working = budgets.filter((budget) => !budget.is_baseline)
      return budgeted(
        call.db,
        project,
        working.length > 0 ? working : budgets,
        String(call.query.dimension ?? "account")
      )
    })
  )

/** Its actuals come from the ledger, and not from expenses. */
const finalCostReport: Handler = (call) => {
  const [project] = projectsAsked(call)
  const baselines = rowsAsked(call, "budgets").filter((budget) => budget.is_baseline)
  if (project === undefined || baselines.length === 0)
    return Either.left(noAnswer("The project has no baseline budget."))
  const posted = rowsAsked(call, "postingLines").filter((line) => String(line.account_code).startsWith("5"))
  return moneyReport([
    ...budgeted(call.db, project, baselines, "account").map(({ actual: _, ...planned }) => planned),
    ...posted.map((line) => ({ dimension: line.account_code, currency: line.currency, actual: line.amount_minor }))
  ])
}

const vendorName = (db: Database, vendorId: unknown): unknown => {
  const { counterparty_id } = db.table("vendors").get(vendorId) ?? {}
  return db.table("organizationRelationships").get(counterparty_id)?.counterparty_name ?? null
}

/** Orders in every state count, and vendors of one name are merged. */
const poExposure: Handler = (call) => {
  const { db } = call
  return moneyReport(
    rowsAsked(call, "purchaseOrders").map((order) => ({
      dimension: vendorName(db, order.vendor_id),
      currency: order.currency_code,
      budget: orderValue(db, order),
      actual: receivedValue(
        db,
        orderLines(db, order).flatMap(({ id }) => db.table("receiptLines").where("po_line_id", id))
      )
    }))
  )
}

/** Hours and counts. Whatever its name says, it holds no money. */
const laborCost: Handler = (call) =>
  replyWithWholePage(
    projectsAsked(call).flatMap(({ id, project_key }) => {
      const sheets = call.db
        .table("timesheets")
        .where("project_id", id)
        .map((sheet) => entriesOf(call.db, sheet))
      if (sheets.length === 0) return []
      return metrics(project_key, id, {
        worked_hours: Math.round((workedMinutes(sheets.flat()) / 60) * 100) / 100,
        timesheets: sheets.length,
        open_entries: sheets.filter((entries) => entries.some((entry) => entry.clock_out === null)).length
      })
    })
  )

/** Counts, not rates, over days in UTC. */
const incidentRates: Handler = (call) => {
  const { from = "0000", project_id = null, to = "9999" } = call.query
  const incidents = rowsAsked(call, "incidents").filter(({ occurred_at }) => {
    const day = String(occurred_at).slice(0, 10)
    return day >= String(from) && day <= String(to)
  })
  const severityOf = ({ severity_enum_id }: Row) =>
    String(call.db.table("canonStdEnumerations").get(severity_enum_id)?.enum_label ?? "Unrated")
  return replyWithWholePage(
    Object.entries(Arr.groupBy(incidents, severityOf)).flatMap(([severity, rows]) =>
      metrics(severity, project_id, {
        incidents: rows.length,
        open_incidents: rows.filter((row) => row.incident_state !== "Closed").length
      })
    )
  )
}

const gateReadiness: Handler = (call) =>
  replyWithWholePage(
    projectsAsked(call).flatMap((project) => {
      const criteria = readiness(call.db, project)
      const [other, blocking] = Arr.partition(criteria, (criterion) => criterion.blocking)
      const met = (some: typeof criteria) => some.filter((criterion) => criterion.satisfied).length
      return criteria.slice(0, 1).flatMap(({ gate }) =>
        metrics(`${project.project_key} gate ${gate}`, project.id, {
          blocking_met: met(blocking),
          blocking_total: blocking.length,
          other_met: met(other),
          other_total: other.length,
          ready: met(blocking) === blocking.length ? 1 : 0
        })
      )
    })
  )

export const reportHandlers: Handlers = {
  "reports.budgetVsActual": budgetVsActual,
  "reports.finalCostReport": finalCostReport,
  "reports.gateReadiness": gateReadiness,
  "reports.incidentRates": incidentRates,
  "reports.laborCost": laborCost,
  "reports.poExposure": poExposure
}
