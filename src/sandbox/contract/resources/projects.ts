import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { bulkPreview, bulkUpdate, fieldHistory, transition } from "./actions.ts"

const RECORD_STATE = "enum(Proposed|Ready|Scheduled|Active|Blocked|In Review|Complete|Deferred|Canceled)"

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
        reply: { active_project_count: "int", open_record_count: "int", pending_approval_count: "int" }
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
      venue_id: "uuid? cu",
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
      parent_scope_node_id: "uuid? cu ^scopeNodes",
      dept_code: "dept? cu >canonDepartments"
    }
  },
  {
    name: "calendars",
    module: "Schedule",
    path: "/calendars",
    about: "A calendar sets the time zone in which work is scheduled.",
    read: "schedule.timeline.read",
    write: "schedule.timeline.write",
    verbs: STANDARD_VERBS,
    fields: { name: "name Ru", time_zone: "zone Ru", project_id: "uuid? cu >projects" }
  },
  {
    name: "recordDependencies",
    module: "Schedule",
    path: "/record-dependencies",
    about: "A dependency makes one record wait for another.",
    read: "schedule.timeline.read",
    write: "schedule.timeline.write",
    verbs: ["list", "create", "get", "delete"],
    unique: [["predecessor_id", "successor_id"]],
    fields: {
      predecessor_id: "uuid R ^records",
      successor_id: "uuid R ^records",
      dependency_type: "state(Finish to Start|Start to Start|Finish to Finish|Start to Finish) R",
      lag_minutes: "int R"
    }
  },
  {
    name: "records",
    module: "Work",
    path: "/records",
    about: "A record is a task, milestone or inspection in a project's plan of work.",
    read: "work.record.read",
    write: "work.record.write",
    verbs: STANDARD_VERBS,
    archivable: true,
    fields: {
      record_kind: 'code R ="Task"',
      title: "name Ru",
      scope_node_id: "uuid Ru >scopeNodes",
      phase_code: "phase Ru >canonPhases",
      xyz: "enum(X|Y|Z) Ru",
      external_visibility: "enum(Client|Vendor|Contractor|Crew|Staff|Artist|Artist Representative|Sponsor)[] Ru",
      record_subtype: "code? cu",
      urid: "urid? cu",
      owner_party_id: "uuid? cu",
      accountable_party_id: "uuid? cu",
      starts_at: "ts? cu",
      ends_at: "ts? cu",
      due_at: "ts? cu",
      blocker_text: "text? cu",
      replan_reason: "reason? cu",
      parent_record_id: "uuid? u ^records",
      wbs_code: "code? u",
      description: "text? u",
      sop_id: "code? u",
      team_code: "code? u",
      record_key: "code",
      record_class: 'code ="Work"',
      record_state: RECORD_STATE,
      project_id: "uuid >projects",
      assignee_membership_ids: "uuid[] >memberships",
      progress_pct: "number?",
      permit_identifier: "code?",
      inspection_result_enum_id: "code?"
    },
    lifecycle: {
      name: "record",
      field: "record_state",
      moves: {
        Proposed: ["Ready", "Scheduled", "Deferred", "Canceled"],
        Ready: ["Proposed", "Scheduled", "Active", "Blocked", "Deferred", "Canceled"],
        Scheduled: ["Ready", "Active", "Blocked", "Deferred", "Canceled"],
        Active: ["Blocked", "In Review", "Complete", "Deferred", "Canceled"],
        Blocked: ["Ready", "Scheduled", "Active", "Deferred", "Canceled"],
        "In Review": ["Active", "Complete", "Canceled"],
        Complete: ["Active"],
        Deferred: ["Proposed", "Ready", "Scheduled", "Canceled"]
      }
    },
    actions: {
      transition: transition("record", RECORD_STATE, { blocker_text: "text c", replan_reason: "reason c" }),
      duplicate: { route: "POST /{id}/duplicate", summary: "Duplicate the record", status: 201 },
      bulkPreview: bulkPreview("record"),
      bulkUpdate: bulkUpdate("record"),
      fieldHistory: fieldHistory("record")
    }
  }
]
