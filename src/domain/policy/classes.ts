/**
 * Which writes need more than a place in the write scope. An entry is a resource or an operation id; an id beats its
 * resource. docs/write-policy.md says what each class needs.
 */
export type Reach = "ordinary" | "indirect" | "privileged" | "indirect and privileged"

/** A write that the table does not name takes its module's class. One in a module that is not here is privileged. */
export const MODULE_CLASSES: ReadonlyArray<{ readonly reach: Reach; readonly names: string }> = [
  { reach: "privileged", names: "Settings Identity" },
  { reach: "indirect", names: "Platform" },
  {
    reach: "ordinary",
    names: `Home Projects Activity Schedule Work Show Knowledge Places Logistics Advancing Hospitality Assets
      Opportunities People Crew Credentials Finance Procurement Vendors Safety Canon Reports Gateway Workforce`
  }
]

export const CLASS_TABLE: ReadonlyArray<{ readonly reach: Reach; readonly why: string; readonly names: string }> = [
  {
    reach: "indirect and privileged",
    why: "runs any other operation",
    names: "aiSuggestions.confirm aiSuggestions.apply aurora.applyDraft"
  },
  {
    reach: "indirect and privileged",
    why: "moves any module's data into or out of XOS",
    names: "integrations.sync"
  },
  {
    reach: "indirect and privileged",
    why: "answers from any module's rows",
    names: "aurora.ask aurora.draft aurora.summarize"
  },
  {
    reach: "indirect and privileged",
    why: "can erase or revive every module's data",
    names: "orgDeletionRequests dsarRequests"
  },
  {
    reach: "indirect and privileged",
    why: "sends data to a webhook",
    names: "automationRuns.deliverWebhook"
  },
  {
    reach: "indirect and privileged",
    why: "sets up or reruns an automation, which writes in any module",
    names: "automations automationRuns"
  },
  {
    reach: "privileged",
    why: "lets people in without an account",
    names: "showcallerLinks liveLinks formLinks vendorIntakeLinks stakeholderPackRecipients"
  },
  {
    reach: "privileged",
    why: "alerts many people at once",
    names: "crisisAlerts weatherHolds"
  },
  {
    reach: "privileged",
    why: "mints or reveals a secret",
    names: `apiKeys webhookEndpoints invites invitationLinks shareLinks calendarFeeds personCalendarFeeds
      workDetails.revealPassport workDetailShares.revealPassport integrations.storeCredential projectInboxes`
  },
  {
    reach: "privileged",
    why: "changes who has access, or who approves",
    names: "ownershipTransfers supportSessions partnerStandingGrants approvalPolicies approvalSteps kioskDevices"
  },
  {
    reach: "privileged",
    why: "redirects money",
    names: "payoutAccounts"
  },
  {
    reach: "privileged",
    why: "exports or shares data",
    names: `exportJobs payrollExports postingLines.export profileShares savedViewShares reportRuns reportSchedules
      reportScheduleRecipients stakeholderPacks stakeholderPackItems`
  },
  {
    reach: "indirect",
    why: "writes other modules' rows",
    names: `importJobs importBatches mergeReviews approvalInstances approvalDecisions notifications.act
      templateApplications inboundMessages.file trashItems customFieldValues offers.accept purchaseOrders.receive
      purchaseOrders.returnGoods engagedAllocations advanceAllocations.issue advanceAllocations.assign
      advanceAllocations.decide advanceAllocations.reserve permitRequirements.track permitRequirements.transition
      inspectionResults trainingCompletions.issueCertification formSubmissions.create guestCheckIns.create`
  },
  {
    reach: "ordinary",
    why: "is everyday work",
    names: `comments.create comments.update comments.delete comments.postOnSubject
      commentThreads.create commentThreads.update
      notifications.update notifications.markAllRead notificationPreferences.create notificationPreferences.update
      savedViews.create savedViews.update savedViews.delete savedViewDefaults.create savedViewDefaults.delete
      tourProgress.create tourProgress.update tipDismissals.create tipDismissals.delete
      objects.create objects.update objects.delete customObjectRelations.create customObjectRelations.delete
      templates.create templates.update templates.delete templates.createFromProject
      templateVersions.create templateVersions.update templateVersions.delete templateVersions.publish
      templateItems.create templateItems.update templateItems.delete
      supportTickets.open supportTickets.transition supportTickets.reply inboundMessages.discard
      aiSuggestions.reject aiSuggestions.reopen people.update`
  }
]

/** Every DELETE is destructive. So are these. */
export const DESTRUCTIVE_POSTS: ReadonlyArray<string> = ["orgDeletionRequests.request", "importBatches.undo"]

/** Reads that show other modules' data. `--deny` blocks operations, not information, so these go round it. */
export const SPANNING_READERS: ReadonlyArray<string> = `home reports reportRuns activityEvents auditEvents trashItems
  exportJobs orgExports notifications approvalInstances comments commentThreads aiSuggestions aiRequests
  webhookDeliveries importRowResults mergeReviews automationRuns automationRunSteps customFieldValues`.split(/\s+/)
