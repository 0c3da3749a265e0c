import type { Row } from "../json.ts"
import { mayHold, singleWritesIn, type WriteFact } from "./conditions.ts"
import { names } from "./fact.ts"
import { FINAL_STEPS } from "./finalSteps.ts"
import { NOTICES } from "./notices.ts"

/**
 * What a write does beyond the fields that it names. No undo takes back the first four: a notice sent, a state that
 * XOS reset, a row written elsewhere, a step with no way back. `meaning` only tells a reviewer what the write does,
 * and covers a line in XOS's own history, which is no loss to anyone.
 */
export interface SideEffect {
  readonly kind: "notifies" | "resets" | "alsoWrites" | "final" | "meaning"
  readonly text: string
}

export type EffectFact = WriteFact & SideEffect

const OTHER_EFFECTS: ReadonlyArray<EffectFact> = [
  {
    operations: ["shifts.update"],
    when: { changes: ["membership_id"], rowIs: { shift_state: ["Accepted"] } },
    kind: "resets",
    text: "An Accepted shift that is reassigned goes back to Published, and only its worker can accept it again.",
    source: "migrations/0460"
  },
  {
    operations: ["recordChecklistItems.update"],
    when: { sets: { done: [false] }, rowIs: { done: [true] } },
    kind: "resets",
    text: "Unticking an item forgets who ticked it, and when.",
    source: "migrations/0310"
  },
  {
    operations: names("rosterEntries.saveTravelRequest rosterEntries.saveUniformSizes rosterEntries.saveVehicle"),
    kind: "resets",
    text: "This replaces what was saved before: a field that is left out is cleared.",
    source: "handlers/parts/roster-project-facts.ts"
  },
  {
    operations: ["savedViewDefaults.create"],
    kind: "resets",
    text: "This replaces the page's earlier default.",
    source: "handlers/parts/views-help-support.ts"
  },
  {
    operations: ["records.update"],
    when: {
      changes: names("starts_at ends_at due_at"),
      rowIs: { record_state: ["Scheduled", "Active", "Blocked", "In Review", "Complete", "Deferred", "Canceled"] }
    },
    kind: "meaning",
    text: "Moving a record that is Scheduled or further on adds an entry to its replan log.",
    source: "migrations/0310"
  },
  {
    operations: ["records.duplicate"],
    kind: "alsoWrites",
    text: "What belongs to the record is copied with it.",
    source: "handlers/work.ts"
  },
  {
    operations: ["shiftSwaps.approve"],
    kind: "alsoWrites",
    text: "The shift is reassigned to the proposed worker.",
    source: "migrations/0460"
  },
  {
    operations: ["expenses.approve"],
    kind: "alsoWrites",
    text: "The approved expense is posted to the ledger, and its amount and date can no longer change.",
    source: "migrations/0321"
  },
  {
    operations: ["invoices.transition"],
    when: { sets: { to_state: ["Issued"] } },
    kind: "alsoWrites",
    text: "The invoice is posted to the ledger, and its lines can no longer change.",
    source: "handlers/finance.ts"
  },
  {
    operations: names("purchaseOrders.receive purchaseOrders.returnGoods"),
    kind: "alsoWrites",
    text: "A receipt or a return is recorded, and asset stock changes with it.",
    source: "handlers/procurement.ts"
  },
  {
    operations: names("inspectionResults.create inspectionResults.update"),
    when: { changes: ["result_enum_id"] },
    kind: "alsoWrites",
    text: "A Failed result opens a punch Task, which stays if the result is changed back.",
    source: "handlers/parts/safety-permits.ts"
  },
  {
    operations: names("permitRequirements.track permitRequirements.transition"),
    kind: "alsoWrites",
    text: "The permit's record in Work is created or moved.",
    source: "handlers/parts/safety-permits.ts"
  },
  {
    operations: ["advanceAllocations.issue"],
    kind: "alsoWrites",
    text: "What was allocated is issued: a credential, assets, lodging, travel or a per diem.",
    source: "handlers/parts/allocations.ts"
  },
  {
    operations: ["trainingCompletions.issueCertification"],
    kind: "alsoWrites",
    text: "The person is recorded as holding the certification.",
    source: "handlers/workforce.ts"
  },
  {
    operations: ["formSubmissions.create"],
    kind: "alsoWrites",
    text: "Some forms create a record in Work when they are submitted.",
    source: "handlers/workforce.ts"
  },
  {
    operations: ["guestCheckIns.create"],
    kind: "alsoWrites",
    text: "The guest list entry is checked in.",
    source: "handlers/workforce.ts"
  },
  {
    operations: ["invoices.recordPayment"],
    when: { sets: { amount_minor: [undefined, null] } },
    kind: "meaning",
    text: "With no amount, this records the invoice's whole balance as paid.",
    source: "handlers/finance.ts"
  },
  {
    operations: names(`purchaseOrders.approve poChangeOrders.approve expenses.approve invoices.approve
      changeOrders.approve`),
    kind: "meaning",
    text: "Above the dual-approval threshold, its state stays as it is until a second person approves.",
    source: "handlers/finance.ts"
  },
  {
    operations: ["shifts.transition"],
    when: {
      sets: { to_state: ["Draft", "Canceled"] },
      rowIs: { shift_state: ["Published", "Accepted"] },
      rowHas: names("membership_id engagement_id")
    },
    kind: "meaning",
    text: "XOS does not tell the worker that the shift is off.",
    source: "migrations/1394"
  },
  {
    operations: ["shifts.delete"],
    when: { rowIs: { shift_state: ["Published", "Accepted"] }, rowHas: names("membership_id engagement_id") },
    kind: "meaning",
    text: "XOS does not tell the worker that the shift is off.",
    source: "migrations/1394"
  },
  {
    operations: names("records.create records.update"),
    when: { changes: ["external_visibility"], matches: { external_visibility: /./ } },
    kind: "meaning",
    text: "People outside the organization, in the roles that external_visibility lists, can see the record.",
    source: "handlers/work.ts"
  },
  {
    operations: ["joinRequests.approve"],
    kind: "alsoWrites",
    text: "The person joins the organization, with the role Member.",
    source: "handlers/identity.ts"
  },
  {
    operations: names("memberships.end memberships.offboard"),
    kind: "alsoWrites",
    text: "The membership ends, and an offboarding checklist is opened for it.",
    source: "handlers/identity/parity.ts"
  },
  {
    operations: ["memberships.leave"],
    kind: "final",
    text: "The key's own person leaves the organization, and may no longer be able to read it.",
    source: "handlers/identity/parity.ts"
  },
  {
    operations: ["offboardingChecklists.update"],
    when: { gives: ["reassign_to_person_id"] },
    kind: "alsoWrites",
    text: "The leaver's open records are reassigned to that person. Clearing the field does not give them back.",
    source: "handlers/identity.ts"
  },
  {
    operations: names("personProfiles.create organizationProfiles.create"),
    kind: "resets",
    text: "A profile that exists already is overwritten, and its text that is left out is cleared.",
    source: "handlers/identity.ts"
  },
  {
    operations: ["workDetails.create"],
    kind: "resets",
    text: "If the person has work details already, the fields that are given overwrite theirs.",
    source: "handlers/parts/work-details.ts"
  },
  {
    operations: ["settingValues.create"],
    kind: "resets",
    text: "This replaces any value that the setting already has at that scope.",
    source: "handlers/settings.ts"
  },
  {
    operations: ["settingLocks.create"],
    kind: "meaning",
    text: "The organization's value then holds for every workspace, team and project.",
    source: "handlers/settings.ts"
  },
  {
    operations: ["aiSettings.save"],
    kind: "resets",
    text: "Each Aurora feature that is not set to true here is turned off.",
    source: "handlers/parts/aurora.ts"
  },
  {
    operations: ["serviceAccounts.delete"],
    kind: "alsoWrites",
    text: "The account is retired: its keys are revoked, and its membership ends.",
    source: "handlers/settings/parity.ts"
  },
  {
    operations: ["apiKeys.rotate"],
    kind: "final",
    text: "The old key is revoked at once, so whatever uses it stops working.",
    source: "handlers/settings/parity.ts"
  },
  {
    operations: ["integrations.delete"],
    kind: "resets",
    text: "The integration is disconnected before it is removed.",
    source: "handlers/parts/settings-integrations.ts"
  },
  {
    operations: names(
      "aurora.ask aurora.filter aurora.extract aurora.draft aurora.summarize aurora.mapColumns aurora.bindCode"
    ),
    kind: "final",
    text: "The request, with any rows that Aurora reads for it, goes to XOS's model provider and is logged.",
    source: "handlers/parts/aurora.ts"
  }
]

export const EFFECTS: ReadonlyArray<EffectFact> = [
  ...NOTICES.map((fact) => ({ ...fact, kind: "notifies" as const })),
  ...FINAL_STEPS.map((fact) => ({ ...fact, kind: "final" as const })),
  ...OTHER_EFFECTS
]

/** Each effect once. Where the row's state is not known, an effect that depends on it is included. */
export const effectsOf = (operationId: string, body: Row, row: Row | undefined): ReadonlyArray<SideEffect> => {
  const writes = singleWritesIn({ operationId, body, row })
  return EFFECTS.filter((fact) => writes.some((write) => mayHold(fact, write))).map(({ kind, text }) => ({
    kind,
    text
  }))
}
