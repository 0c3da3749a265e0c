import { type Caution, names } from "./fact.ts"

export const WRITE_CAUTIONS: ReadonlyArray<Caution> = [
  {
    operations: ["records.create"],
    text: "Leave out `blocker_text` and `replan_reason`, and set them afterwards. A title has at most 200 characters, no em dash and no closing punctuation; a Task's starts with a verb.",
    source: "handlers/work.ts"
  },
  {
    operations: ["records.update"],
    text: "Changing dates does not move the records that depend on this one. From Scheduled on it is logged as a replan, with a reason only if the same update changes `replan_reason`.",
    source: "migrations/0310"
  },
  {
    operations: ["records.bulkUpdate"],
    text: "Cannot set `starts_at` or `ends_at`; a plan of updates can.",
    source: "handlers/parts/bulk-edit-and-history.ts"
  },
  {
    operations: ["shifts.bulkUpdate"],
    text: "Sets only `shift_state` and `membership_id`, not times; a plan of updates can move shifts.",
    source: "handlers/parts/bulk-edit-and-history.ts"
  },
  {
    operations: ["shifts.update"],
    text: "Moving or reassigning a Published or Accepted shift notifies its worker, and reassigning an Accepted one returns it to Published. Check for double bookings yourself.",
    source: "migrations/1394"
  },
  {
    operations: ["shifts.delete"],
    text: "A deleted shift does not go to Trash and cannot be restored.",
    source: "migrations/1031"
  },
  {
    operations: ["purchaseOrders.approve"],
    text: "Needs a `reason` in its body. Above the dual-approval threshold, the first approval succeeds and leaves the order Proposed. An order cannot be approved by its creator, or with an unpriced line.",
    source: "migrations/0331"
  },
  {
    operations: ["invoices.recordPayment"],
    text: "Without `amount_minor` it records the whole balance as paid. It moves no money, and needs an Approved payable or an Issued receivable.",
    source: "handlers/finance.ts"
  },
  {
    operations: names("timeEntries.clockIn timeEntries.clockOut"),
    text: "Always the caller's own time: it cannot clock anyone else in or out.",
    source: "handlers/parts/crew-a50.ts"
  },
  {
    operations: names("crisisAlerts.create crisisAlerts.clear"),
    text: "Reaches everyone on the project at once, by inbox, email, text and push, through quiet hours.",
    source: "migrations/6070"
  },
  {
    operations: names("offers.create offers.update"),
    text: "There is no draft: creating an offer sends it, and an update sends a new version.",
    source: "handlers/people/offers.ts"
  },
  {
    operations: names("rosterEntries.saveTravelRequest rosterEntries.saveUniformSizes rosterEntries.saveVehicle"),
    text: "Clears each field that you leave out. Read rosterEntries.projectFacts first, and send everything that should stay.",
    source: "handlers/parts/roster-project-facts.ts"
  },
  {
    operations: names("objects.create objects.update"),
    text: "Values are written one by one, so a refusal leaves the earlier ones written. A Money field cannot be set through the API.",
    source: "handlers/platform.ts"
  },
  {
    operations: ["records.transition"],
    text: "Blocked needs `blocker_text`, and Deferred needs `replan_reason`. Canceled is final.",
    source: "migrations/0310"
  },
  {
    operations: ["projects.transition"],
    text: "Give a `reason`: the schema lets you leave it out, but XOS does not.",
    source: "handlers/projects.ts"
  },
  {
    operations: ["assetUnits.transition"],
    text: "Give a `reason`: the schema lets you leave it out, but XOS does not.",
    source: "handlers/assets.ts"
  },
  {
    operations: ["purchaseOrders.transition"],
    text: "It cannot approve an order; purchaseOrders.approve does.",
    source: "migrations/0331"
  },
  {
    operations: ["workOrders.transition"],
    text: "It cannot award a work order; workOrderBids.award does.",
    source: "migrations/0411"
  },
  {
    operations: ["incidents.transition"],
    text: "It cannot close an incident; incidents.close does.",
    source: "handlers/parts/safety-incidents.ts"
  },
  {
    operations: names("poLines.create poLines.update poLines.delete"),
    text: "Lines change only while their order is Proposed. After that, use poChangeOrders.",
    source: "migrations/0331"
  },
  {
    operations: names(`invoiceLines.create invoiceLines.update invoiceLines.delete changeOrderLines.create
      changeOrderLines.update changeOrderLines.delete`),
    text: "Lines change only while their invoice or change order is Proposed.",
    source: "migrations/0321"
  },
  {
    operations: names("expenses.create expenses.submit"),
    text: "Creating an expense submits it, in the currency of its budget. expenses.submit is only for one that was Rejected.",
    source: "handlers/finance.ts"
  },
  {
    operations: ["invitationLinks.create"],
    text: "XOS gives the link's token once, in a header that this server does not pass on, so make a link in XOS itself. Its expiry is rounded to whole hours from now, and it allows 25 uses unless told otherwise.",
    source: "handlers/identity.ts"
  },
  {
    operations: names("personProfiles.create organizationProfiles.create"),
    text: "If the profile exists already, this overwrites it and clears what you leave out. Use an update.",
    source: "handlers/identity.ts"
  },
  {
    operations: ["settingValues.create"],
    text: "Replaces the value if that setting already has one at that scope. Personal values cannot be set through the API.",
    source: "handlers/settings.ts"
  },
  {
    operations: ["aiSettings.save"],
    text: "Turns off each feature that the body does not set to true.",
    source: "handlers/parts/aurora.ts"
  },
  {
    operations: ["aiSuggestions.apply"],
    text: "Marks a Confirmed suggestion as Applied. Do not take that to mean that the suggested change was made: read the row.",
    source: "handlers/parts/aurora.ts"
  },
  {
    operations: names(
      "aurora.ask aurora.filter aurora.extract aurora.draft aurora.summarize aurora.mapColumns aurora.bindCode"
    ),
    text: "A model writes the answer, and the call counts against the organization's monthly allowance. A failure also comes back as a success: read `outcome`.",
    source: "handlers/parts/aurora.ts"
  }
]
