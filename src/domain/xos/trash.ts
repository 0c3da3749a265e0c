import { type Fact, names } from "./fact.ts"

/** Trash has no list of tables. It takes any that has these columns and one to name its rows by (migration 1031). */
const NEEDED_FIELDS = names("id org_id updated_by")
const NAMING_FIELDS = names(`title name display_name subject label description justification invoice_number po_number
  change_order_number body code`)

/** Resources that Trash leaves out whatever their columns, and deletes that revoke instead. */
export const OUTSIDE_TRASH: ReadonlyArray<Fact & { readonly resources: ReadonlyArray<string> }> = [
  {
    resources: names(`organizations people memberships membershipRoles roles roleCapabilities workspaceMembers
      teamMembers userCapabilityGrants recordGrants delegations accountMembershipRoles spendAuthorityLimits apiKeys
      serviceAccounts oauthApps oauthGrants scimGroupMappings verifiedDomains webhookEndpoints integrations
      settingValues notificationPreferences tourProgress tipDismissals calendarFeeds projectInboxes payoutAccounts
      taxForms backgroundChecks medicalEncounters consentRecords`),
    source: "migrations/1031"
  },
  {
    resources: names(`orgIpAllowlistEntries accessReviewCampaigns automations approvalPolicies approvalSteps shareLinks
      invitationLinks rosterEntries`),
    source: "migrations/2390"
  },
  { resources: ["personCalendarFeeds"], source: "handlers/parts/a84.ts" },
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
