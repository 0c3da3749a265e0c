import type { WriteFact } from "./conditions.ts"
import { names } from "./fact.ts"

/** Writes that make XOS tell someone. Nobody is told of their own act. */
export const NOTICES: ReadonlyArray<WriteFact & { readonly text: string }> = [
  {
    operations: ["shifts.update"],
    when: {
      changes: names("starts_at ends_at"),
      rowIs: { shift_state: ["Published", "Accepted"] },
      rowHas: names("membership_id engagement_id")
    },
    text: "The worker on a Published or Accepted shift is notified of its new times, unless it has ended.",
    source: "migrations/1394"
  },
  {
    operations: ["shifts.update"],
    when: {
      changes: names("membership_id engagement_id"),
      gives: names("membership_id engagement_id"),
      rowIs: { shift_state: ["Published", "Accepted"] }
    },
    text: "The new worker on a Published or Accepted shift is notified, unless it has ended. The one who loses it is not.",
    source: "migrations/1394"
  },
  {
    operations: ["shifts.transition"],
    when: {
      sets: { to_state: ["Published"] },
      rowIs: { shift_state: ["Draft"] },
      rowHas: names("membership_id engagement_id")
    },
    text: "The shift's worker is notified, unless it has ended.",
    source: "migrations/1394"
  },
  {
    operations: ["shiftSwaps.approve"],
    text: "The worker who takes the shift is notified.",
    source: "migrations/1394"
  },
  {
    operations: names("crisisAlerts.create crisisAlerts.clear"),
    text: "Everyone on the project is alerted at once by inbox, email, text and push, through quiet hours.",
    source: "migrations/6070"
  },
  {
    operations: ["incidents.create"],
    text: "The project's dispatchers are alerted, through quiet hours.",
    source: "migrations/1394"
  },
  {
    operations: names("weatherReadings.create occupancyCounters.count"),
    text: "A figure past its threshold alerts the project's dispatchers, through quiet hours.",
    source: "packages/schemas/notification-kinds.yaml"
  },
  {
    operations: ["invoices.create"],
    when: { sets: { direction: ["Payable"] } },
    text: "A vendor who has an XOS account is told that their invoice was recorded.",
    source: "migrations/1131"
  },
  {
    operations: ["invoices.approve"],
    text: "A vendor who has an XOS account is told that their invoice was approved.",
    source: "migrations/1131"
  },
  {
    operations: ["invoices.transition"],
    when: { sets: { to_state: ["Approved"] } },
    text: "A vendor who has an XOS account is told that their invoice was approved.",
    source: "migrations/1131"
  },
  {
    operations: ["invoices.recordPayment"],
    text: "A vendor who has an XOS account is told of the payment.",
    source: "migrations/1131"
  },
  {
    operations: names("offers.create offers.update"),
    text: "The offer, or its new version, is sent to the candidate.",
    source: "handlers/people/offers.ts"
  },
  {
    operations: ["advancePackets.send"],
    text: "The packet is sent to its recipients.",
    source: "handlers/advancing.ts"
  },
  {
    operations: ["rfqs.issue"],
    text: "The request goes to the invited vendors.",
    source: "handlers/procurement.ts"
  },
  {
    operations: names(`advanceAllocations.assign advanceAllocations.decide advanceAllocations.split
      advanceAllocations.issue advanceAllocations.withdraw`),
    text: "The people whom the allocation is for are notified.",
    source: "packages/schemas/notification-kinds.yaml"
  },
  {
    operations: names("approvalInstances.create approvalDecisions.create"),
    text: "The next approvers, or whoever asked for the approval, are notified.",
    source: "packages/schemas/notification-kinds.yaml"
  },
  {
    operations: names("comments.create comments.postOnSubject"),
    text: "People who follow the thread, or are mentioned, are notified.",
    source: "packages/schemas/notification-kinds.yaml"
  },
  {
    operations: ["chatMessages.create"],
    text: "The others in the conversation are notified.",
    source: "packages/schemas/notification-kinds.yaml"
  },
  {
    operations: names("feedPosts.create feedPosts.createPoll"),
    text: "An announcement, a poll or a post that needs acknowledging notifies its whole audience.",
    source: "migrations/0801"
  },
  {
    operations: ["surveys.transition"],
    text: "Opening a survey notifies its whole audience.",
    source: "packages/schemas/notification-kinds.yaml"
  },
  {
    operations: ["workforceEvents.create"],
    text: "Everyone in the audience is invited.",
    source: "packages/schemas/notification-kinds.yaml"
  },
  {
    operations: names(`recognitions.create trainingCourses.assign helpDeskRequests.create
      helpDeskRequests.assign`),
    text: "The people whom it is given or assigned to are notified.",
    source: "packages/schemas/notification-kinds.yaml"
  }
]
