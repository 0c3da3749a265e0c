import { Client as Client2 } from "@modelcontextprotocol/client"
import { StdioClientTransport as Transport2 } from "@modelcontextprotocol/client/stdio"
import { Effect, Schema } from "effect"
import { expect, test } from "vitest"
import { defineTool, tools } from "../src/index.ts"
import { ALL_WRITES, BIN } from "./support/connect.ts"
import { CALENDAR, isApi, isWrite, served, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"
import { rawServer, until } from "./support/raw.ts"

const LIST = { name: "xos_list", arguments: { resource: "projects" } }
const STALL = { kind: "stall", ms: 20_000, when: "before" }

const raw = async (args = []) => {
  const made = await world()
  const server = rawServer(args, made.environment())
  await server.initialize()
  return { ...made, ...server }
}

test("stdout holds JSON-RPC and nothing else, at any log level", async () => {
  const { messages, request, stderr } = await raw(["--log-level", "trace"])
  await request("tools/call", LIST)
  expect(messages().map(({ jsonrpc }) => jsonrpc)).toEqual(["2.0", "2.0"])
  await until(() => stderr().includes("DEBUG projects.list 200"))
})

test("an unknown method before initialize is -32601, and initialize still works", async () => {
  const server = rawServer([], (await world()).environment())
  expect((await server.request("server/discover", {})).error.code).toBe(-32601)
  expect((await server.initialize()).result.serverInfo.name).toBe("xos-mcp")
})

test.each([
  ["not json\n", null, -32700],
  ["[]\n", null, -32600],
  ['{"id":7,"method":"ping"}\n', 7, -32600],
  ['{"jsonrpc":"2.0","id":7}\n', 7, -32600],
  ['{"jsonrpc":"2.0","id":7,"method":"tools/call","params":"x"}\n', 7, -32602],
  ['{"jsonrpc":"2.0","id":7,"method":"tools/call"}\n', 7, -32602],
  ['{"jsonrpc":"2.0","id":7,"method":"initialize","params":{"protocolVersion":5}}\n', 7, -32602],
  ['{"jsonrpc":"2.0","id":7,"method":"tools/list","params":{"cursor":5}}\n', 7, -32602],
  ['{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"arguments":{}}}\r\n', 7, -32602],
  ['\ufeff{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"xos_list","arguments":"x"}}\n', 7, -32602]
])("the line %j gets an error, and the next request works", async (line, id, code) => {
  const { replyTo, request, write } = await raw()
  write(line)
  expect((await replyTo(id)).error.code).toBe(code)
  expect((await request("ping")).result).toEqual({})
})

test("a request over 8 MB is refused under its own id, wherever the client puts that", async () => {
  const big = { resource: "projects", cursor: "x".repeat(11 * 2 ** 20) }
  const { call, ok } = await served()
  expect(await call("xos_list", big)).toMatchObject({ code: -32600, text: expect.stringContaining("8 MB") })
  await ok("xos_list", LIST.arguments)
  expect((await (await raw()).request("tools/call", { name: "xos_list", arguments: big })).error.code).toBe(-32600)
})

test.each([0, 9, "a", ""])(
  "cancelling the read with id %j aborts its HTTP request and leaves it unanswered",
  async (id) => {
    const { inject, messages, request, sandbox, send, sent } = await raw()
    inject(isApi, STALL)
    send({ id, method: "tools/call", params: LIST })
    await until(() => sent().length === 1)
    send({ method: "notifications/cancelled", params: { requestId: id } })
    await until(() => sandbox.stats.aborted === 1)
    await request("ping")
    expect(messages().filter((message) => message.id === id)).toEqual([])
  }
)

test("a cancelled write that was already sent finishes and is journalled", async () => {
  const { call, inject, run, sandbox, writes } = await served(ALL_WRITES)
  inject(isWrite, { kind: "stall", ms: 300, when: "before" })
  const cancel = new AbortController()
  const calling = call("xos_create", { resource: "calendars", body: CALENDAR }, { signal: cancel.signal })
  await until(() => writes().length === 1)
  cancel.abort()
  await calling
  await until(async () => (await run(["log"])).stdout.includes(" applied "))
  expect(sandbox.stats.aborted).toBe(0)
})

test("a cancelled write that XOS turned away is not sent again", async () => {
  const { call, inject, run, writes } = await served(ALL_WRITES)
  inject(isWrite, { kind: "status", status: 429, retryAfter: 20 })
  await call("xos_create", { resource: "calendars", body: CALENDAR }, { timeout: 1500 })
  await until(async () => (await run(["log", "--json"])).stdout.includes("api_error 429"))
  expect(writes()).toHaveLength(1)
})

test.each([
  ["stdin closes", (child) => child.stdin.end()],
  ["SIGTERM comes", (child) => child.kill("SIGTERM")],
  ["SIGINT comes", (child) => child.kill("SIGINT")]
])("when %s, a quick call is answered, a stuck one is not waited for, and the exit is clean", async (_, stop) => {
  const { child, exited, inject, messages, send, sent, stderr } = await raw(ALL_WRITES)
  inject(isApi, STALL, { ...STALL, ms: 200 })
  send({
    id: "stuck",
    method: "tools/call",
    params: { name: "xos_create", arguments: { resource: "calendars", body: CALENDAR } }
  })
  await until(() => sent().length === 1)
  send({ id: "quick", method: "tools/call", params: LIST })
  await until(() => sent().length === 2)
  stop(child)
  expect(await exited).toBe(0)
  expect(messages().map(({ id }) => id)).toEqual([1, "quick"])
  expect(sent()[0].status).toBeUndefined()
  expect(stderr()).toBe("")
})

test("requests piped in at once are all answered, the last without a line end", async () => {
  const { child, exited, messages, send, write } = rawServer(["--demo"], {})
  send({ id: 1, method: "tools/call", params: LIST })
  write(JSON.stringify({ jsonrpc: "2.0", id: 2, method: "tools/call", params: LIST }))
  child.stdin.end()
  expect(await exited).toBe(0)
  expect(messages().map(({ result }) => result.structuredContent.data.length)).toEqual([3, 3])
})

test("a closed stdout is a quiet exit", async () => {
  const { child, exited, send, stderr } = await raw()
  child.stdout.destroy()
  send({ id: 2, method: "ping" })
  expect(await exited).toBe(0)
  expect(stderr()).toBe("")
})

test("a defect is -32603 for that call, and the server lives on", async () => {
  const broken = defineTool({
    name: "broken",
    description: "Fails",
    annotations: { readOnlyHint: true },
    input: Schema.Struct({}),
    run: () => Effect.sync(() => JSON.parse("inner detail"))
  })
  const { call, close, ok } = await inProcess((await world()).sandbox, {}, { toolList: [...tools, broken] })
  expect(await call("broken")).toMatchObject({ code: -32603, text: expect.not.stringContaining("inner detail") })
  expect((await ok("xos_list", LIST.arguments)).data).toHaveLength(3)
  await close()
})

test("the 2.x client lists and calls tools, and sees -32602", async () => {
  const client = new Client2({ name: "test", version: "0" })
  await client.connect(new Transport2({ command: process.execPath, args: [BIN, "--demo"] }))
  expect((await client.listTools()).tools).toHaveLength(10)
  expect((await client.callTool(LIST)).structuredContent.data).toHaveLength(3)
  await expect(client.callTool({ name: "xos_list", arguments: {} })).rejects.toMatchObject({ code: -32602 })
  await client.close()
})
