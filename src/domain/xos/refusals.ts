import type { Row } from "../json.ts"
import { singleWritesIn, surelyHolds, type WriteFact } from "./conditions.ts"
import { type Fact, names } from "./fact.ts"
import { REFUSED_WRITES } from "./refusedWrites.ts"

/** Why the write must not be sent. A reason that depends on the row is given only if the row shows it. */
export const whyXosWouldFail = (operationId: string, body: Row, row: Row | undefined): string | undefined => {
  const writes = singleWritesIn({ operationId, body, row })
  return REFUSED_WRITES.find((refusal) => writes.some((write) => surelyHolds(refusal, write)))?.text
}

/** Handlers that write in several steps, with no transaction round them. */
export const WRITES_IN_STEPS: ReadonlyArray<WriteFact> = [
  { operations: ["records.create"], source: "handlers/work.ts" },
  { operations: ["records.update"], when: { gives: ["external_visibility"] }, source: "handlers/work.ts" },
  { operations: ["projects.create"], when: { gives: ["workspace_id"] }, source: "handlers/projects.ts" },
  { operations: ["scheduleBaselines.create"], source: "handlers/schedule.ts" },
  { operations: names("timeEntries.clockOut payrollExports.create"), source: "handlers/parts/crew-a50.ts" },
  { operations: names("projectInboxes.create projectInboxes.replace"), source: "handlers/parts/a84.ts" },
  { operations: names("objects.create objects.update commentThreads.update"), source: "handlers/platform.ts" },
  { operations: names("venues.create venues.update"), source: "handlers/places.ts" },
  { operations: names("inspections.create permitRequirements.transition"), source: "handlers/parts/safety-permits.ts" },
  {
    operations: names("orgLegalEntities.create orgLegalEntities.update webhookEndpoints.update apiKeys.rotate"),
    source: "handlers/settings/parity.ts"
  },
  { operations: names("projectShares.create projectShares.update"), source: "handlers/parts/a52.ts" },
  { operations: names("personProfiles.create organizationProfiles.create"), source: "handlers/identity.ts" },
  { operations: names("workDetails.create workDetails.update"), source: "handlers/parts/work-details.ts" },
  { operations: ["integrations.delete"], source: "handlers/parts/settings-integrations.ts" }
]

/** Any error from this operation, even a 422 that points at an input, may come after it has written something. */
export const failsAfterWriting = (operationId: string, body: Row = {}): boolean =>
  WRITES_IN_STEPS.some((fact) => surelyHolds(fact, { operationId, body, row: undefined }))

/** Actions that can succeed and write only to other tables, as the first of two approvals does. */
export const WRITES_ELSEWHERE: ReadonlyArray<WriteFact> = [
  {
    operations: names(`expenses.approve invoices.approve invoices.transition invoices.recordPayment changeOrders.approve
      changeOrders.transition`),
    source: "handlers/finance.ts"
  },
  {
    operations: names(
      `purchaseOrders.approve purchaseOrders.receive purchaseOrders.returnGoods poChangeOrders.approve`
    ),
    source: "handlers/procurement.ts"
  },
  {
    operations: names("advanceAllocations.reserve advanceAllocations.issue advanceAllocations.setRadioChannels"),
    source: "handlers/parts/allocations.ts"
  },
  {
    operations: names(`rosterEntries.saveTravelRequest rosterEntries.saveUniformSizes rosterEntries.saveVehicle
      rosterEntries.clearProjectFact`),
    source: "handlers/parts/roster-project-facts.ts"
  },
  { operations: ["supportTickets.reply"], source: "handlers/parts/views-help-support.ts" },
  { operations: names("automationRuns.notify automationRuns.deliverWebhook"), source: "handlers/parts/automations.ts" },
  {
    operations: names("occupancyCounters.count helpDeskRequests.answer lostFoundItems.claim trainingCourses.assign"),
    source: "handlers/workforce.ts"
  },
  { operations: ["records.duplicate"], source: "handlers/work.ts" },
  { operations: ["shifts.claim"], source: "handlers/parts/crew-a50.ts" },
  { operations: ["permitRequirements.transition"], source: "handlers/parts/safety-permits.ts" },
  { operations: ["apiKeys.rotate"], source: "handlers/settings/parity.ts" },
  {
    operations: names("integrations.sync integrations.storeCredential"),
    source: "handlers/parts/settings-integrations.ts"
  }
]

/** After this action, a row that is unchanged does not show that nothing happened. */
export const mayLeaveRowUnchanged = (operationId: string): boolean =>
  WRITES_ELSEWHERE.some(({ operations }) => operations.includes(operationId))

export const NULL_WHEN_RESTRICTED: ReadonlyArray<Fact & { readonly resource: string; readonly field: string }> = [
  { resource: "medicalEncounters", field: "treatment_notes", source: "handlers/parts/safety-incidents.ts" }
]

/** A key that may not read the field gets null and no mask, so a null there says nothing about what is stored. */
export const readsAsNullWhenRestricted = (resource: string, field: string): boolean =>
  NULL_WHEN_RESTRICTED.some((known) => known.resource === resource && known.field === field)
