import type { WriteFact } from "./conditions.ts"
import { names } from "./fact.ts"

/** Writes that XOS would do by halves, drop without a word, or surely refuse. Each text says what works instead. */
export const REFUSED_WRITES: ReadonlyArray<WriteFact & { readonly text: string }> = [
  {
    operations: ["records.create"],
    when: { gives: names("replan_reason blocker_text") },
    text: "XOS would create the record and then answer with an error. Create it without replan_reason and blocker_text, and set them with an update.",
    source: "handlers/work.ts"
  },
  {
    operations: names("records.create records.update"),
    when: { matches: { title: /^.{201}/su } },
    text: "A record's title holds at most 200 characters. Shorten it, and put the rest in description.",
    source: "migrations/0310"
  },
  {
    operations: names("records.create records.update"),
    when: { changes: ["title"], matches: { title: /\u2014|[.!?]$/ } },
    text: "XOS refuses a record's title that has an em dash, or ends in a full stop, ! or ?. Leave those out.",
    source: "migrations/0310"
  },
  {
    operations: names("records.create records.update"),
    when: { reverses: { start: "starts_at", end: "ends_at" } },
    text: "The record would end before it starts. Move starts_at and ends_at together.",
    source: "migrations/0310"
  },
  {
    operations: ["records.delete"],
    when: { rowIs: { record_state: ["Canceled"] } },
    text: 'XOS keeps Canceled records and refuses to delete them. Leave them out with record_state: {ne: "Canceled"}.',
    source: "migrations/0310"
  },
  {
    operations: names("recordChecklistItems.create recordChecklistItems.update"),
    when: { gives: ["evidence_document_id"] },
    text: "XOS accepts evidence_document_id and does not store it. Leave it out.",
    source: "handlers/work.ts"
  },
  {
    operations: names("workOrders.create workOrders.update"),
    when: { matches: { title: /^.{201}/su } },
    text: "A work order's title holds at most 200 characters. Shorten it, and put the rest in scope_of_work.",
    source: "migrations/0411"
  },
  {
    operations: ["workOrders.update"],
    when: { reverses: { start: "scheduled_starts_at", end: "due_at" } },
    text: "The work order would be due before it starts. Move scheduled_starts_at and due_at together.",
    source: "migrations/0411"
  },
  {
    operations: ["workOrders.delete"],
    when: { rowIs: { work_order_state: ["Open", "Awarded", "In Progress", "Complete", "Canceled"] } },
    text: "Only a Draft work order can be deleted. Cancel the others with workOrders.transition.",
    source: "migrations/0411"
  },
  {
    operations: ["scheduleBaselines.delete"],
    text: "XOS keeps every baseline as evidence and refuses to delete one. Create a new baseline instead.",
    source: "handlers/schedule.ts"
  },
  {
    operations: ["scopeNodes.update"],
    when: { changes: names("scope_code node_kind") },
    text: "A scope node keeps its code and kind. Change only its name, or create another node.",
    source: "handlers/projects.ts"
  },
  {
    operations: names("shifts.create shifts.update"),
    when: { reverses: { start: "starts_at", end: "ends_at", orEqual: true } },
    text: "A shift must end after it starts. Move starts_at and ends_at together.",
    source: "migrations/0340"
  },
  {
    operations: ["shifts.update"],
    when: { changes: names("starts_at ends_at membership_id"), rowIs: { shift_state: ["Canceled"] } },
    text: 'A Canceled shift cannot be moved or reassigned. Leave those out with shift_state: {ne: "Canceled"}.',
    source: "migrations/0460"
  },
  {
    operations: ["shifts.update"],
    when: { gives: ["membership_id"], sets: { engagement_id: [undefined] }, rowHas: ["engagement_id"] },
    text: "A shift has one worker, and this one has outside crew. Set engagement_id to null in the same update.",
    source: "migrations/2750"
  },
  {
    operations: ["shifts.update"],
    when: { gives: ["engagement_id"], sets: { membership_id: [undefined] }, rowHas: ["membership_id"] },
    text: "A shift has one worker, and this one has a member. Set membership_id to null in the same update.",
    source: "migrations/2750"
  },
  {
    operations: ["shifts.transition"],
    when: { sets: { to_state: ["Accepted"] } },
    text: "Only its worker can accept a shift, with shifts.accept.",
    source: "migrations/0460"
  },
  {
    operations: names("callSheets.update callSheets.publish daySheets.update daySheets.publish"),
    when: { rowHas: ["published_at"] },
    text: "The sheet is published, so it cannot be edited or published again. Leave out sheets that have a published_at.",
    source: "handlers/show.ts"
  },
  {
    operations: ["expenses.update"],
    when: {
      changes: names("amount_minor currency_code incurred_on"),
      rowIs: { expense_state: ["Approved", "Paid", "Canceled"] }
    },
    text: 'An expense\'s amount and date change only while it is Proposed. Keep to those with expense_state: "Proposed".',
    source: "migrations/0321"
  },
  {
    operations: ["invoices.update"],
    when: { changes: names("project_id currency_code") },
    text: "An invoice keeps its project and currency. Cancel it and create another.",
    source: "migrations/0321"
  },
  {
    operations: ["poLines.create"],
    when: { gives: names("hire_starts_at hire_ends_at"), sets: { acquisition_kind: [undefined, "Purchase"] } },
    text: 'XOS drops the hire dates of a Purchase line. Give acquisition_kind: "Rental", with both dates.',
    source: "handlers/procurement.ts"
  },
  {
    operations: ["poLines.update"],
    when: {
      gives: names("hire_starts_at hire_ends_at"),
      sets: { acquisition_kind: [undefined, "Purchase"] },
      rowIs: { acquisition_kind: ["Purchase"] }
    },
    text: 'XOS drops the hire dates of a Purchase line. Give acquisition_kind: "Rental", with both dates.',
    source: "handlers/procurement.ts"
  },
  {
    operations: ["assetUnits.update"],
    when: { gives: ["asset_tag"] },
    text: "A unit keeps its asset_tag, and XOS refuses an update that has one. Leave it out.",
    source: "handlers/assets.ts"
  },
  {
    operations: names("venues.create venues.update"),
    when: { splits: ["latitude", "longitude"] },
    text: "XOS would save the venue and then refuse its location. Give latitude and longitude together.",
    source: "handlers/places.ts"
  },
  {
    operations: ["incidents.create"],
    when: { splits: ["latitude", "longitude"], gives: names("latitude longitude") },
    text: "XOS drops a single coordinate. Give latitude and longitude together.",
    source: "handlers/parts/safety-incidents.ts"
  },
  {
    operations: ["chatMessages.update"],
    when: { sets: { body: [undefined, null] } },
    text: "Without body, XOS would replace the message with empty text. Give the whole text in body.",
    source: "handlers/workforce.ts"
  },
  {
    operations: ["medicalEncounters.update"],
    when: { sets: { treatment_notes: [null] } },
    text: "XOS ignores a null in treatment_notes. Leave it out, or give other text.",
    source: "handlers/parts/safety-incidents.ts"
  },
  {
    operations: ["medicalEncounters.update"],
    when: { changes: ["disposition"], sets: { disposition: [null] } },
    text: "XOS ignores a null in disposition. It can be replaced, but not cleared.",
    source: "handlers/parts/safety-incidents.ts"
  },
  {
    operations: ["inspectionResults.update"],
    when: { changes: ["photo_uri"], sets: { photo_uri: [null] } },
    text: "XOS ignores a null in photo_uri. The photo can be replaced, but not removed.",
    source: "handlers/parts/safety-permits.ts"
  }
]
