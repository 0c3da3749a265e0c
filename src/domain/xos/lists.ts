// Every list is checked whatever is written here. These facts spare the request, or the refusal, that would find them out.
import { type Fact, names } from "./fact.ts"

export interface ListFact extends Fact {
  readonly resources: ReadonlyArray<string>
  /** Fields that XOS works out after its query, so that a filter or a sort on one is a 400. */
  readonly derived?: ReadonlyArray<string>
  /** Fields that can be null although the contract says not. */
  readonly nullable?: ReadonlyArray<string>
}

const derived = (resources: string, fields: string, source: Fact["source"]): ListFact => ({
  resources: names(resources),
  derived: names(fields),
  source
})

export const LISTS: ReadonlyArray<ListFact> = [
  { resources: ["records"], nullable: names("phase_code scope_node_id"), source: "migrations/0310" },
  derived("records", "progress_pct permit_identifier inspection_result_enum_id", "handlers/work.ts"),
  derived("purchaseOrders", "sent_at invoiced_minor paid_minor", "handlers/procurement.ts"),
  derived("poLines", "hire_starts_at hire_ends_at", "handlers/procurement.ts"),
  derived("invoiceMatches", "matched variance_minor", "handlers/procurement.ts"),
  derived("paymentApplications", "paid_on currency_code external_ref", "handlers/finance.ts"),
  derived("timeEntries", "meal_out_at meal_in_at", "handlers/parts/crew-a50.ts"),
  derived("recordChecklistItems", "evidence_document_id", "handlers/work.ts"),
  derived("budgetLines", "line_total_minor actual_minor account_code", "handlers/finance.ts"),
  derived("changeOrders", "approved_at approved_by", "handlers/finance.ts"),
  derived("changeOrderLines", "account_code cost_center_id", "handlers/finance.ts"),
  derived("workDetails", "allergies dietary_notes accessibility_notes", "handlers/parts/work-details.ts"),
  derived("workDetailShares", "contact_shared", "handlers/parts/work-details.ts"),
  derived("workDetailEvents", "includes_contact", "handlers/parts/work-details.ts"),
  derived(
    "permitRequirements",
    "jurisdiction_id permit ahj lead_time trigger_type permit_state",
    "handlers/parts/safety-permits.ts"
  ),
  // XOS stores these in another spelling than it shows, and compares a filter with the stored one.
  derived("recordDependencies", "lag_minutes dependency_type", "handlers/schedule.ts")
]

export const listFields = (resource: string, what: "derived" | "nullable"): ReadonlyArray<string> =>
  LISTS.flatMap((fact) => (fact.resources.includes(resource) ? (fact[what] ?? []) : []))
