import { describe, expect, test } from "vitest"
import { arithmeticNotes } from "../../src/domain/xos/arithmetic.ts"
import { cautionFor } from "../../src/domain/xos/cautions.ts"
import { effectsOf } from "../../src/domain/xos/effects.ts"
import { names } from "../../src/domain/xos/fact.ts"
import { isSensitive, textIsHarmless } from "../../src/domain/xos/privacy.ts"
import {
  failsAfterWriting,
  mayLeaveRowUnchanged,
  readsAsNullWhenRestricted,
  whyXosWouldFail
} from "../../src/domain/xos/refusals.ts"
import { knownValues, stateFieldOf } from "../../src/domain/xos/states.ts"
import { isRestorable } from "../../src/domain/xos/trash.ts"

const [NINE, TEN, NOON] = ["09", "10", "12"].map((hour) => `2027-06-17T${hour}:00:00+00:00`)
const shift = (shift_state, more = {}) => ({
  shift_state,
  starts_at: NINE,
  ends_at: NOON,
  membership_id: "ana",
  engagement_id: null,
  ...more
})
const bulk = (...sets) => ({ rows: sets.map((set) => ({ id: "x", set })) })

describe("effects", () => {
  test.each([
    ["shifts.update", { starts_at: TEN }, shift("Published"), "notifies"],
    ["shifts.update", { starts_at: TEN }, shift("Draft"), ""],
    ["shifts.update", { starts_at: TEN }, shift("Published", { membership_id: null }), ""],
    ["shifts.update", { starts_at: "2027-06-17T05:00:00-04:00" }, shift("Published"), ""],
    ["shifts.update", { starts_at: TEN }, undefined, "notifies"],
    ["shifts.update", { starts_at: TEN }, { starts_at: NINE }, "notifies"],
    ["shifts.update", { membership_id: "bo" }, shift("Accepted"), "notifies resets"],
    ["shifts.update", { membership_id: "ana" }, shift("Accepted"), ""],
    ["shifts.update", { membership_id: null }, shift("Accepted"), "resets"],
    ["shifts.transition", { to_state: "Published" }, shift("Draft"), "notifies"],
    ["shifts.transition", { to_state: "Canceled" }, shift("Accepted"), "final meaning"],
    ["shifts.bulkUpdate", bulk({ shift_state: "Canceled" }, { shift_state: "Canceled" }), undefined, "final meaning"],
    ["shifts.bulkUpdate", bulk({ membership_id: "bo" }), undefined, "notifies resets"],
    ["records.update", { due_at: TEN }, { record_state: "Scheduled" }, "meaning"],
    ["expenses.approve", {}, { expense_state: "Proposed" }, "alsoWrites meaning"],
    ["records.update", { due_at: TEN }, { record_state: "Ready" }, ""],
    ["records.update", { title: "Hang truss" }, { record_state: "Active" }, ""],
    ["records.create", { external_visibility: ["Client"] }, undefined, "meaning"],
    ["records.create", { external_visibility: [] }, undefined, ""],
    ["invoices.recordPayment", { paid_on: "2027-06-17" }, {}, "notifies final meaning"],
    ["invoices.recordPayment", { amount_minor: 0 }, {}, "notifies final"],
    ["calendars.update", { name: "Site" }, {}, ""]
  ])("%s %j on %j: %s", (id, body, row, kinds) => {
    expect(
      effectsOf(id, body, row)
        .map(({ kind }) => kind)
        .join(" ")
    ).toBe(kinds)
  })
})

describe("refusals", () => {
  test.each([
    ["records.create", { replan_reason: "Rain" }, undefined, /without replan_reason/],
    ["records.create", { title: "x".repeat(201) }, undefined, /200 characters/],
    ["records.create", { title: "Hang the truss!" }, undefined, /full stop/],
    ["records.update", { title: "Hang the truss." }, {}, /full stop/],
    ["records.update", { starts_at: NOON }, { ends_at: TEN }, /end before it starts/],
    ["records.delete", {}, { record_state: "Canceled" }, /keeps Canceled/],
    ["shifts.update", { starts_at: NOON }, shift("Draft"), /end after it starts/],
    ["shifts.update", { starts_at: TEN }, shift("Canceled"), /Canceled shift/],
    ["shifts.update", { engagement_id: "e" }, shift("Draft"), /membership_id to null/],
    ["shifts.bulkUpdate", bulk({ shift_state: "Published" }, { shift_state: "Accepted" }), undefined, /shifts\.accept/],
    ["venues.create", { latitude: 0 }, undefined, /together/],
    ["venues.update", { longitude: null }, { latitude: 1, longitude: 2 }, /together/],
    ["chatMessages.update", {}, {}, /empty text/],
    ["callSheets.update", { day: "2027-06-18" }, { published_at: NINE }, /published/],
    ["poLines.create", { hire_starts_at: NINE }, undefined, /Rental/],
    ["scheduleBaselines.delete", {}, undefined, /baseline/]
  ])("%s %j on %j is refused", (id, body, row, why) => {
    expect(whyXosWouldFail(id, body, row)).toMatch(why)
  })

  test.each([
    ["records.create", { title: "🎸".repeat(200), replan_reason: null, starts_at: TEN, ends_at: TEN }, undefined],
    ["records.update", { replan_reason: "Rain", title: "Kept as it was." }, { title: "Kept as it was." }],
    ["records.update", { starts_at: NOON, ends_at: null }, { ends_at: TEN }],
    ["records.delete", {}, undefined],
    ["invoices.update", { currency_code: "USD" }, undefined],
    ["shifts.update", { starts_at: TEN }, undefined],
    ["shifts.update", { role_code: "RIG", starts_at: NINE }, shift("Canceled")],
    ["shifts.update", { engagement_id: "e", membership_id: null }, shift("Draft")],
    ["venues.update", { latitude: null, longitude: null }, {}],
    ["venues.update", { name: "Pier 9" }, {}],
    ["callSheets.update", { day: "2027-06-18" }, { published_at: null }],
    ["poLines.update", { hire_ends_at: NOON }, { acquisition_kind: "Rental" }],
    ["shifts.bulkUpdate", { rows: [null, 1, { set: "x" }] }, undefined]
  ])("%s %j on %j goes ahead", (id, body, row) => {
    expect(whyXosWouldFail(id, body, row)).toBeUndefined()
  })

  test("what an error, an unchanged row and a null do not prove", () => {
    expect(names("records.create venues.update expenses.create").map((id) => failsAfterWriting(id))).toEqual([
      true,
      true,
      false
    ])
    expect(failsAfterWriting("projects.create", { workspace_id: "w" })).toBe(true)
    expect(failsAfterWriting("projects.create", { name: "Gala" })).toBe(false)
    expect(names("invoices.recordPayment records.transition").map(mayLeaveRowUnchanged)).toEqual([true, false])
    expect(readsAsNullWhenRestricted("medicalEncounters", "treatment_notes")).toBe(true)
    expect(readsAsNullWhenRestricted("medicalEncounters", "disposition")).toBe(false)
  })
})

test("a note on arithmetic is given until the caller has seen to it", () => {
  expect(arithmeticNotes("timeEntries", names("clock_in clock_out"))).toEqual([
    expect.stringContaining("break_minutes")
  ])
  expect(arithmeticNotes("timeEntries", names("clock_in clock_out break_minutes"))).toEqual([])
  expect(arithmeticNotes("shifts", ["membership_id.person_id.full_name"])).toEqual([
    expect.stringContaining("Outside crew")
  ])
  expect(arithmeticNotes("budgetLines", ["line_total_minor"])).toEqual([expect.stringContaining("baseline")])
  expect(arithmeticNotes("budgetLines", names("line_total_minor budget_id.is_baseline"))).toEqual([])
  expect(arithmeticNotes("records", ["ends_at"])).toEqual([])
})

test("reports that hold less than their name promises say so", () => {
  expect(cautionFor("reports.poExposure")).toMatch(/^Not spend/)
  expect(cautionFor("reports.laborCost")).toMatch(/no money/)
  expect(cautionFor("reports.finalCostReport")).toMatch(/no revenue, profit/)
  expect(cautionFor("projects.list")).toBeUndefined()
})

test("what identity, settings and Aurora do beyond their names is known", () => {
  const kindsOf = (id, body = {}) => effectsOf(id, body, undefined).map(({ kind }) => kind)
  expect(kindsOf("offboardingChecklists.update", { reassign_to_person_id: "p" })).toEqual(["alsoWrites"])
  expect(kindsOf("offboardingChecklists.update", { reassign_to_person_id: null })).toEqual([])
  expect(names("aiSettings.save settingValues.create apiKeys.rotate").map((id) => kindsOf(id))).toEqual([
    ["resets"],
    ["resets"],
    ["final"]
  ])
  expect([failsAfterWriting("workDetails.update"), mayLeaveRowUnchanged("integrations.sync")]).toEqual([true, true])
  expect(cautionFor("invitationLinks.create")).toContain("token")
})

test("states and other closed sets of values", () => {
  expect([stateFieldOf("purchaseOrders"), stateFieldOf("calendars")]).toEqual(["po_state", undefined])
  expect(knownValues("projects", "to_state")).toEqual(names("Proposed Active Blocked Complete Canceled"))
  expect(knownValues("records", "record_state")).toContain("In Review")
  expect(knownValues("budgetLines", "line_type")).toContain("Contingency")
  expect([knownValues("projects", "name"), knownValues("calendars", "to_state")]).toEqual([undefined, undefined])
})

test("Trash needs a naming column and an organization's row, and leaves some resources out", () => {
  const common = names("id org_id updated_by")
  expect(isRestorable("records", [...common, "title"])).toBe(true)
  expect(isRestorable("shifts", [...common, "starts_at"])).toBe(false)
  expect(isRestorable("roles", [...common, "name"])).toBe(false)
  expect(isRestorable("savedSearches", ["id", "name"])).toBe(false)
})

test("text is harmless only where that is known", () => {
  expect(names("records expenses comments incidents gadgets").filter(textIsHarmless)).toEqual(["records", "expenses"])
  const personal = names("incidents chatMessages formSubmissions payRates")
  expect([...personal, "records", "comments"].filter(isSensitive)).toEqual(personal)
})
