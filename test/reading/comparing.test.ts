// Comparisons that are true of the bytes and false of what was meant: accents, case, and money in several currencies.
import { describe, expect, test } from "vitest"
import { ALL_WRITES, UNLIMITED } from "../support/connect.ts"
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
    const { rows } = await ok("xos_query", { sql: "select title from records where title ilike '%cafe%' order by 1" })
    expect(rows.flat()).toEqual(CAFES)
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

  test("a long list loses no row to accents, and a page of a common text takes a few requests", async () => {
    const { listed, ok, sandbox } = await withTitles([], [], { rows: { records: 5400 }, rateLimit: UNLIMITED })
    const titles = ["Tie a bow", "Tié a knot", "TÍE À rope"]
    const rows = sandbox.rows("records")
    for (const [at, title] of titles.entries()) sandbox.update("records", rows[at * 2650].id, { title })
    for (const contains of ["ie a", "%ie a%", "ïe a"]) {
      const first = await listed({ contains }, { limit: 1 })
      const rest = await listed({ contains }, { cursor: first.next_cursor })
      expect([...first.titles, ...rest.titles].sort(), contains).toEqual(titles.toSorted())
    }
    const filter = { title: { contains: "ie a" } }
    expect((await ok("xos_aggregate", { resource: "records", filter })).groups).toEqual([{ count: 3 }])
    const sql = "select count(*) from records where title ilike '%ie a%'"
    expect((await ok("xos_query", { sql })).rows).toEqual([[3]])
    expect((await listed({ contains: "ié a" })).titles).toEqual(["Tié a knot"])

    sandbox.requests.length = 0
    expect((await listed({ contains: "drawings" }, { limit: 10 })).titles).toHaveLength(10)
    expect(sandbox.requests.length).toBeLessThanOrEqual(3)
  })

  test("spaces round a text mark the ends of a word", async () => {
    const { listed } = await withTitles(["Fit the IO box", "Fit the ÍO rack", "Test the radío", "Test the radio"])
    expect((await listed({ contains: " io " })).titles).toEqual(["Fit the IO box", "Fit the ÍO rack"])
    const few = await withTitles(["Fit the QI box", "Fit the QÍ rack", "Call Qíng", "Call Qing"])
    expect((await few.listed({ contains: " qi " })).titles).toEqual(["Fit the QI box", "Fit the QÍ rack"])
  })

  test("an accent is the same whether it is one character or two", async () => {
    const titles = ["Café one", "Cafe\u0301 two"]
    const { listed, ok } = await withTitles([...titles, "Cafe three"])
    for (const contains of ["café", "cafe\u0301"]) {
      expect((await listed({ contains })).titles).toEqual(titles.toSorted())
      const sql = `select count(*) from records where title ilike '%${contains}%'`
      expect((await ok("xos_query", { sql })).rows).toEqual([[2]])
    }
  })

  test("ILIKE gives the same rows whether or not XOS narrows them, and NOT ILIKE the others", async () => {
    const { ok, sandbox } = await withTitles(["Straße", "O’Brien", "Søren", "Año", "Piano", "Łódź", "CRÈME-BRÛLÉE"])
    const count = async (where) =>
      (await ok("xos_query", { sql: `select count(*) from records where ${where}` })).rows[0][0]
    const cases = { strasse: 1, "o''brien": 1, s_ren: 1, "%ano": 2, "%año": 1, "%me-brulee": 1, stra_e: 1 }
    for (const [pattern, expected] of Object.entries(cases)) {
      expect(await count(`title ilike '${pattern}'`), pattern).toBe(expected)
      expect(await count(`title || '' ilike any(array['${pattern}'])`), pattern).toBe(expected)
      expect(await count(`title not ilike '${pattern}'`), pattern).toBe(sandbox.rows("records").length - expected)
    }
    expect(await count("unaccent(title) = 'Lodz'")).toBe(1)
  })

  test("xos_find takes accents on consonants", async () => {
    const { ok } = await withTitles(["Łódź", "Šašek"])
    for (const [text, label] of Object.entries({ lodz: "Łódź", sasek: "Šašek" }))
      expect((await ok("xos_find", { text })).matches).toMatchObject([{ label }])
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
