// Input that could be read as something else than was meant. Each is read rightly, or refused.
import { describe, expect, test } from "vitest"
import { afters, NEW_YORK, planning } from "./support.ts"

const HEADER = "Description\tQty\tUnit price"
const linesFor = ({ id }, ...lines) => ({
  operation_id: "poLines.create",
  body: { purchase_order_id: id },
  table: lines.join("\n")
})
const onRecords = (...lines) => ({ operation_id: "records.update", table: lines.join("\n") })
const IN_NEW_YORK = { time_zone: NEW_YORK }

describe("money", () => {
  test("a sheet and its review count a currency's decimals as XOS does, by ISO 4217", async () => {
    const { newOrder, plan } = await planning()
    for (const [code, minor, shown] of [
      ["COP", 1_200_000, "12,000.00"],
      ["HUF", 1_200_000, "12,000.00"],
      ["IDR", 1_200_000, "12,000.00"],
      ["IQD", 12_000_000, "12,000.000"],
      ["CLP", 12_000, "12,000"]
    ]) {
      const planned = await plan(linesFor(newOrder(code), HEADER, "Deck\t1\t12000"))
      expect(afters(planned)).toMatchObject([{ unit_price_minor: minor }])
      expect(planned.review.join().match(/unit_price_minor: \D+([\d,.]+\d)/)[1]).toBe(shown)
    }
  })

  test("a number that a comma may have cut in two is refused", async () => {
    const { newOrder, plan, refusal } = await planning()
    const order = newOrder()
    for (const [lines, column, number] of [
      [["Description,Qty,Unit price,Line #", "Mic,1,$5,1", "Deck,2,$1,200"], "Unit price", "$1,200"],
      [["Description,Unit price,Qty", "Mic,$5,1", "Deck,$1,200.50"], "Unit price", "$1,200.50"],
      [["Description,Qty,Unit price,Unit basis", "Mic,1,5,each", "Deck,2,1,200"], "Unit price", "1,200"],
      [["Description,Qty,Unit price", "Mic,1,5", "Deck,1,000"], "Qty", "1,000"],
      [["Description,Qty,Unit price", "Mic,1", "Deck,1,200"], "Qty", "1,200"],
      [["Description,Qty,Unit basis", "Mic,1,each", "Deck,1,200"], "Qty", "1,200"],
      [["Description,Unit price,Qty", "Mic,€5,1", "Deck,€12,50"], "Unit price", "€12,50"]
    ]) {
      expect(await refusal(linesFor(order, ...lines))).toContain(
        `Line 3, column "${column}": "${number}" could be one number or two cells`
      )
    }
    for (const [lines, quantity, unit_price_minor] of [
      [["Description,Qty,Unit price", "Deck,2,500"], 2, 50_000],
      [["Description,Unit price,Qty", "Deck,5,100"], 100, 500],
      [["Description,Unit price,Qty", "Deck,$5, 100"], 100, 500],
      [["Description,Qty,Unit price,Line #", 'Deck,2,"$1,200"'], 2, 120_000],
      [["Description,Qty,Unit price,Line #", "Deck,2,45,101", "Mic,1,5,"], 2, 4500]
    ]) {
      expect(afters(await plan(linesFor(order, ...lines)))[0]).toMatchObject({ quantity, unit_price_minor })
    }
  })

  test("another cell's decimal mark never makes a price a thousand times smaller", async () => {
    const { newOrder, plan, refusal } = await planning()
    for (const [code, quantity, price] of [
      ["USD", "2,5", "$12,000"],
      ["EUR", "2.5", "12.000"],
      ["CLP", "2.5", "12.000"]
    ]) {
      expect(await refusal(linesFor(newOrder(code), HEADER, `Deck\t${quantity}\t${price}`))).toContain(
        "could be 12000 or 12. Write 12000 or 12."
      )
    }
    for (const [code, quantity, minor] of [
      ["EUR", "2,5", 1_200_000],
      ["KWD", "2.5", 12_000]
    ]) {
      const planned = await plan(linesFor(newOrder(code), HEADER, `Deck\t${quantity}\t12.000`))
      expect(afters(planned)).toMatchObject([{ unit_price_minor: minor }])
    }
  })

  test("a currency or a scale in the title holds for the amounts below it", async () => {
    const { newOrder, plan, refusal } = await planning()
    const [dollars, euros] = [newOrder(), newOrder("EUR")]
    for (const title of ["Prices in EUR", "Cotización (precios en euros)", "Currency:\tEUR", "Quote (€)"]) {
      expect(await refusal(linesFor(dollars, title, HEADER, "Deck\t1\t5"))).toContain("the row is in USD")
      expect((await plan(linesFor(euros, title, HEADER, "Deck\t1\t5"))).writes).toBe(1)
    }
    for (const title of ["Amounts in thousands", "Quote ($000)"])
      expect(await refusal(linesFor(dollars, title, HEADER, "Deck\t1\t5"))).toContain("a scale")
    expect((await plan(linesFor(dollars, "Load in all GEL frames", HEADER, "Deck\t1\t5"))).writes).toBe(1)
    expect((await plan(linesFor(euros, `${HEADER}\tCurrency`, "Deck\t1\t5\t€"))).writes).toBe(1)
  })

  test("a query does not carry an amount into another currency unless it says that it converts", async () => {
    const { newOrder, plan, refusal, row, sandbox } = await planning()
    const [yen, { id }] = [newOrder("JPY"), row("poLines")]
    const copy = (order, price) => ({
      operation_id: "poLines.create",
      body: { purchase_order_id: order.id },
      sql: `select description, quantity, ${price} from po_lines where id = '${id}'`
    })
    const told = "reads amounts in USD, and the row is in JPY"
    expect(await refusal(copy(yen, "unit_price_minor"))).toContain(told)
    expect((await plan(copy(newOrder(), "unit_price_minor"))).writes).toBe(1)
    const converted = copy(yen, "round(unit_price_minor * 1.5) as unit_price_minor, 'JPY' as currency")
    expect(afters(await plan(converted))).toMatchObject([{ unit_price_minor: row("poLines").unit_price_minor * 1.5 }])

    const line = sandbox.insert("poLines", { purchase_order_id: yen.id, description: "Deck", quantity: 1 })
    const sql = `select l.id, b.unit_price_minor from po_lines l, budget_lines b
      where l.id = '${line.id}' and b.id = '${row("budgetLines").id}'`
    expect(await refusal({ operation_id: "poLines.update", sql })).toContain(told)
  })
})

describe("lines", () => {
  test("no line is swallowed, dropped or made up", async () => {
    const { newOrder, refusal } = await planning()
    const order = newOrder()
    for (const [lines, message] of [
      [[HEADER, '"Big deck\t1\t5', 'Truss 12"\t2\t6'], /Line 2: .*quotation mark/],
      [[HEADER, "Deck\t1\t5", '"\t2\t6', '"\t3\t7'], /Line 3: .*quotation mark/],
      [["Qty, Description, Unit basis", '1, "Deck, large"'], /Line 2: A space comes before/],
      [["Cable\t2\t$5", HEADER, "Deck\t1\t5"], /Line 1: It looks like a row/],
      ...["TOTAL GENERAL", "Suma", "Total (USD)", "Importe total:"].map((label) => [
        [HEADER, "Deck\t1\t5", `${label}\t1\t6`],
        /Line 3: .*totals/
      ]),
      [[HEADER, "Deck\t1\t9", "Mic\t1\t$1,000.10", "Amp\t1\t0.20", "Audio total\t1\t$1,000.30"], /Line 5: .*totals/]
    ]) {
      expect(await refusal(linesFor(order, ...lines))).toMatch(message)
    }
  })

  test("an email's marks and signature do not become rows or text", async () => {
    const { newOrder, plan, refusal } = await planning()
    const quoted = linesFor(newOrder(), "Ana wrote:", `> ${HEADER}`, "> Deck\t\u200E1\t5", "> Total station\t1\t90")
    expect(afters(await plan(quoted)).map(({ description }) => description)).toEqual(["Deck", "Total station"])
    const venues = (table) => ({ operation_id: "venues.create", table })
    expect(await refusal(venues("Name\tLocality\nPier\tMiami\n\nThanks,\nAna"))).toMatch(
      /Line 4: .*\nLine 5: It stands apart/
    )
    expect((await plan(venues("Name\tLocality\nPier\tMiami\nPark\n\nHall\t"))).writes).toBe(3)
  })

  test("a sign-off or a signature is no row, with one column or with no gap above it", async () => {
    const { plan, refusal } = await planning()
    const venues = (table) => ({ operation_id: "venues.create", table })
    for (const [table, message] of [
      ["Name\nPier\nPark\n\nAna Ruiz\nProduction manager", /Lines 5, 6: It stands apart/],
      ["Name\nPier\n-- \nAna Ruiz", /Line 4: It stands apart/],
      ["Name\nPier\nThanks,\nAna", /Line 3: .*end of a message/],
      ["Nombre\nPier\nUn saludo, Ana", /Line 3: .*end of a message/],
      ["Name,Locality\nPier,Miami\n\nBest regards,", /Line 4: .*end of a message/],
      ["Name\tLocality\nPier\tMiami\nSent from my iPhone", /Line 3: .*end of a message/]
    ]) {
      expect(await refusal(venues(table))).toMatch(message)
    }
    const planned = await plan(venues('Our venues\n\nName\n\nBest Western\nThank you hall\n"Cheers"\n\n'))
    expect(afters(planned).map(({ name }) => name)).toEqual(["Best Western", "Thank you hall", "Cheers"])
    expect((await plan({ operation_id: "records.delete", table: "Key\nREC-1\n\nREC-2" })).writes).toBe(2)
  })

  test("a comma after every line of one column is no part of it, and a lost character is refused", async () => {
    const { plan, refusal } = await planning()
    const venues = (table) => ({ operation_id: "venues.create", table })
    expect(afters(await plan(venues("Name,\nPier 9,\nHall,")))).toEqual([{ name: "Pier 9" }, { name: "Hall" }])
    expect(await refusal(venues("Name\nG\uFFFDell\nP\0ier"))).toMatch(/2 faults.*Line 2.*lost in copying/s)
  })

  test("Spanish headings give the same writes as English ones, and one with two meanings is refused", async () => {
    const { newOrder, plan, refusal } = await planning()
    for (const [operation_id, body, english, spanish, line] of [
      [
        "poLines.create",
        { purchase_order_id: newOrder().id },
        "Description;Qty;Unit price (USD);Line #;Currency",
        "DESCRIPCIÓN;Cantidad;Precio unitario (USD);N.º de línea;Moneda",
        "Tarima;2;1.200,50;7;USD"
      ],
      [
        "records.update",
        {},
        "Key;Title;Start date;End time;Due;Phase",
        "Clave;Título;Fecha de inicio;Hora de fin;Fecha límite;Fase",
        "REC-1;Montaje;17/06/2027 9:00;17/06/2027 11:00;18/06/2027 9:00;Build"
      ],
      [
        "shifts.create",
        {},
        "Project;Start;End;Time zone;Role",
        "Proyecto;Inicio;Fin;Zona horaria;Puesto",
        "HARBOR-27;2027-08-01 9:00;2027-08-01 17:00;Europe/Madrid;Rigger"
      ],
      ["purchaseOrders.update", {}, "PO;Shipping;Tax", "Orden de compra;Envío;Impuestos", "PO-1001;5;7"]
    ]) {
      const under = async (header) =>
        afters(await plan({ operation_id, body, table: `${header}\n${line}` }, IN_NEW_YORK))
      expect(await under(spanish)).toEqual(await under(english))
    }
    expect(await refusal(onRecords("Clave\tResponsable", "REC-1\tAna"))).toContain(
      'column "Responsable": It could be owner_party_id, accountable_party_id.'
    )
    expect(await refusal(onRecords("Clave\tNotas", "REC-1\tAna"))).toContain('column "Notas"')
  })

  test("a Spanish spreadsheet's errors are refused, and its ticks are read", async () => {
    const { plan, refusal } = await planning()
    const errors = ["#¡REF!", "#¡VALOR!", "#N/D", "#¿NOMBRE?", "#¡DIV/0!"].map((cell, at) => `REC-${at + 1}\t${cell}`)
    expect(await refusal(onRecords("Key\tTitle", ...errors))).toContain("5 faults")
    const ticks = ["Sí", "VERDADERO", "x", "FALSO", "No"].map((cell, at) => `${at + 1}\tCheck\t${cell}`)
    const planned = await plan({
      operation_id: "recordChecklistItems.create",
      body: { record_id: "REC-1" },
      table: ["Position\tLabel\tDone", ...ticks].join("\n")
    })
    expect(afters(planned).map(({ done }) => done)).toEqual([true, true, true, false, false])
  })
})

describe("times", () => {
  const due = (...cells) => onRecords("Key\tDue", ...cells.map((cell, at) => `REC-${at + 1}\t${cell}`))

  test("Spanish dates are read, and a range or a wrong weekday is refused", async () => {
    const { plan, refusal } = await planning()
    const same = [
      "16/03/2027 9:00 p. m.",
      "martes, 16 de marzo de 2027 a las 21:00",
      "mar 16 mar 2027 21:00",
      "Mar 16, 2027 9 PM",
      "Tues. 3/16/2027 21:00",
      "2027-03-16T21:00-04:00",
      "2027-03-16 21:00:00-04"
    ]
    const instants = afters(await plan(due(...same), IN_NEW_YORK)).map(({ due_at }) => Date.parse(due_at))
    expect(instants).toEqual(same.map(() => Date.parse("2027-03-17T01:00Z")))
    for (const [cell, message] of [
      ["17/06/2027 9:00-11:00", "two times"],
      ["Jun 17, 2027 9am-11", "two times"],
      ["Fri, Jun 17, 2027 9:00", '2027-06-17 does not fall on "Fri"']
    ]) {
      expect(await refusal(due(cell), IN_NEW_YORK)).toContain(message)
    }
  })

  test("a zone that the sheet or the body names is not passed over", async () => {
    const { plan, refusal } = await planning()
    const shifts = (body, table, more = {}) => ({
      operation_id: "shifts.create",
      body: { project_id: "HARBOR-27", ...body },
      table,
      ...more
    })
    const [inLisbon, table] = [{ time_zone: "Europe/Lisbon" }, "Start\tEnd\n2027-07-14 9:00\t2027-07-14 17:00"]
    expect(afters(await plan(shifts(inLisbon, table), IN_NEW_YORK))[0].starts_at).toBe("2027-07-14T08:00:00Z")
    expect(afters(await plan(shifts(inLisbon, table, IN_NEW_YORK)))[0].starts_at).toBe("2027-07-14T13:00:00Z")
    const halfInBody = shifts({ starts_at: "2027-07-14 9:00" }, "Time zone\tEnd\nEurope/Lisbon\t2027-07-14 17:00")
    expect(await refusal(halfInBody, IN_NEW_YORK)).toContain("starts_at in body is a local time")

    const zoned = onRecords("Key\tDue\tTime zone", "REC-1\t2027-07-14 9:00\tEurope/Lisbon")
    expect(afters(await plan(zoned, IN_NEW_YORK))).toEqual([{ due_at: "2027-07-14T08:00:00Z" }])
    const titled = onRecords("All times Pacific", "Key\tDue", "REC-1\t2027-07-14 9:00")
    expect(await refusal(titled, IN_NEW_YORK)).toContain("this step's time_zone")
    expect(afters(await plan({ ...titled, time_zone: "America/Los_Angeles" }))).toEqual([
      { due_at: "2027-07-14T16:00:00Z" }
    ])
  })

  test("a range in a body is refused, and a time with an offset is not", async () => {
    const { plan, refusal } = await planning()
    const update = (time) => ({ operation_id: "records.update", id: "REC-1", body: { due_at: `2027-06-17${time}` } })
    for (const time of [" 9:00-11:00", " 09:00 -04:00", " 9:00am-10", "T9:00-10:00", "T09:00-11:00", "T09:00:00-13:00"])
      expect(await refusal(update(time))).toContain("could be two times")
    for (const time of ["T09:00-04:00", " 09:00:00-04", "T02:00:00-11:00", " 15:00+02:00"])
      expect(Date.parse(afters(await plan(update(time)))[0].due_at)).toBe(Date.parse("2027-06-17T13:00Z"))
  })

  test("the server's zone is never taken for that of a row which keeps another", async () => {
    const { invalid, ok, plan, refusal, row, sandbox, writes } = await planning({}, ["--time-zone", NEW_YORK])
    const { id, project_id } = sandbox.update("shifts", row("shifts").id, { time_zone: "Europe/Lisbon" })
    const { etag } = await ok("xos_get", { resource: "shifts", id })
    const body = { starts_at: "2027-06-14 6:00" }
    const sheet = (key) => ({ operation_id: "shifts.update", table: `ID\tStart\n${key}\t${body.starts_at}` })
    const created = { ...body, project_id, ends_at: "2027-06-15T00:00Z", time_zone: "Europe/Lisbon" }
    for (const told of [
      await refusal(sheet(id)),
      await refusal({ operation_id: "shifts.update", id, body }),
      await refusal({ operation_id: "shifts.update", table: `ID\n${id}`, body }),
      await invalid("xos_update", { resource: "shifts", id, body, if_match: etag }),
      await invalid("xos_create", { resource: "shifts", body: created })
    ]) {
      expect(told).toContain("could be in the row's zone, Europe/Lisbon, or in America/New_York")
    }
    expect(writes()).toEqual([])

    expect(afters(await plan(sheet(row("shifts", 1).id)))).toEqual([{ starts_at: "2027-06-14T10:00:00Z" }])
    expect(afters(await plan(sheet(id), { time_zone: "Europe/Lisbon" }))).toEqual([
      { starts_at: "2027-06-14T05:00:00Z" }
    ])
    const asked = await plan(sheet(id), IN_NEW_YORK)
    expect(afters(asked)).toEqual([{ starts_at: "2027-06-14T10:00:00Z" }])
    expect(asked.notes.join()).toContain("whose own zone is Europe/Lisbon")

    // Lisbon's clocks go back on 31 October, and New York's a week later.
    const moved = (by) => ({ operation_id: "shifts.update", id, shift: { fields: "starts_at,ends_at", by } })
    expect(await refusal(moved("P20W"))).toContain("whose clocks change on other days")
    expect((await plan(moved("P1W"))).writes).toBe(1)
  })

  test("history takes no day without a zone", async () => {
    const { invalid, ok } = await planning()
    await ok("xos_create", { resource: "venues", body: { name: "Pier" } })
    expect(await invalid("xos_history", { since: "yesterday" })).toContain("needs a time zone")
    expect(await ok("xos_history", { since: "yesterday", ...IN_NEW_YORK })).toMatchObject({
      changes: [{}],
      ...IN_NEW_YORK
    })
    expect(await ok("xos_history", { since: "2020-01-01T00:00Z" })).toEqual({ changes: [expect.anything()] })
  })

  test("a query may move a day by an interval", async () => {
    const { plan } = await planning()
    const sql = `select id, date '2027-06-07' + interval '7 days' as delivery_due_on
      from purchase_orders where po_number = 1001`
    expect(afters(await plan({ operation_id: "purchaseOrders.update", sql }, IN_NEW_YORK))).toEqual([
      { delivery_due_on: "2027-06-14" }
    ])
  })
})
