import { describe, expect, it } from "vitest"
import { connect } from "./client.ts"

const LATER = "2027-07-01T00:00:00Z"

/** A client, and a way to act as another person. */
const withPeople = async () => {
  const client = await connect()
  let sent = 0
  const postAs = (personId: string, path: string, body?: object) => {
    const { apiKey } = client.sandbox.addKey({ personId })
    return client.send("POST", path, body, {
      authorization: `Bearer ${apiKey}`,
      "idempotency-key": `request ${sent++}`
    })
  }
  const workerOf = (row) => client.sandbox.row("memberships", row.membership_id).person_id
  return { ...client, postAs, workerOf }
}

it.each([
  ["records", 0, { title: "Done." }, "record_title_grammar"],
  ["records", 0, { title: "x".repeat(201) }, "records_title_length"],
  ["records", 0, { starts_at: LATER }, "records_dates_in_order"],
  ["records", 0, { owner_party_id: "7c1f0b52-3e9a-4d68-b1c4-52a90e6d3f17" }, "records_owner_party_id_fkey"],
  ["shifts", 0, { starts_at: LATER }, "shifts_end_after_start"],
  ["callSheets", 0, { day: "2027-07-01" }, "sheet_published"],
  ["poLines", 4, { quantity: 2 }, "purchase_order_locked"],
  ["invoiceLines", 0, { quantity: 2 }, "invoice_locked"],
  ["invoices", 0, { currency_code: "GBP" }, "field_immutable"],
  ["expenses", 1, { amount_minor: 1 }, "expense_locked"],
  ["certifications", 0, { name: "FIRST AID" }, "already has this name"]
])("refuses to give %s[%i] %j", async (resource, index, body, why) => {
  const { patch, row } = await connect()
  const before = row(resource, index)
  const { text } = await patch(
    `/${resource.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}/${before.id}`,
    body
  )
  expect([text, row(resource, index)]).toEqual([expect.stringContaining(why), before])
})

describe("a record", () => {
  it("that is moved gets a replan and an activity event, and its successors stay", async () => {
    const { patch, row, sandbox } = await connect()
    const [before, ...others] = sandbox.rows("records")
    await patch(`/records/${before.id}`, { ends_at: LATER })
    expect(sandbox.rows("recordReplans")).toMatchObject([
      { record_id: before.id, old_ends_at: before.ends_at, reason: null }
    ])
    expect(row("activityEvents", -1)).toMatchObject({ verb: "record.updated", actor_id: sandbox.personId })
    expect(sandbox.rows("records").slice(1)).toEqual(others)
  })

  it("answers a stale state with 409, and is kept once Canceled", async () => {
    const { post, row, send } = await connect()
    const path = `/records/${row("records").id}`
    const cancel = async () =>
      (await post(`${path}/transitions`, { expected_state: "Scheduled", to_state: "Canceled" })).status
    expect([await cancel(), await cancel()]).toEqual([200, 409])
    expect((await send("DELETE", path)).body.rule).toBe("record_retained")
  })
})

describe("a shift", () => {
  it("goes back to Published when reassigned, and only its worker accepts it again", async () => {
    const { patch, post, postAs, row, workerOf } = await withPeople()
    const path = `/shifts/${row("shifts").id}`
    const { membership_id } = row("shifts", 1)
    const { body } = await patch(path, { membership_id })
    expect(body.shift_state).toBe("Published")
    const move = { expected_state: "Published", to_state: "Accepted" }
    expect((await post(`${path}/transitions`, move)).body.rule).toBe("shift_accept_rpc")
    expect((await post(`${path}/accept`)).body.rule).toBe("shift_not_assignee")
    expect((await postAs(workerOf(body), `${path}/accept`)).body.shift_state).toBe("Accepted")
    expect((await patch(`/shifts/${row("shifts", 12).id}`, { membership_id })).text).toContain("shifts_one_worker")
  })

  it("cannot be moved once Canceled", async () => {
    const { patch, post, row } = await connect()
    const { id } = row("shifts")
    await post("/shifts/bulk-update", { rows: [{ id, set: { shift_state: "Canceled" } }] })
    expect((await patch(`/shifts/${id}`, { ends_at: LATER })).body.rule).toBe("shift_canceled")
  })

  it("that is open can be claimed, but not by someone who works then", async () => {
    const { post, postAs, row, workerOf } = await withPeople()
    const path = `/shifts/${row("shifts", 55).id}/claim`
    expect((await postAs(workerOf(row("shifts", 54)), path)).body.rule).toBe("shift_overlap")
    expect((await post(path)).body.membership_id).toBe(row("memberships").id)
  })

  it("changes hands when someone outside the swap approves it", async () => {
    const { post, postAs, row, sandbox, workerOf } = await withPeople()
    const { id, proposed_membership_id, shift_id } = row("shiftSwaps")
    const path = `/shift-swaps/${id}/approve`
    expect((await postAs(workerOf(sandbox.row("shifts", shift_id)), path)).body.rule).toBe("sod_shift_swap")
    await post(path)
    expect(sandbox.row("shifts", shift_id).membership_id).toBe(proposed_membership_id)
  })
})

it("approves a timesheet for its minutes less breaks, until a correction changes them", async () => {
  const { post, postAs, row, sandbox, workerOf } = await withPeople()
  const sheet = row("timesheets", 6)
  const path = `/timesheets/${sheet.id}/approve`
  expect((await postAs(workerOf(sheet), path)).body.rule).toBe("sod_timesheet")
  await post(path)
  // Entries of 7.75 and 8.25 hours with half an hour's break each; a third is still open.
  expect(row("timesheetApprovals", -1)).toMatchObject({ approved_minutes: 900, voided_at: null })
  await post(`/time-entry-corrections/${row("timeEntryCorrections").id}/approve`)
  expect(sandbox.row("timesheets", sheet.id).timesheet_state).toBe("Proposed")
  expect(row("timesheetApprovals", -1).voided_at).not.toBeNull()
})

it("takes two people to approve a large order, and the first leaves no mark on it", async () => {
  const { post, postAs, row, sandbox } = await withPeople()
  const order = row("purchaseOrders", 3)
  const [path, body] = [`/purchase-orders/${order.id}/approve`, { reason: "Agreed" }]
  expect([(await post(path, body)).body, sandbox.requests.at(-1).committed]).toEqual([order, true])
  expect((await post(path, body)).body.rule).toBe("sod_po_second_approver")
  expect((await postAs(sandbox.addKey().personId, path, body)).body.po_state).toBe("Approved")
})

describe("an invoice", () => {
  it("totals its lines without moving its version, and counts a null quantity as 1", async () => {
    const { get, post, row } = await connect()
    const made = (
      await post("/invoices", { project_id: row("projects").id, direction: "Payable", currency_code: "USD" })
    ).body
    expect(made.total).toEqual({ total_minor: 0, currency: "USD", unpriced_count: 0 })
    const line = { invoice_id: made.id, description: "Travel" }
    await post("/invoice-lines", { ...line, line_number: 1, quantity: null, unit_price_minor: 700 })
    await post("/invoice-lines", { ...line, line_number: 2, quantity: 3 })
    const total = { total_minor: 700, currency: "USD", unpriced_count: 1 }
    expect((await get(`/invoices/${made.id}`)).body).toEqual({ ...made, total })
  })

  it("is paid its whole balance when no amount is given", async () => {
    const { post, row, sandbox } = await connect()
    const { id } = sandbox.rows("invoices").find(({ invoice_number }) => invoice_number === "DV-17")
    const pay = (more = {}) => post(`/invoices/${id}/record-payment`, { paid_on: "2027-06-17", ...more })
    expect((await pay()).body.rule).toBe("invoice_payment_state")
    await post(`/invoices/${id}/approve`)
    await pay({ amount_minor: 20_000 })
    await pay()
    expect(row("paymentApplications", -1)).toMatchObject({ invoice_id: id, amount_minor: 150_000 })
    expect((await pay()).body.rule).toBe("invoice_payment_amount")
  })
})

it("publishes a sheet and revokes a badge once only", async () => {
  const { post, row } = await connect()
  for (const path of [
    `/call-sheets/${row("callSheets", -1).id}/publish`,
    `/credentials/${row("credentials").id}/revoke`
  ]) {
    expect([(await post(path)).status, (await post(path)).status]).toEqual([200, 422])
  }
})

it("lets nobody record their own certification", async () => {
  const { post, row, sandbox } = await connect()
  const own = { ...row("certificationHolders"), person_id: sandbox.personId }
  expect((await post("/certification-holders", own)).body.rule).toBe("credential_self_issue")
})

it("finds namesakes in the directory, with both of their ids", async () => {
  const { get, row } = await connect()
  const { data } = (await get("/directory-entries/search?q=rivera")).body
  const members = [row("memberships", 3), row("memberships", 8)]
  expect(data).toMatchObject(members.map(({ id, person_id }) => ({ membership_id: id, person_id })))
})
