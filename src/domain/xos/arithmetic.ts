import { type Fact, names } from "./fact.ts"

/** A place where plain arithmetic over rows gives another figure than XOS's own rule. */
export interface ArithmeticNote extends Fact {
  readonly resources: ReadonlyArray<string>
  /** The note applies if any of these fields is used, */
  readonly using: ReadonlyArray<string>
  /** and none of these, which show that the caller has seen to it. */
  readonly unless?: ReadonlyArray<string>
  readonly text: string
}

export const ARITHMETIC: ReadonlyArray<ArithmeticNote> = [
  {
    resources: ["timeEntries"],
    using: ["clock_out"],
    unless: ["break_minutes"],
    text: "Time from clock_in to clock_out includes breaks. XOS's worked time takes off break_minutes, and counts closed entries only.",
    source: "handlers/reports.ts"
  },
  {
    resources: ["shifts"],
    using: ["ends_at"],
    unless: ["scheduled_break_minutes"],
    text: "Time from starts_at to ends_at includes each shift's scheduled_break_minutes.",
    source: "handlers/parts/crew-a50.ts"
  },
  {
    resources: names("shifts timeEntries timesheets"),
    using: ["membership_id"],
    unless: ["engagement_id"],
    text: "Outside crew have an engagement_id and no membership_id, so by membership they all fall under null.",
    source: "handlers/parts/crew-a50.ts"
  },
  {
    resources: ["invoiceLines"],
    using: ["quantity"],
    text: "XOS counts a null quantity as 1 in an invoice's total; plain arithmetic skips that line.",
    source: "handlers/finance.ts"
  },
  {
    resources: ["invoices"],
    using: ["total"],
    text: "An invoice's total is its lines without tax, whatever has been paid.",
    source: "handlers/finance.ts"
  },
  {
    resources: ["invoices"],
    using: ["total"],
    unless: ["direction"],
    text: "Invoices are both Payable and Receivable; `direction` tells them apart.",
    source: "handlers/finance.ts"
  },
  {
    resources: ["purchaseOrders"],
    using: names("invoiced_minor paid_minor"),
    text: "invoiced_minor and paid_minor count each matched invoice whole, so one that is matched to two orders is counted on both.",
    source: "handlers/procurement.ts"
  },
  {
    resources: ["budgetLines"],
    using: names("line_total_minor unit_price_minor actual_minor"),
    unless: ["is_baseline"],
    text: "A project's baseline and its working budgets each have their own lines, so a total over several budgets can count a cost twice. Filter on budget_id.is_baseline.",
    source: "handlers/reports.ts"
  },
  {
    resources: ["poLines"],
    using: ["unit_price_minor"],
    unless: ["po_state"],
    text: "Lines of Proposed and Canceled orders count too, unless filtered by purchase_order_id.po_state. XOS's committed spend is Approved, Sent and Closed orders, with their approved poChangeOrders.",
    source: "handlers/home.ts"
  }
]

/** What to say beside a figure worked out from these fields. A field may be a path, as `budget_id.is_baseline`. */
export const arithmeticNotes = (resource: string, fieldsUsed: ReadonlyArray<string>): ReadonlyArray<string> => {
  const used = new Set(fieldsUsed.flatMap((path) => path.split(/[.:]/)))
  const usesAny = (fields: ReadonlyArray<string> = []): boolean => fields.some((field) => used.has(field))
  return ARITHMETIC.filter(
    ({ resources, unless, using }) => resources.includes(resource) && usesAny(using) && !usesAny(unless)
  ).map(({ text }) => text)
}
