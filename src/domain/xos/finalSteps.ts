import type { WriteFact } from "./conditions.ts"
import { names } from "./fact.ts"

/** Writes after which XOS offers no way back. */
export const FINAL_STEPS: ReadonlyArray<WriteFact & { readonly text: string }> = [
  {
    operations: ["records.transition"],
    when: { sets: { to_state: ["Canceled"] } },
    text: "Canceled is final: no state follows it.",
    source: "migrations/0310"
  },
  {
    operations: ["projects.transition"],
    when: { sets: { to_state: ["Canceled"] } },
    text: "Canceled is final: no state follows it.",
    source: "migrations/0301"
  },
  {
    operations: ["shifts.transition"],
    when: { sets: { to_state: ["Canceled"] } },
    text: "Canceled is final: no state follows it.",
    source: "migrations/0460"
  },
  {
    operations: names("invoices.transition changeOrders.transition"),
    when: { sets: { to_state: ["Canceled"] } },
    text: "Canceled is final: no state follows it.",
    source: "migrations/0321"
  },
  {
    operations: ["purchaseOrders.transition"],
    when: { sets: { to_state: ["Closed", "Canceled"] } },
    text: "Closed and Canceled are final: no state follows them.",
    source: "migrations/0331"
  },
  {
    operations: ["workOrders.transition"],
    when: { sets: { to_state: ["Complete", "Canceled"] } },
    text: "Complete and Canceled are final: no state follows them.",
    source: "migrations/0411"
  },
  {
    operations: ["payPeriods.transition"],
    when: { sets: { to_state: ["Posted"] } },
    text: "A Posted pay period never reopens.",
    source: "handlers/crew.ts"
  },
  {
    operations: ["purchaseOrders.approve"],
    text: "An approved order cannot return to Proposed, and its lines can no longer change.",
    source: "migrations/0331"
  },
  {
    operations: ["invoices.recordPayment"],
    text: "The API cannot change or delete a recorded payment.",
    source: "handlers/finance.ts"
  },
  {
    operations: ["contingencyDraws.create"],
    text: "A draw cannot be changed or deleted.",
    source: "migrations/0321"
  },
  {
    operations: ["journalEntries.post"],
    text: "A posted entry stays in the ledger.",
    source: "handlers/finance.ts"
  },
  {
    operations: ["workOrderBids.award"],
    text: "An awarded bid never changes, and the work order takes no more bids.",
    source: "migrations/0411"
  },
  {
    operations: ["scheduleBaselines.create"],
    text: "A baseline is locked at once, and cannot be changed or deleted.",
    source: "handlers/schedule.ts"
  },
  {
    operations: names("callSheets.publish daySheets.publish"),
    text: "A published sheet cannot be edited or unpublished.",
    source: "handlers/show.ts"
  },
  {
    operations: ["cues.fire"],
    text: "A cue is called once, and stays called.",
    source: "handlers/show.ts"
  },
  {
    operations: ["credentials.revoke"],
    text: "A revoked credential cannot be reinstated.",
    source: "handlers/credentials.ts"
  },
  {
    operations: names("documentVersions.create sopAcknowledgments.create"),
    text: "It cannot be changed or deleted afterwards.",
    source: "handlers/knowledge.ts"
  }
]
