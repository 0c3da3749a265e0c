import { describe, expect, test } from "vitest"
import { asking, IN_NEW_YORK } from "./support.ts"

const total = (values) => values.reduce((sum, value) => sum + (value ?? 0), 0)

describe("currency", () => {
  test("money of several currencies is refused until the query minds them", async () => {
    const { refused } = await asking()
    for (const sql of [
      "select sum(unit_price_minor) from po_lines",
      "select sum(tax_minor) as currency from purchase_orders -- currency_code",
      "select po_number from purchase_orders order by tax_minor desc limit 1",
      "select count(*) from purchase_orders where tax_minor < 4200",
      "with lines as (select * from po_lines) select max(unit_price_minor) from lines",
      "select sum(total_minor) from invoices",
      "select sum((total->>'total_minor')::numeric) as total from invoices",
      `select (select sum(tax_minor) from purchase_orders o join projects p on p.id = o.project_id where project_key = 'HARBOR-27')
        + (select budget_envelope_minor from projects where project_key = 'LANTERN-27')`
    ]) {
      expect(await refused(sql), sql).toContain("several currencies (EUR, USD)")
    }
  })

  test("naming a currency does not let a total add two together", async () => {
    const { refused } = await asking()
    const perOrder = `select o.id, o.project_id, o.currency, sum(l.quantity * l.unit_price_minor) total
      from purchase_orders o join po_lines l on l.purchase_order_id = o.id group by 1, 2, 3`
    for (const sql of [
      "select sum(total_minor), max(currency) from invoices",
      "select avg(total_minor) from invoices where currency in ('USD', 'EUR')",
      "select direction, sum(total_minor), min(currency) from invoices group by 1",
      "select date_trunc('year', issued_on), sum(total_minor), min(currency) from invoices group by 1",
      "select currency, sum(total_minor) from invoices group by rollup (1)",
      "select currency, sum(total_minor) over (order by issued_on) from invoices",
      "select sum(total_minor) over (partition by currency), sum(total_minor) over () from invoices",
      "select currency, sum(sum(total_minor)) over () from invoices group by 1",
      "select json_build_object('all', sum((total->>'total_minor')::numeric)) from invoices",
      "with x as (select id, currency, total_minor from invoices) select sum(total_minor) from x",
      "with x as (select * from invoices) select max(total_minor) from x -- in any currency",
      `select sum(unit_price_minor) from po_lines l join purchase_orders o on o.id = l.purchase_order_id
        where o.currency_code <> 'GBP'`,
      `with t as (${perOrder}) select sum(total) from t`,
      `with t as (${perOrder}) select currency, sum(total) from t group by 1 union all select 'all', sum(total) from t`,
      `with t as (${perOrder}) select currency, total / (select sum(total) from t) from t`
    ]) {
      expect(await refused(sql), sql).toContain("several currencies (EUR, USD)")
    }
  })

  test("nor does an equality on some currency, nor do extremes, orders and comparisons go free", async () => {
    const { refused } = await asking()
    const both = "currency in ('USD', 'EUR')"
    for (const sql of [
      "select max(total_minor), max(currency) from invoices",
      `select min(total_minor) from invoices where ${both}`,
      `select percentile_cont(0.5) within group (order by total_minor) from invoices where ${both}`,
      "select currency, max(total_minor) over () from invoices",
      "select sum(total_minor) || ' ' || max(currency) from invoices",
      `select invoice_number from invoices where ${both} order by total_minor desc limit 1`,
      `select invoice_number, rank() over (order by total_minor) from invoices where ${both}`,
      `select count(*) from invoices where ${both} and total_minor > 999999999`,
      `select count(*) filter (where total_minor between 1 and 5000) from invoices where ${both}`,
      `select purchase_order_id from po_lines where ${both} group by 1 having sum(unit_price_minor) > 5000`,
      "select sum(tax_minor) from purchase_orders o join projects p on p.id = o.project_id where o.currency = p.currency",
      "select sum(tax_minor), (select count(*) from invoices where currency = 'USD') from purchase_orders",
      "select sum(tax_minor) from purchase_orders o left join projects p on p.id = o.project_id and p.currency = 'USD'",
      "select sum(total_minor) from invoices where currency = 'USD' union all select sum(tax_minor) from purchase_orders",
      `select sum(x) from (select total_minor x from invoices where currency = 'USD'
        union all select tax_minor from purchase_orders where currency = 'EUR') u`,
      `with i as (select * from invoices)
        select (select sum(total_minor) from i where currency = 'USD'), (select sum(total_minor) from i)`
    ]) {
      expect(await refused(sql).catch((error) => `${error}`), sql).toContain("several currencies (EUR, USD)")
    }
  })

  test("an order or a comparison across currencies that are shown is answered, and told of", async () => {
    const { notes } = await asking()
    for (const sql of [
      "select currency, total_minor from invoices order by 2 desc limit 1",
      "select total from invoices order by total_minor",
      "select currency, tax_minor from purchase_orders order by 2 desc nulls last limit 1",
      "select currency, count(*) from purchase_orders where tax_minor > 999999999 group by 1",
      "select currency, purchase_order_id, sum(unit_price_minor) from po_lines group by 1, 2 order by 3 desc"
    ]) {
      expect(await notes(sql), sql).toContain("compared as bare numbers")
    }
    for (const sql of [
      "select currency, total_minor from invoices order by 1, 2",
      "select currency, rank() over (partition by currency order by total_minor) from invoices",
      "select currency, unit_price_minor from po_lines order by purchase_order_id, unit_price_minor",
      "select total_minor from invoices where currency = 'USD' and total_minor > 100 order by 1",
      "select l.id from po_lines l join purchase_orders o on o.id = l.purchase_order_id where o.currency = 'EUR' and unit_price_minor > 9",
      "select currency, tax_minor from purchase_orders where tax_minor > 0 and paid_minor < invoiced_minor",
      "select currency from purchase_orders order by paid_minor / nullif(invoiced_minor, 0)",
      "select id from invoices where (currency = 'USD' and total_minor > 9) or (currency = 'EUR' and total_minor > 8)",
      "select currency, sum(case when tax_minor > 0 then 1 end) over () from purchase_orders"
    ]) {
      expect(await notes(sql), sql).not.toContain("bare numbers")
    }
  })

  test("a total that keeps currencies apart in any way is answered", async () => {
    const { rows } = await asking()
    const perOrder = "select purchase_order_id id, sum(unit_price_minor) total from po_lines group by 1"
    const lines = "po_lines l join purchase_orders o on o.id = l.purchase_order_id"
    for (const sql of [
      `select o.currency, total from purchase_orders o join (${perOrder}) t using (id)`,
      `select o.currency, sum(total) from purchase_orders o join (${perOrder}) t using (id) group by 1`,
      `select sum(total) from purchase_orders o join (${perOrder}) t using (id) where o.currency = 'EUR'`,
      `with t as materialized (${perOrder}) select currency c, sum(total) from purchase_orders join t using (id) group by 1`,
      `select p.name, max(o.currency), sum(unit_price_minor) from ${lines} join projects p on p.id = o.project_id group by 1`,
      `select o.currency, sum(unit_price_minor), rank() over (order by count(*)) from ${lines} group by 1`,
      `select o.currency, sum(unit_price_minor) * 2, sum(count(*)) over () from ${lines} group by 1`,
      `select o.currency, sum(unit_price_minor) / sum(count(*)) over () from ${lines} group by 1`,
      `select o.currency, o.po_state, sum(unit_price_minor) from ${lines} group by 1, rollup (2)`,
      "select currency, (select sum(unit_price_minor) from po_lines where purchase_order_id = o.id) from purchase_orders o",
      `select currency, total from purchase_orders o,
        lateral (select sum(unit_price_minor) total from po_lines where purchase_order_id = o.id) t`,
      `with l as materialized (select * from po_lines)
        select currency, (select sum(unit_price_minor) from l where purchase_order_id = o.id) from purchase_orders o`,
      "select sum(total_minor) over (partition by currency order by issued_on) from invoices",
      "select currency, sum(total_minor) over (partition by currency), sum(1) over () from invoices",
      "select currency, sum(unit_price_minor) over (partition by purchase_order_id) from po_lines",
      "select sum(total_minor) filter (where currency = 'USD') from invoices",
      "select sum(total_minor * case currency when 'EUR' then 1.1 else 1 end) from invoices",
      "select sum(total_minor * rate) from invoices join (values ('EUR', 1.1), ('USD', 1)) fx (code, rate) on code = currency",
      "select total->>'currency', sum((total->>'total_minor')::numeric) from invoices group by 1",
      "select sum(total_minor) from invoices where currency <> 'EUR'",
      `with t as materialized (${perOrder}) select sum(total) from purchase_orders join t using (id) where currency = 'EUR'`,
      "with i as materialized (select * from invoices) select max(total_minor) from i where currency = 'EUR'",
      "select sum(total_minor) from invoices where currency = (select currency from projects order by name limit 1)",
      `with fx (code, rate) as (select 'EUR', 1.1 union all select 'USD', 1)
        select sum(total_minor * rate) from invoices join fx on code = currency`,
      `select sum(total_minor * (select rate from (values ('EUR', 1.1), ('USD', 1)) fx (code, rate) where code = currency))
        from invoices`,
      "select p.name, sum(unit_price_minor) from projects p join po_lines l on l.currency = p.currency group by 1",
      "select max(currency), sum(case when unit_price_minor is null then 1 else 0 end) from po_lines"
    ]) {
      expect((await rows(sql).catch((error) => expect.fail(`${sql}: ${error}`))).length, sql).toBeGreaterThan(0)
    }
  })

  test("whether an amount is there can be asked with no currency", async () => {
    const { refused, rows, sandbox } = await asking()
    const lines = sandbox.rows("poLines")
    const unpriced = lines.filter((line) => line.unit_price_minor === null).length
    expect(await rows("select count(*) from po_lines l where l.unit_price_minor is null")).toEqual([[unpriced]])
    expect(await rows("select count(unit_price_minor) from po_lines")).toEqual([[lines.length - unpriced]])
    expect(await refused("select max(unit_price_minor) from po_lines where unit_price_minor is not null")).toContain(
      "EUR"
    )
  })

  test("a line has its order's currency", async () => {
    const { rows, sandbox } = await asking()
    const inCurrency = (currency) => {
      const orders = sandbox.rows("purchaseOrders").filter(({ currency_code }) => currency_code === currency)
      const lines = sandbox.rows("poLines").filter((line) => orders.some(({ id }) => id === line.purchase_order_id))
      return [currency, total(lines.map((line) => line.unit_price_minor))]
    }
    const sums = "select currency, sum(unit_price_minor) from po_lines"
    expect(await rows(`${sums} group by 1 order by 1`)).toEqual([inCurrency("EUR"), inCurrency("USD")])
    expect(await rows(`${sums} where currency = 'EUR' group by 1`)).toEqual([inCurrency("EUR")])
    // Only the rows that can reach the answer count, although the small tables are read whole.
    const ofLisbon = `select sum(unit_price_minor) from po_lines l join purchase_orders o on o.id = l.purchase_order_id
      join projects p on p.id = o.project_id where p.name ~ 'Lisbon'`
    expect(await rows(ofLisbon)).toEqual([[inCurrency("EUR")[1]]])
    expect(await rows("select * from po_lines limit 1")).toHaveLength(1)
  })

  test("an invoice's total is a column", async () => {
    const { ok, rows } = await asking()
    const { data } = await ok("xos_list", { resource: "invoices", limit: 200 })
    const inDollars = data.filter(({ currency_code }) => currency_code === "USD").map((row) => row.total.total_minor)
    expect(await rows("select sum(total_minor) from invoices where currency = 'USD'")).toEqual([[total(inDollars)]])
  })
})

test("a masked value is never taken for null", async () => {
  const { refused, rows, sandbox } = await asking()
  for (const sql of [
    "select avg(rate_minor) from pay_rates",
    "select count(*) from pay_rates where rate_minor is null",
    "select id from pay_rates where rate_minor > 999999 and currency = 'USD'",
    "with rates as (select * from pay_rates) select max(rate_minor) from rates"
  ]) {
    expect(await refused(sql), sql).toContain("rate_minor_masked")
  }
  const [[masked, seen]] = await rows(
    "select count(*) filter (where rate_minor_masked), count(rate_minor) from pay_rates"
  )
  const priced = sandbox.rows("payRates").filter(({ rate_minor }) => rate_minor !== null)
  expect([masked > 0, masked + seen]).toEqual([true, priced.length])
  expect(await rows("select count(*) from pay_rates")).toEqual([[sandbox.rows("payRates").length]])
})

describe("the zone", () => {
  const onThe17th = "select count(*) from shifts where starts_at::date = '2027-06-17'"

  test("with none known, a query whose answer depends on one is refused", async () => {
    const { refused } = await asking()
    for (const sql of [
      onThe17th,
      "select count(*) from shifts where starts_at >= '2027-06-17'",
      "select count(*) from shifts where starts_at < current_date",
      "select starts_at::date, count(*) from shifts group by 1",
      "select extract(hour from starts_at) from shifts",
      "select to_char(starts_at, 'HH24:MI') from shifts",
      "select count(*) from shifts where left(starts_at::text, 13) = '2027-06-17 12'",
      "select starts_at + interval '200 days' from shifts",
      "select current_date",
      "select 'today'::date"
    ]) {
      expect(await refused(sql), sql).toMatch(/time_zone.*Europe\/Lisbon|Europe\/Lisbon.*time_zone/s)
    }
  })

  test("with none known, any other is answered, in UTC", async () => {
    const { ask } = await asking()
    const cases = {
      "select min(starts_at) from shifts": "2027-06-14T12:00:00Z",
      "select min(starts_at + interval '1 day') from shifts": "2027-06-15T12:00:00Z",
      "select count(*) from shifts where starts_at >= '2027-06-17T04:00:00Z'": 16,
      "select count(*) from shifts where (starts_at at time zone 'America/New_York')::date = '2027-06-17'": 16,
      "select count(*) from shifts where (starts_at at time zone time_zone)::date = '2027-06-17'": 16,
      "select count(*) from shifts where starts_at > now() - interval '100 years'": 64,
      "select max(extract(epoch from ends_at) - extract(epoch from starts_at)) / 3600 from shifts": 8,
      "select min(date_trunc('month', starts_on)) from projects": "2027-06-01"
    }
    for (const [sql, value] of Object.entries(cases)) {
      const { rows, time_zone } = await ask(sql)
      expect([rows, time_zone], sql).toEqual([[[value]], undefined])
    }
  })

  test("it is the call's, else the server's, else the one that the projects share", async () => {
    const { ask, refused, sandbox, start } = await asking(IN_NEW_YORK)
    const first = "select min(starts_at) from shifts"
    expect(await ask(onThe17th)).toMatchObject({ rows: [[16]], time_zone: "America/New_York" })
    expect(await ask(first, { time_zone: "Australia/Darwin" })).toMatchObject({
      rows: [["2027-06-14T21:30:00+09:30"]],
      time_zone: "Australia/Darwin"
    })
    expect(await ask("select count(*) from shifts")).not.toHaveProperty("time_zone")
    expect(await refused(first, { time_zone: "Mars/Olympus" })).toContain("Mars/Olympus")

    for (const { id } of sandbox.rows("projects")) sandbox.update("projects", id, { time_zone: "Asia/Tokyo" })
    const sql = "select min(starts_at) from shifts where starts_at >= '2027-06-15'"
    expect(await (await start()).ok("xos_query", { sql })).toMatchObject({
      rows: [["2027-06-15T01:00:00+09:00"]],
      time_zone: "Asia/Tokyo"
    })
  })

  test("a day that the clocks lengthen keeps all its hours", async () => {
    const { row, rows, sandbox } = await asking()
    for (const starts_at of [
      "2027-11-07T03:59:59Z",
      "2027-11-07T04:00:00Z",
      "2027-11-08T04:59:59Z",
      "2027-11-08T05:00:00Z"
    ]) {
      sandbox.insert("shifts", {
        project_id: row("projects").id,
        starts_at,
        ends_at: "2027-11-09T00:00:00Z",
        time_zone: "UTC"
      })
    }
    const sql = "select count(*) from shifts where starts_at::date = '2027-11-07'"
    // Havana's midnight comes twice.
    for (const time_zone of ["America/New_York", "America/Havana"])
      expect(await rows(sql, { time_zone })).toEqual([[2]])
  })
})

test("an offset that PostgreSQL would reverse is refused", async () => {
  const { refused, rows } = await asking()
  const noonIn = (zone) => `select timestamptz '2027-06-17 12:00Z' at time zone ${zone}`
  for (const zone of ["'-05:00'", "'UTC+2'", "'gmt-10'"]) expect(await refused(noonIn(zone))).toContain("sign reversed")
  expect(await rows(noonIn("interval '-05:00'"))).toEqual([["2027-06-17T07:00:00"]])
  expect(await rows(noonIn("'+00:00'"))).toEqual([["2027-06-17T12:00:00"]])
})

test("a test that XOS would make otherwise than PostgreSQL is not sent", async () => {
  const { row, rows, sandbox } = await asking()
  sandbox.update("records", row("records").id, { title: "Hauptstraße" })
  const count = async (test) => (await rows(`select count(*) from records where ${test}`))[0][0]
  expect(await count("upper(title) like '%STRASSE%'")).toBe(1)
  expect(await count("description <> all(array[]::text[])")).toBe(sandbox.rows("records").length)
})

test("a habit from another database is answered with PostgreSQL's way", async () => {
  const { refused } = await asking()
  const cases = {
    "select string_agg(po_number, ', ') from purchase_orders": "::text",
    "select id from purchase_orders where po_number = 'PO-1001'": "write 1001",
    "select issued_on + (due_on - issued_on) / 2 from invoices": "::int",
    "show tables": "xos_list_resources",
    "select datediff('day', starts_at, ends_at) from shifts": "interval",
    "select strftime('%Y', starts_at) from shifts": "to_char"
  }
  for (const [sql, advice] of Object.entries(cases)) expect(await refused(sql), sql).toContain(advice)
})

test("a time is not compared with a day that could mean its first moment or all of it", async () => {
  const { refused, rows } = await asking(IN_NEW_YORK)
  const where = (test) => `select count(*) from shifts s join projects p on p.id = s.project_id where ${test}`
  for (const sql of [
    ...[
      "starts_at between '2027-06-14' and '2027-06-17'",
      "starts_at = '2027-06-17'",
      "starts_at > '2027-06-16'",
      "'2027-06-17' >= starts_at",
      "starts_at <> 'June 17, 2027'",
      "starts_at in ('2027-06-16', '2027-06-17')",
      "starts_at <= date '2027-06-17'",
      "starts_at <= current_date + 7",
      "starts_at <= p.ends_on",
      "starts_at <= (select max(ends_on) from projects)",
      "starts_at <= to_date('17/06/2027', 'DD/MM/YYYY')",
      "coalesce(ends_at, starts_at) <= '2027-06-17'",
      "starts_at at time zone 'Europe/Lisbon' <= '2027-06-17'"
    ].map(where),
    "select count(*) filter (where starts_at <= '2027-06-17') from shifts",
    "select role_code from shifts group by 1 having max(starts_at) <= '2027-06-17'",
    "with s as materialized (select starts_at as at from shifts) select count(*) from s where at <= '2027-06-17'"
  ]) {
    expect(await refused(sql), sql).toMatch(/compare (?:starts|ends)_at::date/)
  }
  const cases = {
    "starts_at::date <= '2027-06-17'": 64,
    "starts_at >= '2027-06-17' and starts_at < '2027-06-18'": 16,
    "starts_at <= '2027-06-17 00:00' and starts_at::date <= '2027-06-17'": 48,
    "starts_at <= '2027-06-17T04:00:00Z'": 48,
    "starts_at <= date '2027-06-16' + interval '1 day'": 48,
    "date_trunc('day', starts_at) = '2027-06-17'": 16,
    "starts_at::date <= p.ends_on and p.ends_on > '2027-01-01'": 64
  }
  for (const [test, count] of Object.entries(cases)) expect(await rows(where(test)), test).toEqual([[count]])
})

test("a row with no value does not pass for the greatest", async () => {
  const { refused, rows } = await asking()
  const lines = "from po_lines where currency = 'USD'"
  for (const sql of [
    `select description ${lines} order by unit_price_minor desc limit 1`,
    `select description, quantity * unit_price_minor as total ${lines} order by total desc limit 3`,
    `select distinct on (purchase_order_id) description ${lines} order by purchase_order_id, unit_price_minor desc`,
    "select title from records order by due_at desc limit 1",
    `select description, rank() over (order by unit_price_minor desc) ${lines}`
  ]) {
    expect(await refused(sql), sql).toContain("DESC NULLS LAST")
  }
  const [dearest] = await rows(`select max(unit_price_minor) ${lines}`)
  const cases = {
    "order by 1 desc nulls last": dearest,
    "and unit_price_minor > 0 order by 1 desc": dearest,
    "order by coalesce(unit_price_minor, 0) desc": dearest,
    "order by 1 desc nulls first": [null]
  }
  for (const [order, first] of Object.entries(cases))
    expect(await rows(`select unit_price_minor ${lines} ${order} limit 1`), order).toEqual([first])
})

test("zero is the same in every currency", async () => {
  const { refused, rows, sandbox } = await asking()
  const priced = sandbox.rows("poLines").filter(({ unit_price_minor }) => unit_price_minor > 0).length
  expect(await rows("select count(*) from po_lines where unit_price_minor > 0")).toEqual([[priced]])
  for (const sql of [
    "select count(*) from po_lines where unit_price_minor > 0.5",
    "select count(*) from po_lines where unit_price_minor > 0 + 500",
    "select count(*) from po_lines where unit_price_minor - 500 > 0",
    "select sum(unit_price_minor) from po_lines where unit_price_minor > 0"
  ]) {
    expect(await refused(sql), sql).toContain("several currencies")
  }
})

test("describe is taken as it is typed for other databases", async () => {
  const { rows } = await asking()
  const expected = await rows("describe people, venues")
  expect(expected).toHaveLength(2)
  for (const sql of ["-- columns\ndescribe public.people, `venues`", "describe people; DESC venues;"])
    expect(await rows(sql), sql).toEqual(expected)
})

describe("notes", () => {
  test("hidden values that a total skipped are counted", async () => {
    const { notes, rows } = await asking()
    const [[hidden]] = await rows("select count(*) from pay_rates where rate_minor_masked")
    const rates = "with r as (select rate_minor, rate_minor_masked, currency from pay_rates)"
    const average = `${rates} select avg(rate_minor) from r where currency = 'USD'`
    expect(await notes(average)).toContain(`hidden from this key in ${hidden} rows`)
    expect(await notes(`${average} and not rate_minor_masked`)).not.toContain("hidden")
  })

  test("a total of lines that XOS would round is told of", async () => {
    const { notes } = await asking()
    const summing = (what, where = "true") => notes(`select currency, ${what} from po_lines where ${where} group by 1`)
    expect(await summing("round(sum(quantity * unit_price_minor) / 100, 2)")).toContain("XOS rounds each of po_lines")
    expect(await summing("sum(round(quantity * unit_price_minor))")).not.toContain("rounds")
    expect(await summing("sum(quantity * unit_price_minor)", "quantity = 4")).not.toContain("rounds")
  })

  test("null amounts that a total skipped are counted", async () => {
    const { notes, sandbox } = await asking()
    const unpriced = sandbox.rows("poLines").filter(({ unit_price_minor }) => unit_price_minor === null).length
    const spend = await notes("select currency, sum(quantity * unit_price_minor) from po_lines group by 1")
    expect(spend).toContain(`po_lines.unit_price_minor is null (unpriced, not zero) in ${unpriced} rows`)
    expect(spend).toContain("Proposed and Canceled orders count too")
    expect(await notes("select currency, unit_price_minor from po_lines")).toBe("")
  })

  test("a join that repeats summed rows is told of, and no other", async () => {
    const { notes } = await asking()
    const lines = "purchase_orders o join po_lines l on l.purchase_order_id = o.id"
    const summing = (what, from) => notes(`select o.currency, ${what} from ${from} group by 1`)
    expect(await summing("count(o.id)", lines)).toContain("The join to po_lines repeats rows")
    expect(await summing("sum(o.tax_minor)", lines)).toContain("The join to po_lines repeats rows")
    expect(
      await summing(
        "avg(o.tax_minor + l.quantity), sum(v.payment_terms_days)",
        `${lines} left join vendors v on v.id = o.vendor_id`
      )
    ).toMatch(/repeats rows, so a sum, average or count of vendors.payment_terms_days/)
    for (const [what, from] of [
      ["sum(l.quantity * o.tax_minor), max(o.tax_minor)", lines],
      ["count(*), count(l.id), count(distinct o.id)", lines],
      ["sum(o.tax_minor)", `${lines} and l.line_number = 1`],
      ["sum(o.tax_minor)", "purchase_orders o where o.id in (select purchase_order_id from po_lines)"],
      [
        "sum(o.tax_minor + n)",
        "purchase_orders o join (select purchase_order_id id, count(*) n from po_lines group by 1) l using (id)"
      ]
    ]) {
      expect(await summing(what, from), from).not.toContain("repeats")
    }
  })

  test("so is one through a CTE that is used twice, or over totals", async () => {
    const { notes } = await asking()
    const [orders, lines] = [
      "o as (select * from purchase_orders where currency = 'USD')",
      "l as (select * from po_lines)"
    ]
    const perOrder = "t as (select purchase_order_id id, sum(quantity) n from po_lines group by 1)"
    for (const sql of [
      `with ${orders} select sum(tax_minor), (select count(*) from o) from o join po_lines l on l.purchase_order_id = o.id`,
      `with ${lines} select count(o.id), (select count(*) from l) from purchase_orders o join l on l.purchase_order_id = o.id`,
      `with ${lines} select sum(a.quantity * 2) from l a join l b on b.purchase_order_id = a.purchase_order_id`,
      `with ${perOrder} select sum(n) from t join po_lines l on l.purchase_order_id = t.id`,
      `with ${perOrder} select sum(n), (select max(n) from t) from t join po_lines l on l.purchase_order_id = t.id`
    ]) {
      expect(await notes(sql), sql).toContain("The join to po_lines repeats rows")
    }
    for (const sql of [
      `with ${lines} select sum(quantity), (select count(*) from l) from purchase_orders o join l on l.purchase_order_id = o.id`,
      `with ${lines} select sum(a.quantity) from l a join l b on b.id = a.id`,
      `with ${perOrder} select sum(n) from t join purchase_orders o using (id)`,
      `with ${perOrder} select count(o.id), sum(n), (select max(n) from t) from t join purchase_orders o using (id)`
    ]) {
      expect(await notes(sql), sql).not.toContain("repeats")
    }
  })

  test("time entries that are still open are counted beside a total of hours", async () => {
    const { notes, sandbox } = await asking()
    const open = sandbox.rows("timeEntries").filter(({ clock_out }) => clock_out === null).length
    const hours = "select extract(epoch from clock_out - clock_in) / 3600 as hours from time_entries"
    for (const sql of [
      "select sum(clock_out - clock_in) from time_entries",
      `with t as materialized (${hours}) select avg(hours) from t`
    ]) {
      expect(await notes(sql), sql).toContain(`time_entries.clock_out is null in ${open} row`)
    }
    for (const sql of [
      `select sum(hours) from (${hours} where clock_out is not null) t`,
      "select sum(coalesce(clock_out, now()) - clock_in) from time_entries"
    ]) {
      expect(await notes(sql), sql).not.toContain("is null in")
    }
  })

  test("a misspelt state or code is refused, unless the right spelling is there too", async () => {
    const { refused, rows } = await asking()
    const cases = {
      "select count(*) from purchase_orders where po_state = 'sent'": 'XOS has "Sent"',
      "select count(*) from records where record_kind <> 'task'": '"Task"',
      "select count(*) from projects where project_state in ('Active', 'proposed')": '"Proposed"',
      "select count(*) filter (where currency_code = 'usd') from purchase_orders": '"USD"',
      "select count(*) from po_lines where currency = 'usd'": '"USD"',
      "select count(*) from shifts where lower(shift_state) <> 'cancelled'": "Canceled",
      "select count(*) from shifts where shift_state is distinct from 'canceled'": '"Canceled"',
      "select case shift_state when 'Draft' then 1 when 'canceled' then 2 end from shifts": '"Canceled"',
      "select count(*) from shifts where shift_state <> 'Cancelled'":
        "Its values are Draft, Published, Accepted, Canceled"
    }
    for (const [sql, expected] of Object.entries(cases)) expect(await refused(sql), sql).toContain(expected)
    for (const test of ["po_state in ('Sent', 'sent', null)", "lower(po_state) = 'sent'", "po_state ilike 'sent'"])
      expect(await rows(`select count(*) from purchase_orders where ${test}`), test).toEqual([[7]])
  })

  test("text that matches only in another case is told of", async () => {
    const { notes } = await asking()
    const cases = {
      "select id from people where lower(full_name) like '%nunez%'": '"José Núñez"',
      "select id from projects where name = 'winter glow 2028'": '"Winter Glow 2028"',
      "select id from projects where name like 'winter%'": '"Winter Glow 2028"',
      "select id from people where full_name = 'Jose Nunez'": '"José Núñez"'
    }
    for (const [sql, expected] of Object.entries(cases)) expect(await notes(sql), sql).toContain(expected)
    expect(await notes("select id from projects where lower(name) = 'winter glow 2028'")).toBe("")
    for (const test of ["= 'Winter Glow 2028'", "ilike 'winter%'", "like 'W_nter%'", "like '%zeppelin%'"]) {
      expect(await notes(`select id from projects where name ${test} and project_state = 'Complete'`), test).toBe("")
    }
  })

  test("archived rows are in the table, marked and told of", async () => {
    const { ask, sandbox } = await asking()
    const count = sandbox.rows("vendors").length
    const all = await ask("select archived, count(*) from vendors group by 1 order by 1")
    expect(all.rows).toEqual([
      [false, count - 1],
      [true, 1]
    ])
    expect(all.notes).toContain("Read 1 archived row of vendors.")
    expect(all.notes.join()).toContain("no vendor names")
    const live = await ask("select count(*) from vendors where not archived and payment_terms_days > 9999")
    expect([live.rows, live.notes.join()]).toEqual([[[0]], expect.not.stringMatching(/archived/i)])
    const joined = await ask("select count(*) from purchase_orders o join vendors v on v.id = o.vendor_id")
    expect(joined.rows).toEqual([[sandbox.rows("purchaseOrders").length]])
  })
})
