// The MCP project's conformance scenarios that need no fixture tools, against `xos-mcp serve --demo`.
import { execFile } from "node:child_process"
import { rmSync } from "node:fs"
import { createServer, request } from "node:http"
import { fileURLToPath } from "node:url"
import { makeHome } from "../../support/connect.ts"
import { spawnServer } from "../support.ts"

const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
  "resources-list"
]

const installed = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url))

const server = await spawnServer(["--demo"], {})

// The suite sends no token. This adds it, and passes all else on as it came, Host and Origin included.
const relay = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${server.token}` }
  const onward = request(new URL(incoming.url, server.url), { method: incoming.method, headers }, (response) =>
    response.pipe(outgoing.writeHead(response.statusCode, response.headers))
  )
  incoming.pipe(onward.on("error", () => outgoing.destroy()))
})
await new Promise((resolve) => relay.listen(0, "127.0.0.1", resolve))

const [url, cwd] = [`http://127.0.0.1:${relay.address().port}/mcp`, makeHome()]
for (const scenario of SCENARIOS) {
  const args = ["server", "--url", url, "--scenario", scenario, "--spec-version", "2025-11-25"]
  const { error, output } = await new Promise((resolve) =>
    execFile(
      installed("node22/bin/node"),
      [installed(".bin/conformance"), ...args],
      { cwd, timeout: 60_000 },
      (error, stdout, stderr) => resolve({ error, output: stdout + stderr })
    )
  )
  console.log(`${scenario}: ${error ? `FAILED\n${output}` : /Passed: .*/.exec(output)?.[0]}`)
  if (error) process.exitCode = 1
}
relay.close().closeAllConnections()
await server.close()
rmSync(cwd, { recursive: true })
