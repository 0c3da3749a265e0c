import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { startSandbox } from "../src/sandbox/index.ts"
import { ALL_WRITES, connect, environmentOf, UNLIMITED } from "./support/connect.ts"
import { CALENDAR, isApi } from "./support/harness.ts"

let sandbox
let server
let project
beforeAll(async () => {
  sandbox = await startSandbox({ rateLimit: UNLIMITED })
  // A home that cannot exist: with --no-journal nothing here needs the disk.
  server = await connect({ args: [...ALL_WRITES, "--no-journal"], env: environmentOf(sandbox, "/dev/null") })
  project = { resource: "projects", id: sandbox.rows("projects")[0].id }
})
afterAll(async () => {
  await server.close()
  await sandbox.close()
})

const requestsDuring = async (work) => {
  sandbox.requests.length = 0
  const outcome = await work()
  return { outcome, sent: sandbox.requests.filter(isApi) }
}

describe("the tool list", () => {
  const faultsIn = (schema, at) => [
    ...(typeof schema.type === "string" ? [] : [`${at} has no single type`]),
    ...(schema.type === "array" && !schema.items ? [`${at} has no items`] : []),
    ...["$ref", "$defs", "anyOf", "oneOf", "allOf"]
      .filter((keyword) => keyword in schema)
      .map((keyword) => `${at} has ${keyword}`),
    ...Object.entries({ ...schema.properties, ...(schema.items && { items: schema.items }) }).flatMap(([name, child]) =>
      faultsIn(child, `${at}.${name}`)
    )
  ]

  test("every input schema is plain, and none has an output schema", async () => {
    const { tools } = await server.client.listTools()
    expect(tools).toHaveLength(17)
    expect(tools.flatMap(({ inputSchema, name }) => faultsIn(inputSchema, name))).toEqual([])
    expect(tools.filter(({ inputSchema, outputSchema }) => outputSchema || inputSchema.type !== "object")).toEqual([])
  })

  test("it is as reviewed", async () => {
    await expect(`${JSON.stringify(await server.client.listTools(), null, 2)}\n`).toMatchFileSnapshot(
      "__snapshots__/tools.json"
    )
  })
})

describe("what is plain is taken", () => {
  const orders = { resource: "purchaseOrders" }
  const sent = { ...orders, filter: { po_state: { eq: "Sent" } } }
  test.each([
    [
      { ...orders, limit: "5" },
      { ...orders, limit: 5 }
    ],
    [{ ...orders, cursor: null, sort: "", filter: "null", fields: [] }, orders],
    [
      { ...orders, fields: "id, po_number" },
      { ...orders, fields: "id,po_number" }
    ],
    [
      { ...orders, fields: ["id", "poNumber"] },
      { ...orders, fields: "id,po_number" }
    ],
    [
      { ...orders, fields: '["id","po_number"]' },
      { ...orders, fields: "id,po_number" }
    ],
    [
      { ...orders, sort: "po_number DESC" },
      { ...orders, sort: "-po_number" }
    ],
    [
      { ...orders, format: "Table" },
      { ...orders, format: "table" }
    ],
    [{ resource: "purchase-orders" }, orders],
    [{ ...orders, toolCallId: "call_1" }, orders],
    [{ ...orders, filter: { $and: [{ po_state: "Sent" }] } }, sent],
    [{ Resource: " PurchaseOrders " }, orders],
    [{ ...orders, filter: { po_state: "Sent" } }, sent],
    [{ ...orders, filter: '{"po_state":{"$eq":"Sent"}}' }, sent],
    [
      { ...orders, filter: { po_state: ["Sent", "Closed"] } },
      { ...orders, filter: { po_state: { in: "Sent,Closed" } } }
    ],
    [
      { ...orders, filter: { delivery_due_on: { eq: null } } },
      { ...orders, filter: { delivery_due_on: { is_null: true } } }
    ],
    [
      { ...orders, filter: { delivery_due_on: { "!=": null } } },
      { ...orders, filter: { delivery_due_on: { is_null: "false" } } }
    ],
    [
      { ...orders, filter: { created_at: { ">=": "2020-01-01T02:00:00+02:00" } } },
      { ...orders, filter: { created_at: { gte: "2020-01-01T02:00:00+02:00" } } }
    ]
  ])("%j", async (loose, clean) => {
    const [a, b] = [
      await requestsDuring(() => server.ok("xos_list", loose)),
      await requestsDuring(() => server.ok("xos_list", clean))
    ]
    expect(a.sent[0].url).toBe(b.sent[0].url)
    expect(a.outcome).toEqual(b.outcome)
    expect(a.outcome.data ?? a.outcome.rows).not.toHaveLength(0)
  })

  test("a body, path, query or steps sent as a string is parsed, and text inside stays text", async () => {
    expect(
      (await server.ok("xos_create", { resource: "calendars", body: JSON.stringify({ ...CALENDAR, name: "[1]" }) }))
        .data.name
    ).toBe("[1]")
    expect((await server.ok("xos_list", { resource: "objects", path: '{"object_key":"radios"}' })).data).toHaveLength(2)
    expect((await server.ok("xos_read", { operation_id: "projects.list", query: '{"limit":"1"}' })).data).toHaveLength(
      1
    )
    const steps = JSON.stringify([{ operation_id: "calendars.create", body: JSON.stringify(CALENDAR), id: null }])
    expect(await server.ok("xos_plan", { steps })).toMatchObject({ writes: 1, changes: [{ after: CALENDAR }] })
  })

  test("a tool with no arguments takes the dummy that some clients have to send", async () => {
    expect(await server.ok("xos_whoami", { random_string: "dummy" })).toEqual(await server.ok("xos_whoami"))
  })

  test("a number is an id", async () => {
    expect((await server.ok("xos_get", { resource: "canonAssertionRanks", id: 1 })).data.rank).toBe(1)
  })

  test("xos_read takes a filter as a URL spells it", async () => {
    const { data } = await server.ok("xos_read", {
      operation_id: "projects.list",
      query: { "filter[project_key][eq]": "HARBOR-27" }
    })
    expect(data.map(({ id }) => id)).toEqual([project.id])
  })

  test.each([
    (tag) => tag.slice(2),
    (tag) => tag.slice(3, -1),
    (tag) => tag.replaceAll('"', ""),
    (tag) => JSON.stringify(tag)
  ])("if_match works however it is quoted, and null in a body clears a field (%#)", async (respell) => {
    sandbox.update("projects", project.id, { description: "Old" })
    const { etag } = await server.ok("xos_get", project)
    expect(
      (await server.ok("xos_update", { ...project, body: { description: null }, if_match: respell(etag) })).data
        .description
    ).toBeNull()
  })

  test("an id and a filter value stay text in the URL", async () => {
    const { sent } = await requestsDuring(async () => {
      await server.call("xos_get", { resource: "canonRecordStates", id: "a/b?x#y" })
      await server.call("xos_list", { resource: "projects", filter: { name: "a&limit=1#" } })
    })
    expect(sent.slice(0, 2).map(({ url }) => url)).toEqual([
      "/v1/canon/record-states/a%2Fb%3Fx%23y",
      "/v1/projects?filter%5Bname%5D%5Beq%5D=a%26limit%3D1%23&limit=25"
    ])
  })
})

describe("what is not plain is -32602, and nothing is sent", () => {
  const order = { resource: "purchaseOrders", id: crypto.randomUUID(), if_match: 'W/"abc"' }
  const calendar = { resource: "calendars", body: CALENDAR }
  const nested = JSON.parse(`${'{"a":'.repeat(50)}1${"}".repeat(50)}`)
  test.each([
    ["xos_lst", {}, /Nearest: xos_list/],
    ["xos_list", {}, /resource is required/],
    ["xos_list", { resource: "purchaseOrdrs" }, /Nearest: purchaseOrders/],
    ["xos_list", { resource: "me" }, /me\.get \(xos_get\)/],
    ["xos_list", { resource: "projects", dry_run: true }, /Unknown argument "dry_run"/],
    ["xos_list", { resource: "projects", limit: 2.5 }, /whole number from 1 to 200/],
    ["xos_list", { resource: "projects", archived: true }, /"include", "only"/],
    ["xos_list", { resource: "projects", archived: "only" }, /hides no archived rows.*archived_at/],
    ["xos_list", { resource: "projects", filter: "name=x" }, /not valid JSON/],
    ["xos_list", { resource: "projects", filter: { name: { in: ["Smith, Jones"] } } }, /splits.*comma.*"eq"/],
    ["xos_list", { resource: "projects", filter: { name: [] } }, /empty/],
    ["xos_list", { resource: "projects", filter: { name: {} } }, /empty/],
    ["xos_list", { resource: "projects", filter: { name: { like: "x" } } }, /Unknown operator.*contains/],
    ["xos_list", { resource: "projects", filter: { or: [] } }, /joined by AND/],
    ["xos_list", { resource: "projects", filter: { id: { contains: "a" } } }, /text only/],
    ["xos_list", { resource: "projects", filter: { name: Array(2001).fill("x") } }, /more than 2000 values/],
    ["xos_list", { resource: "projects", filter: { $and: Array(51).fill({ name: "x" }) } }, /at most 50 tests/],
    ["xos_list", { resource: "projects", filter: { name: { ilike: "%x%" } } }, /Nearest: contains\./],
    ["xos_list", { resource: "projects", filter: { status: "Active" } }, /Nearest: project_state/],
    ["xos_list", { resource: "projects", offset: 25 }, /Nearest: cursor\./],
    ["xos_list", { resource: "tasks" }, /Nearest: records\./],
    ["xos_list", { resource: "proveedores" }, /Nearest: vendors/],
    ["xos_describe_operation", { operation_id: "tasks.edit" }, /Nearest: records\.update/],
    ["xos_update", { ...order, etag: "x" }, /Nearest: if_match\./],
    ["xos_whoami", { dry_run: true }, /Unknown argument "dry_run"/],
    ["xos_list", { resource: "purchaseOrders", filter: { po_stat: "Sent" } }, /Nearest: po_state/],
    ["xos_list", { resource: "projects", sort: "nmae" }, /Nearest:.*name/],
    ["xos_list", { resource: "projects", cursor: "abc" }, /damaged or belongs to another query/],
    ["xos_list", { resource: "objects" }, /needs a value for object_key.*`path`/],
    ["xos_read", { operation_id: "purchaseOrders.list", query: { project_id: "x" } }, /use "filter"/],
    ["xos_read", { operation_id: "canonElements.resolve" }, /needs query/],
    ["xos_read", { operation_id: "purchaseOrders.approve", id: "x" }, /Use xos_action/],
    ["xos_action", { operation_id: "calendars.delete", id: "x" }, /Use xos_delete/],
    [
      "xos_action",
      { operation_id: "projects.archive", id: crypto.randomUUID(), body: { reason: "Done" } },
      /takes no body/
    ],
    [
      "xos_action",
      { operation_id: "records.bulkUpdate", body: { rows: [{ id: "x", set: { titel: "x" } }] } },
      /body\.rows\[0\]\.set.*"titel"/
    ],
    ["xos_get", { resource: "projects", id: ".." }, /cannot be the \{id\}/],
    ["xos_get", { resource: "projects", id: "" }, /needs a value for id/],
    ["xos_get", { resource: "projects", path: { id: "." } }, /cannot be the \{id\}/],
    ["xos_get", { resource: "projects", id: "\ud800" }, /cannot be the \{id\}/],
    ["xos_get", { resource: "canonElements", id: "resolve" }, /would reach the route \/canon\/elements\/resolve/],
    ["xos_delete", { resource: "records", id: "bulk-update" }, /would reach the route/],
    ["xos_get", { resource: "me", id: "x" }, /no path parameter left/],
    ["xos_update", { ...order, body: { po_state: "Approved" } }, /purchaseOrders\.approve.*purchaseOrders\.transition/],
    ["xos_update", { ...order, body: { tax_minr: 1 } }, /Nearest: tax_minor/],
    ["xos_update", { ...order, body: {} }, /as a JSON string/],
    ["xos_update", { ...order, body: { tax_minor: 2 ** 60 } }, /cannot be passed on exactly/],
    ["xos_update", { ...order, body: '{"tax_minor":1e999}' }, /cannot be passed on exactly/],
    ["xos_update", { ...order, body: { tax_minor: 1 }, if_match: "*" }, /overwrite/],
    ["xos_update", { ...order, body: { tax_minor: 1 }, if_match: 'W/"*"' }, /overwrite/],
    ["xos_update", { ...order, body: { tax_minor: 1 }, if_match: 'W/"abc"\r\nX: y' }, /not an ETag/],
    ["xos_update", { ...order, body: { tax_minor: 1 }, if_match: "é" }, /not an ETag/],
    ["xos_create", { ...calendar, idempotency_key: "abcdefgh\n" }, /printable ASCII/],
    ["xos_create", { ...calendar, idempotency_key: "número-uno" }, /printable ASCII/],
    ["xos_create", { ...calendar, body: '{"__proto__":{"name":"x"}}' }, /"__proto__"/],
    ["xos_create", { ...calendar, body: nested }, /nested more than 32/],
    ["xos_plan", { steps: [{ operation_id: "records.update", fitler: {} }] }, /steps\[0\].*Nearest: filter/],
    ["xos_list", { resource: "projects", fields: "x,".repeat(500_000) }, /fields: has more than 2000 items/],
    ["xos_aggregate", { resource: "projects", metrics: "x,".repeat(500_000) }, /more than 2000 items/],
    ["xos_create", { ...calendar, body: { ...Array(100_000).fill(1) } }, /more than 2000 members/],
    ["xos_plan", { steps: Array(1001).fill({ operation_id: "calendars.create" }) }, /over 1000 writes/],
    ["xos_plan", {}, /either steps/]
  ])("%s %#", async (tool, args, message) => {
    const { outcome, sent } = await requestsDuring(() => server.invalid(tool, args))
    expect(outcome).toMatch(message)
    // An update's body is judged against its row, since unchanged read-only fields are dropped.
    expect(sent.filter(({ operationId }) => tool !== "xos_update" || operationId !== "purchaseOrders.get")).toEqual([])
  })
})
