import { readFileSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { ALL_WRITES, filesUnder } from "../support/connect.ts"
import { isWrite } from "../support/harness.ts"
import { afters, NEW_YORK, planning } from "./support.ts"

const update = (sql, more = {}) => ({ operation_id: "poLines.update", sql, ...more })

const raise = ({ id }) =>
  update(`select id, round(unit_price_minor * 1.07) as unit_price_minor from po_lines
    where purchase_order_id = '${id}' and quantity > 0 order by line_number`)

const approveUnder = (sum) => ({
  operation_id: "purchaseOrders.approve",
  sql: `select o.id from purchase_orders o join po_lines l on l.purchase_order_id = o.id
    where o.po_number >= 9000 and o.po_state = 'Proposed' and o.currency = 'USD'
    group by o.id, o.po_number having sum(l.quantity * l.unit_price_minor) < ${sum} order by o.po_number`,
  body: { reason: "Small order" }
})

const withLines = async (prices = [1050, 44_940, 999]) => {
  const made = await planning()
  const fill = (order, own) =>
    own.map((unit_price_minor, at) =>
      made.sandbox.insert("poLines", {
        purchase_order_id: order.id,
        line_number: at + 1,
        description: `Deck ${at + 1}`,
        quantity: 2,
        unit_price_minor
      })
    )
  const order = made.newOrder()
  const prices_ = () => made.linesOf(order).map(({ unit_price_minor }) => unit_price_minor)
  return { ...made, fill, order, lines: fill(order, prices), prices: prices_ }
}

describe("a step from a query", () => {
  test("a 7% raise is rounded by the query, applied, and undone", async () => {
    const { apply, ok, order, plan, prices } = await withLines()
    const planned = await plan(raise(order))
    expect(planned.changes[1]).toMatchObject({
      before: { unit_price_minor: 44_940 },
      after: { unit_price_minor: 48_086 }
    })
    expect(await apply(planned)).toMatchObject({ complete: true, applied: 3 })
    expect(prices()).toEqual([1124, 48_086, 1069])
    await apply(await ok("xos_plan", { undo: planned.plan_id }))
    expect(prices()).toEqual([1050, 44_940, 999])
  })

  test("columns lie over the shared body, names in them are looked up, and local times take the step's zone", async () => {
    const { plan, row, sandbox } = await planning()
    const [task, person] = [row("records"), sandbox.rows("people")[5]]
    const planned = await plan({
      operation_id: "records.update",
      sql: `select record_key as id, '${person.full_name}' as owner_party_id, 'Own' as description,
        timestamp '2027-07-01 09:00' as due_at from records where id = '${task.id}'`,
      body: { description: "Shared", xyz: "z" },
      time_zone: NEW_YORK
    })
    expect(planned.changes).toMatchObject([{ id: task.id }])
    expect(afters(planned)).toEqual([
      { owner_party_id: person.id, description: "Own", xyz: "Z", due_at: "2027-07-01T13:00:00Z" }
    ])
  })

  test("with a create each row is a new row, and amounts are not copied into another currency", async () => {
    const { apply, linesOf, newOrder, order, plan, refusal } = await withLines([100, null])
    const copyTo = ({ po_number }) => ({
      operation_id: "poLines.create",
      sql: `select description, quantity, unit_price_minor, currency from po_lines
        where purchase_order_id = '${order.id}' order by line_number`,
      body: { purchase_order_id: `PO-${po_number}` }
    })
    const copy = newOrder()
    await apply(await plan(copyTo(copy)))
    expect(linesOf(copy)).toMatchObject([
      { description: "Deck 1", unit_price_minor: 100 },
      { description: "Deck 2", unit_price_minor: null }
    ])
    expect(await refusal(copyTo(newOrder("EUR")))).toContain(
      'Rows 1, 2, column "currency": The row is in "EUR", not "USD"'
    )
  })

  test("what cannot be one write a row refuses the plan, and says why", async () => {
    const { refusal, writes } = await planning({ rows: { records: 1100 } })
    for (const [step, message] of [
      [
        update(
          "select l.id, 1 as quantity from po_lines l, generate_series(1, 2) where line_number = 9 or true limit 2000"
        ),
        /Row \d+, column "id": .* is the row that row \d+ names/
      ],
      [
        { operation_id: "records.update", sql: "select id, 'x' as description from records" },
        /gives 1100 rows.*over 1000/
      ],
      [update("select id, quantity, created_at from po_lines"), /"created_at" cannot be written.*It can set/],
      [update("select id, quantity * 2 from po_lines"), /"\?column\?" cannot be written.*AS/],
      [update("select quantity from po_lines"), /must select id/],
      [update("select id from po_lines"), /would change nothing/],
      [update("select null::uuid as id, 1 as quantity"), /Row 1, column "id": It is empty/],
      [update("select id, quantity, 2 as quantity from po_lines"), /are all quantity/],
      [update("select id, 10.5 as unit_price_minor from po_lines limit 1"), /Use round\(\)/],
      [update("select id, null as description from po_lines limit 1"), /Row 1, column "description"/],
      [update("select id, 1 as quantity from records limit 1"), /No row of poLines has the id/],
      [update("select id, round(unit_price_minor * 1.07) as unit_price_minor from po_lines"), /several currencies/],
      [update("delete from po_lines"), /one SELECT/],
      [update("select id, quantity from po_lines", { id: "x" }), /not both/],
      [update("select id, quantity from po_lines", { table: "a\nb" }), /not both/],
      [update("select id, quantity from po_lines", { archived: "only" }), /where archived/],
      [update("select id, quantity from po_lines", { as: "lines" }), /without filter, sql or table/]
    ]) {
      expect(await refusal(step)).toMatch(new RegExp(`Step 1: .*${message.source}`, "s"))
    }
    expect(writes()).toEqual([])
  })

  test("tables obey --deny", async () => {
    const { error } = await planning({}, ["--deny", "budgets"])
    const steps = [update("select id, (select count(*) from budgets) as quantity from po_lines")]
    expect(await error("xos_plan", { steps })).toMatchObject({ error: "denied" })
  })

  test("the query's notes are the plan's, with a word on nulls that clear and on an empty result", async () => {
    const { order, plan } = await withLines([100, null, 300])
    const { notes } = await plan([
      update(`select id, nullif(unit_price_minor, 300) as unit_price_minor from po_lines
        where purchase_order_id = '${order.id}' and unit_price_minor > 0`),
      update("select id, quantity from po_lines where description = 'deck 1'", { filter: {} })
    ])
    expect(notes).toEqual(
      expect.arrayContaining([
        "Step 1: the query gives null for unit_price_minor in 1 row, which clears it.",
        expect.stringContaining("Deck 1"),
        "Step 2: the query gives no rows."
      ])
    )
  })

  test("a query clears a value, or writes to an archived row, only if it says so", async () => {
    const { plan, refusal, row, sandbox } = await planning()
    const priced = (value) =>
      update(`select id, ${value} as unit_price_minor from po_lines
        where id = '${row("poLines").id}' and description is not null`)
    const sometimes = "case when quantity < 0 then 1 end"
    expect(await refusal(priced(sometimes))).toContain('Row 1, column "unit_price_minor": The query gives null')
    expect(afters(await plan(priced(`coalesce(${sometimes}, null)`)))).toEqual([{ unit_price_minor: null }])

    sandbox.update("projects", row("projects", 2).id, { archived_at: "2026-01-01T00:00:00+00:00" })
    const all = { operation_id: "projects.update", sql: "select id, 'Checked' as description from projects" }
    expect(await refusal(all)).toMatch(/1 fault.*The row is archived/s)
    expect((await plan({ ...all, sql: `${all.sql} where not archived` })).writes).toBe(2)
    expect((await plan({ ...all, archived: "include" })).writes).toBe(3)
  })

  test("a query may not compute from a value that an earlier step replaces", async () => {
    const { lines, order, refusal } = await withLines()
    const first = { operation_id: "poLines.update", id: lines[0].id, body: { unit_price_minor: 5 } }
    expect(await refusal([first, raise(order)])).toMatch(/Step 2: .*Row 1: An earlier step sets unit_price_minor/s)
  })

  test("values from a confidential table stay out of the journal", async () => {
    const { apply, home, plan, row, sandbox } = await planning()
    sandbox.insert("incidents", { project_id: row("projects").id, title: "Ana fainted" })
    const sql = `select '${row("records").id}' as id, max(title) as description from incidents where title ~ 'ted$'`
    await apply(await plan({ operation_id: "records.update", sql }))
    expect(row("records").description).toBe("Ana fainted")
    expect(filesUnder(`${home}/state`).filter((file) => readFileSync(file, "utf8").includes("fainted"))).toEqual([])
  })
})

describe("a query's rows, edited since it read them", () => {
  test("an edit while the plan is still being made is a conflict, named by field", async () => {
    const { failure, lines, order, plan, prices, sandbox } = await withLines()
    // The name is looked up after the query has run, and before the plan is frozen.
    sandbox.setFaults(({ operationId }) => {
      if (operationId === "budgetLines.list") sandbox.update("poLines", lines[0].id, { unit_price_minor: 2000 })
    })
    const planned = await plan({ ...raise(order), body: { budget_line_id: sandbox.rows("budgetLines")[0].id } })
    sandbox.setFaults(undefined)
    expect((await failure(planned)).failures).toMatchObject([
      { id: lines[0].id, conflicts: [{ field: "unit_price_minor", expected: 1050, found: 2000 }] }
    ])
    expect(prices()[0]).toBe(2000)
  })

  test("an edit to a field that the query used is a conflict, even during the apply, and one to another field is not", async () => {
    const { failure, lines, order, plan, prices, sandbox } = await withLines(Array(35).fill(100))
    const planned = await plan(raise(order))
    sandbox.update("poLines", lines[0].id, { description: "Deck, mended" })
    sandbox.setFaults((request) => {
      if (!isWrite(request)) return
      sandbox.update("poLines", lines[34].id, { quantity: 0 })
      sandbox.setFaults(undefined)
    })
    expect(await failure(planned)).toMatchObject({
      applied: 34,
      failures: [{ id: lines[34].id, conflicts: [{ field: "quantity", expected: 2, found: 0 }] }]
    })
    expect([prices()[0], prices()[34]]).toEqual([107, 100])
  })

  test("an order that a new line takes over the sum is not approved, on the first call or a later one", async () => {
    const { failure, fill, newOrder, order, plan, sandbox } = await withLines([100])
    const [second, large] = [newOrder(), newOrder()]
    fill(second, [200])
    fill(large, [900_000])
    const planned = await plan(approveUnder(500_000))
    expect(planned.changes.map(({ id }) => id)).toEqual([order.id, second.id])
    fill(second, [800_000])
    for (let call = 0; call < 2; call++) {
      expect(await failure(planned)).toMatchObject({
        applied: 1,
        failures: [{ id: second.id, detail: expect.stringContaining("query no longer gives this row") }]
      })
    }
    expect([order, second].map(({ id }) => sandbox.row("purchaseOrders", id).po_state)).toEqual([
      "Approved",
      "Proposed"
    ])
  })

  test("a new row is not made from a value that has changed", async () => {
    const { failure, lines, linesOf, newOrder, plan, sandbox } = await withLines([100])
    const copy = newOrder()
    const planned = await plan({
      operation_id: "poLines.create",
      sql: `select description, quantity from po_lines where id = '${lines[0].id}'`,
      body: { purchase_order_id: copy.id }
    })
    sandbox.update("poLines", lines[0].id, { quantity: 7 })
    expect((await failure(planned)).failures[0].detail).toContain("query no longer gives this row")
    expect(linesOf(copy)).toEqual([])
  })

  test("the plan's own writes, the passing of time and rows that newly match are no conflict", async () => {
    const { apply, failure, fill, inject, order, plan, prices, row } = await withLines([...Array(34).fill(100), 3600])
    const planned = await plan([
      update(
        `select id, round(avg(unit_price_minor) over ()) as unit_price_minor from po_lines where purchase_order_id = '${order.id}' order by line_number`
      ),
      {
        operation_id: "records.update",
        sql: "select id, now() as due_at from records where record_key = 'REC-1' or description = 'x'"
      }
    ])
    inject(isWrite, { kind: "status", status: 422 })
    expect((await failure(planned)).applied).toBe(29)
    fill(order, [5])
    expect(await apply(planned)).toMatchObject({ complete: true, applied: 36 })
    expect(prices()).toEqual([...Array(35).fill(200), 5])
    expect(Math.abs(Date.parse(row("records").due_at) - Date.now())).toBeLessThan(120_000)
  })

  test("a resumed plan that has changed its query's answer still sees a change to another table", async () => {
    const { failure, inject, ok, order, plan, prices, sandbox } = await withLines([...Array(34).fill(100), 3600])
    const planned = await plan(
      update(`select l.id, round(avg(l.unit_price_minor) over ()) as unit_price_minor from po_lines l
        join purchase_orders o on o.id = l.purchase_order_id
        where o.id = '${order.id}' and o.po_state = 'Proposed' order by l.line_number`)
    )
    inject(isWrite, { kind: "status", status: 422 })
    expect((await failure(planned)).applied).toBe(29)
    sandbox.update("purchaseOrders", order.id, { po_state: "Approved" })
    expect((await failure(planned)).failures[0].detail).toContain("query no longer gives this row")
    expect(prices().filter((price) => price === 200)).toHaveLength(29)
    sandbox.update("purchaseOrders", order.id, { po_state: "Proposed" })
    await ok("xos_apply", { plan_id: planned.plan_id })
    expect(prices()).toEqual(Array(35).fill(200))
  })

  test("a raise that stopped half-way is not planned again, from any process", async () => {
    const { failure, inject, order, plan, prices, start } = await withLines(Array(35).fill(100))
    const planned = await plan(raise(order))
    inject(isWrite, { kind: "status", status: 422 })
    await failure(planned)
    const other = await start(ALL_WRITES)
    expect(await other.error("xos_plan", { steps: [raise(order)] })).toMatchObject({ error: "possible_repeat" })
    await other.ok("xos_apply", { plan_id: planned.plan_id })
    expect(prices()).toEqual(Array(35).fill(107))
  })
})
