import { expect, test } from "vitest"
import { tools } from "../../src/index.ts"
import { CALENDAR, SHIFT_LOAD_IN, served, world } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"
import { pageOn, WITH_PAGES } from "./support.ts"

const WRITES = ["--write", "all"]
const PAGE_TOOLS = ["xos_page_open", "xos_page_status", "xos_page_apply", "xos_page_discard"]

test.each([
  ["no extension", {}],
  ["pages of another type", { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/uri-list"] } } }]
])("a host with %s sees nothing of the page, and cannot call its tools", async (_, capabilities) => {
  const { client, invalid, ok } = await served(WRITES, {}, { capabilities })
  expect(client.getServerCapabilities()).toEqual({ tools: {} })
  expect(JSON.stringify(await client.listTools())).not.toMatch(/xos_page|ui:\/\/|_meta/)
  expect(await client.listResources()).toEqual({ resources: [] })
  const plan = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  expect(JSON.stringify(plan)).not.toContain("page")
  for (const name of PAGE_TOOLS) expect(await invalid(name, { plan_id: plan.plan_id })).toContain("Unknown tool")
})

test("a host with MCP Apps gets the page with xos_plan, and the page's tools marked as not for the model", async () => {
  const { client, invalid } = await served(WRITES, {}, { capabilities: WITH_PAGES })
  expect(client.getServerCapabilities()).toEqual({ tools: {}, resources: {} })
  const [{ uri }] = (await client.listResources()).resources
  const marked = (await client.listTools()).tools.flatMap(({ _meta, name }) => (_meta ? [[name, _meta.ui]] : []))
  expect(marked).toEqual([
    ["xos_plan", { resourceUri: uri }],
    ...PAGE_TOOLS.map((name) => [name, { visibility: ["app"] }])
  ])
  expect((await client.readResource({ uri })).contents).toMatchObject([
    {
      uri: expect.stringMatching(/^ui:\/\//),
      mimeType: "text/html;profile=mcp-app",
      text: expect.stringMatching(/^<!doctype html>/)
    }
  ])
  await expect(client.readResource({ uri: "ui://xos-mcp/other.html" })).rejects.toMatchObject({ code: -32002 })
  expect(await invalid("xos_page_aply")).not.toContain("xos_page_apply")
})

test("where xos_apply is not served, neither is the page", async () => {
  const { sandbox } = await world()
  const withoutApply = tools.filter(({ name }) => name !== "xos_apply")
  for (const [options, toolList] of [
    [{}, tools],
    [{ write: ["all"] }, withoutApply]
  ]) {
    const { call, client, close } = await inProcess(sandbox, options, { toolList, capabilities: WITH_PAGES })
    expect(JSON.stringify(await client.listTools())).not.toMatch(/xos_page|ui:\/\//)
    expect((await call("xos_page_open", { plan_id: "plan_1_1" })).text).toContain("Unknown tool")
    await close()
  }
})

test("the page gets every row, uncut, and the model gets none of them on its account", async () => {
  const { start } = await world()
  const [plain, paged] = [await start(WRITES), await start(WRITES, { capabilities: WITH_PAGES })]
  const usual = await plain.ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  const { notes, ...plan } = await paged.ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  expect(plan).toEqual({ ...usual, plan_id: plan.plan_id, expires_at: plan.expires_at })
  expect(notes).toEqual([expect.stringContaining("on a page")])

  const { page, result } = await pageOn(paged.client).call("xos_page_open", { plan_id: plan.plan_id })
  expect(page.review.steps[0].rows).toHaveLength(120)
  expect(page.review.notes).toEqual([])
  expect(result.content).toEqual([{ type: "text", text: JSON.stringify({ plan_id: plan.plan_id }) }])
})

test("under --confirm, a host that has only the page is told how to get the person's yes", async () => {
  const { error, ok, writes } = await served([...WRITES, "--confirm"], {}, { capabilities: WITH_PAGES })
  expect(await error("xos_create", { resource: "calendars", body: CALENDAR })).toEqual({
    error: "not_confirmed",
    detail: expect.stringContaining("Call xos_plan with this write as its one step")
  })
  const { notes, plan_id } = await ok("xos_plan", { steps: [{ operation_id: "calendars.create", body: CALENDAR }] })
  expect(notes.join()).toContain("click Apply")
  expect(await error("xos_apply", { plan_id })).toEqual({
    error: "not_confirmed",
    detail: expect.stringContaining("Ask the person to click Apply")
  })
  expect(writes()).toEqual([])
})

test("a host that can also ask is asked for the model's writes, and not for a click", async () => {
  const questions = []
  const answer = ({ message }) => questions.push(message) && { action: "accept", content: { confirm: true } }
  const { client, ok, writes } = await served([...WRITES, "--confirm"], {}, { answer, capabilities: WITH_PAGES })
  await ok("xos_create", { resource: "calendars", body: CALENDAR })
  const { plan_id } = await ok("xos_plan", {
    steps: [{ operation_id: "calendars.create", body: { ...CALENDAR, name: "B" } }]
  })
  const page = pageOn(client)
  await page.apply(plan_id, (await page.open(plan_id)).secret)
  expect([questions.length, writes().length]).toEqual([1, 2])
})
