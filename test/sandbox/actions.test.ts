import { describe, expect, it } from "vitest"
import { connect } from "./client.ts"

const reason = "Agreed"

describe("approving a purchase order", () => {
  it.each([
    [0, { po_state: "Approved" }],
    [1, { refusal: "REFUSE", rule: "sod_po_creator" }],
    [2, { refusal: "REFUSE", rule: "purchase_order_unpriced" }],
    [3, { po_state: "Proposed" }]
  ])("answers seeded order %i with %o", async (index, expected) => {
    const { post, row } = await connect()
    expect((await post(`/purchase-orders/${row("purchaseOrders", index).id}/approve`, { reason })).body).toMatchObject(
      expected
    )
  })

  it("is refused to whoever created it, and by way of a transition", async () => {
    const { post, row } = await connect()
    const order = { project_id: row("projects").id, vendor_id: row("vendors").id, currency_code: "USD" }
    const path = `/purchase-orders/${(await post("/purchase-orders", order)).body.id}`
    const rule = async (expected_state: string, to_state: string) =>
      (await post(`${path}/transitions`, { expected_state, to_state })).body.rule
    expect((await post(`${path}/approve`, { reason })).body.rule).toBe("sod_po_creator")
    expect(await rule("Proposed", "Approved")).toBe("purchase_order_use_rpc")
    expect(await rule("Proposed", "Closed")).toBe("purchase_order_transition_not_allowed")
    expect(await rule("Sent", "Closed")).toBe("purchase_order_state_conflict")
  })
})

it("takes back no more goods than were received", async () => {
  const { post, row } = await connect()
  const path = `/purchase-orders/${row("purchaseOrders").id}`
  const delivery = { lines: [{ po_line_id: row("poLines").id, quantity: 3 }] }
  expect((await post(`${path}/receive`, delivery)).body.rule).toBe("purchase_order_not_open")
  await post(`${path}/approve`, { reason })
  const [receipt_line_id] = (await post(`${path}/receive`, delivery)).body.receipt_line_ids as Array<string>
  const giveBack = { reason: "Defective", lines: [{ receipt_line_id, quantity: 2 }] }
  expect((await post(`${path}/returns`, giveBack)).body.outcome).toBe("applied")
  expect((await post(`${path}/returns`, giveBack)).body.rule).toBe("return_exceeds_received")
})

it("holds a project at its gate until the blocking criteria are met", async () => {
  const { get, post, row } = await connect()
  const path = `/projects/${row("projects").id}`
  const pass = (to_phase_code: string) =>
    post(`${path}/gate-transitions`, { expected_phase_code: "SCP", to_phase_code })
  const blockers = (await get(`${path}/gate-readiness`)).body.data.filter((row) => row.blocking && !row.satisfied)
  expect(blockers).toMatchObject([{ criterion_id: "G1.BUDGET_ENVELOPE" }])
  expect((await pass("ENG")).body.refusal).toBe("REFUSE")
  const evidence = { criterion_id: "G1.BUDGET_ENVELOPE", assertion_rank: 4, evidence_uri: null }
  await post("/gate-evidence", { ...evidence, project_id: row("projects").id })
  expect((await pass("ADV")).status).toBe(409)
  expect((await pass("ENG")).body.current_phase_code).toBe("ENG")
  expect((await pass("ENG")).status).toBe(409)
})

it("moves a project only with a reason, and answers a stale state with 409", async () => {
  const { post, row } = await connect()
  const path = `/projects/${row("projects").id}/transitions`
  const move = { expected_state: "Active", to_state: "Blocked" }
  expect((await post(path, move)).body.rule).toBe("transition_reason_required")
  expect((await post(path, { ...move, reason })).body.project_state).toBe("Blocked")
  expect((await post(path, { ...move, reason })).status).toBe(409)
})

it("blocks a record only with the blocker's text", async () => {
  const { post, row } = await connect()
  const path = `/records/${row("records").id}/transitions`
  const move = { expected_state: "Scheduled", to_state: "Blocked" }
  expect((await post(path, move)).body.refusal).toBe("REFUSE")
  expect((await post(path, { ...move, blocker_text: "Rain" })).body).toMatchObject({
    record_state: "Blocked",
    blocker_text: "Rain"
  })
})

it("changes rows in bulk all or not at all, and gives the inverse", async () => {
  const { post, row } = await connect()
  const [first, second] = [row("records", 0), row("records", 1)]
  const unphase = { id: first.id, set: { phase_code: null } }
  expect((await post("/records/bulk-preview", { rows: [unphase] })).body).toMatchObject({
    preview: true,
    committed: false,
    changed: 1
  })
  const refused = await post("/records/bulk-update", {
    rows: [unphase, { id: second.id, set: { record_state: "Complete" } }]
  })
  expect(refused).toMatchObject({
    status: 200,
    body: { committed: false, refused: [{ id: second.id, rule: "record_transition_not_allowed" }] }
  })
  expect(row("records")).toEqual(first)
  expect((await post("/records/bulk-update", { rows: [{ id: first.id, set: { title: "A" } }] })).status).toBe(422)

  const { body } = await post("/records/bulk-update", {
    rows: [unphase, { id: second.id, set: { due_at: second.due_at } }]
  })
  expect([body.committed, body.changed, body.unchanged, row("records").phase_code]).toEqual([true, 1, 1, null])
  await post("/records/bulk-update", { rows: body.inverse })
  expect(row("records").phase_code).toBe(first.phase_code)
})

it("totals a budget exactly, and counts what is unpriced", async () => {
  const { get, sandbox } = await connect()
  const budget_id = sandbox.insert("budgets", { currency_code: "EUR" }).id
  sandbox.insert("budgetLines", { budget_id, quantity: 1.005, unit_price_minor: 100 })
  sandbox.insert("budgetLines", { budget_id, quantity: 2 })
  expect((await get(`/budgets/${budget_id}/summary`)).body).toMatchObject({
    estimate: { total_minor: 101, currency: "EUR", unpriced_count: 1 },
    actual: { total_minor: 0 }
  })
})

it("lets nobody approve their own expense", async () => {
  const { post, row } = await connect()
  const theirs = row("expenses")
  const mine = (await post("/expenses", theirs)).body
  expect((await post(`/expenses/${theirs.id}/approve`)).body.expense_state).toBe("Approved")
  expect((await post(`/expenses/${mine.id}/submit`)).status).toBe(409)
  expect((await post(`/expenses/${mine.id}/approve`)).body.rule).toBe("sod_expense_submitter")
})

it("clocks in and out once each", async () => {
  const { post, row } = await connect()
  const project_id = row("projects").id
  const entry = (await post("/time-entries/clock-in", { project_id })).body
  expect((await post("/time-entries/clock-in", { project_id })).body.rule).toBe("time_entry_already_open")
  const closed = (await post(`/time-entries/${entry.id}/clock-out`)).body
  expect(String(closed.clock_out) > String(entry.clock_in)).toBe(true)
  expect((await post(`/time-entries/${entry.id}/clock-out`)).body.rule).toBe("time_entry_already_closed")
})

it("answers some actions with something other than their row", async () => {
  const { post, row } = await connect()
  const key = await post("/api-keys", { name: "A", scopes: ["work"], expires_at: "2028-01-01T00:00:00Z" })
  expect(key).toMatchObject({
    status: 201,
    body: { api_key_id: row("apiKeys", -1).id, secret: expect.stringMatching(/^xos_live_/) }
  })
  expect((await post(`/integrations/${row("integrations").id}/syncs`, {})).status).toBe(202)
  const copy = await post(`/records/${row("records").id}/duplicate`)
  expect(copy).toMatchObject({
    status: 201,
    body: { id: row("records", -1).id, title: row("records").title, record_state: "Proposed" }
  })
})
