import { FOR_THE_PAGE } from "../../src/domain/page/protocol.ts"

/** What a host with MCP Apps declares. */
export const WITH_PAGES = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } }

/** The calls that the page makes. Each gives the whole result, and under `page` what is for the page alone. */
export const pageOn = (client) => {
  const call = async (name, given) => {
    const result = await client.callTool({ name, arguments: given })
    return { result, body: result.structuredContent, page: result._meta?.[FOR_THE_PAGE] }
  }
  return {
    call,
    open: async (plan_id) => (await call("xos_page_open", { plan_id })).page,
    status: async (plan_id) => (await call("xos_page_status", { plan_id })).page,
    apply: (plan_id, secret) => call("xos_page_apply", { plan_id, secret }),
    discard: (plan_id) => call("xos_page_discard", { plan_id })
  }
}
