import type { ResourceSpec } from "../model.ts"
import { transition } from "./actions.ts"

export const OUTSIDE_ROLE: string = "enum(Client|Vendor|Contractor|Crew|Staff|Artist|Artist Representative|Sponsor)"
const ENGAGEMENT_STATE = "enum(Onboarding|Blocked|Active|Closing|Complete|Canceled)"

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
    fields: { person_id: "uuid >people", valid_from: "ts", valid_to: "ts?" }
  },
  {
    name: "engagements",
    module: "Opportunities",
    path: "/engagements",
    about: "An engagement brings a person or company from outside the organization onto a project.",
    read: "opportunities.engagement.read",
    write: "opportunities.engagement.write",
    createCapability: "opportunities.offer.send",
    verbs: ["list", "create", "get"],
    order: "id",
    fields: {
      application_id: "uuid? R",
      worker_classification: "code? R",
      pay_basis: "code? c",
      arrangement: "code? c",
      start_date: "date c",
      end_date: "date? c",
      person_id: "uuid? >people",
      organization_id: "uuid? >organizations",
      counterparty_id: "uuid?",
      project_id: "uuid? >projects",
      offer_id: "uuid?",
      role_type: `${OUTSIDE_ROLE} ="Crew"`,
      engagement_state: ENGAGEMENT_STATE,
      activated_at: "ts?",
      completed_at: "ts?",
      roster_locks_at: "ts?"
    },
    lifecycle: {
      name: "engagement",
      field: "engagement_state",
      moves: {
        Onboarding: ["Blocked", "Active", "Canceled"],
        Blocked: ["Onboarding", "Active", "Canceled"],
        Active: ["Blocked", "Closing", "Canceled"],
        Closing: ["Complete"]
      }
    },
    actions: { transition: transition("engagement", ENGAGEMENT_STATE) }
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
      needed_from: "ts?",
      needed_to: "ts?",
      allocation_state: "state(Requested|Approved|Issued)"
    }
  }
]
