import type { Row } from "../json.ts"
import { mayHold, singleWritesIn, type WriteFact } from "./conditions.ts"
import { names } from "./fact.ts"

/**
 * What a write does beyond the fields that it names. No undo takes back the first four: a notice sent, a state that
 * XOS reset, a row written elsewhere, a step with no way back. `meaning` only tells a reviewer what the write does.
 */
export interface SideEffect {
  readonly kind: "notifies" | "resets" | "alsoWrites" | "final" | "meaning"
  readonly text: string
}

export type EffectFact = WriteFact & SideEffect

export const EFFECTS: ReadonlyArray<EffectFact> = [
  {
    operations: ["shifts.update"],
    when: {
      changes: names("starts_at ends_at membership_id engagement_id"),
      rowIs: { shift_state: ["Published", "Accepted"] }
    },
    kind: "notifies",
    text: "The worker on a Published or Accepted shift that has not ended is notified.",
    source: "migrations/0460"
  },
  {
    operations: ["shifts.update"],
    when: { changes: names("membership_id engagement_id"), rowIs: { shift_state: ["Accepted"] } },
    kind: "resets",
    text: "An Accepted shift that is reassigned goes back to Published, and only its worker can accept it again.",
    source: "migrations/0460"
  },
  {
    operations: ["shiftSwaps.approve"],
    kind: "alsoWrites",
    text: "The shift is reassigned to the proposed worker.",
    source: "migrations/0340"
  },
  {
    operations: ["records.update"],
    when: {
      changes: names("starts_at ends_at due_at"),
      rowIs: { record_state: ["Scheduled", "Active", "Blocked", "In Review", "Complete"] }
    },
    kind: "alsoWrites",
    text: "Moving a record that is Scheduled or further on adds an entry to its replan log, which stays.",
    source: "migrations/0310"
  },
  {
    operations: names("records.create records.update"),
    when: { changes: ["external_visibility"], gives: ["external_visibility"] },
    kind: "meaning",
    text: "People outside the organization, in the roles that external_visibility lists, can see the record.",
    source: "handlers/work.ts"
  },
  {
    operations: names(`records.transition projects.transition purchaseOrders.transition shifts.transition
      invoices.transition`),
    when: { sets: { to_state: ["Canceled"] } },
    kind: "final",
    text: "Canceled is final: no state follows it.",
    source: "migrations/0300"
  },
  {
    operations: ["invoices.recordPayment"],
    when: { omits: "amount_minor" },
    kind: "meaning",
    text: "With no amount, this records the invoice's whole open balance as paid.",
    source: "handlers/finance.ts"
  },
  {
    operations: ["invoices.recordPayment"],
    kind: "final",
    text: "A recorded payment cannot be changed or deleted.",
    source: "handlers/finance.ts"
  },
  {
    operations: ["purchaseOrders.approve"],
    kind: "meaning",
    text: "Above the dual-approval threshold, an order stays Proposed until a second person approves it.",
    source: "migrations/0331"
  },
  {
    operations: names("purchaseOrders.receive purchaseOrders.returnGoods"),
    kind: "alsoWrites",
    text: "A receipt or a return is recorded, and asset stock changes with it.",
    source: "handlers/procurement.ts"
  },
  {
    operations: names("callSheets.publish daySheets.publish"),
    kind: "final",
    text: "A published sheet cannot be edited or unpublished.",
    source: "handlers/show.ts"
  },
  {
    operations: ["credentials.revoke"],
    kind: "final",
    text: "A revoked credential cannot be reinstated.",
    source: "handlers/credentials.ts"
  },
  {
    operations: names("crisisAlerts.create crisisAlerts.clear"),
    kind: "notifies",
    text: "Everyone on the project is alerted at once by inbox, email, text and push, through quiet hours.",
    source: "migrations/6070"
  },
  {
    operations: names("offers.create offers.update"),
    kind: "notifies",
    text: "The offer, or its new version, is sent to the candidate.",
    source: "handlers/people/offers.ts"
  },
  {
    operations: names("inspectionResults.create inspectionResults.update"),
    when: { sets: { result: ["Failed"] } },
    kind: "alsoWrites",
    text: "A Failed result opens a punch Task, which stays if the result is changed back.",
    source: "migrations/0421"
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
  }
]

/** Each effect once. Where the row's state is not known, an effect that depends on it is included. */
export const effectsOf = (operationId: string, body: Row, row: Row | undefined): ReadonlyArray<SideEffect> => {
  const writes = singleWritesIn({ operationId, body, row })
  return EFFECTS.filter((fact) => writes.some((write) => mayHold(fact, write))).map(({ kind, text }) => ({
    kind,
    text
  }))
}
