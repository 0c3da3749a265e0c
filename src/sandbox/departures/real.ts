import type { Resource } from "../contract/model.ts"
import { lineTotal } from "../store/money.ts"
import type { ActiveDepartures } from "./departures.ts"

const AUTHORS = ["created_by", "updated_by"]

const IGNORES_QUERY: ActiveDepartures = { ignoresFilters: true, ignoresSort: true, ignoresFields: true }

const eqOnly = (...fields: Array<string>): ActiveDepartures => ({
  onlyEqFilters: fields,
  ignoresSort: true,
  ignoresFields: true,
  emptyForNull: AUTHORS
})

const derived = (...derivedFields: Array<string>): ActiveDepartures => ({ derivedFields })

/** What XOS's own handlers do, as read in its source. */
const BY_RESOURCE: Readonly<Record<string, ActiveDepartures>> = {
  activityEvents: { ...IGNORES_QUERY, ignoresFilters: { except: { project_id: ["eq"] } }, timeOnlyCursor: true },
  advanceAllocations: derived("needed_from", "needed_to"),
  automations: derived("conditions", "actions"),
  budgetLines: {
    ...derived("line_total_minor", "actual_minor", "account_code"),
    changesWithFields: {
      line_total_minor: {
        needs: ["quantity", "unit_price_minor"],
        otherwise: lineTotal
      }
    }
  },
  changeOrderLines: derived("account_code", "cost_center_id"),
  changeOrders: {
    ...derived("total", "approved_at", "approved_by"),
    changesWithFields: { total: { needs: ["budget_id"], otherwise: "error" } }
  },
  chatMessages: { ignoresIfMatch: true, patchBlanksFields: ["body"] },
  engagements: eqOnly("project_id", "person_id", "role_type", "engagement_state"),
  feedPosts: { ignoresIfMatch: true },
  geofences: {
    ignoresIfMatch: true,
    onlyFiltersAndSortsBy: ["name", "venue_id", "zone_id", "created_at", "updated_at"]
  },
  inspectionResults: { ignoresIfMatch: true },
  invitationLinks: { ...IGNORES_QUERY, emptyForNull: AUTHORS },
  invoiceMatches: derived("matched", "variance_minor"),
  invoices: derived("total"),
  joinRequests: { ...IGNORES_QUERY, emptyForNull: AUTHORS },
  medicalEncounters: {
    ...derived("treatment_notes"),
    readsAsNull: ["treatment_notes"],
    ignoresIfMatch: true,
    patchDropsNulls: ["treatment_notes", "disposition"]
  },
  objects: { ...derived("values"), versionStandsStill: ["values"] },
  outsideAccess: { requiredFilter: "project_id" },
  paymentApplications: derived("paid_on", "currency_code", "external_ref"),
  payRates: derived("rate_minor"),
  payTransparencyRules: IGNORES_QUERY,
  permitRequirements: {
    ...derived("permit_state", "permit", "ahj", "lead_time", "trigger_type", "jurisdiction_id"),
    onlyFiltersAndSortsBy: ["project_id", "rule", "record_id", "created_at"]
  },
  poLines: derived("hire_starts_at", "hire_ends_at"),
  poolMembers: eqOnly("talent_pool_id", "level"),
  ratings: eqOnly("engagement_id", "rater_side"),
  personProfiles: IGNORES_QUERY,
  purchaseOrders: derived("sent_at", "invoiced_minor", "paid_minor"),
  rateCardLines: { ...derived("rate_minor"), notRestorable: true },
  recordChecklistItems: {
    ...derived("done", "evidence_document_id"),
    ignoresFilters: { fields: ["done"], except: { done: ["eq"] } },
    readsAsNull: ["evidence_document_id"],
    patchDropsFields: ["evidence_document_id"]
  },
  recordDependencies: {
    ...derived("lag_minutes"),
    filterSpellings: {
      dependency_type: {
        finish_to_start: "Finish to Start",
        start_to_start: "Start to Start",
        finish_to_finish: "Finish to Finish",
        start_to_finish: "Start to Finish"
      }
    }
  },
  recordRecurrences: {
    ...derived("until"),
    ignoresFilters: { fields: ["until"], except: { until: ["is_null=true"] } }
  },
  records: {
    ...derived(
      "assignee_membership_ids",
      "external_visibility",
      "progress_pct",
      "permit_identifier",
      "inspection_result_enum_id"
    ),
    ignoresIfMatch: ["external_visibility"],
    versionStandsStill: ["external_visibility"],
    failsAfterWrite: {
      when: (body) => Boolean(body.blocker_text || body.replan_reason),
      unsaved: ["blocker_text", "replan_reason", "external_visibility"],
      detail: "blocker_text and replan_reason belong to a transition, not to a new record."
    }
  },
  settingDefinitions: IGNORES_QUERY,
  settingLocks: { ...IGNORES_QUERY, emptyForNull: AUTHORS },
  settingValues: { ...IGNORES_QUERY, emptyForNull: AUTHORS },
  sitePlans: { hiddenRows: { plan_state: ["Archived"] } },
  timeEntries: derived("meal_out_at", "meal_in_at"),
  vendors: derived("counterparty_type", "bank_account_last4"),
  venues: {
    onlyFiltersAndSortsBy: [
      "name",
      "locality",
      "postal_code",
      "jurisdiction_id",
      "time_zone",
      "created_at",
      "updated_at"
    ],
    failsAfterWrite: {
      verbs: ["create", "update"],
      when: (body) => "latitude" in body !== "longitude" in body,
      unsaved: ["latitude", "longitude"],
      rule: "venue_location_pair",
      detail: "A location needs both a latitude and a longitude."
    }
  },
  workOrderBids: { ...derived("bid_state"), ignoresFilters: { fields: ["bid_state"] } }
}

/** XOS hands `in` values to its database inside a URL, and the proxy between them takes about this much. */
const LONGEST_IN_FILTER = 8_000

/** The Trash shows a row by one of these, and keeps no table that has none. */
export const NAMING_FIELDS: ReadonlyArray<string> = [
  ...["title", "name", "display_name", "subject", "label", "description", "justification"],
  ...["invoice_number", "po_number", "change_order_number", "body", "code"]
]

const KEPT_OUT_OF_TRASH: ReadonlySet<string> = new Set([
  ...["memberships", "roles", "delegations", "apiKeys", "serviceAccounts", "webhookEndpoints", "integrations"],
  ...["settingValues", "automations", "calendarFeeds", "invites", "representations", "accountMemberships"],
  ...["payoutAccounts", "medicalEncounters", "rosterEntries", "showcallerLinks", "formLinks"]
])

const trashKeeps = ({ fields, name }: Resource): boolean =>
  !KEPT_OUT_OF_TRASH.has(name) && fields.has("org_id") && NAMING_FIELDS.some((field) => fields.has(field))

export const realDepartures = (resource: Resource): ActiveDepartures => ({
  longestInFilter: LONGEST_IN_FILTER,
  ...(trashKeeps(resource) ? {} : { notRestorable: true }),
  ...BY_RESOURCE[resource.name]
})
