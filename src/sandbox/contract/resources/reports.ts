import type { FieldNotation } from "../fields.ts"
import type { ActionSpec, ResourceSpec } from "../model.ts"

const MONEY_ROW: FieldNotation = { dimension: "string", budget: "MoneyTotal", actual: "MoneyTotal" }

const METRIC_ROW: FieldNotation = {
  dimension: "string",
  project_id: "uuid?",
  measure: "code",
  unit: "enum(Hours|Count)",
  value: "number"
}

const report = (
  segment: string,
  summary: string,
  capability: string,
  reply: FieldNotation,
  query: FieldNotation = {}
): ActionSpec => ({
  route: `GET /${segment}`,
  summary,
  capability,
  query: { project_id: "uuid c", ...query },
  reply,
  pageShaped: true
})

export const reportResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "reports",
    module: "Reports",
    path: "/reports",
    about: "A report is computed on request and comes whole.",
    read: "procurement.po.read",
    verbs: [],
    fields: {},
    actions: {
      budgetVsActual: report("budget-vs-actual", "Report budget versus actual", "finance.budget.read", MONEY_ROW, {
        dimension: "enum(account|costCenter|department|urid|project) c"
      }),
      laborCost: report("labor-cost", "Report labor cost", "data.restricted.read.payroll", METRIC_ROW),
      poExposure: report("po-exposure", "Report purchase order exposure by vendor", "procurement.po.read", MONEY_ROW),
      incidentRates: report("incident-rates", "Report incident rates", "safety.incident.read", METRIC_ROW, {
        from: "date c",
        to: "date c"
      }),
      finalCostReport: report("final-cost-report", "Report a project's final cost", "finance.budget.read", MONEY_ROW, {
        project_id: "uuid R"
      }),
      gateReadiness: report("gate-readiness", "Report gate readiness across projects", "projects.gate.read", METRIC_ROW)
    }
  },
  {
    name: "activityEvents",
    module: "Activity",
    path: "/activity-events",
    about: "An activity event says who did what to which row.",
    read: "activity.feed.read",
    verbs: ["list", "get"],
    order: "-occurred_at",
    fields: {
      actor_id: "uuid? >people",
      verb: "code",
      subject_urn: "urn",
      project_id: "uuid? >projects",
      occurred_at: "ts",
      summary: "name",
      domain_event_id: "uuid?"
    }
  }
]
