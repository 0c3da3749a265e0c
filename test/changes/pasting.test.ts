// What chats, mail and spreadsheets add to a table, or make of its cells.
import { expect, test } from "vitest"
import { afters, NEW_YORK, planning } from "./support.ts"

const HEADER = "Description\tQty\tUnit price"
const into = (order, ...lines) => ({
  operation_id: "poLines.create",
  body: { purchase_order_id: order.id, quantity: 1 },
  table: lines.join("\n")
})

test("a currency that is named in words must be the row's, though they share a sign", async () => {
  const { newOrder, plan, refusal } = await planning()
  for (const [title, own, other] of [
    ["Prices in pesos", "MXN", "USD"],
    ["Precios en pesos chilenos", "CLP", "MXN"],
    ["Precios en pesos netos", "CLP", "USD"],
    ["Prices in Canadian dollars", "CAD", "USD"],
    ["Prices in AU dollars", "AUD", "USD"],
    ["Quote (New Zealand dollars)", "NZD", "USD"],
    ["Prices in US dollars per day", "USD", "CAD"],
    ["Precios en dólares de hoy", "USD", "MXN"]
  ]) {
    const sheet = (code) => into(newOrder(code), title, HEADER, "Deck\t2\t$5")
    expect((await plan(sheet(own))).writes).toBe(1)
    expect(await refusal(sheet(other))).toContain(`and the row is in ${other}`)
  }
  const euros = newOrder("EUR")
  expect(afters(await plan(into(euros, HEADER, "Deck\t2\t7 euros", "Mic\t1\t -   € ")))).toMatchObject([
    { unit_price_minor: 700 },
    { unit_price_minor: 0 }
  ])
  expect(await refusal(into(euros, HEADER, "Deck\t2\t7 dólares"))).toContain("the row is in EUR")
  expect(await refusal(into(euros, HEADER, "Deck\t2\t€1.2k"))).toContain('has "k" beside its digits')
})

test("a line that is no row is refused", async () => {
  const { newOrder, plan, refusal } = await planning()
  const order = newOrder()
  const rows = [HEADER, "Deck\t2\t$5", "Ramp\t3\t$4"]
  for (const [line, why] of [
    ["Total USD\t1\t$22", "totals"],
    ["Audio subtotal\t1\t$99", "totals"],
    ["Let me know if this works", "end of a message"],
    ["Cualquier duda me dices", "end of a message"],
    ["DESCRIPTION\tQTY", "is a header"],
    ["...", "left out"],
    ["~~Mic~~\t1\t$5", "struck through"]
  ])
    expect(await refusal(into(order, ...rows, line))).toMatch(new RegExp(`Line 4: .*${why}`))
  expect(
    await refusal(into(order, "Description\tUnit basis", "Deck\teach", "", "Unit basis\tDescripción", "day\tMic"))
  ).toMatch(/Line 4: It is a header/)
  expect((await plan(into(order, ...rows, "Total station\t1\t$90", "Line\t1\t$2", "Unit"))).writes).toBe(5)
})

test("marks of Markdown come off, and quotation marks among tabs stay", async () => {
  const { newOrder, plan, refusal } = await planning()
  const order = newOrder()
  const descriptions = async (...lines) =>
    afters(await plan(into(order, ...lines))).map(({ description }) => description)
  const cells = ["**A** and **B**", "2\\*4 \\#3", "_Deck_", "Pipe &amp; drape", "2*4*8 x_y_z"]
  expect(await descriptions("|Description|Unit price|", "|-|-|", ...cells.map((cell) => `|${cell}|\\$5|`))).toEqual([
    "A and B",
    "2*4 #3",
    "Deck",
    "Pipe & drape",
    "2*4*8 x_y_z"
  ])
  expect(await descriptions(HEADER, '"A" frame\t1\t$5', '"Deck\n""B"" side"\t1\t$5', '"C" clamp 2"\t1\t$ -')).toEqual([
    '"A" frame',
    'Deck\n"B" side',
    '"C" clamp 2"'
  ])
  expect(await descriptions("```Description", "Deck```")).toEqual(["Deck"])
  expect(await refusal(into(order, "```", "Description   Qty", "Deck          2", "```"))).toContain(
    "set apart by spaces"
  )
})

test("a number with a second meaning is refused", async () => {
  const { newOrder, refusal, row } = await planning()
  const raise = { operation_id: "poLines.update", table: `ID\tUnit price\n${row("poLines").id}\t+5` }
  expect(await refusal(raise)).toContain("the new value or an increase")
  expect(await refusal(into(newOrder(), "Description,Qty,Unit price", "Ramp,3,$40.00", "Bolt,2,500"))).toContain(
    '"2,500" could be one number or two cells'
  )
})

test("an offset that could end a range is taken in a filter, and in a write if it is the zone's", async () => {
  const { invalid, ok, plan, refusal, row } = await planning()
  const { id, starts_at } = row("records")
  expect(Date.parse(starts_at)).toBe(Date.parse("2027-06-14T12:00Z"))
  const listing = (time) => ({ resource: "records", filter: { id, starts_at: `2027-06-14 ${time}` } })
  expect(JSON.stringify(await ok("xos_list", listing("08:00-04:00")))).toContain(starts_at)
  expect(JSON.stringify(await ok("xos_list", listing("08:00-05:00")))).not.toContain(starts_at)
  expect(await invalid("xos_list", listing("9:00-11:00"))).toContain("could be two times")

  const due = (time) => ({ operation_id: "records.update", table: `Key\tDue\nREC-1\t2027-06-17 ${time}` })
  for (const time of ["09:00-04:00", "09:00 h", "9.00am"]) {
    const [{ due_at }] = afters(await plan(due(time), { time_zone: NEW_YORK }))
    expect(Date.parse(due_at)).toBe(Date.parse("2027-06-17T13:00Z"))
  }
  for (const time of ["09:00-05:00", "22:00-02:00"])
    expect(await refusal(due(time), { time_zone: NEW_YORK })).toContain("could be two times")
  expect(await refusal(due("09:00-04:00"))).toContain("could be two times")
})
