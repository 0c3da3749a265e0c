import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { fieldHistory, transition } from "./actions.ts"

const ROLES_WITH_RESTRICTED_PAY: ReadonlySet<unknown> = new Set(["PRODUCER", "STAGE_MANAGER"])

export const peopleResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "me",
    module: "Identity",
    path: "/me",
    about: "Me is the person whom the credential acts as.",
    read: "me.profile.write",
    verbs: [],
    fields: {},
    actions: {
      get: {
        route: "GET",
        summary: "Get the caller",
        reply: { person_id: "uuid", active_organization_id: "uuid?", membership_count: "int", engagement_count: "int" }
      }
    }
  },
  {
    name: "people",
    module: "Identity",
    path: "/people",
    about: "A person has one name across every organization they work with.",
    read: "people.directory.read",
    write: "people.profile.write",
    verbs: ["list", "get", "update"],
    bare: true,
    order: "created_at",
    fields: {
      id: "uuid",
      created_at: "ts",
      updated_at: "ts",
      full_name: "name? u",
      given_name: "name? u",
      family_name: "name? u"
    }
  },
  {
    name: "organizations",
    module: "Identity",
    path: "/organizations",
    about: "An organization owns projects and has members.",
    read: "org.settings.read",
    verbs: ["list", "get"],
    bare: true,
    order: "created_at",
    fields: { id: "uuid", created_at: "ts", updated_at: "ts", name: "name Ru", default_currency_code: "cur cu" }
  },
  {
    name: "memberships",
    module: "Identity",
    path: "/memberships",
    about: "A membership joins a person to the organization.",
    read: "org.members.read",
    verbs: ["list", "get"],
    fields: {
      person_id: "uuid >people",
      role_code: "RoleCode?",
      membership_state: "state(Active|Ended)",
      ends_on: "date?"
    }
  },
  {
    name: "shifts",
    module: "Crew",
    path: "/shifts",
    about: "A shift books a crew member in one role for a stretch of time.",
    read: "crew.shift.read",
    write: "crew.shift.write",
    verbs: STANDARD_VERBS,
    fields: {
      project_id: "uuid R >projects",
      membership_id: "uuid? cu >memberships",
      role_code: "code Ru",
      starts_at: "ts Ru",
      ends_at: "ts Ru",
      break_minutes: "int cu",
      notes: "text? cu",
      shift_state: "enum(Proposed|Scheduled|Active|Complete|Canceled)"
    },
    lifecycle: {
      name: "shift",
      field: "shift_state",
      moves: { Proposed: ["Scheduled", "Canceled"], Scheduled: ["Active", "Canceled"], Active: ["Complete"] }
    },
    actions: { transition: transition("shift"), fieldHistory: fieldHistory("shift") }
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
      membership_id: "uuid >memberships",
      shift_id: "uuid? >shifts",
      role_code: "RoleCode?",
      clock_in_at: "ts",
      clock_out_at: "ts?"
    },
    actions: {
      clockIn: {
        route: "POST /clock-in",
        summary: "Clock in",
        body: { shift_id: "uuid? c >shifts", role_code: "RoleCode? c" },
        status: 201
      },
      clockOut: { route: "POST /{id}/clock-out", summary: "Clock out" }
    }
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
      role_code: "code R",
      rate_minor: "money? R maskable",
      effective_from: "date R",
      currency_code: "cur R"
    }
  },
  {
    name: "advanceAllocations",
    module: "Advancing",
    path: "/advance-allocations",
    about: "An allocation sets something aside for a person ahead of the show.",
    read: "advancing.packet.read",
    verbs: ["list", "get"],
    key: "allocation_id",
    fields: {
      project_id: "uuid >projects",
      person_id: "uuid? >people",
      item_name: "name",
      quantity: "quantity =1",
      allocation_state: "state(Requested|Approved|Issued)"
    }
  }
]
