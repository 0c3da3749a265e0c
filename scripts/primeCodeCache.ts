import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { startSandbox } from "../src/sandbox/index.ts"

/** The launcher caches whatever code a first run compiled. This makes that run a typical one. */
export const primeCodeCache = async (command: string): Promise<void> => {
  const home = mkdtempSync(join(tmpdir(), "xos-mcp-build-"))
  const sandbox = await startSandbox()
  const client = new Client({ name: "build", version: "0" })
  const folders = { HOME: home, LOCALAPPDATA: home, XDG_CACHE_HOME: home, XDG_STATE_HOME: home }
  const env = { ...folders, XOS_BASE_URL: sandbox.baseUrl, XOS_API_KEY: sandbox.apiKey }
  try {
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [command], env }))
    await client.listTools()
    await client.callTool({
      name: "xos_list",
      arguments: { resource: "projects", filter: { project_state: "Active" } }
    })
  } finally {
    await client.close()
    await sandbox.close()
    rmSync(home, { recursive: true })
  }
}
