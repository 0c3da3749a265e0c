// A small MCP Apps host on loopback. The browser shows the page; this passes its calls to a real MCP client.
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import type { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { build } from "esbuild"
import { forBrowsers } from "./reviewPage.ts"

/** The arguments of xos_plan, by the name on their button. */
export type Plans = Record<string, Record<string, unknown>>

const makePlan = async (client: Client, input: Plans[string]): Promise<object> => {
  const { tools } = await client.listTools()
  const { resourceUri } = tools.find(({ name }) => name === "xos_plan")._meta.ui as { resourceUri: string }
  const [{ text: html }] = (await client.readResource({ uri: resourceUri })).contents as Array<{ text: string }>
  const result = await client
    .callTool({ name: "xos_plan", arguments: input })
    .catch(({ message }) => ({ isError: true, content: [{ type: "text", text: message }] }))
  return { html, input, result }
}

export const startHost = async (client: Client, plans: Plans): Promise<{ url: string; close: () => void }> => {
  const [script] = (await build({ ...forBrowsers, entryPoints: ["view/host/main.ts"] })).outputFiles
  // Any site that is open in the browser can send requests to loopback, but none knows this path.
  const root = `/${randomUUID()}/`
  const files = new Map([
    [root, { type: "text/html", text: readFileSync("view/host/index.html", "utf8") }],
    [`${root}host.js`, { type: "text/javascript", text: script.text }]
  ])
  const calls = new Map<string, (given: { name: string }) => unknown>([
    [`${root}plans`, () => Object.keys(plans)],
    [`${root}plan`, ({ name }) => makePlan(client, plans[name])],
    [`${root}call`, (params) => client.callTool(params)]
  ])

  const server = createServer(async (request, response) => {
    const [file, call] = [files.get(request.url), calls.get(request.url)]
    if (file) return response.writeHead(200, { "content-type": `${file.type}; charset=utf-8` }).end(file.text)
    if (!call) return response.writeHead(404).end()
    try {
      response.end(JSON.stringify(await call((await json(request)) as { name: string })))
    } catch ({ code, message }) {
      response.writeHead(502).end(JSON.stringify({ code, message }))
    }
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${root}`,
    close: () => server.close().closeAllConnections()
  }
}
