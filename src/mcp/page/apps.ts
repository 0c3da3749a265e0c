// The MCP Apps extension: which hosts have it, how a tool names the page, and the page as a resource.
import { readFile } from "node:fs/promises"
import type { ClientCapabilities, ReadResourceResult, Resource } from "@modelcontextprotocol/sdk/types.js"
import { asArray, asRow, type Row } from "../../domain/json.ts"
import { VERSION } from "../../domain/version.ts"
import { listingOf, pageToolsOf, type Tool } from "../../tools/defineTool.ts"
import { pagePath } from "./location.ts"

const EXTENSION = "io.modelcontextprotocol/ui"
const MIME_TYPE = "text/html;profile=mcp-app"

// Hosts cache a page by its address. It declares no domains, so they let it load nothing.
const CONTENT = {
  uri: `ui://xos-mcp/review-${VERSION}.html`,
  mimeType: MIME_TYPE,
  _meta: { ui: { prefersBorder: true } }
}

export const PAGE: Resource = {
  ...CONTENT,
  name: "review",
  title: "Review a plan",
  description: "Shows a person all that a plan changes, with Apply, Discard and Undo."
}

export const showsPages = (capabilities: ClientCapabilities | undefined): boolean =>
  asArray(asRow(capabilities?.extensions?.[EXTENSION]).mimeTypes).includes(MIME_TYPE)

/** `tools/list` for a host that has the page. */
export const listingsWithPage = (tools: ReadonlyArray<Tool<unknown>>): ReadonlyArray<Row> => [
  ...tools.map((tool) => ({ ...listingOf(tool), ...(tool.opensPage && { _meta: { ui: { resourceUri: PAGE.uri } } }) })),
  ...pageToolsOf(tools).map((tool) => ({ ...listingOf(tool), _meta: { ui: { visibility: ["app"] } } }))
]

export const readPage = async (): Promise<ReadResourceResult> => ({
  contents: [{ ...CONTENT, text: await readFile(pagePath(), "utf8") }]
})
