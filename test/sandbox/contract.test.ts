import { Validator } from "@cfworker/json-schema"
import { describe, expect, it } from "vitest"
import type { OpenApiDocument, Row } from "../../src/sandbox/index.ts"
import { connect, inventory } from "./client.ts"

const SOME_ID = "7c1f0b52-3e9a-4d68-b1c4-52a90e6d3f17"

const listed = inventory
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => {
    const [id = "", method = "", path = "", module = "", capability = ""] = line.split("\t")
    return { id, method, path, module, capability }
  })

const NOT_IN_INVENTORY = [
  ...["formLinks", "showcallerLinks"].flatMap((name) =>
    ["list", "get", "create", "regenerate", "revoke"].map((verb) => `${name}.${verb}`)
  ),
  ...[
    "formSubmissions.create",
    "formSubmissions.get",
    "formSubmissions.list",
    "formTemplates.get",
    "formTemplates.list"
  ],
  ...["invoices.recordPayment", "permitRequirements.track", "shifts.claim", "vendors.transition"]
].sort()

type Content = { content?: { "application/json": { schema: { $ref: string }; example: unknown } } }

const operationsOf = ({ paths }: OpenApiDocument) =>
  Object.entries(paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, operation]) => ({
      id: String(operation.operationId),
      method: method.toUpperCase(),
      path,
      module: (operation.tags as Array<string>)[0],
      capability: operation["x-xos-capability"],
      request: (operation.requestBody as Content | undefined)?.content?.["application/json"],
      response: Object.values(operation.responses as Record<string, Content>)[0]?.content?.["application/json"]
    }))
  )

/** Gives the complaints of the document's own schemas about a value. */
const checkerFor = ({ components: { schemas } }: OpenApiDocument) => {
  const properties = Object.fromEntries(Object.keys(schemas).map((name) => [name, { $ref: `#/$defs/${name}` }]))
  const $defs = JSON.parse(JSON.stringify(schemas).replaceAll("#/components/schemas/", "#/$defs/"))
  const validator = new Validator({ properties, $defs }, "2020-12")
  return (ref: string, value: unknown) => validator.validate({ [ref.split("/").at(-1) ?? ""]: value }).errors
}

describe.each([
  ["small", {}],
  ["full-size", { inventory }]
])("the %s contract", (_, options) => {
  it("is public, minified, and has no dangling reference", async () => {
    const { get, sandbox } = await connect(options)
    const { headers, status, text } = await get("/openapi.json", { authorization: undefined })
    expect([status, headers.get("ratelimit-limit")]).toEqual([200, null])
    expect(text === JSON.stringify(sandbox.document)).toBe(true)
    const components: Record<string, Row> = sandbox.document.components
    const refs = [...text.matchAll(/"\$ref":"#\/components\/(\w+)\/([^"]+)"/g)]
    expect(refs.length).toBeGreaterThan(1000)
    expect(refs.filter(([, kind = "", name = ""]) => !components[kind]?.[name]).map(([ref]) => ref)).toEqual([])
  })

  it("agrees with the inventory, apart from the operations that it lacks", async () => {
    const operations = operationsOf((await connect(options)).sandbox.document)
    const byId = new Map(listed.map((entry) => [entry.id, entry]))
    expect(
      operations
        .filter(({ id }) => !byId.has(id))
        .map(({ id }) => id)
        .sort()
    ).toEqual(NOT_IN_INVENTORY)
    for (const operation of operations) {
      const entry = byId.get(operation.id)
      const capability = entry?.capability || expect.stringMatching(/^\w+(\.\w+){2,3}$/)
      if (entry) expect(operation).toMatchObject({ ...entry, capability })
    }
  })

  it("gives request examples that meet their schemas", async () => {
    const { document } = (await connect(options)).sandbox
    const check = checkerFor(document)
    for (const { id, request } of operationsOf(document)) {
      if (request) expect(check(request.schema.$ref, request.example), id).toEqual([])
    }
  })
})

it("answers every GET of the small contract with what its schema promises", async () => {
  const { get, row, sandbox } = await connect()
  const unseeded = [
    "orgDeletionRequests",
    "recordReplans",
    "recordRecurrences",
    "crisisAlerts",
    "formLinks",
    "showcallerLinks"
  ]
  for (const resource of unseeded) sandbox.insert(resource, {})
  const check = checkerFor(sandbox.document)
  // The real API's "" for null does not meet its own schemas either.
  for (const resource of ["engagements", "settingValues"]) sandbox.setDepartures(resource, { emptyForNull: false })
  const query = `limit=200&query=truss&project_id=${row("projects").id}`
  for (const { id, path, response } of operationsOf(sandbox.document).filter(({ method }) => method === "GET")) {
    const filled = path.replace(/\{(\w+)\}/g, (_, name) =>
      encodeURIComponent(String(row(id.split(".")[0] ?? "")[name]))
    )
    const period = id.startsWith("poLines") ? "&from=2027-06-14T12:00:00Z&to=2027-06-22T12:00:00Z" : ""
    const { body, status } = await get(`${filled}?${query}${period}`)
    expect([status, check(response?.schema.$ref ?? "", body)], id).toEqual([200, []])
    if (id !== "trashItems.list") expect(body.data, id).not.toEqual([])
  }
})

describe("with the inventory", () => {
  it("is as large as the real contract", async () => {
    const { document } = (await connect({ inventory })).sandbox
    expect(operationsOf(document)).toHaveLength(listed.length + NOT_IN_INVENTORY.length)
    expect(JSON.stringify(document).length).toBeGreaterThan(4_200_000)
  })

  it("routes every operation, and fails on none", async () => {
    const { sandbox, send } = await connect({ inventory, rateLimit: { limit: 10_000, windowSeconds: 60 } })
    const examples = new Map(operationsOf(sandbox.document).map(({ id, request }) => [id, request?.example]))
    for (const { id, method, path } of listed) {
      const headers = { "idempotency-key": `key for ${id}`, "if-match": "*" }
      const { status } = await send(method, path.replace(/\{\w+\}/g, SOME_ID), examples.get(id), headers)
      expect(status, id).toBeLessThan(500)
    }
    expect(sandbox.requests.map((request) => request.operationId)).toEqual(listed.map(({ id }) => id))
  })

  it("serves added resources from empty tables, and leaves unknown actions unserved", async () => {
    const { get, patch, post, send } = await connect({ inventory })
    expect((await get("/zones")).body.data).toEqual([])
    const { body, status } = await post("/zones", { name: "Pier 9" })
    expect(status).toBe(201)
    expect((await patch(`/zones/${body.id}`, { name: "Pier 10" })).body.name).toBe("Pier 10")
    expect((await send("DELETE", `/zones/${body.id}`)).status).toBe(204)
    const offer = (await post("/offers", { name: "Rigger" })).body
    expect((await post(`/offers/${offer.id}/accept`, {})).body).toEqual(offer)
    expect((await get("/marketplace/search")).body.type).toBe("/problems/not-found")
  })
})

it("serves another document on request, without changing routes or other sandboxes", async () => {
  const [edited, other] = [await connect(), await connect()]
  delete edited.sandbox.document.paths["/me"]
  edited.sandbox.setDocument(edited.sandbox.document)
  expect((await edited.get("/openapi.json")).body.paths).not.toHaveProperty("/me")
  expect((await edited.get("/me")).status).toBe(200)
  expect((await other.get("/openapi.json")).body.paths).toHaveProperty("/me")
})
