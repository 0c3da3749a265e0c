// Filters that look right and would give an empty or a full answer, and values as keyboards and other tools spell them.
import { describe, expect, test } from "vitest"
import { ALL_WRITES } from "../support/connect.ts"
import { served } from "../support/harness.ts"

const countWith =
  (ok) =>
  async (resource, filter, more = {}) =>
    (await ok("xos_aggregate", { resource, filter, ...more })).groups[0].count

describe("an id of the wrong kind", () => {
  test("is refused, and neither matches nothing nor leaves nothing out", async () => {
    const { invalid, row, sandbox } = await served(ALL_WRITES)
    const member = sandbox.row("memberships", row("shifts").membership_id)
    const person = member.person_id
    for (const membership_id of [person, [member.id, person], { ne: person }]) {
      for (const tool of ["xos_list", "xos_aggregate"]) {
        expect(await invalid(tool, { resource: "shifts", filter: { membership_id } })).toMatch(
          new RegExp(`memberships.* has "${person}"\\..*membership_id\\.person_id`)
        )
      }
    }
    for (const filter of [{ membership_id: { ne: person } }, { id: { not_in: [row("shifts").id, person] } }])
      expect(await invalid("xos_plan", { steps: [{ operation_id: "shifts.delete", filter }] })).toContain(person)
    for (const [resource, filter] of [
      ["records", { assignee_membership_ids: person }],
      ["records", { owner_party_id: member.id }],
      ["poLines", { "purchase_order_id.project_id": person }]
    ])
      expect(await invalid("xos_aggregate", { resource, filter })).toContain("none that this key can see")
    expect(await invalid("xos_read", { operation_id: "reports.poExposure", query: { project_id: person } })).toContain(
      "a row of projects"
    )
  })

  test("is noted where the target cannot be read", async () => {
    const { ok, row } = await served()
    const { notes } = await ok("xos_list", { resource: "invoices", filter: { counterparty_id: row("vendors").id } })
    expect(notes).toEqual([expect.stringContaining(`No row was found with "${row("vendors").id}"`)])
  })

  test("a right id costs no request, may match nothing, and may be of a row that is hidden", async () => {
    const { ok, row, sandbox, sent } = await served()
    const count = countWith(ok)
    const { membership_id } = row("shifts")
    const own = sandbox.rows("shifts").filter((shift) => shift.membership_id === membership_id).length
    expect(await count("shifts", { membership_id })).toBe(own)
    expect(sent().map(({ operationId }) => operationId)).toEqual(["shifts.list"])
    expect(await count("shifts", { project_id: row("projects", 2).id })).toBe(0)
    expect(await count("shifts", { id: membership_id })).toBe(0)

    sandbox.setDepartures("memberships", { hiddenRows: { id: [membership_id] } })
    expect(await count("shifts", { membership_id: { ne: membership_id } })).toBe(64 - own)
    expect(await count("shifts", { membership_id, scheduled_break_minutes: 999 })).toBe(0)
  })
})

test("bounds that cannot mean what they say are refused", async () => {
  const { invalid, ok } = await served(["--time-zone", "America/New_York"])
  for (const [resource, filter, message] of [
    ["shifts", { starts_at: { between: ["2027-06-15", "2027-06-14"] } }, /ends before it begins/],
    ["shifts", { starts_at: { gte: "2027-06-17", lt: "2027-06-17" } }, /ends before it begins/],
    ["shifts", { starts_at: { gte: "2027-06-17 22:00", lte: "2027-06-17 02:00" } }, /ends before it begins/],
    ["poLines", { quantity: { between: [9, 1] } }, /ends before it begins/],
    ["poLines", { unit_price_minor: { gt: 85.5 } }, /minor units/],
    ["poLines", { unit_price_minor: { gt: "500.00" } }, /minor units/],
    ["invoices", { "total.total_minor": { lt: 1500.5 } }, /minor units/],
    ["records", { record_state: { gte: "Ready" } }, /no order.*"Scheduled"/]
  ])
    expect(await invalid("xos_list", { resource, filter })).toMatch(message)
  expect(await countWith(ok)("shifts", { starts_at: { between: ["2027-06-17", "2027-06-17"] } })).toBe(16)
  expect(await countWith(ok)("purchaseOrders", { po_number: { between: [1001, 1001] } })).toBe(1)
})

test("text that is not empty is not null either", async () => {
  const { ok, row, sandbox } = await served()
  for (const { id } of sandbox.rows("records")) sandbox.update("records", id, { description: null })
  sandbox.update("records", row("records").id, { description: "Use the north gate" })
  expect(await countWith(ok)("records", { description: { ne: "" } })).toBe(1)
  expect((await ok("xos_list", { resource: "records", filter: { description: "" } })).notes[0]).toContain("is_null")
})

test("a value with no declared type is respelt, and is never silently absent", async () => {
  const { ok } = await served()
  const radios = (filter) => ok("xos_list", { resource: "objects", path: { object_key: "radios" }, filter })
  expect((await radios({ "values.charged": "True" })).data).toMatchObject([{ values: { charged: true } }])
  expect(await radios({ "values.channel": 1 })).not.toHaveProperty("notes")
  expect((await radios({ "values.chanel": 1 })).notes[0]).toContain("No row was found")
  expect(await countWith(ok)("settingValues", { value: "usd" })).toBe(1)
})

test("curly quotes, dashes and letters with no accent to take off are found from a plain keyboard", async () => {
  const { ok, row, sandbox } = await served()
  const typed = { "Bob’s truck": "Bob's", "Straße sperren": "strasse", "Søren Łukasz": "soren lukasz", "9–5": "9-5" }
  for (const [at, [title, contains]] of Object.entries(typed).entries()) {
    sandbox.update("records", row("records", at).id, { title })
    expect((await ok("xos_list", { resource: "records", filter: { title: { contains } } })).data).toMatchObject([
      { title }
    ])
  }
  expect((await ok("xos_get", { resource: "people", id: "Liam O’Connor" })).data.full_name).toBe("Liam O'Connor")
})

test("numbers, codes and expansions are taken as people write them", async () => {
  const { error, invalid, ok } = await served()
  expect(await countWith(ok)("purchaseOrders", { po_number: ["PO-1001", "#1002"] })).toBe(2)
  expect(await countWith(ok)("poLines", { "purchase_order_id.po_number": "PO 1001" })).toBe(4)
  expect(await invalid("xos_list", { resource: "purchaseOrders", filter: { po_number: "INV-1001" } })).toContain(
    "whole"
  )
  for (const [resource, id, data] of [
    ["canonRoles", "stage manager", { role_code: "STAGE_MANAGER" }],
    ["canonRoles", "stage_manager", { role_code: "STAGE_MANAGER" }],
    ["costCenters", "site", { code: "SITE" }]
  ])
    expect((await ok("xos_get", { resource, id })).data).toMatchObject(data)
  expect((await error("xos_get", { resource: "canonRoles", id: "juggler" })).status).toBe(404)
  const { included } = await ok("xos_list", { resource: "shifts", limit: 1, expand: "project_id.name" })
  expect(Object.values(included.projects)).toMatchObject([{ name: "Harbor Lights Festival 2027" }])
})
