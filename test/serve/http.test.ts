import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { describe, expect, it, onTestFinished } from "vitest"
import { isApi, runCommand, world } from "../support/harness.ts"
import { company, until } from "./company.ts"
import { connectTo, INITIALIZE, send, spawnServer, tokenOf } from "./support.ts"

const started = async (args, env = {}) => {
  const server = await spawnServer(args, env)
  onTestFinished(async () => void (await server.close()))
  return server
}

describe("without an access file", () => {
  it("serves the demo at once, to both generations of the SDK's client, behind the token that it prints", async () => {
    const { token, url } = await started(["--demo"])
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/)
    expect((await send(url, { body: INITIALIZE })).status).toBe(401)

    const first = await connectTo(url, token)
    expect((await first.ok("xos_list", { resource: "projects", limit: 2 })).data).toHaveLength(2)
    const second = new Client({ name: "second", version: "0" })
    await second.connect(
      new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: { authorization: `Bearer ${token}` } }
      })
    )
    expect((await second.callTool({ name: "xos_whoami", arguments: {} })).structuredContent.access.read_only).toBe(true)
    await Promise.all([first.close(), second.close()])
  })

  it("lists the tools and instructions of stdio, and sends XOS the key and never the token", async () => {
    const { environment, sandbox, start } = await world()
    const flags = ["--write", "calendars", "--deny", "payRates"]
    const [server, local] = [await started(flags, environment()), await start(flags)]
    const remote = await connectTo(server.url, server.token)
    expect(await remote.client.listTools()).toEqual(await local.client.listTools())
    expect(remote.client.getInstructions()).toBe(local.client.getInstructions())
    expect(await remote.ok("xos_whoami")).toEqual(await local.ok("xos_whoami"))
    expect(new Set(sandbox.requests.filter(isApi).map(({ apiKey }) => apiKey))).toEqual(new Set([sandbox.apiKey]))
    expect(JSON.stringify(sandbox.requests)).not.toContain(server.token)
    await remote.close()
  })

  it.each([
    [["--host", "0.0.0.0"], /needs --access/],
    [["--public-url", "https://mcp.example.com"], /needs --access/],
    [["--port", "http"], /--port must be a whole number/],
    [["--host", "http://localhost"], /no scheme or port/],
    [["--access", "a.json"], /Remove --demo or --access/]
  ])("refuses to start with %j", async (args, message) => {
    expect(await runCommand(["serve", "--demo", ...args], {})).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message)
    })
  })

  it("says when the port is taken", async () => {
    const { port } = new URL((await started(["--demo"])).url)
    expect(await runCommand(["serve", "--demo", "--port", port], {})).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Another program has that port")
    })
  })
})

describe("the front door", () => {
  const token = tokenOf("ana")

  it("checks the Host and the Origin before the token", async () => {
    const { url } = await (await company([{ name: "ana" }])).serveHere()
    const { host, port } = new URL(url)
    const statusWith = async (headers) => (await send(url, { token, headers, body: INITIALIZE })).status
    expect(await statusWith({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200)
    expect(await statusWith({ origin: `http://${host}` })).toBe(200)
    for (const foreign of ["other.example", `localhost.other.example:${port}`, "other.example@localhost"])
      expect(await statusWith({ host: foreign }), foreign).toBe(403)
    for (const origin of ["https://other.example", "null", "http://localhost:1"])
      expect(await statusWith({ origin }), origin).toBe(403)
    expect((await send(new URL("/healthz", url), { method: "GET", headers: { host: "10.0.0.7" } })).json).toEqual({
      status: "ok"
    })
  })

  it("goes by its public URL behind a proxy", async () => {
    const { run, path, serve } = await company([{ name: "ana" }])
    const { url } = await serve(["--public-url", "https://mcp.example.com/mcp"])
    const statusWith = async (headers) => (await send(url, { token, headers, body: INITIALIZE })).status
    expect(await statusWith({ host: "mcp.example.com", origin: "https://mcp.example.com" })).toBe(200)
    expect(await statusWith({ host: "mcp.example.com", origin: "http://mcp.example.com" })).toBe(403)
    for (const more of [[], ["--public-url", "http://mcp.example.com"], ["--public-url", "http://localhost"]])
      expect(await run(["serve", "--access", path, "--host", "0.0.0.0", ...more])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("https://")
      })
  })

  it("asks every request for a token, in its header", async () => {
    const server = await (await company([{ name: "ana" }])).serveHere()
    const { session } = await server.raw("ana")
    const ping = { session, body: { id: 1, method: "ping" } }
    expect(await send(server.url, ping)).toMatchObject({
      status: 401,
      headers: { "www-authenticate": 'Bearer realm="xos-mcp"' }
    })
    expect((await send(`${server.url}?access_token=${token}`, ping)).status).toBe(401)
    expect((await send(server.url, { ...ping, token: "a.b.c" })).headers["www-authenticate"]).toContain("invalid_token")
    expect((await send(server.url, { ...ping, headers: { authorization: `bearer  ${token}` } })).json.result).toEqual(
      {}
    )
    expect((await send(new URL("/.well-known/oauth-protected-resource", server.url), { method: "GET" })).status).toBe(
      404
    )
  })

  it("answers what is not one good message, and keeps the session", async () => {
    const server = await (await company([{ name: "ana" }])).serveHere()
    const { post } = await server.raw("ana")
    const endingOf = async (...request) => {
      const { json, status } = await post(...request)
      return [status, json.error?.code]
    }
    const ping = { id: 1, method: "ping" }
    expect(await endingOf("{")).toEqual([400, -32700])
    expect(await endingOf(Buffer.from('{"jsonrpc":"2.0","id":"\xff","method":"ping"}', "latin1"))).toEqual([
      400, -32700
    ])
    expect(await endingOf("[]")).toEqual([400, -32600])
    expect(await endingOf({ id: 1, method: "tools/call", params: [] })).toEqual([400, -32602])
    expect(await endingOf({ id: 1, method: "tools/call" })).toEqual([200, -32602])
    expect(await endingOf(ping, { headers: { accept: "text/html" } })).toEqual([406, -32000])
    expect(await endingOf(ping, { headers: { "content-type": "text/plain" } })).toEqual([415, -32000])
    expect(await endingOf(ping, { session: undefined })).toEqual([400, -32000])
    expect(await endingOf(undefined, { method: "GET" })).toEqual([405, -32000])
    expect(await endingOf(ping, { headers: { connection: "upgrade", upgrade: "h2c" } })).toEqual([200, undefined])
    expect(await endingOf(`\uFEFF${JSON.stringify({ jsonrpc: "2.0", ...ping })}\r\n`)).toEqual([200, undefined])
  })
})

describe("limits", () => {
  it.each([{}, { "transfer-encoding": "chunked" }])("a body over 4 MB gets 413, sent with %j", async (headers) => {
    const { post } = await (await (await company([{ name: "ana" }])).serveHere()).raw("ana")
    const ping = (megabytes) => ({ id: 1, method: "ping", params: { padding: "x".repeat(megabytes * 2 ** 20) } })
    expect(await post(ping(4), { headers })).toMatchObject({ status: 413, text: expect.stringContaining("4 MB") })
    expect((await post(ping(3.9), { headers })).status).toBe(200)
  })

  it("a 33rd session gets 429, unless one has ended or been idle for a minute", async () => {
    const server = await (await company([{ name: "ana" }, { name: "ben" }])).serveHere()
    const open = (name) => send(server.url, { token: tokenOf(name), body: INITIALIZE })
    const oldest = await server.raw("ana")
    server.jump("1 second")
    const burst = await Promise.all(Array.from({ length: 32 }, () => open("ana")))
    expect(burst.filter(({ status }) => status !== 200)).toMatchObject([
      { status: 429, headers: { "retry-after": "60" } }
    ])
    expect((await open("ben")).status).toBe(200)

    const session = burst.find(({ status }) => status === 200).headers["mcp-session-id"]
    expect((await oldest.post(undefined, { method: "DELETE", session })).status).toBe(200)
    expect([(await open("ana")).status, (await open("ana")).status]).toEqual([200, 429])
    server.jump("1 minute")
    expect((await open("ana")).status).toBe(200)
    expect((await oldest.call("xos_whoami")).status).toBe(404)
  })

  it("an initialize that is refused keeps no session", async () => {
    const { url } = await (await company([{ name: "ana" }])).serveHere()
    const open = (body) => send(url, { token: tokenOf("ana"), body })
    for (let tries = 0; tries < 33; tries++) expect((await open({ ...INITIALIZE, params: {} })).status).toBe(400)
    expect((await open(INITIALIZE)).status).toBe(200)
  })

  it("a session expires after 30 idle minutes, and use keeps it", async () => {
    const server = await (await company([{ name: "ana" }])).serveHere()
    const [used, left] = [await server.raw("ana"), await server.raw("ana")]
    const ping = { id: 1, method: "ping" }
    server.jump("29 minutes")
    expect((await used.post(ping)).status).toBe(200)
    server.jump("2 minutes")
    expect([(await used.post(ping)).status, (await left.post(ping)).status]).toEqual([200, 404])
  })

  it("a 33rd call gets 429 while others are served, and a cancellation still gets in", async () => {
    const { keys, sandbox, sent, serveHere } = await company([{ name: "ana" }, { name: "ben" }])
    const server = await serveHere()
    const [ana, ben] = [await server.raw("ana"), await server.raw("ben")]
    sandbox.setFaults(({ apiKey }) => (apiKey === keys.ana ? { kind: "stall", ms: 30_000, when: "before" } : undefined))
    const list = (session, id) => session.call("xos_list", { resource: "projects" }, { id })
    const stalled = Array.from({ length: 32 }, (_, id) => list(ana, id))
    await until(() => sent().length === 32)

    expect(await list(ana, 32)).toMatchObject({ status: 429, headers: { "retry-after": "5" } })
    expect((await list(ben, 1)).json.result.structuredContent.data.length).toBeGreaterThan(0)
    const cancel = (requestId) => ana.post({ method: "notifications/cancelled", params: { requestId } })
    expect((await cancel(0)).status).toBe(202)
    expect(await stalled[0]).toMatchObject({ status: 200, json: undefined })
    expect((await list(ana, 1)).json.error.message).toContain("still running")
    expect((await ana.post({ id: 0, method: "ping" })).json).toMatchObject({ id: 0, result: {} })
    await Promise.all([...stalled, ...stalled.map((_, id) => cancel(id))])
  })
})
