import { describe, expect, test } from "vitest"
import { movableClock } from "../support/clock.ts"
import { ALL_WRITES, UNLIMITED } from "../support/connect.ts"
import { isApi, served, world } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"

const idsOf = (rows) => rows.map(({ id }) => id)
const sum = (values) => values.reduce((total, value) => total + (value ?? 0), 0)

const allPages = async (ok, args) => {
  const rows = []
  let cursor
  do {
    const page = await ok("xos_list", { ...args, cursor })
    rows.push(...page.data)
    cursor = page.next_cursor
  } while (cursor)
  return rows
}

test("where XOS honours the query, a list takes one request", async () => {
  const { ok, row, sandbox, sent } = await served()
  for (const args of [
    {},
    { filter: { project_id: row("projects").id, record_kind: "Task" }, fields: "title" },
    { filter: { title: { contains: "1" }, record_state: ["Scheduled", "Ready"] } },
    { filter: { record_state: { ne: "Canceled" } }, sort: "title" },
    { filter: { starts_at: "2027-06-14" }, time_zone: "America/New_York", sort: "starts_at" },
    { sort: "-created_at", limit: 1 },
    { sort: "-due_at" },
    { sort: "-due_at", filter: { record_key: "REC-1" } },
    { sort: "record_kind,-title" }
  ]) {
    sandbox.requests.length = 0
    expect((await ok("xos_list", { resource: "records", ...args })).data).not.toEqual([])
    expect(sent(), JSON.stringify(args)).toHaveLength(1)
  }
})

describe("filters that XOS ignores or refuses", () => {
  test("they give the matching rows", async () => {
    const { ok, row, sandbox } = await served()
    const orderOf = (line) => sandbox.row("purchaseOrders", line.purchase_order_id)
    const [member] = sandbox.rows("records").flatMap((record) => record.assignee_membership_ids)
    for (const [resource, filter, matches] of [
      ["activityEvents", { occurred_at: { gte: "2027-06-12" } }, (event) => event.occurred_at >= "2027-06-12"],
      ["settingValues", { setting_key: row("settingValues").setting_key }, ({ id }) => id === row("settingValues").id],
      ["recordChecklistItems", { done: { ne: true } }, ({ done }) => !done],
      ["purchaseOrders", { sent_at: { is_null: false } }, ({ sent_at }) => sent_at !== null],
      ["engagements", { id: [row("engagements").id] }, ({ id }) => id === row("engagements").id],
      ["records", { assignee_membership_ids: member }, (record) => record.assignee_membership_ids.includes(member)],
      ["poLines", { "purchase_order_id.po_state": "Sent" }, (line) => orderOf(line).po_state === "Sent"],
      ["invoices", { "total.total_minor": { gt: 200_000 } }, ({ total }) => total.total_minor > 200_000]
    ]) {
      const expected = idsOf(sandbox.rows(resource).filter(matches)).sort()
      expect(expected.length > 0 && expected.length < sandbox.rows(resource).length, resource).toBe(true)
      expect(idsOf(await allPages(ok, { resource, filter, time_zone: "UTC", limit: 7 })).sort()).toEqual(expected)
    }
  })

  test("a plan takes only the matching rows", async () => {
    const { ok } = await served(ALL_WRITES)
    const writes = async (step) => (await ok("xos_plan", { steps: [step] })).writes
    expect(await writes({ operation_id: "recordChecklistItems.delete", filter: { done: { ne: true } } })).toBe(1)
    expect(
      await writes({
        operation_id: "records.update",
        filter: { record_kind: { ne: "task" } },
        body: { description: "x" }
      })
    ).toBe(77)
  })

  test("a refusal is met once for each caller, and one that nothing mends arrives whole", async () => {
    const { error, ok, sandbox, sent } = await served()
    sandbox.setDepartures("shifts", { derivedFields: ["ends_at"] })
    const args = { resource: "shifts", filter: { ends_at: { gt: "2027-06-17T00:00Z" }, shift_state: "Published" } }
    expect(await ok("xos_list", args)).toEqual(await ok("xos_list", args))
    expect(sent().map(({ status, url }) => [status, url.includes("shift_state")])).toEqual([
      [400, true],
      [200, true],
      [200, true]
    ])
    sandbox.setDepartures("shifts", { requiredFilter: "project_id" })
    expect((await error("xos_list", args)).problem.detail).toContain("project_id")
  })

  test("a filter through a reference narrows a long scan to the rows that can match", async () => {
    const { ok, sandbox, sent } = await served([], { rows: { purchaseOrders: 600, poLines: 3000 } })
    const { id } = sandbox.rows("purchaseOrders").find(({ po_number }) => po_number === 1500)
    const { groups } = await ok("xos_aggregate", {
      resource: "poLines",
      filter: { "purchase_order_id.po_number": 1500 }
    })
    expect(groups).toEqual([{ count: sandbox.rows("poLines").filter((line) => line.purchase_order_id === id).length }])
    expect(sent().filter(({ operationId }) => operationId === "poLines.list")).toHaveLength(2)
  })

  test("a scan that runs out of time ends with a cursor, which goes on from there", async () => {
    const { sandbox } = await world({ rows: { records: 1000 } })
    sandbox.setDepartures("records", { ignoresFilters: true })
    const clock = movableClock()
    const { close, ok } = await inProcess(sandbox, {}, { around: clock.layer })
    sandbox.setFaults((request) => void (isApi(request) && clock.jump("20 seconds")))
    const args = { resource: "records", filter: { id: sandbox.rows("records").at(-1).id } }
    const first = await ok("xos_list", args)
    expect(first).toEqual({ data: [], next_cursor: expect.any(String), notes: [expect.stringContaining("ran out")] })
    sandbox.setFaults(undefined)
    expect(idsOf((await ok("xos_list", { ...args, cursor: first.next_cursor })).data)).toEqual([args.filter.id])
    await close()
  })
})

describe("order", () => {
  test("rows that XOS does not sort come once each, sorted", async () => {
    const { ok, sandbox } = await served()
    const rows = await allPages(ok, { resource: "activityEvents", sort: "actor_id", limit: 7 })
    expect(idsOf(rows).sort()).toEqual(idsOf(sandbox.rows("activityEvents")).sort())
    expect(rows.map(({ actor_id }) => actor_id)).toEqual(rows.map(({ actor_id }) => actor_id).sort())
  })

  test("a first page that happens to look sorted is not taken for the top rows", async () => {
    const { ok, sandbox } = await served()
    const records = sandbox.rows("records")
    for (const [at, { id }] of records.entries()) {
      sandbox.update("records", id, { title: `B ${1000 + at}`, created_at: "2027-01-01T00:00:00+00:00" })
    }
    const { id } = sandbox.update("records", records.at(-1).id, { title: "A", created_at: "2027-01-02T00:00:00+00:00" })
    sandbox.setDepartures("records", { ignoresSort: true })
    for (const sort of ["title", "-created_at"])
      expect((await ok("xos_list", { resource: "records", sort })).data[0].id).toBe(id)
  })

  test("rows that share an instant are not lost at the edge of a page, or the call is refused", async () => {
    const { error, ok, sandbox } = await served()
    for (let count = 0; count < 450; count++)
      sandbox.insert("activityEvents", { occurred_at: `2027-07-${10 + (count % 15)}T00:00:00+00:00` })
    const all = idsOf(sandbox.rows("activityEvents")).sort()
    expect(idsOf(await allPages(ok, { resource: "activityEvents", fields: "id", limit: 40 })).sort()).toEqual(all)
    expect((await ok("xos_aggregate", { resource: "activityEvents" })).groups).toEqual([{ count: all.length }])
    for (let count = 0; count < 200; count++)
      sandbox.insert("activityEvents", { occurred_at: "2027-07-10T00:00:00+00:00" })
    expect((await error("xos_aggregate", { resource: "activityEvents" })).detail).toContain("same occurred_at")
  })

  test("nulls that the contract does not declare are not lost, in a first or a later sort field", async () => {
    const { ok, sandbox, start } = await served()
    const records = sandbox.rows("records")
    for (const { id } of records.slice(-2)) sandbox.update("records", id, { phase_code: null, title: null })
    const list = { resource: "records", fields: "title,phase_code", limit: 40 }
    for (const sort of ["phase_code", "-phase_code", "title", "-title", "xyz,phase_code"]) {
      const rows = await allPages(ok, { ...list, sort })
      expect(idsOf(rows).sort()).toEqual(idsOf(records).sort())
      if (!sort.includes(",")) expect(rows.slice(-2).map(({ title }) => title)).toEqual([null, null])
    }
    // Nothing warned of these, so the second page is refused, and the next attempt knows.
    const [late, fresh] = [{ ...list, sort: "org_id,title" }, await start()]
    const { next_cursor: cursor } = await fresh.ok("xos_list", late)
    expect(await fresh.invalid("xos_list", { ...late, cursor })).toMatch(/title is null.*Start again/)
    expect(await allPages(fresh.ok, late)).toHaveLength(records.length)
  })

  test("a cursor keeps its place when the rows that it gave are gone", async () => {
    const { ok, sandbox } = await served()
    const args = { resource: "records", filter: { record_kind: { ne: "Task" } }, fields: "id", limit: 10 }
    const all = await allPages(ok, args)
    const { data, next_cursor: cursor } = await ok("xos_list", args)
    for (const { id } of data) sandbox.remove("records", id)
    expect((await ok("xos_list", { ...args, cursor })).data).toEqual(all.slice(10, 20))
  })

  test("rows with no key are sorted and paged, twins included", async () => {
    const { ok, row, sandbox } = await served()
    const rows = await allPages(ok, { resource: "postingLines", sort: "-project_id", limit: 4 })
    expect(rows).toHaveLength(sandbox.rows("postingLines").length)
    expect(await allPages(ok, { resource: "postingLines", limit: 4 })).toEqual(
      expect.arrayContaining([row("postingLines"), ...rows])
    )
  })
})

describe("values", () => {
  test("none depends on fields", async () => {
    const { ok, row, sandbox } = await served()
    const { id, line_total_minor } = row("budgetLines")
    const narrow = { resource: "budgetLines", fields: "line_total_minor" }
    expect((await ok("xos_get", { ...narrow, id })).data).toEqual({ id, line_total_minor })
    expect((await ok("xos_list", narrow)).data[0]).toEqual({ id, line_total_minor })
    const { groups } = await ok("xos_aggregate", { resource: "budgetLines", metrics: ["sum(line_total_minor)"] })
    expect(sum(groups.map((group) => group["sum(line_total_minor)"]))).toBe(
      sum(sandbox.rows("budgetLines").map((line) => line.line_total_minor))
    )
  })

  test('"" in a reference is null', async () => {
    const { ok, row, sandbox } = await served()
    const { id } = sandbox.update("settingValues", row("settingValues").id, { created_by: null })
    const { data, unresolved } = await ok("xos_list", {
      resource: "settingValues",
      filter: { created_by: null },
      expand: "created_by"
    })
    expect([data, unresolved]).toEqual([
      expect.arrayContaining([expect.objectContaining({ id, created_by: null })]),
      undefined
    ])
  })

  test("a masked value is never taken to match, or to fail", async () => {
    const { invalid, ok, sandbox } = await served()
    for (const args of [
      { filter: { rate_minor: { gt: 0 } } },
      { filter: { rate_minor: null } },
      { sort: "-rate_minor" }
    ]) {
      expect(await invalid("xos_list", { resource: "payRates", ...args })).toContain("rate_minor is masked")
    }
    const seen = (await ok("xos_list", { resource: "payRates" })).data.filter(
      ({ rate_minor }) => typeof rate_minor === "number"
    )
    const { data } = await ok("xos_list", {
      resource: "payRates",
      filter: { id: idsOf(seen), rate_minor: { gt: 0 } },
      sort: "-rate_minor"
    })
    expect(data[0].rate_minor).toBe(Math.max(...seen.map(({ id }) => sandbox.row("payRates", id).rate_minor)))
  })

  test("a list, a count and a plan say when archived rows would match", async () => {
    const { ok, row, sandbox } = await served(ALL_WRITES)
    const { id, record_key } = sandbox.update("records", row("records").id, { archived_at: "2027-01-01T00:00:00Z" })
    for (const filter of [{ id }, { record_key }, { id: [id, row("records", 1).id] }]) {
      for (const [tool, args] of [
        ["xos_list", { resource: "records", filter }],
        ["xos_aggregate", { resource: "records", filter }],
        ["xos_plan", { steps: [{ operation_id: "records.update", filter, body: { description: "x" } }] }]
      ]) {
        expect((await ok(tool, args)).notes).toContainEqual(expect.stringContaining("Archived rows match"))
      }
    }
    expect(await ok("xos_list", { resource: "records", filter: { id: crypto.randomUUID() } })).not.toHaveProperty(
      "notes"
    )
  })
})

describe("totals", () => {
  test("namesakes stay apart, and are shown with their keys", async () => {
    const { ok, sandbox } = await served()
    const { groups } = await ok("xos_aggregate", { resource: "records", group_by: "scope_node_id.name" })
    const namesakes = sandbox.rows("scopeNodes").filter(({ name }) => name === "Whole site")
    const expected = namesakes.map(({ id, name }) => ({
      "scope_node_id.name": name,
      scope_node_id: id,
      count: sandbox.rows("records").filter((record) => record.scope_node_id === id).length
    }))
    expect(groups.filter((group) => "scope_node_id" in group)).toEqual(expect.arrayContaining(expected))
    expect([namesakes.length, groups.filter((group) => "scope_node_id" in group).length]).toEqual([2, 2])
  })

  test("each metric has its own count of nulls", async () => {
    const { ok } = await served()
    const { groups, notes } = await ok("xos_aggregate", {
      resource: "budgetLines",
      metrics: ["sum(actual_minor)", "sum(line_total_minor)"]
    })
    expect(groups[0]).toMatchObject({ nulls: { "sum(actual_minor)": 7, "sum(line_total_minor)": 1 }, unpriced: 7 })
    expect(notes[0]).toContain("baseline")
  })

  test("a total's own currency is used, and one two links away", async () => {
    const { ok, sandbox } = await served()
    const totals = async (resource, metric) =>
      Object.fromEntries(
        (await ok("xos_aggregate", { resource, metrics: [metric] })).groups.map((group) => [
          group.currency,
          group[metric]
        ])
      )
    const invoiced = (currency) =>
      sum(sandbox.rows("invoices").map(({ total }) => (total.currency === currency ? total.total_minor : 0)))
    expect(await totals("invoices", "sum(total.total_minor)")).toEqual({ USD: invoiced("USD"), EUR: invoiced("EUR") })
    for (const { id } of sandbox.rows("budgets")) sandbox.update("budgets", id, { currency_code: "GBP" })
    expect(await totals("changeOrderLines", "sum(unit_price_minor)")).toEqual({
      GBP: sum(sandbox.rows("changeOrderLines").map((line) => line.unit_price_minor))
    })
  })
})

describe("many rows", () => {
  test("a scan runs in lanes, in few more requests than pages", async () => {
    const { ok, sandbox, sent } = await served([], { rows: { records: 10_000 }, rateLimit: UNLIMITED, latencyMs: 20 })
    const { groups } = await ok("xos_aggregate", { resource: "records", group_by: "id", limit: 1, sort: "-count" })
    expect([groups[0].count, sandbox.stats.peakInFlight > 4, sent().length <= 62]).toEqual([1, true, true])
    expect((await ok("xos_aggregate", { resource: "records" })).groups).toEqual([{ count: 10_000 }])
  })

  test.each([[{ ignoresFilters: true }], [{ onlyEqFilters: [] }]])(
    "lookups find their rows in a long list with %j",
    async (departures) => {
      const { ok, sandbox, sent } = await served([], {
        rows: { purchaseOrders: 3000, poLines: 3000 },
        rateLimit: UNLIMITED
      })
      sandbox.setDepartures("purchaseOrders", departures)
      const { id, purchase_order_id } = sandbox
        .rows("poLines")
        .findLast(({ purchase_order_id: order }) => sandbox.row("purchaseOrders", order).po_number > 3000)
      const { included } = await ok("xos_get", { resource: "poLines", id, expand: "purchase_order_id" })
      expect([Object.keys(included.purchaseOrders), sent().length <= 5]).toEqual([[purchase_order_id], true])

      sandbox.requests.length = 0
      const { groups, unresolved } = await ok("xos_aggregate", {
        resource: "poLines",
        group_by: "purchase_order_id.po_state"
      })
      expect([sum(groups.map(({ count }) => count)), unresolved]).toEqual([3000, undefined])
      expect(sent().length).toBeLessThan(70)
    }
  )
})

test("what a report really computes comes with its search match, its description and its answer", async () => {
  const { ok } = await served()
  for (const [query, operation_id] of [
    ["vendor spend", "reports.poExposure"],
    ["wage bill", "reports.laborCost"],
    ["profit", "reports.finalCostReport"]
  ]) {
    const { caution } = (await ok("xos_list_resources", { query })).matches.find(
      (match) => match.operation_id === operation_id
    )
    expect(caution).toMatch(/Not spend|no money|profit/)
    expect((await ok("xos_describe_operation", { operation_id })).caution).toBe(caution)
    expect((await ok("xos_read", { operation_id, query: { project_id: "HARBOR-27" } })).caution).toBe(caution)
  }
})
