import { type Fact, names } from "./fact.ts"

/** Trash has no list of tables. It takes any that has these columns and one to name its rows by (migration 1031). */
const NEEDED_FIELDS = names("id org_id updated_by")
const NAMING_FIELDS = names(`title name display_name subject label description justification invoice_number po_number
  change_order_number body code`)

/** Resources that Trash leaves out whatever their columns, and deletes that revoke instead. */
export const OUTSIDE_TRASH: ReadonlyArray<Fact & { readonly resources: ReadonlyArray<string> }> = [
  {
    resources: names(`memberships membershipRoles roles roleCapabilities userCapabilityGrants recordGrants delegations
      apiKeys serviceAccounts oauthApps oauthGrants webhookEndpoints integrations settingValues orgIpAllowlistEntries
      accessReviewCampaigns automations approvalPolicies approvalSteps notificationPreferences tourProgress
      tipDismissals calendarFeeds personCalendarFeeds shareLinks invitationLinks payoutAccounts taxForms
      backgroundChecks medicalEncounters consentRecords rosterEntries`),
    source: "migrations/1031"
  },
  { resources: ["weatherHolds"], source: "migrations/904190301" },
  { resources: names("invites representations accountMemberships"), source: "handlers/identity.ts" }
]

/** A deleted row of this resource, whose rows have these fields, can be brought back with trashItems.restore. */
export const isRestorable = (resource: string, fieldNames: Iterable<string>): boolean => {
  const fields = new Set(fieldNames)
  return (
    NEEDED_FIELDS.every((field) => fields.has(field)) &&
    NAMING_FIELDS.some((field) => fields.has(field)) &&
    !OUTSIDE_TRASH.some(({ resources }) => resources.includes(resource))
  )
}
