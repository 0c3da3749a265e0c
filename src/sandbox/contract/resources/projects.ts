import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { transition } from "./actions.ts"

export const projectResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "home",
    module: "Home",
    path: "/home",
    about: "Home counts what is waiting for the caller.",
    read: "home.dashboard.read",
    verbs: [],
    fields: {},
    actions: {
      get: {
        route: "GET /summary",
        summary: "Get the home summary",
        reply: {
          open_work_count: "int",
          blocked_work_count: "int",
          projects_at_risk_count: "int",
          alert_count: "int",
          committed_spend: "MoneyTotal"
        }
      }
    }
  },
  {
    name: "projects",
    module: "Projects",
    path: "/projects",
    about: "A project is one production, which moves through phases by passing gates.",
    read: "projects.project.read",
    write: "projects.project.write",
    createCapability: "projects.project.create",
    verbs: ["list", "create", "get", "update"],
    unique: [["project_key"]],
    fields: {
      project_key: "slug Ru",
      name: "name Ru",
      time_zone: "zone Ru",
      description: "text? cu",
      workspace_id: "uuid? cu",
      jurisdiction_id: "JurisdictionId? cu",
      region_code: "RegionCode? cu",
      tier_code: "TierCode? cu",
      currency: "cur cu",
      starts_on: "date? cu",
      ends_on: "date? cu",
      venue_id: "uuid? cu >venues",
      client_counterparty_id: "uuid? u",
      anchor_on: "date? u",
      budget_envelope_minor: "money? u",
      current_phase_code: "phase",
      project_state: "state(Proposed|Active|Blocked|Complete|Canceled)",
      production_state: "state(Proposed|Active|Blocked|Complete|Canceled|Closed)",
      archived_at: "ts?"
    },
    lifecycle: {
      name: "project",
      field: "project_state",
      staleIsConflict: true,
      moves: {
        Proposed: ["Active", "Canceled"],
        Active: ["Blocked", "Complete", "Canceled"],
        Blocked: ["Active", "Canceled"],
        Complete: ["Active"]
      }
    },
    actions: {
      transition: { ...transition("project"), capability: "projects.project.archive" },
      passGate: {
        route: "POST /{id}/gate-transitions",
        summary: "Pass the gate into the project's next phase",
        capability: "projects.gate.transition",
        body: { expected_phase_code: "phase R", to_phase_code: "phase R" }
      },
      gateReadiness: {
        route: "GET /{id}/gate-readiness",
        summary: "Check the project's readiness for its current gate",
        capability: "projects.gate.read",
        reply: { project_id: "uuid", gate: "int", criterion_id: "code", blocking: "bool", satisfied: "bool" },
        pageShaped: true
      },
      archive: { route: "POST /{id}/archive", summary: "Archive the project", capability: "projects.project.archive" },
      unarchive: {
        route: "POST /{id}/unarchive",
        summary: "Unarchive the project",
        capability: "projects.project.archive"
      }
    }
  },
  {
    name: "scopeNodes",
    module: "Projects",
    path: "/scope-nodes",
    about: "A scope node is one branch of a project's breakdown, under which records are filed.",
    read: "projects.project.read",
    write: "projects.scope.write",
    verbs: STANDARD_VERBS,
    fields: {
      project_id: "uuid R >projects",
      name: "name Ru",
      parent_id: "uuid? c ^scopeNodes"
    }
  },
  {
    name: "gateEvidence",
    noun: "gate evidence",
    module: "Projects",
    path: "/gate-evidence",
    about: "Gate evidence shows that a project meets one criterion of a gate.",
    read: "projects.gate.read",
    write: "projects.gate.evidence.write",
    verbs: ["list", "create", "get", "delete"],
    fields: {
      project_id: "uuid R >projects",
      criterion_id: "code R >canonGateCriteria",
      assertion_rank: "int R >canonAssertionRanks",
      evidence_uri: "text? R",
      record_id: "uuid? c >records",
      note: "text? c",
      attested_by: "uuid? >people",
      attested_at: "ts"
    }
  }
]
