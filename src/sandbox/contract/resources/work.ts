import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { bulkPreview, bulkUpdate, fieldHistory, transition } from "./actions.ts"
import { OUTSIDE_ROLE } from "./people.ts"

const RECORD_STATE = "enum(Proposed|Ready|Scheduled|Active|Blocked|In Review|Complete|Deferred|Canceled)"

export const workResources: ReadonlyArray<ResourceSpec> = [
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
      dependency_type: "token(finish_to_start|start_to_start|finish_to_finish|start_to_finish) R",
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
      record_kind: 'code R >canonRecordKinds ="Task"',
      title: "name Ru",
      scope_node_id: "uuid Ru >scopeNodes",
      phase_code: "phase Ru >canonPhases",
      xyz: "enum(X|Y|Z) Ru",
      external_visibility: `${OUTSIDE_ROLE}[] Ru`,
      record_subtype: "code? cu",
      urid: "urid? cu",
      owner_party_id: "uuid? cu >people",
      accountable_party_id: "uuid? cu >people",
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
    bulkFields: {
      record_state: RECORD_STATE,
      owner_party_id: "uuid?",
      accountable_party_id: "uuid?",
      due_at: "ts?",
      phase_code: "phase?",
      blocker_text: "text?",
      replan_reason: "reason?"
    },
    lifecycle: {
      name: "record",
      field: "record_state",
      staleIsConflict: true,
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
  },
  {
    name: "recordChecklistItems",
    module: "Work",
    path: "/record-checklist-items",
    about: "A checklist item is one step of a record that can be ticked off.",
    read: "work.record.read",
    write: "work.punch_list.write",
    verbs: STANDARD_VERBS,
    order: "position",
    fields: {
      record_id: "uuid R ^records",
      position: "int Ru",
      label: "name Ru",
      done: "bool Ru",
      done_by: "uuid? >people",
      done_at: "ts?",
      evidence_document_id: "uuid? cu"
    }
  },
  {
    name: "recordReplans",
    module: "Work",
    path: "/record-replans",
    about: "A replan notes a scheduled record's dates before and after they changed.",
    read: "work.record.read",
    verbs: ["list", "get"],
    fields: {
      record_id: "uuid >records",
      reason: "reason?",
      replanned_at: "ts",
      from_state: "state",
      to_state: "state",
      old_starts_at: "ts?",
      new_starts_at: "ts?",
      old_ends_at: "ts?",
      new_ends_at: "ts?",
      old_due_at: "ts?",
      new_due_at: "ts?"
    }
  },
  {
    name: "recordRecurrences",
    module: "Schedule",
    path: "/record-recurrences",
    about: "A recurrence repeats a record by a calendar rule.",
    read: "work.record.read",
    write: "work.recurring.write",
    verbs: STANDARD_VERBS,
    fields: { record_id: "uuid R ^records", rrule: "name Ru", time_zone: "zone Ru", until: "ts? cu" }
  }
]
