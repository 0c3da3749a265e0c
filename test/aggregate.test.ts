import { FastCheck as fc } from "effect"
import { expect, test } from "vitest"
import { movableClock } from "./support/clock.ts"
import { UNLIMITED } from "./support/connect.ts"
import { isApi, served, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"
import { until } from "./support/raw.ts"

const SPEND = "sum(quantity*unit_price_minor)"
const MONEY = [SPEND, "avg(unit_price_minor)", "min(unit_price_minor)", "max(unit_price_minor)"]

test("totals agree with a plain count over the same rows", async () => {
  const { sandbox } = await world({ rateLimit: UNLIMITED })
  const { close, ok } = await inProcess(sandbox)
  const orders = sandbox.rows("purchaseOrders")
  const line = fc.record({
    order: fc.constantFrom(...orders),
    thousandths: fc.constantFrom(1, 100, 200, 500, 1005, 1500, -2500, 3000),
    price: fc.option(fc.integer({ min: -1000, max: 100_001 })),
    kind: fc.constantFrom("Purchase", "Rental")
  })
  const GROUPS = {
    acquisition_kind: ({ kind }) => kind,
    "purchase_order_id.vendor_id": ({ order }) => order.vendor_id,
    "purchase_order_id.project_id.name": ({ order }) =>
      sandbox.rows("projects").find(({ id }) => id === order.project_id).name
  }
  const FILTERS = [
    [undefined, () => true],
    [{ quantity: { gt: 1 } }, ({ thousandths }) => thousandths > 1000],
    [
      { "purchase_order_id.po_state": ["Sent", "Closed"], acquisition_kind: "Rental" },
      ({ kind, order }) => kind === "Rental" && ["Sent", "Closed"].includes(order.po_state)
    ],
    [
      { "purchase_order_id.project_id.project_key": "HARBOR-27" },
      ({ order }) => order.project_id === orders[0].project_id
    ],
    [{ "purchase_order_id.id": [orders[0].id, orders[1].id] }, ({ order }) => orders.indexOf(order) < 2]
  ]
  await fc.assert(
    fc.asyncProperty(
      fc.array(line, { maxLength: 260, size: "max" }),
      fc.subarray(Object.keys(GROUPS), { minLength: 1 }),
      fc.constantFrom(...FILTERS),
      async (lines, by, [filter, matches]) => {
        sandbox.clear("poLines")
        for (const [index, { kind, order, price, thousandths }] of lines.entries()) {
          sandbox.insert("poLines", {
            purchase_order_id: order.id,
            line_number: index + 1,
            description: "x",
            quantity: thousandths / 1000,
            unit_price_minor: price,
            acquisition_kind: kind
          })
        }
        const keyOf = (one) =>
          JSON.stringify({
            ...Object.fromEntries(by.map((label) => [label, GROUPS[label](one)])),
            currency: one.order.currency_code
          })
        const kept = lines.filter(matches)
        const expected = [...new Set(kept.map(keyOf))].map((key) => {
          const own = kept.filter((one) => keyOf(one) === key)
          const priced = own.filter(({ price }) => price !== null)
          const total = (values) => values.reduce((sum, value) => sum + value, 0)
          const over = (compute) => (priced.length > 0 ? compute(priced.map(({ price }) => price)) : null)
          const rounded = priced.map(
            ({ price, thousandths }) =>
              Math.sign(price * thousandths) * Math.floor((Math.abs(price * thousandths) + 500) / 1000)
          )
          return {
            ...JSON.parse(key),
            count: own.length,
            [SPEND]: over(() => total(rounded)),
            "sum(quantity)": total(own.map(({ thousandths }) => thousandths)) / 1000,
            "avg(unit_price_minor)": over((prices) => total(prices) / prices.length),
            "min(unit_price_minor)": over((prices) => Math.min(...prices)),
            "max(unit_price_minor)": over((prices) => Math.max(...prices)),
            ...(priced.length < own.length && {
              nulls: Object.fromEntries(MONEY.map((label) => [label, own.length - priced.length]))
            }),
            unpriced: own.length - priced.length,
            masked: 0
          }
        })
        const metrics = ["count", "sum(quantity)", ...MONEY]
        const result = await ok("xos_aggregate", { resource: "poLines", filter, group_by: by, metrics, limit: 1000 })
        expect(result).toMatchObject({ complete: true, group_count: expected.length })
        expect(result.groups).toEqual(expect.arrayContaining(expected))
        expect(result.groups.map(({ count }) => count)).toEqual(
          expected.map(({ count }) => count).sort((a, b) => b - a)
        )
      }
    ),
    { seed: 5, numRuns: 60 }
  )
  await close()
})

test("masked and null values are counted, never added, and a sum of nothing is null", async () => {
  const { ok, sandbox } = await served()
  const rates = sandbox.rows("payRates").filter(({ role_code }) => role_code === "PRODUCER")
  expect(
    (
      await ok("xos_aggregate", {
        resource: "payRates",
        filter: { role_code: "PRODUCER" },
        metrics: ["sum(rate_minor)"]
      })
    ).groups
  ).toEqual([{ currency: "USD", "sum(rate_minor)": null, unpriced: 0, masked: rates.length }])
  expect(
    await ok("xos_aggregate", { resource: "records", filter: { title: "None" }, metrics: "count, sum(progress_pct)" })
  ).toEqual({
    groups: [{ count: 0, "sum(progress_pct)": null, masked: 0 }],
    group_count: 1,
    scanned: 0,
    complete: true,
    notes: ['No row was found with "None" in title.']
  })
})

test("a sum too large for a JSON number is exact text, and money of unknown currency is not added", async () => {
  const { ok, row, sandbox } = await served()
  sandbox.clear("poLines")
  for (const purchase_order_id of [...Array(3).fill(row("purchaseOrders").id), crypto.randomUUID()]) {
    sandbox.insert("poLines", { purchase_order_id, quantity: 1, unit_price_minor: Number.MAX_SAFE_INTEGER })
  }
  expect(await ok("xos_aggregate", { resource: "poLines", metrics: [SPEND] })).toMatchObject({
    groups: [
      { currency: "USD", [SPEND]: "27021597764222973" },
      { currency: null, [SPEND]: null, unpriced: 1 }
    ],
    unresolved: 1
  })
})

test("rows left out because their reference cannot be seen are counted, and those that fail the filter are not", async () => {
  const { ok, sandbox } = await served()
  sandbox.insert("poLines", { purchase_order_id: crypto.randomUUID() })
  expect(
    await ok("xos_aggregate", { resource: "poLines", filter: { "purchase_order_id.po_state": "Sent" } })
  ).toMatchObject({ unresolved: 1 })
})

test("a row counts under each item of a list that is grouped by, and once if a list is only filtered through", async () => {
  const { ok, sandbox } = await served()
  const [a, b] = sandbox.rows("memberships")
  sandbox.clear("records")
  for (const assignee_membership_ids of [[a.id, b.id], [a.id], []])
    sandbox.insert("records", { assignee_membership_ids })
  const path = "assignee_membership_ids.person_id"
  const { groups, note } = await ok("xos_aggregate", { resource: "records", group_by: path })
  expect(groups.map(Object.values)).toEqual([
    [a.person_id, 2],
    [b.person_id, 1],
    [null, 1]
  ])
  expect(note).toContain("overlap")
  expect(
    (await ok("xos_aggregate", { resource: "records", filter: { [path]: [a.person_id, b.person_id] } })).groups
  ).toEqual([{ count: 2 }])
})

test("hours by day follow the time zone, across a clock change", async () => {
  const { ok, sandbox } = await served()
  sandbox.clear("timeEntries")
  for (const [clock_in, clock_out] of [
    ["2027-03-14T03:30:00Z", "2027-03-14T09:00:00Z"],
    ["2027-03-15T04:30:00Z", "2027-03-15T04:45:00Z"],
    ["2027-03-15T12:00:00Z", null]
  ]) {
    sandbox.insert("timeEntries", { clock_in, clock_out })
  }
  const hours = "hours(clock_in, clock_out)"
  const totals = async (more) =>
    (await ok("xos_aggregate", { resource: "timeEntries", metrics: [hours], ...more })).groups.map(Object.values)
  const open = { [hours]: 1 }
  expect(await totals({ group_by: "day(clock_in)", time_zone: "America/New_York" })).toEqual([
    ["2027-03-13", 5.5, 0],
    ["2027-03-15", 0.25, open, 0]
  ])
  expect(await totals({ group_by: "day(clock_in)", sort: hours, time_zone: "UTC" })).toEqual([
    ["2027-03-15", 0.25, open, 0],
    ["2027-03-14", 5.5, 0]
  ])
  expect(await totals({ group_by: "month(clock_in)", time_zone: "UTC" })).toEqual([["2027-03", 5.75, open, 0]])
})

test("what cannot be totalled is -32602 with the forms that work", async () => {
  const { invalid, sent } = await served()
  for (const [args, message] of [
    [{ metrics: ["median(quantity)"] }, /sum\(f\*g\)/],
    [{ metrics: ["sum(quantty)"] }, /Nearest: quantity.*sum\(f\*g\)/],
    [{ metrics: ["sum(description)"] }, /kind text.*quantity.*sum\(f\*g\)/],
    [{ metrics: ["sum(unit_price_minor*unit_price_minor)"] }, /money by money/],
    [{ metrics: ["sum(purchase_order_id.tax_minor)"] }, /once for each row that refers to it/],
    [{ group_by: "week(created_at)" }, /day\(f\) and month\(f\)/],
    [{ group_by: "day(quantity)" }, /needs a date/],
    [{ sort: "quantity" }, /Unknown sort key/],
    [{ time_zone: "Miami" }, /IANA/],
    [{ resource: "records", group_by: "parent_record_id.assignee_membership_ids.person_id" }, /several references/]
  ]) {
    expect(await invalid("xos_aggregate", { resource: "poLines", ...args })).toMatch(message)
  }
  expect(sent()).toEqual([])
})

test("money with no currency on the row or a required parent is refused", async () => {
  const { invalid, sandbox } = await served()
  delete sandbox.document.components.schemas.PurchaseOrder.properties.currency_code
  sandbox.setDocument(sandbox.document)
  expect(await invalid("xos_aggregate", { resource: "poLines", metrics: [SPEND] })).toContain(
    "never added across currencies"
  )
})

test("a scan reports progress and can be cancelled", async () => {
  const { call, inject, sandbox, sent } = await served([], { rows: { records: 1000 } })
  inject(isApi, undefined, undefined, { kind: "stall", ms: 20_000, when: "before" })
  const [cancel, progress] = [new AbortController(), []]
  const calling = call(
    "xos_aggregate",
    { resource: "records" },
    { signal: cancel.signal, onprogress: (step) => progress.push(step.progress) }
  )
  await until(() => sent().length === 3 && progress.length === 2)
  cancel.abort()
  await calling
  await until(() => sandbox.stats.aborted === 1)
  expect([progress, sent().length]).toEqual([[200, 400], 3])
})

test("a scan that runs out of time or rate limit gives partial_groups, never groups", async () => {
  const { sandbox } = await world({ rows: { records: 1000 }, rateLimit: { limit: 5, windowSeconds: 600 } })
  const clock = movableClock()
  const { close, ok } = await inProcess(sandbox, {}, { around: clock.layer })
  const partial = (count) => ({
    partial_groups: [{ count }],
    group_count: 1,
    scanned: count,
    complete: false,
    detail: expect.any(String)
  })
  sandbox.setFaults((request) => void (isApi(request) && clock.jump("20 seconds")))
  expect(await ok("xos_aggregate", { resource: "records" })).toEqual(partial(599))
  sandbox.setFaults(undefined)
  expect(await ok("xos_aggregate", { resource: "records" })).toEqual(partial(400))
  await close()
})
