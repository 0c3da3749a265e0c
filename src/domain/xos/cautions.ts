import { type Caution, names } from "./fact.ts"
import { WRITE_CAUTIONS } from "./writeCautions.ts"

const REPORTS: ReadonlyArray<Caution> = [
  {
    operations: ["reports.poExposure"],
    text: "Not spend: `budget` is the value of orders in every state, Proposed and Canceled too, and `actual` is goods received, not invoiced or paid. An order with an unpriced line is left out, and vendors with the same name are merged. For spend, total poLines or invoices by state.",
    source: "handlers/reports.ts"
  },
  {
    operations: ["reports.laborCost"],
    text: "Holds no money: only hours and counts, and only for time that falls inside some timesheet, approved or not. `open_entries` counts timesheets that have an open entry.",
    source: "handlers/parts/report-metrics.ts"
  },
  {
    operations: ["reports.incidentRates"],
    text: "Counts of incidents by severity, not rates. `to` ends at midnight UTC.",
    source: "handlers/parts/report-metrics.ts"
  },
  {
    operations: ["reports.budgetVsActual"],
    text: "`budget` adds up all of a project's working budgets (the baseline only if there is no other) and approved change orders. It has no commitments, variance, revenue or profit.",
    source: "handlers/reports.ts"
  },
  {
    operations: ["reports.finalCostReport"],
    text: "Costs only, with no revenue, profit or margin: the baseline and approved changes against posted ledger lines, so its `actual` can differ from budgetVsActual's. It is refused for a project with no baseline.",
    source: "handlers/reports.ts"
  },
  {
    operations: ["reports.gateReadiness"],
    text: "Counts only, for each project's next gate; projects past the last gate are absent. projects.gateReadiness names the criteria.",
    source: "handlers/parts/report-metrics.ts"
  },
  {
    operations: ["budgets.summary"],
    text: "`committed` is the lines of Approved, Sent and Closed orders that are tied to this budget and in its currency. Change orders are left out. `variance` is estimate minus actual.",
    source: "handlers/finance.ts"
  },
  {
    operations: ["home.get"],
    text: "`committed_spend` holds the base currency only, and counts orders in any other as unpriced. The work counts are the caller's own, not the organization's.",
    source: "handlers/home.ts"
  }
]

const READS: ReadonlyArray<Caution> = [
  {
    operations: ["activityEvents.list"],
    text: "`summary` is a stock sentence for the kind of event; a resource's fieldHistory says what changed.",
    source: "handlers/activity.ts"
  },
  {
    operations: names("vendors.list vendors.get"),
    text: "XOS gives no vendor names here, and no operation leads from a vendor's id to its name. reports.poExposure has names without ids. Do not guess which is which.",
    source: "handlers/vendors.ts"
  },
  {
    operations: names("invoices.list invoices.get"),
    text: "An invoice has no Paid state, balance, vendor or order. Payments are paymentApplications, orders are linked by invoiceMatches, and the vendor is the one with the same counterparty_id. `total` has no tax.",
    source: "handlers/finance.ts"
  },
  {
    operations: names("timesheets.list timesheets.get"),
    text: "A timesheet holds no hours. They are in its worker's timeEntries for the project and period, or in timesheetApprovals once it is approved.",
    source: "handlers/parts/crew-a50.ts"
  },
  {
    operations: names("callSheets.list callSheets.get"),
    text: "A call sheet holds only its day and when it was published: no text and no call times.",
    source: "handlers/show.ts"
  },
  {
    operations: ["sitePlans.list"],
    text: "Leaves out Archived plans, which can still be read by id.",
    source: "handlers/places.ts"
  },
  {
    operations: ["helpDeskRequests.list"],
    text: "Shows only the tickets in the organization's own queue that have a team.",
    source: "handlers/workforce.ts"
  },
  {
    operations: names("medicalEncounters.list medicalEncounters.get"),
    text: "`treatment_notes` is null, not masked, when the key may not read it, so null does not mean that there are none.",
    source: "handlers/parts/safety-incidents.ts"
  },
  {
    operations: ["trashItems.list"],
    text: "Holds only kinds of row that have a name, title or description. Other deleted rows, such as shifts, are not here and cannot be restored.",
    source: "migrations/1031"
  },
  {
    operations: ["marketplace.search"],
    text: "Gives at most 100 published listings, and does not say if there are more.",
    source: "handlers/gateway.ts"
  },
  {
    operations: ["rosterEntries.projectFacts"],
    text: "XOS logs this read against the person whose facts they are.",
    source: "handlers/parts/roster-project-facts.ts"
  },
  {
    operations: ["accommodationNights.roomingList"],
    text: "XOS logs this read against each person that it returns.",
    source: "handlers/parts/ground-transport-and-lodging.ts"
  },
  {
    operations: ["workOrderBids.list"],
    text: "Leaves out bids that were made by a person and not by a company.",
    source: "handlers/work.ts"
  },
  {
    operations: ["recordStateTransitions.list"],
    text: "Leaves out each record's first state; its `created_at` says when that began.",
    source: "handlers/work.ts"
  },
  {
    operations: ["rfqResponses.list"],
    text: "Responses are sealed until their RFQ is Closed or Awarded, so an empty list does not mean that there are none.",
    source: "handlers/parts/rfq-sealed-responses.ts"
  },
  {
    operations: ["documents.notes"],
    text: "The text as it was last saved. If `latest_edit` is past `saved_through`, newer edits are missing.",
    source: "handlers/knowledge.ts"
  },
  {
    operations: names("roleAssignments.list requisitions.list agreements.list"),
    text: "Some releases of XOS list this resource and do not serve it. They answer 404, which does not mean that there are no rows.",
    source: "handlers/people.ts"
  },
  {
    operations: ["inspections.list"],
    text: "These are checklists that were run from a template. The inspections on a project's schedule are records whose record_kind is 'Inspection'.",
    source: "handlers/parts/safety-permits.ts"
  },
  {
    operations: names("offboardingChecklists.list offboardingChecklists.get"),
    text: "`reassign_to_person_id` always reads as null, even after the records were reassigned.",
    source: "handlers/identity.ts"
  },
  {
    operations: names("personProfiles.list organizationProfiles.list"),
    text: "Holds every profile that the key can see, not only this organization's.",
    source: "handlers/identity.ts"
  },
  {
    operations: names("invitationLinks.list invitationLinks.get"),
    text: "`role` is null for a link that gives a custom role, so null does not mean that it gives none.",
    source: "handlers/identity.ts"
  },
  {
    operations: ["settingValues.list"],
    text: "Holds only values that were set for the organization, a workspace, a team or a project. A setting with no row here has its default.",
    source: "handlers/settings.ts"
  },
  {
    operations: names("workDetails.list emergencyContacts.list loyaltyPrograms.list"),
    text: "Only the caller's own. What others have shared is behind workDetailShares.details.",
    source: "handlers/parts/work-details.ts"
  }
]

export const CAUTIONS: ReadonlyArray<Caution> = [...REPORTS, ...READS, ...WRITE_CAUTIONS]

export const cautionFor = (operationId: string): string | undefined =>
  CAUTIONS.find(({ operations }) => operations.includes(operationId))?.text
