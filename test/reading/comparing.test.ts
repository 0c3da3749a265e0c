// Comparisons that are true of the bytes and false of what was meant: accents, case, and money in several currencies.
import { describe, expect, test } from "vitest"
import { ALL_WRITES } from "../support/connect.ts"
import { served } from "../support/harness.ts"

const withTitles = async (titles, args = [], sandboxOptions = {}) => {
  const server = await served(args, sandboxOptions)
  for (const [at, title] of titles.entries()) server.sandbox.update("records", server.row("records", at).id, { title })
  const listed = async (title, more = {}) => {
    const { data, ...rest } = await server.ok("xos_list", { resource: "records", filter: { title }, ...more })
    return { ...rest, titles: data.map((row) => row.title).sort() }
  }
  return { ...server, listed }
}

describe("accents", () => {
  const CAFES = ["Open the Cafe", "Stock the Café", "Wash the CAFÈ"]

  test("a row spelt as typed does not hide those with accents, from any tool", async () => {
    const { listed, ok } = await withTitles(CAFES, ALL_WRITES)
    const filter = { title: { contains: "cafe" } }
    expect(await listed(filter.title)).toMatchObject({ titles: CAFES, notes: [expect.stringContaining("also finds")] })
    expect((await ok("xos_aggregate", { resource: "records", filter })).groups).toEqual([{ count: 3 }])
    const steps = [{ operation_id: "records.update", filter, body: { description: "Catering" } }]
    expect((await ok("xos_apply", { plan_id: (await ok("xos_plan", { steps })).plan_id })).applied).toBe(3)
    expect((await ok("xos_find", { text: "cafe" })).matches.map(({ label }) => label).sort()).toEqual(CAFES)
    const { notes, rows } = await ok("xos_query", { sql: "select title from records where title ilike '%cafe%'" })
    expect([rows, notes.join()]).toEqual([[[CAFES[0]]], expect.stringContaining('does not match "Stock the Café"')])
  })

  test("the cursor keeps every spelling", async () => {
    const { listed } = await withTitles(CAFES)
    const first = await listed({ contains: "cafe" }, { limit: 1 })
    const rest = await listed({ contains: "cafe" }, { cursor: first.next_cursor })
    expect([...first.titles, ...rest.titles].sort()).toEqual(CAFES)
  })

  test("an accent that was typed is meant, and the rows without it are told of", async () => {
    const { listed } = await withTitles(["Brindis de fin de año", "Tune the piano"])
    expect(await listed({ contains: "año" })).toMatchObject({
      titles: ["Brindis de fin de año"],
      notes: ['In title, "año" does not find "ano".']
    })
  })

  test("an equality that could be either spelling is refused", async () => {
    const { invalid } = await withTitles(["Cafe", "Café"])
    expect(await invalid("xos_list", { resource: "records", filter: { title: "cafe" } })).toContain('"Cafe", "Café"')
  })

  test("a list too long to search for other accents says so", async () => {
    const { listed } = await withTitles(["Tie a bow"], [], { rows: { records: 5400 } })
    expect((await listed({ contains: "ie a" })).notes.join()).toContain("only the first 5000 rows")
  })
})

test("a bound on text takes no notice of case or accents", async () => {
  const titles = ["ZZ", "ZZM", "zzm", "zzé"].sort()
  const { listed } = await withTitles([...titles, "zzz"])
  for (const between of [
    ["zz", "zzm"],
    ["ZZ", "ZZM"],
    ["ZZ", "zzm"]
  ])
    expect((await listed({ between })).titles).toEqual(titles)
  expect((await listed({ gt: "zzm" })).titles).toEqual(["zzz"])
  expect((await listed({ between: ["ZZE", "zze"] })).titles).toEqual(["zzé"])
})

describe("money in several currencies", () => {
  const notesOf = async (ok, tool, args) => ((await ok(tool, args)).notes ?? []).join()

  test("a filter or a sort that compares it names the currencies, and how to keep to one", async () => {
    const { ok } = await served()
    for (const [tool, args, currency] of [
      ["xos_list", { resource: "purchaseOrders", sort: "-tax_minor", limit: 1 }, "currency_code"],
      ["xos_list", { resource: "invoices", filter: { "total.total_minor": { gt: 1e12 } } }, "total.currency"],
      [
        "xos_aggregate",
        { resource: "poLines", filter: { unit_price_minor: { lt: 5000 } } },
        "purchase_order_id.currency_code"
      ],
      [
        "xos_aggregate",
        { resource: "poLines", filter: { "purchase_order_id.tax_minor": 100 } },
        "purchase_order_id.currency_code"
      ]
    ])
      expect(await notesOf(ok, tool, args)).toMatch(new RegExp(`\\(EUR, USD\\).*Filter by ${currency} `))
    const byOrder = { resource: "poLines", group_by: "purchase_order_id", metrics: ["sum(unit_price_minor)"] }
    expect(await notesOf(ok, "xos_aggregate", byOrder)).toContain("(EUR, USD)")
    expect(await notesOf(ok, "xos_aggregate", { ...byOrder, sort: "currency" })).not.toContain("bare numbers")
  })

  test("nothing is said where one currency is compared, or null, or zero", async () => {
    const { ok } = await served()
    for (const filter of [
      { tax_minor: { gt: 100 }, currency_code: "usd" },
      { tax_minor: { gt: 100 }, project_id: "Harbor Lights Festival 2027" },
      { tax_minor: { gt: 0 } },
      { tax_minor: null }
    ])
      expect(await notesOf(ok, "xos_list", { resource: "purchaseOrders", filter })).not.toContain("bare numbers")
  })
})

test("two levels of references are fetched side by side, and a long list is tried whole only once", async () => {
  const expand = "membership_id.person_id"
  const names = ({ included }) =>
    Object.values(included.people)
      .map((person) => person.full_name)
      .sort()
  const small = await served([], { latencyMs: 100 })
  const expected = names(await small.ok("xos_list", { resource: "shifts", expand }))
  expect([small.sent().length, small.sandbox.stats.peakInFlight]).toEqual([3, 2])

  const large = await served([], { rows: { people: 500 } })
  for (const requests of [4, 7]) {
    expect(names(await large.ok("xos_list", { resource: "shifts", expand }))).toEqual(expected)
    expect(large.sent().length).toBe(requests)
  }
})
