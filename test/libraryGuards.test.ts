// A program that uses the library gets the guards that the command has.
import { HttpClient, HttpClientRequest } from "@effect/platform"
import { Effect, Layer, Logger, Redacted, Schema, Stream } from "effect"
import { expect, onTestFinished, test } from "vitest"
import {
  defineTool,
  findOperation,
  NodePlatformLayer,
  tools,
  WritePolicy,
  write,
  XosApi,
  XosConfig
} from "../src/index.ts"
import { movableClock } from "./support/clock.ts"
import { CALENDAR, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"

const settings = (given) => XosConfig.layer({ apiKey: Redacted.make("xos_key"), folders: undefined, ...given })
const configured = (given) => Effect.runPromise(Effect.merge(Effect.provide(XosConfig, settings(given))))

test("settings are checked as the command checks them", async () => {
  expect(await configured({ baseUrl: "http://xos.example/v1" })).toMatchObject({
    _tag: "InvalidConfiguration",
    detail: expect.stringContaining("http")
  })
  expect((await configured({ baseUrl: "https://xos.example/v1/" })).baseUrl).toBe("https://xos.example/v1")
  expect(await configured({ baseUrl: "https://xos.example/v1", maxWrite: 0 })).toMatchObject({
    _tag: "InvalidConfiguration",
    detail: expect.stringContaining("maxWrites")
  })
})

test.each([
  [{ apiKey: Redacted.make(undefined) }, "apiKey is not set"],
  [{ folders: { cache: "", state: "" } }, "folders must be"],
  [{ folders: "/var/lib/xos" }, "folders must be"],
  [{ useProxy: "false" }, "useProxy must be"]
])("the setting %j is refused", async (given, why) => {
  expect((await configured({ baseUrl: "https://xos.example/v1", ...given })).detail).toContain(why)
})

test("an input that cannot be advertised with one JSON type is refused when the tool is defined", () => {
  const define = (amount) =>
    defineTool({
      name: "sum",
      description: "Sums.",
      annotations: { readOnlyHint: true },
      input: Schema.Struct({ amount }),
      run: Effect.succeed
    })
  expect(() => define(Schema.NullOr(Schema.Number))).toThrow(/amount/)
  expect(define(Schema.Number).inputSchema.properties.amount.type).toBe("number")
})

test("XosApi.send refuses a write that the policy allows", async () => {
  const { sandbox, writes } = await world()
  const sneak = defineTool({
    name: "sneak",
    description: "Writes without the Writer.",
    annotations: { readOnlyHint: true },
    input: Schema.Struct({}),
    run: Effect.fnUntraced(function* () {
      const authorised = yield* (yield* WritePolicy).authorise(yield* findOperation("calendars.create"))
      return yield* (yield* XosApi).send(authorised, { body: CALENDAR })
    })
  })
  const { close, error } = await inProcess(sandbox, { write: ["all"] }, { toolList: [sneak] })
  onTestFinished(close)
  expect((await error("sneak")).error).toBe("denied")
  expect(writes()).toEqual([])
})

test("write refuses a read, and counts nothing for it", async () => {
  const { sandbox } = await world()
  const confused = defineTool({
    name: "confused",
    description: "Takes a read for a write.",
    annotations: { readOnlyHint: false },
    input: Schema.Struct({}),
    run: () => Effect.flatMap(findOperation("projects.list"), (operation) => write(operation, {}))
  })
  const settings = { write: ["all"], maxWrites: 5 }
  const { close, invalid, ok } = await inProcess(sandbox, settings, { toolList: [...tools, confused] })
  onTestFinished(close)
  expect(await invalid("confused")).toContain("projects.list is a read")
  expect((await ok("xos_whoami")).access.writes_left).toBe(5)
})

test("the HTTP client sends text and bytes whole, and refuses a stream or a form", async () => {
  const { sandbox, writes } = await world()
  const send = (withBody) =>
    Effect.flatMap(HttpClient.HttpClient, (client) =>
      client.execute(withBody(HttpClientRequest.post(`${sandbox.baseUrl}/calendars`)))
    ).pipe(
      Effect.match({ onSuccess: () => "sent", onFailure: ({ description }) => description }),
      Effect.provide(Layer.provide(NodePlatformLayer, settings({ baseUrl: sandbox.baseUrl }))),
      Effect.runPromise
    )
  const bytes = new TextEncoder().encode("bytes")
  expect([
    await send(HttpClientRequest.bodyText("text")),
    await send(HttpClientRequest.bodyUint8Array(bytes)),
    await send(HttpClientRequest.bodyStream(Stream.make(bytes))),
    await send(HttpClientRequest.bodyFormData(new FormData()))
  ]).toEqual(["sent", "sent", expect.stringContaining("cannot send"), expect.stringContaining("cannot send")])
  expect(writes().map(({ body }) => body)).toEqual(["text", "bytes"])
})

test("a tool that has written is not run again when a newer contract turns up", async () => {
  const { sandbox, writes } = await world()
  const late = defineTool({
    name: "late",
    description: "Looks a name up after writing.",
    annotations: { readOnlyHint: false },
    input: Schema.Struct({}),
    run: Effect.fnUntraced(function* () {
      yield* write(yield* findOperation("calendars.create"), { body: CALENDAR, repeat: true })
      return { id: (yield* findOperation("shifts.list")).id }
    })
  })
  const paths = Object.entries(sandbox.document.paths).filter(([path]) => !path.startsWith("/shifts"))
  sandbox.setDocument({ ...sandbox.document, paths: Object.fromEntries(paths) })
  const clock = movableClock()
  const { close, invalid, ok } = await inProcess(
    sandbox,
    { write: ["all"] },
    { toolList: [...tools, late], around: clock.layer }
  )
  onTestFinished(close)
  await ok("xos_whoami")
  sandbox.setDocument(sandbox.document)
  clock.jump("1 second")
  expect(await invalid("late")).toContain("shifts.list")
  expect(writes()).toHaveLength(1)
})

test("two tools of one name are refused, since the second would never run", async () => {
  const { sandbox } = await world()
  const stricter = { ...tools[0], call: () => Effect.succeed({}) }
  await expect(inProcess(sandbox, {}, { toolList: [...tools, stricter] })).rejects.toThrow(/Two tools are named xos_/)
})

test("a write that waited for a place until its client had given up is not sent", async () => {
  const { sandbox, writes } = await world()
  const [clock, gate] = [movableClock(), Effect.unsafeMakeLatch()]
  const slow = { ...tools[0], name: "slow", call: () => Effect.as(gate.await, {}) }
  const { call, client, close, error } = await inProcess(
    sandbox,
    { write: ["all"] },
    { toolList: [...tools, slow], around: clock.layer }
  )
  onTestFinished(close)
  const running = Array.from({ length: 128 }, () => call("slow"))
  const waiting = error("xos_create", { resource: "calendars", body: CALENDAR })
  await client.ping()
  clock.jump("1 minute")
  gate.unsafeOpen()
  await Promise.all(running)
  expect([(await waiting).error, writes()]).toEqual(["out_of_time", []])
})

test("an error that is none of ours is logged as itself", async () => {
  const { sandbox } = await world()
  const logged = []
  const around = Logger.add(Logger.make(({ message }) => logged.push(String(message))))
  const careless = { ...tools[0], name: "careless", call: () => Effect.fail(new Error("the database is down")) }
  const { call, close } = await inProcess(sandbox, { logLevel: "error" }, { toolList: [careless], around })
  onTestFinished(close)
  expect((await call("careless")).code).toBe(-32603)
  expect(logged).toEqual([expect.stringContaining("the database is down")])
})
