import { describe, expect, test } from "vitest"
import { loadOut, withOwnNames } from "../support/sheets.ts"
import { afters, NEW_YORK, planning } from "./support.ts"

const linesFor = ({ id }, table) => ({ operation_id: "poLines.create", body: { purchase_order_id: id }, table })

describe("the text of a sheet", () => {
  test("every way of pasting the same two lines gives the same writes", async () => {
    const { newOrder, plan } = await planning()
    const order = newOrder()
    const wanted = [
      { purchase_order_id: order.id, description: 'Truss, 12" box', quantity: 2.5, unit_price_minor: 120_050 },
      { purchase_order_id: order.id, description: "Deck\nwith legs", quantity: 1000 }
    ]
    for (const table of [
      'description,quantity,unit_price_minor\n"Truss, 12"" box",2.5,120050\n"Deck\nwith legs",1000,',
      'Description\tQuantity\tUnit price\r\nTruss, 12" box\t2.5\t$1,200.50\r\n"Deck\r\nwith legs"\t1,000\t\r\n',
      '\uFEFFsep=;\nDESCRIPTION;Qty;Unit Price (USD)\n"Truss, 12"" box";2,5;1.200,50\n"Deck\nwith legs";1.000;\n;;\n',
      'Quote 17, Harbor; final\n\n\tDescription\tQuantity\tUnit price\n\n\t Truss, 12" box \t2,5\t1\u00A0200,50 US$\n\t"Deck\nwith legs"\t1 000',
      'Lines:\n\n| **Description** | Quantity | Unit price |\n|:--|--:|--:|\n| Truss, 12" box | 2.5 | USD 1200.5 |\n| Deck<br>with legs | 1,000 | |',
      '```csv\nunitPrice,description,quantity,currency\n1200.50,"Truss, 12"" box",2.5,usd\nunitPrice,description,quantity,currency\n,"Deck\nwith legs",1000,\n```'
    ]) {
      expect(afters(await plan(linesFor(order, table))), table).toEqual(wanted)
    }
  })

  test("money is in the row's own currency, with that currency's decimals", async () => {
    const { newOrder, plan, refusal } = await planning()
    const orders = Object.fromEntries(["USD", "EUR", "JPY", "KWD", "CAD"].map((code) => [code, newOrder(code)]))
    const priced = (code, price) => linesFor(orders[code], `Description\tQuantity\tUnit price\nDeck\t1\t${price}`)
    for (const [code, price, minor] of [
      ["USD", "19.99", 1999],
      ["USD", "1,200", 120_000],
      ["USD", "$ (40.00)", -4000],
      ["USD", "-$.5", -50],
      ["USD", "1.1500", 115],
      ["EUR", "1.200,5 €", 120_050],
      ["EUR", "1'200.50", 120_050],
      ["JPY", "¥1,200", 1200],
      ["KWD", "1,200.125", 1_200_125],
      ["CAD", "$5", 500]
    ]) {
      expect(afters(await plan(priced(code, price)))[0].unit_price_minor, price).toBe(minor)
    }
    for (const [code, price, message] of [
      ["USD", "€5", /is in "€", and the row is in USD/],
      ["CAD", "US$5", /the row is in CAD/],
      ["USD", "5k", /the row is in USD/],
      ["EUR", "1.200", /could be 1200 or 1.2/],
      ["KWD", "1,200", /could be 1200 or 1.2/],
      ["USD", "0.125", /more decimals than USD/],
      ["JPY", "5.50", /more decimals than JPY/],
      ["USD", "USD.50", /not a number/],
      ["USD", "1.2E+03", /in full/],
      ["USD", "1,20,0", /not a number/],
      ["USD", "-", /not a number/],
      ["USD", "99999999999999999", /whole number/]
    ]) {
      expect(await refusal(priced(code, price))).toMatch(new RegExp(`Line 2, column "Unit price": .*${message.source}`))
    }
    expect(await refusal(linesFor(orders.EUR, "Description,Quantity,Unit price\nDeck,1.125,1.200"))).toMatch(
      /1 fault.*"Unit price": "1.200" could be/s
    )
    expect(await refusal(linesFor(orders.USD, "description,quantity,unit_price_minor\nDeck,1,12.00"))).toContain(
      "minor units"
    )
    expect(await refusal(linesFor(orders.USD, "Description,Quantity,Unit price (EUR)\nDeck,1,12"))).toContain(
      "the row is in USD"
    )
  })

  test("dates are read as sheets show them, and a column's own dates settle the order of day and month", async () => {
    const { plan, refusal } = await planning()
    const due = (...cells) => ({
      operation_id: "records.update",
      time_zone: NEW_YORK,
      table: ["Key\tDue", ...cells.map((cell, at) => `REC-${at + 1}\t${cell}`)].join("\n")
    })
    const same = [
      "2027-06-17 21:00",
      "6/17/2027 9:00 PM",
      "17.06.2027 21:00:00",
      "Thursday, June 17th, 2027 at 9pm",
      "17-Jun-2027 21:00",
      "2027/6/17 9:00\u202Fp.m.",
      "2027-06-18T01:00:00Z"
    ]
    expect(afters(await plan(due(...same)))).toEqual(same.map(() => ({ due_at: "2027-06-18T01:00:00Z" })))
    const settled = await plan(due("03/04/2027 9:00", "17/04/2027 9:00"))
    expect(afters(settled)[0]).toEqual({ due_at: "2027-04-03T13:00:00Z" })
    expect(settled.notes.join()).toContain("day first")
    expect(
      (await refusal(due("03/04/2027 9:00", "2027-11-07 1:30", "3/4/27 9:00", "2027-02-30 9:00", "46555")))
        .split("\n")
        .slice(1)
    ).toEqual([
      'Line 2, column "Due": "03/04/2027 9:00" could be 2027-03-04 or 2027-04-03. Write the one that is meant.',
      expect.stringMatching(/^Line 3, .*twice/),
      expect.stringMatching(/^Line 4, .*year/),
      expect.stringMatching(/^Line 5, .*takes a time/),
      expect.stringMatching(/^Line 6, .*takes a time/)
    ])
  })

  test("a line with a time zone of its own is read by that zone's clock, and a role is found by its name", async () => {
    const { plan, row } = await planning()
    const planned = await plan({
      operation_id: "shifts.create",
      body: { project_id: row("projects").name },
      time_zone: NEW_YORK,
      table: "Start,End,Time zone,Role\n2027-08-01 9:00,2027-08-01 17:00,America/Los_Angeles,Rigger"
    })
    expect(afters(planned)).toMatchObject([
      { starts_at: "2027-08-01T16:00:00Z", ends_at: "2027-08-02T00:00:00Z", role_code: "RIGGER" }
    ])
  })
})

describe("a sheet's faults", () => {
  test("every bad cell and line is told at once, by its line in the text, and nothing is planned", async () => {
    const { refusal, sandbox, writes } = await planning()
    const [owner, nobody] = [withOwnNames(sandbox)[5].full_name, crypto.randomUUID()]
    const table = [
      "Load-out",
      "Title,Scope node,Owner,Starts at,Ends at,Record subtype",
      `Fine,Main Stage,${owner},,,"two\nlines"`,
      `,Whole site,Nobody Known,03/04/2027 9:00,,#REF!`,
      "",
      `Mistyped,Main Stage,${nobody},,,`,
      "Backwards,Main Stage,,2027-06-21 10:00,2027-06-21 09:00,",
      `${"x".repeat(301)},Main Stage,Nobody Known,,,`,
      "Cables, long,Main Stage,,,,",
      "Total,,,,,",
      '"Open,Main Stage,,,,'
    ].join("\n")
    const step = { ...loadOut(1, [owner]), table }
    const told = await refusal({ ...step, body: { ...step.body, phase_code: "BLD" } })
    expect(told.split("\n")).toEqual([
      expect.stringContaining("Step 1: 12 faults, so nothing is planned."),
      'Line 5, column "Title": It is empty, and every row needs it.',
      expect.stringMatching(/^Line 5, column "Scope node": .*could be 2 rows/),
      expect.stringMatching(/^Lines 5, 9, column "Owner": .*"Nobody Known"/),
      expect.stringMatching(/^Line 5, column "Starts at": .*could be 2027-03-04/),
      expect.stringMatching(/^Line 5, column "Record subtype": .*spreadsheet's error/),
      expect.stringMatching(new RegExp(`^Line 7, column "Owner": .*No row of people.*${nobody}`)),
      expect.stringMatching(/^Line 8: .*end before it starts/),
      expect.stringMatching(/^Line 9, column "Title": .*too long/),
      expect.stringMatching(/^Line 10: It has 7 cells/),
      expect.stringMatching(/^Line 11: .*totals/),
      expect.stringMatching(/^Line 12: .*quotation mark/)
    ])
    expect(writes()).toEqual([])
  })

  test("a header that cannot make a whole write is refused before any cell is read", async () => {
    const { newOrder, refusal } = await planning()
    const order = newOrder()
    for (const [step, message] of [
      [linesFor(order, "Descripton,Quantity,Colour\nDeck,1,red"), /"Descripton": .*Nearest: description.*"Colour"/],
      [linesFor(order, "Description\nDeck"), /needs quantity/],
      [linesFor(order, "Description,Quantity,Unit price,unit_price_minor\nDeck,1,1,100"), /are all unit_price_minor/],
      [linesFor(order, "Description,Quantity\n\n"), /no rows/],
      [linesFor(order, "Deck,1\nTruss,2"), /column "Deck"/],
      [linesFor(order, `Description,Quantity${"\nDeck,1".repeat(1001)}`), /over 1000 writes/],
      [linesFor(order, `Description,Quantity\n${"x".repeat(1_000_000)},1`), /the limit is 1000000/],
      [{ operation_id: "records.update", table: "Description\nMoved" }, /which row.*"record_key"/],
      [{ operation_id: "records.update", table: "Key\nREC-1" }, /would change nothing/]
    ]) {
      expect(await refusal(step)).toMatch(new RegExp(`Step 1: .*${message.source}`, "s"))
    }
  })
})

describe("what a sheet does", () => {
  test("sixty tasks are loaded by name in two calls, and undone", async () => {
    const { apply, ok, plan, sandbox } = await planning()
    const [people, before] = [withOwnNames(sandbox).slice(3, 9), sandbox.rows("records").length]
    const planned = await plan(
      loadOut(
        60,
        people.map(({ full_name }) => full_name)
      )
    )
    expect(await apply(planned)).toMatchObject({ complete: true, applied: 60 })
    expect(sandbox.rows("records").at(-1)).toMatchObject({
      title: "Load-out: Backstage tents",
      scope_node_id: sandbox.rows("scopeNodes").find(({ name }) => name === "Backstage").id,
      owner_party_id: people[5].id,
      phase_code: "BLD",
      due_at: "2027-06-21T22:00:00+00:00"
    })
    await apply(await ok("xos_plan", { undo: planned.plan_id }))
    expect(sandbox.rows("records")).toHaveLength(before)
  })

  test("a key, a number or a name aims an update, and an empty cell leaves its field alone", async () => {
    const { plan, refusal, row } = await planning()
    const [first, second] = [row("records"), row("records", 1)]
    const update = (table) => ({ operation_id: "records.update", table })
    for (const [heading, field] of [
      ["ID", "id"],
      ["Record key", "record_key"],
      ["Title", "title"],
      ["Record", "title"]
    ]) {
      const planned = await plan(update(`${heading}\tDescription\tXYZ\n${first[field]}\t\tz\n${second[field]}\t\t`))
      expect(planned.changes).toMatchObject([{ id: first.id }])
      expect(afters(planned)).toEqual([{ xyz: "Z" }])
      expect(planned.notes).toContain("Step 1: 1 row with nothing to set left alone.")
    }
    expect(afters(await plan(update("Title,Key,State\nRenamed,REC-1,scheduled")))).toEqual([{ title: "Renamed" }])
    const faulty = `Record,XYZ,State\nREC-1,Z,Complete\n${first.id},Y,\nREC-9999,Z,\n${crypto.randomUUID()},Z,\n,Z,`
    expect((await refusal(update(faulty))).split("\n").slice(1)).toEqual([
      expect.stringMatching(/^Line 2, column "State": records.update cannot set record_state, which is "Scheduled"/),
      expect.stringMatching(/^Line 3, column "Record": .* the row that line 2 names/),
      expect.stringMatching(/^Line 4, column "Record": No row of records/),
      expect.stringMatching(/^Line 5, column "Record": No row of records/),
      expect.stringMatching(/^Line 6, column "Record": It is empty/)
    ])
  })

  test("an order and a line's number together aim a price", async () => {
    const { apply, linesOf, plan, row } = await planning()
    const table = "Purchase order,Line #,Unit price\nPO-1001,2,$10\nPO-1002,2,20.5"
    await apply(await plan({ operation_id: "poLines.update", table }))
    expect([0, 1].map((at) => linesOf(row("purchaseOrders", at))[1].unit_price_minor)).toEqual([1000, 2050])
  })

  test("an order's number aims a line however it is shown", async () => {
    const { plan, row } = await planning()
    const table = "PO number\tShipping\n1,001\t5\n1002.0\t5\nPO-1003\t5"
    const { changes } = await plan({ operation_id: "purchaseOrders.update", table })
    expect(changes.map(({ id }) => id)).toEqual([0, 1, 2].map((at) => row("purchaseOrders", at).id))
  })

  test("an action takes its rows and its values from a sheet", async () => {
    const { apply, plan, row } = await planning()
    const table = "Key,New state,Blocker text\nREC-1,active,\nREC-2,Canceled,"
    await apply(await plan({ operation_id: "records.transition", table }))
    expect([0, 1].map((at) => row("records", at).record_state)).toEqual(["Active", "Canceled"])
  })

  test("the lines of an order that the same plan creates are priced in its currency", async () => {
    const { apply, linesOf, plan, row } = await planning()
    const { project_id, vendor_id } = row("purchaseOrders")
    const planned = await plan([
      { operation_id: "purchaseOrders.create", as: "po", body: { project_id, vendor_id, currency_code: "jpy" } },
      {
        operation_id: "poLines.create",
        bind: { purchase_order_id: "po.id" },
        table: "Description\tQty\tUnit price\nLantern\t4\t¥1,500\nLantern\t4\t¥1,500"
      }
    ])
    expect(planned.notes).toContain("Step 2: some lines are the same, and each is a write: (2, 3).")
    const { created } = await apply(planned)
    expect(linesOf({ id: created.po }).map(({ unit_price_minor }) => unit_price_minor)).toEqual([1500, 1500])
  })
})
