import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js"
import { Context, Effect, Exit, Layer, LayerMap, Redacted, Scope } from "effect"
import { expect, onTestFinished, test } from "vitest"
import {
  Catalog,
  callerLayer,
  NodePlatformLayer,
  ServerLayer,
  serveOn,
  stderrLogger,
  tools,
  WritePolicy,
  XosApi,
  XosConfig
} from "../src/index.ts"
import { callsOn, makeClient } from "./support/connect.ts"
import { CALENDAR, isApi, isContract, world } from "./support/harness.ts"

/** One server's services, and two callers over them, kept in a LayerMap as a program with many would. */
const twoCallers = async (guards = {}) => {
  const made = await world()
  const { baseUrl, apiKey } = made.sandbox
  const keys = { writer: apiKey, reader: made.sandbox.addKey().apiKey }
  const permissions = {
    writer: { write: ["calendars"], maxWrites: 2 },
    reader: { write: ["records"], deny: ["vendors"] }
  }
  const scope = Effect.runSync(Scope.make())
  onTestFinished(() => Effect.runPromise(Scope.close(scope, Exit.void)))
  const run = (effect) => Effect.runPromise(Scope.extend(effect, scope))
  const server = await run(
    Layer.build(
      ServerLayer.pipe(
        Layer.provideMerge(NodePlatformLayer),
        Layer.provideMerge(XosConfig.layerWithoutKey({ baseUrl, folders: undefined, ...guards }))
      )
    )
  )
  const callers = await run(
    Effect.provide(
      LayerMap.make((name) => callerLayer({ apiKey: Redacted.make(keys[name]), ...permissions[name] })),
      server
    )
  )
  const open = async (name) => {
    const services = Context.merge(server, await run(Layer.build(callers.get(name))))
    const [clientSide, serverSide] = InMemoryTransport.createLinkedPair()
    const quiet = stderrLogger({ logLevel: "none", apiKey: Redacted.make(keys[name]) })
    await run(serveOn(serverSide, tools).pipe(Effect.provide(services), Effect.provide(quiet)))
    const client = makeClient()
    await client.connect(clientSide)
    return { ...callsOn(client), services }
  }
  return { ...made, keys, writer: await open("writer"), reader: await open("reader") }
}

test("two callers share one catalog, and each has their own key, zone, policy, plans and journal", async () => {
  const { keys, reader, sandbox, sent, writer } = await twoCallers()
  const today = (time_zone) => ({ resource: "shifts", filter: { starts_at: "2027-06-17" }, limit: 1, time_zone })
  const [first, second] = await Promise.all([
    writer.ok("xos_list", today("Asia/Tokyo")),
    reader.ok("xos_list", { ...today("Europe/Lisbon"), resource: "records" })
  ])
  expect([first.time_zone, second.time_zone]).toEqual(["Asia/Tokyo", "Europe/Lisbon"])
  expect(sandbox.requests.filter(isContract)).toHaveLength(1)
  expect(new Set(sent().map(({ apiKey, operationId }) => `${operationId} ${apiKey}`))).toEqual(
    new Set([`shifts.list ${keys.writer}`, `records.list ${keys.reader}`])
  )

  await writer.ok("xos_list", { resource: "vendors" })
  expect((await reader.error("xos_list", { resource: "vendors" })).error).toBe("denied")
  const create = { resource: "calendars", body: CALENDAR }
  const { change_id } = await writer.ok("xos_create", create)
  expect((await reader.error("xos_create", create)).error).toBe("outside_write_scope")

  const { plan_id } = await writer.ok("xos_plan", { steps: [{ operation_id: "calendars.create", body: CALENDAR }] })
  expect(await reader.invalid("xos_apply", { plan_id })).toContain("Unknown plan_id")
  expect((await writer.ok("xos_history")).changes).toMatchObject([{ change_id }])
  expect((await reader.ok("xos_history")).changes).toEqual([])
})

test("the server's own confirm and maxWrites bind every caller", async () => {
  const create = { resource: "calendars", body: CALENDAR }
  for (const [guards, refusal] of [
    [{ confirm: true }, "not_confirmed"],
    [{ maxWrites: 0 }, "write_limit_reached"]
  ]) {
    const { writer, writes } = await twoCallers(guards)
    expect((await writer.error("xos_create", create)).error).toBe(refusal)
    expect(writes()).toEqual([])
  }
})

test("one caller's rate limit does not hold up another", async () => {
  const { inject, keys, reader, writer } = await twoCallers()
  const spent = { kind: "status", status: 429, retryAfter: 600 }
  inject((request) => isApi(request) && request.apiKey === keys.writer, spent)
  expect((await writer.error("xos_list", { resource: "projects" })).status).toBe(429)
  expect((await reader.ok("xos_list", { resource: "projects" })).data).not.toEqual([])
})

test("what one caller's policy has authorised is no good to another", async () => {
  const { reader, sent, writer } = await twoCallers()
  const contract = await Effect.runPromise(Context.get(writer.services, Catalog).contract)
  const authorised = await Effect.runPromise(
    Context.get(writer.services, WritePolicy).authorise(contract.operations.get("vendors.list"))
  )
  const sentBy = ({ services }) => Effect.runPromiseExit(Context.get(services, XosApi).send(authorised, {}))
  expect(Exit.isFailure(await sentBy(reader))).toBe(true)
  expect(sent()).toEqual([])
  expect(Exit.isSuccess(await sentBy(writer))).toBe(true)
})
