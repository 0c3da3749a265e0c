import { describe, expect, it } from "vitest"
import type { Row } from "../../src/sandbox/index.ts"
import { createWorld } from "../../src/sandbox/world.ts"

const festival = (options = {}) => createWorld({ now: () => Date.UTC(2027, 5, 17), ...options })
const { row, rows } = festival()

const countBy = (all: ReadonlyArray<Row>, key: (row: Row) => unknown) => {
  const counts = {}
  for (const one of all) counts[key(one)] = (counts[key(one)] ?? 0) + 1
  return counts
}
const nameOf = ({ person_id }: Row) => row("people", person_id).full_name

it("is the same every time", () => {
  expect(festival().rows("records")).toEqual(rows("records"))
})

it("has the figures that the manual and the tests quote", () => {
  const loadIns = rows("records").filter(({ title }) => /load-in/i.test(title))
  const harbor = rows("projects")[0]
  expect(loadIns.filter((one) => one.project_id === harbor.id && one.starts_at && one.ends_at)).toHaveLength(120)
  expect(countBy(rows("records"), (one) => one.record_kind)).toEqual({ Task: 223, Inspection: 51, Milestone: 26 })
  expect(Object.values(countBy(rows("shifts"), (one) => one.starts_at.slice(0, 10)))).toEqual([16, 16, 16, 16])
  expect(rows("projects").map((one) => one.time_zone)).toEqual(["America/New_York", "Europe/Lisbon", "America/Chicago"])
  const lines = rows("poLines").filter((line) => line.purchase_order_id === rows("purchaseOrders")[3].id)
  expect(lines.reduce((sum, line) => sum + Math.round(line.quantity * line.unit_price_minor), 0)).toBe(7_601_599)
})

describe("holds a week's troubles:", () => {
  it("two members of one name, and outside crew with shifts", () => {
    expect(rows("memberships").filter((member) => nameOf(member) === "Alex Rivera")).toHaveLength(2)
    const kinds = countBy(rows("shifts"), (one) =>
      one.membership_id ? "member" : one.engagement_id ? "outside" : "open"
    )
    expect(kinds).toEqual({ member: 55, outside: 8, open: 1 })
  })

  it("one double booking", () => {
    const shifts = rows("shifts").filter((one) => one.membership_id)
    const clash = (a: Row, b: Row) =>
      a.id < b.id && a.membership_id === b.membership_id && a.starts_at < b.ends_at && b.starts_at < a.ends_at
    const booked = shifts.filter((a) => shifts.some((b) => clash(a, b)))
    expect(booked.map((shift) => nameOf(row("memberships", shift.membership_id)))).toEqual(["Hannah Brandt"])
  })

  it("an expired certificate, lapsed insurance and an archived vendor", () => {
    const expired = rows("certificationHolders").filter(({ expires_on }) => expires_on && expires_on < "2027-06-14")
    expect(expired.map(nameOf)).toEqual(["José Núñez"])
    expect(rows("insuranceCertificates").filter(({ valid_to }) => valid_to < "2027-06-14")).toHaveLength(1)
    expect(rows("vendors").filter((vendor) => vendor.archived_at)).toHaveLength(1)
  })

  it("one line over budget", () => {
    const over = rows("budgetLines").filter((line) => line.actual_minor > line.line_total_minor)
    expect(over).toMatchObject([{ description: "Crowd barrier", line_total_minor: 167_860, actual_minor: 214_000 }])
  })

  it("invoices that are paid, part paid and unpaid", () => {
    const paidOn = ({ id }: Row) => rows("paymentApplications").find((one) => one.invoice_id === id)?.amount_minor
    const standing = (one: Row) => (!paidOn(one) ? "unpaid" : paidOn(one) < one.total.total_minor ? "part" : "paid")
    expect(new Set(rows("invoices").map(standing))).toEqual(new Set(["paid", "part", "unpaid"]))
  })
})

const SCALED = ["records", "purchaseOrders", "poLines", "shifts", "timeEntries", "vendors", "certificationHolders"]

it.each([
  { ...Object.fromEntries(SCALED.map((name, index) => [name, 100 + index * 150])), people: 500 },
  { ...Object.fromEntries(SCALED.map((name) => [name, 0])), people: 21 }
])("scales to %o", (counts) => {
  const scaled = festival({ rows: counts })
  expect(Object.fromEntries(Object.keys(counts).map((name) => [name, scaled.rows(name).length]))).toEqual(counts)
})
