import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import http from "node:http"
import https from "node:https"
import net from "node:net"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { describe, expect, onTestFinished, test } from "vitest"
import manifest from "../package.json" with { type: "json" }
import { ALL_WRITES, filesUnder, UNLIMITED } from "./support/connect.ts"
import { CALENDAR, isApi, isWrite, served, world } from "./support/harness.ts"

const PROJECTS = ["xos_list", { resource: "projects" }]
// A label of 64 characters is refused by the resolver itself, so no query leaves the machine.
const UNRESOLVABLE = `${"a".repeat(64)}.invalid`
const HTML = { "content-type": "text/html" }
const always = (sandbox, fault) => sandbox.setFaults((request) => (isApi(request) ? fault : undefined))

const listening = async (server) => {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => void server.close())
  return server.address().port
}

describe("answers", () => {
  test("requests carry our version and the locale, and share one connection", async () => {
    const { ok, sandbox, sent } = await served(["--locale", "es_US.UTF-8"])
    for (let call = 0; call < 5; call++) await ok(...PROJECTS)
    expect(sent()[0].headers).toMatchObject({ "user-agent": `xos-mcp/${manifest.version}`, "accept-language": "es-US" })
    expect(sandbox.stats.connections).toBe(1)
  })

  test("brotli and gzip are asked for and decoded", async () => {
    const { inject, ok, sent } = await served([], { compress: true })
    expect((await ok(...PROJECTS)).data).toHaveLength(3)
    expect(sent()[0].headers["accept-encoding"]).toBe("gzip, br")
    inject(isApi, {
      kind: "raw",
      status: 200,
      headers: { "content-encoding": "gzip" },
      body: gzipSync('{"data":[{"name":"ñ"}],"next_cursor":null}')
    })
    expect((await ok(...PROJECTS)).data).toEqual([{ name: "ñ" }])
  })

  test("a short Retry-After is waited out, and a long one is reported without a retry", async () => {
    const { error, inject, ok, sent } = await served()
    inject(isApi, { kind: "status", status: 429, retryAfter: 1 })
    await ok(...PROJECTS)
    inject(isApi, { kind: "status", status: 429, retryAfter: 600 })
    expect(await error(...PROJECTS)).toMatchObject({ status: 429, detail: expect.stringContaining("600 seconds") })
    expect(sent().map(({ status }) => status)).toEqual([429, 200, 429])
  })

  test("200 parallel calls use bounded sockets and never meet the rate limit", async () => {
    const { ok, sandbox, sent } = await served([], { latencyMs: 5, rateLimit: { limit: 80, windowSeconds: 2 } })
    await Promise.all(Array.from({ length: 200 }, () => ok(...PROJECTS)))
    expect(sent().map(({ status }) => status)).toEqual(Array(200).fill(200))
    expect(sandbox.stats.peakInFlight).toBeGreaterThan(8)
    expect(sandbox.stats.connections).toBeLessThanOrEqual(32)
  })

  test.each([
    ["a gateway's page", { kind: "status", status: 502 }, { error: "api_error", status: 502, problem: null }, 4],
    ["a 500", { kind: "status", status: 500 }, { error: "api_error", problem: { type: "/problems/internal" } }, 1],
    [
      "a login page",
      { kind: "raw", status: 200, headers: HTML, body: "<html>Sign in</html>" },
      { error: "bad_response" },
      1
    ],
    ["JSON that is no page", { kind: "raw", status: 200, body: '"ok"' }, { error: "bad_response" }, 1],
    [
      "a redirect",
      { kind: "raw", status: 307, headers: { location: "/v1/me" }, body: "" },
      { error: "bad_response" },
      1
    ],
    [
      "damaged gzip",
      { kind: "raw", status: 200, headers: { "content-encoding": "gzip" }, body: "plain" },
      { error: "bad_response" },
      1
    ],
    [
      "33 MB in a small gzip",
      {
        kind: "raw",
        status: 200,
        headers: { "content-encoding": "gzip" },
        body: gzipSync(Buffer.alloc(33 * 2 ** 20, 32))
      },
      { error: "bad_response", detail: expect.stringContaining("32 MB") },
      1
    ],
    ["a dropped connection", { kind: "dropBefore" }, { error: "network_error" }, 4],
    [
      "a body that stalls",
      { kind: "raw", status: 200, body: '{"data":[]}', stallBody: true },
      { error: "network_error", detail: expect.stringContaining("--timeout") },
      4
    ]
  ])("%s is a short error with no HTML", async (_, fault, expected, attempts) => {
    const { call, sandbox, sent } = await served(fault.stallBody ? ["--timeout", "1"] : [])
    always(sandbox, fault)
    const { body, text } = await call(...PROJECTS)
    expect(body).toMatchObject(expected)
    expect(text).toMatch(/^[^<]{1,500}$/)
    expect(sent()).toHaveLength(attempts)
  })

  test("a missing scope is told from a bad key", async () => {
    const { error } = await served([], { scopes: ["me"] })
    expect(await error(...PROJECTS)).toMatchObject({
      detail: expect.stringContaining("valid but lacks the scope"),
      problem: { detail: expect.stringContaining("scopes do not include") }
    })
  })

  test("a write to a host that refuses the connection is network_error, not outcome_unknown", async () => {
    const { error, ok, sandbox, start } = await served()
    await ok(...PROJECTS)
    await sandbox.close()
    expect(await error(...PROJECTS)).toMatchObject({ error: "network_error" })
    expect(await (await start(ALL_WRITES)).error("xos_create", { resource: "calendars", body: CALENDAR })).toEqual({
      error: "network_error",
      detail: expect.stringMatching(/ECONNREFUSED.*XOS_BASE_URL/)
    })
  })
})

describe("company networks", () => {
  /** The sandbox behind TLS with a certificate of its own, and a proxy that leads every tunnel to it. */
  const company = async () => {
    const made = await world()
    const [key, cert] = [join(made.home, "key.pem"), join(made.home, "cert.pem")]
    const subject = ["-subj", "/CN=xos.test", "-addext", "subjectAltName=DNS:xos.test,IP:127.0.0.1"]
    execFileSync(
      "openssl",
      ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-keyout", key, "-out", cert, ...subject],
      { stdio: "ignore" }
    )
    const forward = (request, response) => {
      const { pathname, search } = new URL(request.url, "http://xos.test")
      const onward = http.request(new URL(pathname + search, made.sandbox.baseUrl), {
        method: request.method,
        headers: request.headers
      })
      request
        .pipe(onward)
        .on("error", () => response.destroy())
        .on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)))
    }
    const port = await listening(https.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, forward))
    const proxied = []
    const proxy = http.createServer((request, response) => proxied.push(request.url) && forward(request, response))
    proxy.on("connect", (request, socket) => {
      proxied.push(request.url)
      const onward = net.connect(port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"))
      socket
        .on("error", () => {})
        .pipe(onward)
        .on("error", () => {})
        .pipe(socket)
    })
    return {
      ...made,
      cert,
      proxied,
      direct: `https://127.0.0.1:${port}/v1`,
      proxy: `http://user:hunter2@127.0.0.1:${await listening(proxy)}`
    }
  }

  test("an unknown CA is named with its fix, and the fix works", async () => {
    const { cert, direct, start } = await company()
    expect((await (await start([], { env: { XOS_BASE_URL: direct } })).error(...PROJECTS)).detail).toContain(
      "NODE_EXTRA_CA_CERTS"
    )
    expect(
      (await (await start([], { env: { XOS_BASE_URL: direct, NODE_EXTRA_CA_CERTS: cert } })).ok(...PROJECTS)).data
    ).toHaveLength(3)
  })

  test("HTTPS_PROXY and HTTP_PROXY are used, unless NO_PROXY names the host", async () => {
    const { cert, direct, inject, proxied, proxy, sandbox, start } = await company()
    const env = { NODE_EXTRA_CA_CERTS: cert, HTTPS_PROXY: proxy, HTTP_PROXY: proxy }
    await (await start([], { env: { ...env, XOS_BASE_URL: direct, NO_PROXY: "127.0.0.1" } })).ok(...PROJECTS)
    expect(proxied).toEqual([])
    const tunnelled = await start(ALL_WRITES, { env: { ...env, XOS_BASE_URL: "https://xos.test/v1" } })
    await tunnelled.ok(...PROJECTS)
    expect(proxied).toEqual(["xos.test:443"])
    await (await start(["--allow-http"], { env: { ...env, XOS_BASE_URL: "http://xos.test/v1" } })).ok(...PROJECTS)
    expect(proxied.at(-1)).toBe("http://xos.test/v1/projects?limit=25")

    // Through a tunnel too, a request that left is known to have left.
    inject(isWrite, ...Array(4).fill({ kind: "stall", ms: 5000, when: "after" }))
    const impatient = await start([...ALL_WRITES, "--timeout", "0.5"], {
      env: { ...env, XOS_BASE_URL: "https://xos.test/v1" }
    })
    expect((await impatient.error("xos_create", { resource: "calendars", body: CALENDAR })).error).toBe(
      "outcome_unknown"
    )
    expect(sandbox.rows("calendars").filter(({ name }) => name === "Site")).toHaveLength(1)
  })

  test("a proxy on another machine is not used for loopback", async () => {
    const { ok } = await served([], {}, { env: { HTTP_PROXY: `http://${UNRESOLVABLE}:8080` } })
    expect((await ok(...PROJECTS)).data).toHaveLength(3)
  })

  test("a proxy that is down is named, without its password", async () => {
    const { start } = await world()
    const gone = net.createServer()
    const port = await listening(gone)
    gone.close()
    const { detail } = await (await start([], { env: { HTTP_PROXY: `http://user:hunter2@127.0.0.1:${port}` } })).error(
      ...PROJECTS
    )
    expect(detail).toContain(`through the proxy 127.0.0.1:${port}`)
    expect(detail).not.toContain("hunter2")
  })

  test("a name that does not resolve is named with its fix", async () => {
    const { error } = await served([], {}, { env: { XOS_BASE_URL: `https://${UNRESOLVABLE}/v1` } })
    expect((await error(...PROJECTS)).detail).toMatch(/does not resolve.*XOS_BASE_URL/)
  })
})

test("the key appears in no result, log line or file, under any fault, even when it is echoed", async () => {
  const { call, home, inject, sandbox, stderr } = await served(
    [...ALL_WRITES, "--log-level", "trace", "--timeout", "1"],
    { rateLimit: UNLIMITED }
  )
  const key = sandbox.apiKey
  const echo = (status, body, more = {}) => ({
    kind: "raw",
    status,
    body,
    headers: { "x-request-id": key, etag: key, location: `/${key}`, ...more }
  })
  const faults = [
    echo(401, JSON.stringify({ detail: `Bad token ${key}` })),
    echo(401, JSON.stringify({ detail: key }).replaceAll("x", "\\u0078")),
    echo(200, JSON.stringify({ id: key, name: key, data: [{ [key]: key }], next_cursor: key })),
    echo(200, key),
    echo(302, key),
    echo(200, key, { "content-encoding": "br" }),
    { ...echo(200, key), stallBody: true },
    { kind: "dropAfter" },
    { kind: "status", status: 500 }
  ]
  const seen = []
  for (const fault of faults) {
    for (const args of [PROJECTS, ["xos_create", { resource: "calendars", body: { ...CALENDAR, name: key } }]]) {
      inject(isApi, fault)
      seen.push(await call(...args))
    }
  }
  seen.push(
    await call("xos_list", { resource: key }),
    await call("xos_plan", { reason: key, steps: [{ operation_id: "comments.create", body: { body: key } }] })
  )
  const files = filesUnder(home)
  expect(files.length).toBeGreaterThanOrEqual(3)
  expect(JSON.stringify(seen)).toContain("Bad token [redacted]")
  expect(stderr()).toContain("DEBUG")
  expect(
    [JSON.stringify(seen), stderr(), ...files, ...files.map((file) => readFileSync(file, "utf8"))].filter((text) =>
      text.includes(key.slice(9))
    )
  ).toEqual([])
})
