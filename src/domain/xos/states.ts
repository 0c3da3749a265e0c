import { type Fact, names } from "./fact.ts"

export interface KnownValues extends Fact {
  readonly resource: string
  readonly field: string
  readonly values: ReadonlyArray<string>
}

/** A row for one of the enums that XOS generates from its database. */
const fromTypes = (resource: string, field: string, values: string): KnownValues => ({
  resource,
  field,
  values: values.split(", "),
  source: "packages/data/src/database.types.ts"
})

const RECORD_STATES = "Proposed, Ready, Scheduled, Active, Blocked, In Review, Complete, Deferred, Canceled".split(", ")

/** The field that a resource's transitions move, and all of its states. */
export const STATES: ReadonlyArray<KnownValues> = [
  fromTypes("projects", "project_state", "Proposed, Active, Blocked, Complete, Canceled"),
  fromTypes("workOrders", "work_order_state", "Draft, Open, Awarded, In Progress, Complete, Canceled"),
  fromTypes("purchaseOrders", "po_state", "Proposed, Approved, Sent, Closed, Canceled"),
  fromTypes("poChangeOrders", "po_change_order_state", "Proposed, Approved, Rejected, Canceled"),
  fromTypes("rfqs", "rfq_state", "Proposed, Issued, Closed, Awarded, Canceled"),
  fromTypes("vendors", "vendor_state", "Prospect, Onboarded, Active, Blocked, Canceled"),
  fromTypes("expenses", "expense_state", "Proposed, Approved, Rejected, Paid, Canceled"),
  fromTypes("invoices", "invoice_state", "Proposed, Issued, Approved, Disputed, Canceled"),
  fromTypes("changeOrders", "change_order_state", "Proposed, Priced, Approved, Rejected, Canceled"),
  fromTypes("accountingPeriods", "period_state", "Open, In Period, Closing, Closed, Audited, Archived"),
  fromTypes("shifts", "shift_state", "Draft, Published, Accepted, Canceled"),
  fromTypes("shiftSwaps", "swap_state", "Proposed, Approved, Rejected, Canceled"),
  fromTypes("timeEntryCorrections", "correction_state", "Proposed, Approved, Rejected"),
  fromTypes("timesheets", "timesheet_state", "Proposed, Submitted, Approved, Rejected"),
  fromTypes("payPeriods", "pay_period_state", "Open, Closed, Posted"),
  fromTypes("payrollRuns", "payroll_run_state", "Draft, Calculated, Approved, Exported, Accepted, Canceled"),
  fromTypes("fulfillments", "fulfillment_state", "Proposed, Active, Blocked, Complete, Canceled"),
  fromTypes(
    "assetUnits",
    "asset_state",
    "Proposed, Received, Available, Reserved, Deployed, In Maintenance, Damaged, Lost, Retired"
  ),
  fromTypes("engagements", "engagement_state", "Onboarding, Blocked, Active, Closing, Complete, Canceled"),
  fromTypes(
    "opportunities",
    "opportunity_state",
    "Draft, Pending Approval, Published, Paused, Filled, Closed, Canceled"
  ),
  fromTypes("requisitions", "requisition_state", "Proposed, Approved, Rejected, Filled, Canceled"),
  { resource: "records", field: "record_state", values: RECORD_STATES, source: "migrations/0310" },
  {
    resource: "permitRequirements",
    field: "permit_state",
    values: RECORD_STATES,
    source: "handlers/parts/safety-permits.ts"
  }
]

/** Other fields with a closed set of values. A state is here if the field that holds it is inferred from its enum. */
export const OTHER_VALUES: ReadonlyArray<KnownValues> = [
  fromTypes("projects", "production_state", "Proposed, Active, Blocked, Complete, Closed, Canceled"),
  fromTypes("budgetLines", "line_type", "Cost, Labor, Fee, Contingency"),
  fromTypes("scopeNodes", "node_kind", "Engagement Root, Standing Venue, Show"),
  fromTypes("invoices", "direction", "Payable, Receivable"),
  fromTypes("timeEntries", "source", "Web, Mobile, Kiosk"),
  fromTypes(
    "engagements",
    "role_type",
    "Client, Vendor, Contractor, Crew, Staff, Artist, Artist Representative, Sponsor"
  ),
  fromTypes("incidents", "incident_state", "Reported, Dispatched, Contained, Closed"),
  fromTypes("journalEntries", "journal_state", "Proposed, Posted, Canceled"),
  fromTypes("timeOffRequests", "time_off_state", "Proposed, Approved, Rejected, Canceled"),
  fromTypes("offers", "offer_state", "Sent, Countered, Accepted, Declined, Withdrawn, Expired"),
  fromTypes("agreements", "agreement_state", "Proposed, Sent, Signed, Superseded, Expired, Canceled"),
  fromTypes(
    "applications",
    "application_state",
    "Submitted, In Review, Shortlisted, Offered, Accepted, Declined, Withdrawn, Not Selected"
  ),
  {
    resource: "workOrderBids",
    field: "bid_state",
    values: names("Submitted Awarded Withdrawn"),
    source: "handlers/work.ts"
  },
  {
    resource: "recordDependencies",
    field: "dependency_type",
    values: names("finish_to_start start_to_start finish_to_finish start_to_finish"),
    source: "handlers/schedule.ts"
  }
]

const TRANSITION_FIELDS = ["expected_state", "to_state"]

export const stateFieldOf = (resource: string): string | undefined =>
  STATES.find((known) => known.resource === resource)?.field

/** Every value that the field can hold. A transition's `expected_state` and `to_state` take the resource's states. */
export const knownValues = (resource: string, field: string): ReadonlyArray<string> | undefined => {
  const stored = TRANSITION_FIELDS.includes(field) ? stateFieldOf(resource) : field
  return [...STATES, ...OTHER_VALUES].find((known) => known.resource === resource && known.field === stored)?.values
}
