import { describe, expect, it } from "vitest"
import type { Row } from "../../src/sandbox/index.ts"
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
  const { get, patch, post, row } = await connect()
  const path = `/projects/${row("projects").id}`
  const pass = (to_phase_code: string) =>
    post(`${path}/gate-transitions`, { expected_phase_code: "SCP", to_phase_code })
  const blockers = (await get(`${path}/gate-readiness`)).body.data.filter((row) => row.blocking && !row.satisfied)
  expect(blockers).toMatchObject([{ criterion_id: "G1.BUDGET_ENVELOPE" }])
  expect((await pass("ENG")).body.refusal).toBe("REFUSE")
  await patch(path, { budget_envelope_minor: 1 })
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
  const rename = { id: first.id, set: { title: "Renamed" } }
  expect((await post("/records/bulk-preview", { rows: [rename] })).body).toMatchObject({
    preview: true,
    committed: false,
    changed: 1
  })
  const refused = await post("/records/bulk-update", {
    rows: [rename, { id: second.id, set: { record_state: "Complete" } }]
  })
  expect(refused).toMatchObject({
    status: 200,
    body: { committed: false, refused: [{ id: second.id, rule: "record_transition_not_allowed" }] }
  })
  expect(row("records")).toEqual(first)
  expect((await post("/records/bulk-update", { rows: [{ id: first.id, set: { titel: "A" } }] })).status).toBe(422)

  const { body } = await post("/records/bulk-update", {
    rows: [rename, { id: second.id, set: { title: second.title } }]
  })
  expect([body.committed, body.changed, body.unchanged, row("records").title]).toEqual([true, 1, 1, "Renamed"])
  await post("/records/bulk-update", { rows: body.inverse })
  expect(row("records").title).toBe(first.title)
})

it("totals a budget exactly, and counts what is unpriced", async () => {
  const { get, sandbox } = await connect()
  const budget_id = sandbox.insert("budgets", { currency_code: "EUR" }).id
  sandbox.insert("budgetLines", { budget_id, quantity: 1.005, unit_price_minor: 100 })
  sandbox.insert("budgetLines", { budget_id, quantity: 2 })
  expect((await get(`/budgets/${budget_id}/summary`)).body).toMatchObject({
    estimate: { total_minor: 101, currency: "EUR", unpriced_count: 1 },
    actual: { total_minor: null }
  })
})

it("lets nobody approve their own expense", async () => {
  const { post, row } = await connect()
  const [theirs, mine] = [row("expenses", 0), row("expenses", 3)]
  expect((await post(`/expenses/${theirs.id}/approve`)).body.expense_state).toBe("Approved")
  await post(`/expenses/${mine.id}/submit`)
  expect((await post(`/expenses/${mine.id}/approve`)).body.rule).toBe("sod_expense_submitter")
})

it("clocks in and out once each", async () => {
  const { post } = await connect()
  const entry = (await post("/time-entries/clock-in", { role_code: null })).body
  expect((await post("/time-entries/clock-in", {})).body.rule).toBe("time_entry_already_open")
  const closed = (await post(`/time-entries/${entry.id}/clock-out`)).body
  expect(String(closed.clock_out_at) > String(entry.clock_in_at)).toBe(true)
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

describe("the seed", () => {
  it("is the same every time, with 120 load-in records in the main project", async () => {
    const [{ row, sandbox }, other] = [await connect(), await connect()]
    expect(sandbox.rows("records")).toEqual(other.sandbox.rows("records"))
    const loadIns = sandbox.rows("records").filter(({ title }) => /load-in/i.test(String(title)))
    const placed = ({ ends_at, project_id, starts_at }: Row) =>
      project_id === row("projects").id && starts_at && ends_at
    expect([loadIns.length, loadIns.every(placed), row("projects").project_key]).toEqual([120, true, "HARBOR-27"])
  })

  it.each([
    { records: 1000, purchaseOrders: 50, poLines: 3000, shifts: 200, timeEntries: 500, vendors: 40 },
    { records: 0, purchaseOrders: 0, poLines: 0, shifts: 0, timeEntries: 0, vendors: 0 }
  ])("scales to %o", async (rows) => {
    const { sandbox } = await connect({ rows })
    expect(Object.fromEntries(Object.keys(rows).map((name) => [name, sandbox.rows(name).length]))).toEqual(rows)
  })
})
