// The built command under other Nodes and other clients.
import { execFileSync } from "node:child_process"
import { fileURLToPath } from "node:url"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { ALL_WRITES, BIN } from "../test/support/connect.ts"
import { SHIFT_LOAD_IN } from "../test/support/jobs.ts"
import { measure } from "./report.ts"
import { onStage } from "./stage.ts"

const installed = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url))
const NODES = [process.execPath, installed("node22/bin/node"), installed("node24/bin/node")]

const shiftWith = async (client) => {
  const { structuredContent: plan } = await client.callTool({ name: "xos_plan", arguments: { steps: [SHIFT_LOAD_IN] } })
  const { structuredContent: done } = await client.callTool({ name: "xos_apply", arguments: { plan_id: plan.plan_id } })
  await client.close()
  return done.applied
}

export const clients = () =>
  onStage({ compress: true }, async ({ env, start }) => {
    for (const node of NODES) {
      const version = execFileSync(node, ["--version"], { encoding: "utf8" }).trim()
      const second = new Client({ name: "bench", version: "0" })
      await second.connect(new StdioClientTransport({ command: node, args: [BIN, ...ALL_WRITES], env }))
      const first = await start(ALL_WRITES, { command: [node, BIN] })
      measure(`Node ${version}, SDK 1.x client: tasks shifted`, await shiftWith(first.client), { atLeast: 120 })
      measure(`Node ${version}, 2.x client: tasks shifted`, await shiftWith(second), { atLeast: 120 })
    }
    // The inspector itself needs Node 22 or later.
    const inspect = (...args) =>
      JSON.parse(
        execFileSync(
          NODES[2],
          [installed(".bin/mcp-inspector"), "--cli", process.execPath, BIN, "--demo", "--", ...args],
          { encoding: "utf8", env: { ...process.env, HOME: env.HOME } }
        )
      )
    measure("Inspector --cli, --demo: tools listed", inspect("--method", "tools/list").tools.length, { atLeast: 7 })
    const called = inspect(
      "--method",
      "tools/call",
      "--tool-name",
      "xos_list",
      "--tool-arg",
      "resource=projects",
      "--tool-arg",
      "limit=2"
    )
    measure("Inspector --cli, --demo: rows from xos_list", called.structuredContent.data.length, {
      atLeast: 2,
      atMost: 2
    })
  })
