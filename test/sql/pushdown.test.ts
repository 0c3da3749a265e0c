// What a query costs in requests. That its rows are right is the differential test's business.
import { expect, test } from "vitest"
import { asking, IN_NEW_YORK } from "./support.ts"

const ROWS = { people: 4000, certificationHolders: 4000, shifts: 1500, purchaseOrders: 1000, poLines: 4000 }

test("filters, keys, days and limits go to XOS", async () => {
  const { row, traced } = await asking(IN_NEW_YORK, { rows: ROWS })
  const crew = "shifts s join memberships m on m.id = s.membership_id join people p on p.id = m.person_id"
  const day = "s.starts_at::date = '2027-06-17'"
  const order = row("purchaseOrders", 7)
  const cases = [
    [1, "select id from people limit 5"],
    [1, "select id from people order by created_at desc limit 5"],
    // The second request, beside the first, looks for other accents.
    [2, "select id from people where full_name ilike '%abbott 10%'"],
    [1, `select id from po_lines where purchase_order_id = '${order.id}' or purchase_order_id = '${order.org_id}'`],
    [1, `select count(*) from shifts s where ${day}`],
    [1, "select count(*) from shifts where date(starts_at) between date '2027-06-16' and date '2027-06-16' + 1"],
    [1, "select count(*) from shifts where (starts_at at time zone 'Asia/Tokyo')::date = '2027-06-17'"],
    [1, "select id from shifts where extract(hour from starts_at) = 8 order by starts_at, role_code limit 3"],
    [
      2,
      "select m.id, p.full_name from memberships m left join people p on p.id = m.person_id order by m.id desc limit 5"
    ],
    [
      2,
      `select count(*) from po_lines where purchase_order_id = (select id from purchase_orders where po_number = ${order.po_number})`
    ],
    [
      2,
      "select (select count(*) from po_lines l where l.purchase_order_id = o.id) from purchase_orders o where po_number < 1020"
    ],
    [
      3,
      `with totals as (select purchase_order_id, sum(quantity) n from po_lines group by 1)
       select o.id, t.n from purchase_orders o join totals t on t.purchase_order_id = o.id where o.po_number < 1020`
    ],
    [3, `select p.full_name from ${crew} where ${day}`],
    ...["= coalesce", "in"].map((test) => [
      5,
      `select p.full_name from shifts s left join memberships m on m.id = s.membership_id
       left join engagements e on e.id = s.engagement_id join people p on p.id ${test} (m.person_id, e.person_id) where ${day}`
    ]),
    [
      6,
      `select p.full_name from ${crew} where ${day} and not exists (
         select 1 from certification_holders h join certifications c on c.id = h.certification_id
         where h.person_id = p.id and c.name = 'Arena Rigging' and h.expires_on >= '2027-06-17')`
    ]
  ]
  for (const [most, sql] of cases) {
    const { row_count, urls } = await traced(sql)
    expect(row_count, sql).toBeGreaterThan(0)
    expect(urls.length, `${sql}\n${urls.map((url) => url.slice(0, 150)).join("\n")}`).toBeLessThanOrEqual(most)
  }
})

test("a table is read once, though it is joined to itself or holds its lines' currency", async () => {
  const { traced } = await asking(IN_NEW_YORK, { rows: ROWS })
  const twice = await traced(
    "select count(*) from shifts a join shifts b on a.membership_id = b.membership_id and a.id < b.id and a.ends_at > b.starts_at"
  )
  expect(twice.urls.length).toBeLessThanOrEqual((await traced("select count(*) from shifts")).urls.length + 1)
  const spend = await traced(
    "select o.vendor_id, l.currency, sum(l.unit_price_minor) from purchase_orders o join po_lines l on l.purchase_order_id = o.id group by 1, 2"
  )
  expect(spend.urls.filter((url) => url.includes("purchase-orders")).length).toBeLessThanOrEqual(8)
})
