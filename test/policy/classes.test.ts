import { describe, expect, test } from "vitest"
import { CLASS_TABLE, DESTRUCTIVE_POSTS, MODULE_CLASSES, SPANNING_READERS } from "../../src/domain/policy/classes.ts"
import { classify, className } from "../../src/domain/policy/classify.ts"
import { INVENTORY, operation, WRITES } from "./catalogs.ts"

const split = (names) => names.trim().split(/\s+/)

/** The writes of these resources and ids. */
const writesOf = (names) =>
  split(names).flatMap((name) => {
    const found = WRITES.filter(({ id, resource }) => name === id || name === resource)
    if (found.length === 0) throw new Error(`${name} names no write in the inventory`)
    return found
  })

const failing = (writes, holds) => writes.filter((write) => !holds(classify(write))).map(({ id }) => id)

test("every write's class is the one on record", async () => {
  const lines = WRITES.map((write) => `${write.module}\t${write.id}\t${className(write)}\n`)
  await expect(lines.toSorted().join("")).toMatchFileSnapshot("__snapshots__/write-classes.tsv")
})

test("everyday work stays ordinary", () => {
  const everyday = writesOf(`comments commentThreads chatMessages conversations feedPosts shifts shiftSwaps timeEntries
    timesheets credentials credentialCategories accessScans accessGridEntries purchaseOrders.create
    purchaseOrders.approve poLines expenses invoices records projects incidents guestListEntries savedViews
    notifications.update notifications.markAllRead`)
  expect(failing(everyday, ({ indirect, privileged }) => !indirect && !privileged)).toEqual([])
  expect(classify(everyday[0]).why).toBe("is everyday work")
  expect(classify(writesOf("shifts")[0]).why).toBe("is everyday work")
})

test("the destructive writes are every DELETE, deleting the organization and undoing an import", () => {
  const differing = WRITES.filter((write) => classify(write).destructive !== (write.method === "DELETE"))
  expect(differing.map(({ id }) => id).toSorted()).toEqual(["importBatches.undo", "orgDeletionRequests.request"])
})

test("what writes other modules' rows is indirect", () => {
  const writes = writesOf(`aiSuggestions.confirm aiSuggestions.apply trashItems.restore importJobs importBatches.undo
    mergeReviews.update approvalInstances approvalDecisions notifications.act automations automationRuns
    templateApplications inboundMessages.file integrations.sync offers.accept advanceAllocations.issue
    permitRequirements.track permitRequirements.transition inspectionResults trainingCompletions.issueCertification
    formSubmissions.create guestCheckIns.create aurora.applyDraft`)
  expect(failing(writes, ({ indirect }) => indirect)).toEqual([])
})

test.each([
  ["runs any other operation", "aiSuggestions.confirm aiSuggestions.apply"],
  [
    "mints or reveals a secret",
    `apiKeys webhookEndpoints invites shareLinks calendarFeeds personCalendarFeeds workDetails.revealPassport
    workDetailShares.revealPassport integrations.storeCredential`
  ],
  [
    "changes who has access",
    `orgDeletionRequests ownershipTransfers supportSessions partnerStandingGrants approvalPolicies approvalSteps
    membershipRoles memberships invitationLinks joinRequests projectAssignments projectAssignmentRoles
    accountMemberships accountMembershipRoles roles roleCapabilities userCapabilityGrants recordGrants projectShares
    serviceAccounts breakGlassSessions orgIpAllowlistEntries scimGroupMappings settingLocks oauthApps oauthGrants
    delegations accessReviewItems settingValues teamMembers workspaceMembers verifiedDomains representations
    organizations`
  ],
  [
    "lets people in without an account",
    "showcallerLinks liveLinks formLinks vendorIntakeLinks stakeholderPackRecipients"
  ],
  ["acts by itself", "automations automationRuns"],
  ["alerts many people", "crisisAlerts weatherHolds"],
  ["redirects money", "payoutAccounts spendAuthorityLimits"],
  ["exports or shares data", "exportJobs orgExports payrollExports profileShares workDetailShares integrations.sync"]
])("what %s is privileged", (_, names) => {
  expect(failing(writesOf(names), ({ privileged }) => privileged)).toEqual([])
})

describe("a write that XOS adds later", () => {
  const futureWrites = (module) => {
    const known = INVENTORY.filter((one) => one.module === module).map(({ resource }) => resource)
    return [...new Set(["gadgets", "constructor", ...known])].map((name) => operation(`${name}.somethingNew`, module))
  }

  test.each(["Settings", "Identity"])("is privileged in %s, on a new resource or a known one", (module) => {
    expect(failing(futureWrites(module), ({ privileged }) => privileged)).toEqual([])
  })

  test("is indirect in Platform, unless its resource is privileged", () => {
    expect(className(operation("gadgets.create", "Platform"))).toBe("indirect")
    expect(failing(futureWrites("Platform"), ({ indirect, privileged }) => indirect || privileged)).toEqual([])
  })

  test.each([
    ["gadgets.create", "Gadgets", [], "privileged", "is in an unknown module"],
    ["gadgets.create", "constructor", [], "privileged", "is in an unknown module"],
    ["comments.create", "General", [], "privileged", "is in an unknown module"],
    ["gadgets.create", "Assets", ["notMarkedAsXos"], "privileged", "is not marked as one of XOS's operations"],
    ["comments.create", "Platform", ["returnsASecret"], "privileged", "answers with a token, code, secret or link"],
    [
      "gadgets.create",
      "Platform",
      ["returnsASecret"],
      "indirect, privileged",
      "answers with a token, code, secret or link"
    ],
    ["gadgets.create", "Assets", ["writesAnotherModule"], "indirect", "writes another module's table"],
    ["guestLinks.create", "Show", [], "privileged", "is named for a token, code, secret or link"],
    ["cueAutomations.create", "Show", [], "indirect, privileged", "is named for an automation"],
    ["cues.runAutomation", "Show", [], "indirect, privileged", "is named for an automation"],
    ["cueWebhooks.create", "Show", [], "privileged", "is named for a webhook"],
    ...["share", "export", "invite", "impersonate", "grantAccess", "transferOwnership"].map((verb) => [
      `cues.${verb}`,
      "Show",
      [],
      "privileged",
      "is named for giving out data or access"
    ]),
    ...["bulkDelete", "purge", "destroy", "eraseAll", "wipe"].map((verb) => [
      `cues.${verb}`,
      "Show",
      [],
      "destructive",
      "is everyday work"
    ]),
    ["siteAlerts.create", "Safety", [], "privileged", "is named for an alert"],
    ["radioChannels.broadcast", "Safety", [], "privileged", "is named for a broadcast"]
  ])("%s in %s, marked %j, is %s: it %s", (id, module, marks, name, why) => {
    const write = { ...operation(id, module), marks }
    expect([className(write), classify(write).why]).toEqual([name, why])
  })

  test("is ordinary in another module, and destructive if it is a DELETE", () => {
    expect(className(operation("gadgets.create", "Assets"))).toBe("ordinary")
    expect(className(operation("gadgets.purge", "Assets", "DELETE"))).toBe("destructive")
    expect(className(operation("gadgets.purge", "Settings", "DELETE"))).toBe("destructive, privileged")
  })
})

describe("the table", () => {
  const names = CLASS_TABLE.flatMap((row) => split(row.names))
  const missing = (wanted, operations, ...fields) =>
    wanted.filter((name) => !operations.some((one) => fields.some((field) => one[field] === name)))

  test("names only what XOS is known to have", () => {
    expect(missing(names, WRITES, "id", "resource")).toEqual([])
    expect(missing(DESTRUCTIVE_POSTS, WRITES, "id")).toEqual([])
    expect(missing(SPANNING_READERS, INVENTORY, "resource")).toEqual([])
  })

  test("names each of XOS's modules once", () => {
    const modules = MODULE_CLASSES.flatMap((row) => split(row.names))
    expect(modules.toSorted()).toEqual([...new Set(INVENTORY.map(({ module }) => module))].toSorted())
  })

  test("names nothing twice", () => {
    expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([])
  })
})
