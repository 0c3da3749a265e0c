import type { Row } from "../json.ts"
import { singleWritesIn, surelyHolds, type WriteFact } from "./conditions.ts"
import { type Fact, names } from "./fact.ts"

/** A write that XOS would do by halves, drop without a word, or surely refuse. */
export interface Refusal extends WriteFact {
  /** What would happen, and what works instead. */
  readonly text: string
}

export const REFUSALS: ReadonlyArray<Refusal> = [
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
    when: { matches: { title: /\u2014|[.!?]$/ } },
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
    operations: ["shifts.transition"],
    when: { sets: { to_state: ["Accepted"] } },
    text: "Only its worker can accept a shift, with shifts.accept.",
    source: "migrations/0460"
  },
  {
    operations: ["purchaseOrders.transition"],
    when: { sets: { to_state: ["Approved"] } },
    text: "An order is approved with purchaseOrders.approve, not with a transition.",
    source: "migrations/0331"
  },
  {
    operations: names("callSheets.update callSheets.publish daySheets.update daySheets.publish"),
    when: { rowHas: ["published_at"] },
    text: "The sheet is published, so it cannot be edited or published again. Leave out sheets that have a published_at.",
    source: "handlers/show.ts"
  },
  {
    operations: names("venues.create venues.update"),
    when: { gives: ["latitude"], omits: "longitude" },
    text: "XOS would save the venue and then refuse its location. Give longitude together with latitude.",
    source: "handlers/places.ts"
  },
  {
    operations: names("venues.create venues.update"),
    when: { gives: ["longitude"], omits: "latitude" },
    text: "XOS would save the venue and then refuse its location. Give latitude together with longitude.",
    source: "handlers/places.ts"
  },
  {
    operations: ["chatMessages.update"],
    when: { omits: "body" },
    text: "Without body, XOS would replace the message with empty text. Give the whole text in body.",
    source: "handlers/workforce.ts"
  },
  {
    operations: names("recordChecklistItems.create recordChecklistItems.update"),
    when: { gives: ["evidence_document_id"] },
    text: "XOS accepts evidence_document_id and does not store it. Leave it out.",
    source: "handlers/work.ts"
  },
  {
    operations: ["medicalEncounters.update"],
    when: { sets: { treatment_notes: [null] } },
    text: "XOS ignores a null in treatment_notes. They can be replaced with other text, but not cleared.",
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
    source: "migrations/0421"
  }
]

/** Why the write must not be sent. A reason that depends on the row is given only if the row shows it. */
export const whyXosWouldFail = (operationId: string, body: Row, row: Row | undefined): string | undefined => {
  const writes = singleWritesIn({ operationId, body, row })
  return REFUSALS.find((refusal) => writes.some((write) => surelyHolds(refusal, write)))?.text
}

/** Handlers that write in several steps, with no transaction round them. */
export const WRITES_IN_STEPS: ReadonlyArray<WriteFact> = [
  { operations: ["records.create"], source: "handlers/work.ts" },
  { operations: ["objects.create"], source: "handlers/platform.ts" },
  { operations: names("venues.create venues.update"), source: "handlers/places.ts" },
  { operations: ["inspections.create"], source: "handlers/safety.ts" },
  {
    operations: names("orgLegalEntities.create orgLegalEntities.update webhookEndpoints.update apiKeys.rotate"),
    source: "handlers/settings/parity.ts"
  },
  { operations: names("projectShares.create projectShares.update"), source: "handlers/parts/a52.ts" }
]

/** Any error from this operation, even a 422 that points at an input, may come after it has written something. */
export const failsAfterWriting = (operationId: string): boolean =>
  WRITES_IN_STEPS.some(({ operations }) => operations.includes(operationId))

export const NULL_WHEN_RESTRICTED: ReadonlyArray<Fact & { readonly resource: string; readonly field: string }> = [
  { resource: "medicalEncounters", field: "treatment_notes", source: "handlers/parts/safety-incidents.ts" }
]

/** A key that may not read the field gets null and no mask, so a null there says nothing about what is stored. */
export const readsAsNullWhenRestricted = (resource: string, field: string): boolean =>
  NULL_WHEN_RESTRICTED.some((known) => known.resource === resource && known.field === field)
