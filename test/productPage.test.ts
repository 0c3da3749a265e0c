// Each promise of the product page, through the built command and the SDK's client.
import { describe, expect, test } from "vitest"
import { ALL_WRITES } from "./support/connect.ts"
import { CALENDAR, served, world } from "./support/harness.ts"
import { rawServer } from "./support/raw.ts"

const toolNames = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name)
const READ_TOOLS = [
  "xos_list_resources",
  "xos_describe_operation",
  "xos_whoami",
  "xos_list",
  "xos_get",
  "xos_read",
  "xos_aggregate",
  "xos_query",
  "xos_find",
  "xos_export"
]

describe("running it", () => {
  test("it speaks MCP 2025-06-18 on stdio, given only the two variables", async () => {
    const raw = rawServer([], (await world()).environment())
    expect((await raw.initialize("2025-06-18")).result).toMatchObject({
      protocolVersion: "2025-06-18",
      serverInfo: { name: "xos-mcp" }
    })
  })

  test("every call goes through the API with the one key", async () => {
    const { ok, sandbox, sent } = await served()
    await ok("xos_list", { resource: "projects" })
    expect(sent().map(({ headers, operationId }) => [operationId, headers.authorization])).toEqual([
      ["projects.list", `Bearer ${sandbox.apiKey}`]
    ])
  })

  test("the key's scopes apply", async () => {
    const { error, ok } = await served([], { scopes: ["projects"] })
    expect((await ok("xos_list", { resource: "projects" })).data).toHaveLength(3)
    expect(await error("xos_list", { resource: "budgets" })).toMatchObject({ error: "api_error", status: 401 })
  })

  test("a row that the API hides stays hidden", async () => {
    const { error } = await served()
    expect(await error("xos_get", { resource: "projects", id: crypto.randomUUID() })).toMatchObject({ status: 404 })
  })

  test("a masked field stays masked", async () => {
    const { ok } = await served()
    const { data } = await ok("xos_list", { resource: "payRates", filter: { role_code: "PRODUCER" } })
    expect(data[0].rate_minor).toEqual({ masked: true, reason: expect.stringContaining("Requires") })
  })

  test("a revoked key stops working", async () => {
    const { start } = await world()
    const { error } = await start([], { env: { XOS_API_KEY: "xos_live_revoked0000000000" } })
    expect(await error("xos_whoami")).toMatchObject({ status: 401, detail: expect.stringContaining("revoked") })
  })

  test("--demo serves the sandbox and ignores the two variables", async () => {
    const { sandbox, start } = await world()
    const { ok } = await start(["--demo"])
    expect(await ok("xos_whoami")).toMatchObject({ organization_name: "Harbor Lights Productions" })
    expect(sandbox.requests).toEqual([])
  })
})

describe("read tools", () => {
  test("they are always there, and no write tool is by default", async () => {
    const server = await served()
    expect(await toolNames(server)).toEqual(READ_TOOLS)
    expect(await server.invalid("xos_create", { resource: "calendars", body: CALENDAR })).toContain("--write")
    expect(server.writes()).toEqual([])
  })

  test("xos_list_resources lists resources and their operations, optionally of one module", async () => {
    const { ok } = await served()
    expect((await ok("xos_list_resources")).modules.Finance.budgets).toBe("list,create,get,update,delete,summary")
    const { resources } = await ok("xos_list_resources", { module: "schedule" })
    expect(resources.map(({ resource }) => resource)).toEqual(["calendars", "recordDependencies", "recordRecurrences"])
    expect(resources[0]).toMatchObject({
      module: "Schedule",
      description: expect.stringMatching(/\w/),
      operations: expect.arrayContaining(["calendars.get"])
    })
  })

  test("xos_describe_operation shows parameters and the request and response schemas", async () => {
    const { ok } = await served()
    expect(await ok("xos_describe_operation", { operation_id: "purchaseOrders.approve" })).toMatchObject({
      operation: {
        method: "POST",
        path: "/purchase-orders/{id}/approve",
        capability: "finance.po.approve",
        tool: "xos_action",
        allowed: false
      },
      parameters: [{ name: "id", in: "path", required: true }],
      request_body: { schema: { required: ["reason"] } },
      response: {
        name: "PurchaseOrder",
        schema: { properties: { po_state: { enum: expect.arrayContaining(["Sent"]) } } }
      }
    })
  })

  test("xos_whoami shows the person and the organization", async () => {
    const { ok, row } = await served()
    expect(await ok("xos_whoami")).toMatchObject({
      person_name: "Demo Producer",
      active_organization_id: row("organizations").id,
      organization_name: "Harbor Lights Productions"
    })
  })

  test("xos_whoami gives null names to a key that cannot read them", async () => {
    const { ok } = await served([], { scopes: ["me"] })
    expect(await ok("xos_whoami")).toMatchObject({
      person_id: expect.any(String),
      person_name: null,
      organization_name: null
    })
  })

  test("xos_list lists one page, with filters, order and fields", async () => {
    const { ok, sandbox } = await served()
    const page = await ok("xos_list", {
      resource: "purchaseOrders",
      filter: { po_state: { eq: "Proposed" } },
      sort: "-po_number",
      fields: "po_number",
      limit: 2
    })
    const expected = sandbox
      .rows("purchaseOrders")
      .filter((order) => order.po_state === "Proposed")
      .sort((a, b) => b.po_number - a.po_number)
    expect(page).toEqual({
      data: expected.slice(0, 2).map(({ id, po_number }) => ({ id, po_number })),
      next_cursor: expect.any(String)
    })
  })

  test("xos_get reads a row and its ETag, as text and as structured content alike", async () => {
    const { call, row } = await served()
    const { body, text } = await call("xos_get", { resource: "projects", id: row("projects").id })
    expect(body).toEqual({
      data: expect.objectContaining({ project_key: "HARBOR-27" }),
      etag: expect.stringMatching(/^W\/"/)
    })
    expect(text).toBe(JSON.stringify(body))
  })

  test("xos_read calls any other read, such as projects.gateReadiness", async () => {
    const { ok, row } = await served()
    expect(await ok("xos_read", { operation_id: "projects.gateReadiness", id: row("projects").id })).toEqual({
      data: expect.arrayContaining([expect.objectContaining({ criterion_id: "G1.BUDGET_ENVELOPE", satisfied: false })]),
      next_cursor: null
    })
  })
})

describe("write tools", () => {
  test("--write purchaseOrders,Schedule turns them on for that resource and that module only", async () => {
    const server = await served(["--write", "purchaseOrders,Schedule"])
    const { error, ok, row, writes } = server
    expect(await toolNames(server)).toEqual([
      ...READ_TOOLS,
      "xos_create",
      "xos_update",
      "xos_action",
      "xos_plan",
      "xos_apply",
      "xos_history"
    ])
    await ok("xos_create", { resource: "calendars", body: CALENDAR })
    await ok("xos_action", {
      operation_id: "purchaseOrders.approve",
      id: row("purchaseOrders").id,
      body: { reason: "Within budget" }
    })
    expect(row("purchaseOrders").po_state).toBe("Approved")
    expect(await error("xos_create", { resource: "budgets", body: { nonsense: 1 } })).toMatchObject({
      error: "outside_write_scope",
      operation: "budgets.create"
    })
    expect(writes().map(({ operationId }) => operationId)).toEqual(["calendars.create", "purchaseOrders.approve"])
  })

  test("XOS_MCP_WRITE=all with --allow-delete lets xos_delete move a row to Trash", async () => {
    const { ok, row } = await served(["--allow-delete"], {}, { env: { XOS_MCP_WRITE: "all" } })
    const { id } = row("calendars")
    expect(await ok("xos_delete", { resource: "calendars", id })).toEqual({
      deleted: true,
      change_id: expect.any(String)
    })
    expect((await ok("xos_list", { resource: "trashItems", filter: { subject_id: id } })).data).toHaveLength(1)
  })

  test("xos_delete needs --allow-delete", async () => {
    const { invalid, row, writes } = await served(["--write", "all"])
    expect(await invalid("xos_delete", { resource: "calendars", id: row("calendars").id })).toContain("--allow-delete")
    expect(writes()).toEqual([])
  })

  test("xos_create with one idempotency_key never creates two", async () => {
    const { ok, sandbox } = await served(ALL_WRITES)
    const args = { resource: "calendars", body: CALENDAR, idempotency_key: "site-calendar" }
    const [first, second] = [await ok("xos_create", args), await ok("xos_create", args)]
    expect(first.replayed).toBeUndefined()
    expect(second).toMatchObject({ data: first.data, replayed: true })
    expect(sandbox.rows("calendars").filter(({ name }) => name === "Site")).toHaveLength(1)
  })

  test("xos_update needs the if_match from xos_get", async () => {
    const { error, invalid, ok, row } = await served(ALL_WRITES)
    const target = { resource: "projects", id: row("projects").id }
    expect(await invalid("xos_update", { ...target, body: { name: "Encore" } })).toMatch(
      /if_match is required.*xos_get/
    )
    const { etag } = await ok("xos_get", target)
    expect((await ok("xos_update", { ...target, body: { name: "Encore" }, if_match: etag })).data.name).toBe("Encore")
    expect(await error("xos_update", { ...target, body: { name: "Stale" }, if_match: etag })).toMatchObject({
      status: 412
    })
    expect(row("projects").name).toBe("Encore")
  })

  test("inside the scope the API still decides", async () => {
    const { error } = await served(ALL_WRITES, { scopes: ["projects"] })
    expect(await error("xos_create", { resource: "calendars", body: CALENDAR })).toMatchObject({
      error: "api_error",
      problem: { type: "/problems/unauthorized" }
    })
  })
})

describe("errors", () => {
  test("a refusal, such as separation of duties, is isError with the whole problem", async () => {
    const { error, row, sandbox } = await served(ALL_WRITES)
    const path = `/purchase-orders/${row("purchaseOrders", 1).id}/approve`
    const headers = {
      authorization: `Bearer ${sandbox.apiKey}`,
      "content-type": "application/json",
      "idempotency-key": "direct-call"
    }
    const direct = await (
      await fetch(sandbox.baseUrl + path, { method: "POST", headers, body: '{"reason":"Mine"}' })
    ).json()
    const refusal = await error("xos_action", {
      operation_id: "purchaseOrders.approve",
      id: row("purchaseOrders", 1).id,
      body: { reason: "Mine" }
    })
    expect(direct).toMatchObject({ rule: "sod_po_creator", reason: expect.any(String) })
    expect(refusal).toEqual({
      error: "api_error",
      detail: expect.any(String),
      status: 422,
      operation: "purchaseOrders.approve",
      request_id: expect.any(String),
      problem: direct
    })
  })

  test.each(["2025-03-26", "2025-06-18", "2025-11-25"])(
    "malformed arguments are -32602 on revision %s",
    async (revision) => {
      const raw = rawServer([], (await world()).environment())
      await raw.initialize(revision)
      expect(
        (await raw.request("tools/call", { name: "xos_list", arguments: { resource: "projects", limit: 0 } })).error
      ).toEqual({
        code: -32602,
        message: expect.stringContaining("limit must be a whole number from 1 to 200")
      })
    }
  )
})
