// The built server behind the SDK's client. The tests, the benchmark and the demo all start it through here.
import { mkdtempSync, readdirSync, readFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js"

export const BIN = fileURLToPath(new URL("../../dist/xos-mcp.cjs", import.meta.url))

export const inventory = readFileSync(new URL("../fixtures/xos-operations.tsv", import.meta.url), "utf8")

export const ALL_WRITES = ["--write", "all", "--allow-delete"]

export const UNLIMITED = { limit: 1_000_000_000, windowSeconds: 60 }

export const makeHome = () => mkdtempSync(join(tmpdir(), "xos-mcp-"))

export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))

export const environmentOf = (sandbox, home) => ({
  HOME: home,
  XDG_CACHE_HOME: join(home, "cache"),
  XDG_STATE_HOME: join(home, "state"),
  XOS_BASE_URL: sandbox.baseUrl,
  XOS_API_KEY: sandbox.apiKey
})

/** `answer` makes it a client that can ask the person. */
export const makeClient = (answer?, capabilities = {}) => {
  const client = new Client(
    { name: "test", version: "0" },
    { capabilities: { ...capabilities, ...(answer && { elicitation: {} }) } }
  )
  if (answer) client.setRequestHandler(ElicitRequestSchema, ({ params }) => answer(params))
  return client
}

/** Calls that say which ending they expect, and throw on any other. */
export const callsOn = (client) => {
  const call = async (name, args?, options?) => {
    try {
      const result = await client.callTool({ name, arguments: args }, undefined, options)
      return { kind: result.isError ? "error" : "ok", body: result.structuredContent, text: result.content[0].text }
    } catch (error) {
      return { kind: error.code === -32602 ? "invalid" : "broken", code: error.code, text: error.message }
    }
  }
  const expecting = (kind) => async (name, args?, options?) => {
    const outcome = await call(name, args, options)
    if (outcome.kind !== kind) throw new Error(`${name} ended "${outcome.kind}", not "${kind}": ${outcome.text}`)
    return outcome.body ?? outcome.text
  }
  return { call, ok: expecting("ok"), error: expecting("error"), invalid: expecting("invalid") }
}

export const connect = async ({
  args = [],
  env = {},
  answer = undefined,
  capabilities = {},
  command = [process.execPath, BIN]
}) => {
  const transport = new StdioClientTransport({
    command: command[0],
    args: [...command.slice(1), ...args],
    env,
    stderr: "pipe"
  })
  let stderr = ""
  transport.stderr.on("data", (chunk) => {
    stderr += chunk
  })
  const client = makeClient(answer, capabilities)
  const exited = new Promise((resolve) => {
    client.onclose = resolve
  })
  await client.connect(transport)
  return { client, ...callsOn(client), pid: transport.pid, exited, stderr: () => stderr, close: () => client.close() }
}
