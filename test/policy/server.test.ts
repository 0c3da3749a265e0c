import { Effect, Redacted } from "effect"
import { describe, expect, test } from "vitest"
import { Catalog, NodePlatformLayer, ServicesLayer, WritePolicy, XosConfig } from "../../src/index.ts"
import { ALL_WRITES } from "../support/connect.ts"
import { CALENDAR, served, world } from "../support/harness.ts"

const operationsIn = (requests) => requests.map(({ operationId }) => operationId)

test("a refusal names the narrowest flag and sends nothing, whatever the body", async () => {
  const { error, row, sent } = await served(["--write", "Work,Settings,Platform"])
  const { id } = row("records")
  const refusals = [
    ["xos_create", { resource: "calendars", body: { no_such_field: 1 } }, "calendars.create", ""],
    ["xos_action", { operation_id: "apiKeys.create" }, "apiKeys.create", ""],
    ["xos_action", { operation_id: "aiSuggestions.confirm", id }, "aiSuggestions.confirm", ""],
    ["xos_action", { operation_id: "trashItems.restore" }, "trashItems.restore", ""],
    ["xos_action", { operation_id: "orgDeletionRequests.request" }, "orgDeletionRequests.request", " --allow-delete"],
    ["xos_plan", { steps: [{ operation_id: "vendors.delete", id }] }, "vendors.delete", " --allow-delete"]
  ]
  for (const [tool, args, operation, more] of refusals) {
    expect(await error(tool, args)).toEqual({
      error: "outside_write_scope",
      operation,
      detail: expect.stringMatching(`--write ${operation}${more}$`)
    })
  }
  expect(sent()).toEqual([])
})

test("a bad --write entry stops writes, and reads go on", async () => {
  const { error, ok, writes } = await served(["--write", "calendars,purchaseOrder"])
  expect((await ok("xos_list", { resource: "calendars" })).data).not.toEqual([])
  expect((await ok("xos_whoami")).access.problem).toContain("purchaseOrders")
  expect(await error("xos_create", { resource: "calendars", body: CALENDAR })).toMatchObject({
    error: "invalid_configuration",
    detail: expect.stringContaining("Nearest: purchaseOrders")
  })
  expect(writes()).toEqual([])
})

test("a bad --deny entry stops every tool", async () => {
  const { client, error, sent } = await served([...ALL_WRITES, "--deny", "payRate"])
  const { tools } = await client.listTools()
  expect(tools).toHaveLength(17)
  for (const { name } of tools) {
    expect(await error(name, {}), name).toMatchObject({
      error: "invalid_configuration",
      detail: expect.stringContaining("Nearest: payRates")
    })
  }
  expect(sent()).toEqual([])
})

describe("--deny holds", () => {
  test("on every road", async () => {
    const { call, row, sent } = await served([...ALL_WRITES, "--deny", "vendors"])
    const { id } = row("vendors")
    const roads = [
      ["xos_list", { resource: "vendors" }],
      ["xos_get", { resource: "vendors", id }],
      ["xos_read", { operation_id: "vendors.get", id }],
      ["xos_list", { resource: "purchaseOrders", expand: "vendor_id" }],
      ["xos_get", { resource: "poLines", id: row("poLines").id, expand: "purchase_order_id.vendor_id" }],
      ["xos_list", { resource: "records", expand: "created_by:vendors" }],
      ["xos_aggregate", { resource: "vendors" }],
      ["xos_aggregate", { resource: "purchaseOrders", group_by: "vendor_id.vendor_state" }],
      ["xos_aggregate", { resource: "purchaseOrders", filter: { "vendor_id.vendor_state": { eq: "Active" } } }],
      ["xos_delete", { resource: "vendors", id }],
      ["xos_plan", { steps: [{ operation_id: "vendors.update", id, body: { payment_terms_days: 1 } }] }]
    ]
    for (const [tool, args] of roads) {
      expect((await call(tool, args)).body?.error, `${tool} ${JSON.stringify(args)}`).toBe("denied")
    }
    expect(operationsIn(sent()).filter((operation) => operation.startsWith("vendors."))).toEqual([])
  })

  test("against a path value that spells a denied sibling route", async () => {
    const { invalid, sent } = await served(["--deny", "poLines.hireWindowWarnings"])
    expect(await invalid("xos_get", { resource: "poLines", id: "hire-window-warnings" })).toContain("instead of")
    expect(sent()).toEqual([])
  })

  test("for the names that xos_whoami looks up", async () => {
    const { ok, sent } = await served(["--deny", "people"])
    expect(await ok("xos_whoami")).toMatchObject({ person_name: null, organization_name: expect.any(String) })
    expect(operationsIn(sent())).toEqual(["me.get", "organizations.get"])
  })
})

test("a plan or an undo from a run with wider flags is judged by this run's", async () => {
  const { row, start, writes } = await world()
  const wide = await start(ALL_WRITES)
  const rename = (name) => ({ steps: [{ operation_id: "calendars.update", id: row("calendars").id, body: { name } }] })
  const { change_id } = await wide.ok("xos_apply", { plan_id: (await wide.ok("xos_plan", rename("First"))).plan_id })
  const { plan_id } = await wide.ok("xos_plan", rename("Second"))

  const narrow = await start(["--write", "Work"])
  expect((await narrow.error("xos_apply", { plan_id })).error).toBe("outside_write_scope")
  expect((await narrow.error("xos_plan", { undo: change_id })).error).toBe("outside_write_scope")
  expect(writes()).toHaveLength(1)
})

describe("the agent is told what is allowed", () => {
  test("with a scope", async () => {
    const { client, ok } = await served(["--write", "Work,Settings", "--deny", "payRates"])
    expect(client.getInstructions()).toMatch(
      /write to: Work, Settings\. Deleting is off\..*Blocked, reads too: payRates/
    )
    expect((await ok("xos_whoami")).access).toMatchObject({
      read_only: false,
      write: ["Work", "Settings"],
      allow_delete: false,
      deny: ["payRates"]
    })
    const described = async (operation_id) => (await ok("xos_describe_operation", { operation_id })).operation
    expect(await described("records.update")).toMatchObject({ allowed: true })
    for (const [id, flag] of [
      ["records.delete", "--allow-delete"],
      ["apiKeys.create", "--write apiKeys.create"],
      ["payRates.list", "--deny"]
    ]) {
      expect(await described(id)).toMatchObject({ allowed: false, why_not: expect.stringContaining(flag) })
    }
  })

  test("without one, where --allow-delete alone allows nothing", async () => {
    const { client, invalid, ok, row, writes } = await served(["--allow-delete"])
    expect(client.getInstructions()).toContain("read-only")
    expect((await ok("xos_whoami")).access).toMatchObject({ read_only: true, write: [], allow_delete: false })
    expect(await invalid("xos_delete", { resource: "records", id: row("records").id })).toContain("--write")
    expect(writes()).toEqual([])
  })
})

test("WritePolicy.restricted can only take away", async () => {
  const { sandbox } = await world()
  const settings = {
    baseUrl: sandbox.baseUrl,
    apiKey: Redacted.make(sandbox.apiKey),
    folders: undefined,
    write: ["Work", "Schedule"],
    deny: ["payRates"]
  }
  const authorisedUnder = (policyLayer) =>
    Effect.gen(function* () {
      const { operations } = yield* (yield* Catalog).contract
      const { authorise } = yield* WritePolicy
      const [, granted] = yield* Effect.partition(operations.values(), authorise)
      return granted.map(({ operation }) => operation.id)
    }).pipe(
      Effect.provide(ServicesLayer),
      Effect.provide(policyLayer),
      Effect.provide(NodePlatformLayer),
      Effect.provide(XosConfig.layer(settings)),
      Effect.runPromise
    )

  const plain = await authorisedUnder(WritePolicy.layer)
  const noRecords = WritePolicy.restricted(({ resource }) => (resource === "records" ? "Not today." : undefined))
  expect(plain).toEqual(expect.arrayContaining(["records.list", "records.update", "calendars.create"]))
  expect(await authorisedUnder(noRecords)).toEqual(plain.filter((id) => !id.startsWith("records.")))
  expect(await authorisedUnder(WritePolicy.restricted(() => ""))).toEqual([])
  const unobjecting = await authorisedUnder(WritePolicy.restricted(() => undefined))
  expect(unobjecting.filter((id) => ["vendors.update", "records.delete", "payRates.list"].includes(id))).toEqual([])
})
