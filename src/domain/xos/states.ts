import { type Fact, names } from "./fact.ts"

export interface KnownValues extends Fact {
  readonly resource: string
  readonly field: string
  readonly values: ReadonlyArray<string>
}

const row = (resource: string, field: string, values: string, source: Fact["source"]): KnownValues => ({
  resource,
  field,
  values: values.split(/,\s+/),
  source
})

/** The field that a resource's transitions move, and all of its states. */
export const STATES: ReadonlyArray<KnownValues> = [
  row("projects", "project_state", "Proposed, Active, Blocked, Complete, Canceled", "migrations/0301"),
  row(
    "records",
    "record_state",
    "Proposed, Ready, Scheduled, Active, Blocked, In Review, Complete, Deferred, Canceled",
    "migrations/0310"
  ),
  row("purchaseOrders", "po_state", "Proposed, Approved, Sent, Closed, Canceled", "migrations/0331"),
  row("vendors", "vendor_state", "Prospect, Onboarded, Active, Blocked, Canceled", "migrations/0330"),
  row("expenses", "expense_state", "Proposed, Approved, Rejected, Paid, Canceled", "migrations/0321"),
  row("invoices", "invoice_state", "Proposed, Issued, Approved, Disputed, Canceled", "migrations/0321"),
  row("shifts", "shift_state", "Draft, Published, Accepted, Canceled", "migrations/0460"),
  row("shiftSwaps", "swap_state", "Proposed, Approved, Rejected, Canceled", "migrations/0340"),
  row("timeEntryCorrections", "correction_state", "Proposed, Approved, Rejected", "migrations/0340"),
  row("timesheets", "timesheet_state", "Proposed, Submitted, Approved, Rejected", "migrations/0340")
]

/** Other fields with a closed set of values that the contract gives only as a pattern. */
export const OTHER_VALUES: ReadonlyArray<KnownValues> = [
  row("projects", "production_state", "Proposed, Active, Blocked, Complete, Canceled, Closed", "migrations/0400"),
  row("budgetLines", "line_type", "Cost, Labor, Fee, Contingency", "migrations/0320"),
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
