import { expect, test } from "vitest"
import { isApi } from "../support/harness.ts"
import { asking } from "./support.ts"

const finding = async (...setup) => {
  const server = await asking(...setup)
  const find = (text, more = {}) => server.ok("xos_find", { text, ...more })
  return { ...server, find, labels: async (text, more?) => (await find(text, more)).matches.map(({ label }) => label) }
}

test("it finds names, keys, numbers, descriptions and ids", async () => {
  const { find, row } = await finding()
  const [project, order, invoice] = [row("projects"), row("purchaseOrders", 3), row("invoices")]
  const cases = [
    ["harbor lights", { resource: "projects", id: project.id, label: project.name, field: "name" }],
    ["HARBOR-27", { resource: "projects", id: project.id, field: "project_key" }],
    ["three nights of music", { id: project.id, label: project.name, field: "description" }],
    [`PO-${order.po_number}`, { resource: "purchaseOrders", id: order.id, field: "po_number" }],
    [`#${order.po_number}`, { id: order.id }],
    [invoice.invoice_number, { resource: "invoices", id: invoice.id, label: invoice.invoice_number }],
    [invoice.invoice_number.replace("-", " "), { id: invoice.id }],
    [order.id.toUpperCase(), { resource: "purchaseOrders", id: order.id, field: "id" }]
  ]
  for (const [text, first] of cases) expect((await find(text)).matches[0], text).toMatchObject(first)
  expect((await find(`stage ${order.po_number}`)).matches).toEqual([])
})

test("accents, case, wildcards and the order of words do not matter", async () => {
  const { labels } = await finding()
  for (const text of ["José Núñez", "Jose\u0301", "NÚÑEZ", "nunez", "%Núñez%", "Nunez, Jose"]) {
    expect(await labels(text), text).toEqual(["José Núñez"])
  }
  expect(await labels("harbor festival", { resources: "projects" })).toEqual(["Harbor Lights Festival 2027"])
  expect(await labels("Alex Rivera")).toEqual(["Alex Rivera", "Alex Rivera"])
})

test("nor do accents in a description, though a name has the text as typed", async () => {
  const { labels, row, sandbox } = await finding()
  sandbox.update("records", row("records").id, { title: "Open the cafe" })
  sandbox.update("records", row("records", 1).id, { title: "Brew", description: "Behind the café" })
  expect(await labels("cafe")).toEqual(["Open the cafe", "Brew"])
})

test("a letter that has no plain form does not hide a name", async () => {
  const { labels, row, sandbox } = await finding()
  sandbox.update("people", row("people", 4).id, { full_name: "Jörg Großmann" })
  expect(await labels("Großmann, Jorg")).toEqual(["Jörg Großmann"])
})

test("resources are asked side by side, and many matches are said to be many", async () => {
  const { find, sandbox } = await finding([], { latencyMs: 200, rows: { records: 3000 } })
  const { matches, notes, searched } = await find("load-in")
  expect(new Set(matches.map(({ id }) => id)).size).toBe(matches.length)
  expect(notes.join()).toContain("More rows of records match")
  expect(sandbox.stats.peakInFlight).toBeGreaterThanOrEqual(searched.length - 1)
  expect(sandbox.requests.filter(isApi).length).toBeLessThanOrEqual(50)
})

test("archived rows are found", async () => {
  const { labels, row, sandbox } = await finding()
  sandbox.update("records", row("records").id, { title: "Strike the zeppelin", archived_at: "2027-01-01T00:00:00Z" })
  expect(await labels("zeppelin")).toEqual(["Strike the zeppelin"])
})

test("what could not be searched is said, and is not counted as searched", async () => {
  const { error, find, sandbox } = await finding(["--deny", "people"], { scopes: ["projects", "people"] })
  const { matches, notes, searched } = await find("harbor")
  expect([matches[0].resource, searched.includes("people"), searched.includes("records")]).toEqual([
    "projects",
    false,
    false
  ])
  expect(notes.join()).toMatch(/people.*records/)
  expect(sandbox.requests.filter(({ url }) => url.includes("/people"))).toEqual([])
  expect(await error("xos_find", { text: "Alex", resources: "people" })).toMatchObject({ error: "denied" })
  sandbox.revokeKey(sandbox.apiKey)
  expect(await error("xos_find", { text: "harbor" })).toMatchObject({ status: 401 })
})

test("`resources` chooses where to look", async () => {
  const { find, invalid } = await finding()
  expect(await find("crew", { resources: "credential_categories, projects" })).toMatchObject({
    matches: [{ resource: "credentialCategories" }, { resource: "credentialCategories" }],
    searched: ["credentialCategories", "projects"]
  })
  expect(await invalid("xos_find", { text: "a", resources: "projcts" })).toContain("projects")
  expect(await invalid("xos_find", { text: "Acme", resources: "vendors" })).toContain("no vendor names")
  expect(await invalid("xos_find", { text: " % " })).toContain("text")
})
