import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { bulkPreview, bulkUpdate, fieldHistory, onRow, transition } from "./actions.ts"

const ROLES_WITH_RESTRICTED_PAY: ReadonlySet<unknown> = new Set(["PRODUCER", "STAGE_MANAGER"])
const SHIFT_STATE = "enum(Draft|Published|Accepted|Canceled)"

export const crewResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "shifts",
    module: "Crew",
    path: "/shifts",
    about: "A shift books one worker, a member or an engaged outsider, for a stretch of time.",
    read: "crew.shift.read",
    write: "crew.shift.write",
    verbs: STANDARD_VERBS,
    fields: {
      project_id: "uuid R >projects",
      starts_at: "ts Ru",
      ends_at: "ts Ru",
      time_zone: "zone Ru",
      membership_id: "uuid? cu >memberships",
      engagement_id: "uuid? cu >engagements",
      record_id: "uuid? cu >records",
      scope_node_id: "uuid? cu >scopeNodes",
      role_code: "RoleCode? cu >canonRoles",
      scheduled_break_minutes: "int? cu",
      shift_state: SHIFT_STATE
    },
    bulkFields: { shift_state: SHIFT_STATE, membership_id: "uuid?" },
    lifecycle: {
      name: "shift",
      field: "shift_state",
      staleIsConflict: true,
      moves: {
        Draft: ["Published", "Canceled"],
        Published: ["Draft", "Accepted", "Canceled"],
        Accepted: ["Published", "Canceled"]
      }
    },
    actions: {
      transition: transition("shift"),
      accept: onRow("accept", "Accept a shift that is assigned to the caller", "crew.swap.request"),
      claim: onRow("claim", "Claim an open shift", "crew.swap.request"),
      bulkPreview: bulkPreview("shift"),
      bulkUpdate: bulkUpdate("shift"),
      fieldHistory: fieldHistory("shift")
    }
  },
  {
    name: "shiftSwaps",
    module: "Crew",
    path: "/shift-swaps",
    about: "A shift swap asks to hand a shift to another member.",
    read: "crew.shift.read",
    write: "crew.swap.request",
    verbs: ["list", "create", "get"],
    fields: {
      shift_id: "uuid R ^shifts",
      proposed_membership_id: "uuid R >memberships",
      requested_by_membership_id: "uuid >memberships",
      project_id: "uuid >projects",
      swap_state: "enum(Proposed|Approved|Rejected|Canceled)"
    },
    actions: {
      approve: onRow("approve", "Approve the shift swap", "crew.swap.approve"),
      decline: onRow("decline", "Decline the shift swap", "crew.swap.approve"),
      withdraw: onRow("withdraw", "Withdraw the shift swap")
    }
  },
  {
    name: "timeEntries",
    module: "Crew",
    path: "/time-entries",
    about: "A time entry holds the hours that a crew member worked, from clocking in to clocking out.",
    read: "crew.time_entry.read",
    write: "crew.time_entry.write",
    verbs: ["list", "get"],
    fields: {
      project_id: "uuid >projects",
      membership_id: "uuid? >memberships",
      engagement_id: "uuid? >engagements",
      shift_id: "uuid? >shifts",
      clock_in: "ts",
      clock_out: "ts?",
      break_minutes: "int",
      meal_out_at: "ts?",
      meal_in_at: "ts?",
      source: "enum(Web|Mobile|Kiosk)",
      kiosk_device_id: "uuid?",
      auto_closed_at: "ts?",
      needs_review: "bool"
    },
    actions: {
      clockIn: {
        route: "POST /clock-in",
        summary: "Clock in",
        body: {
          project_id: "uuid R",
          shift_id: "uuid? c",
          engagement_id: "uuid? c",
          punch_id: "uuid c",
          device_time: "ts c",
          monotonic_offset_ms: "int c",
          latitude: "number? c",
          longitude: "number? c",
          accuracy_m: "number? c",
          geofence_id: "uuid? c"
        },
        status: 201
      },
      clockOut: onRow("clock-out", "Clock out")
    }
  },
  {
    name: "timeEntryCorrections",
    module: "Crew",
    path: "/time-entry-corrections",
    about: "A correction proposes other times for a time entry, which someone else must approve.",
    read: "crew.time_entry.read",
    write: "crew.time_entry.write",
    verbs: ["list", "create", "get"],
    fields: {
      time_entry_id: "uuid R >timeEntries",
      reason: "reason R",
      proposed_clock_in: "ts R",
      proposed_clock_out: "ts? c",
      proposed_break_minutes: "int c",
      requested_by: "uuid? >people",
      correction_state: "enum(Proposed|Approved|Rejected)"
    },
    actions: { approve: onRow("approve", "Approve the correction", "crew.timesheet.approve") }
  },
  {
    name: "timesheets",
    module: "Crew",
    path: "/timesheets",
    about: "A timesheet puts one worker's time on a project in a period up for approval.",
    read: "crew.timesheet.read",
    write: "crew.timesheet.submit",
    verbs: ["list", "create", "get"],
    fields: {
      project_id: "uuid R >projects",
      period_start: "date R",
      period_end: "date R",
      membership_id: "uuid? c >memberships",
      engagement_id: "uuid? c >engagements",
      submitted_by: "uuid? >people",
      timesheet_state: "enum(Proposed|Submitted|Approved|Rejected)"
    },
    actions: {
      submit: onRow("submit", "Submit the timesheet"),
      approve: onRow("approve", "Approve the timesheet", "crew.timesheet.approve")
    }
  },
  {
    name: "timesheetApprovals",
    module: "Crew",
    path: "/timesheet-approvals",
    about: "A timesheet approval notes who approved how many minutes.",
    read: "crew.timesheet.read",
    verbs: ["list", "get"],
    fields: { timesheet_id: "uuid >timesheets", approved_by: "uuid >people", approved_minutes: "int", voided_at: "ts?" }
  },
  {
    name: "payRates",
    module: "Crew",
    path: "/pay-rates",
    about: "A pay rate is what one member earns by the hour in one role.",
    read: "crew.rate_card.read",
    write: "crew.rate_card.write",
    verbs: ["list", "create", "get"],
    restricted: {
      capability: "data.restricted.read.payroll",
      when: (row) => ROLES_WITH_RESTRICTED_PAY.has(row.role_code)
    },
    fields: {
      membership_id: "uuid R >memberships",
      role_code: "code R >canonRoles",
      rate_minor: "money? R maskable",
      effective_from: "date R",
      currency_code: "cur R"
    }
  }
]
