import { readFileSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Either, FastCheck as fc, Schema } from "effect"
import { describe, expect, test } from "vitest"
import { checkBody } from "../src/domain/contract/body.ts"
import { Contract } from "../src/domain/contract/Contract.ts"
import { describe as describeOperation } from "../src/domain/contract/describe.ts"
import { digest } from "../src/domain/contract/digest.ts"
import { DigestIndex, OperationDetails, Parameter } from "../src/domain/contract/format.ts"
import { fillPath } from "../src/domain/contract/routes.ts"
import { validateBody } from "../src/domain/contract/validate.ts"
import { parseQuery } from "../src/domain/query/query.ts"
import { movableClock } from "./support/clock.ts"
import { ALL_WRITES, filesUnder, inventory } from "./support/connect.ts"
import { isContract, served, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"
import { until } from "./support/raw.ts"

const PROJECTS = ["xos_list", { resource: "projects" }]
const fetches = (sandbox) => sandbox.requests.filter(isContract).length
const breakContract = (sandbox, fault) => sandbox.setFaults((request) => (isContract(request) ? fault : undefined))
const withoutCalendars = ({ paths, ...rest }) => ({
  ...rest,
  paths: Object.fromEntries(Object.entries(paths).filter(([path]) => !path.startsWith("/calendars")))
})

describe("shapes of operations", () => {
  test("keyless gets; natural, integer, renamed and nested keys", async () => {
    const { ok, row } = await served()
    expect((await ok("xos_get", { resource: "me", fields: "person_id" })).data).toEqual({
      person_id: expect.any(String)
    })
    expect((await ok("xos_get", { resource: "canonDepartments", id: "0000" })).data.department).toBe("Executive")
    expect((await ok("xos_get", { resource: "canonRecordStates", id: "In Review" })).data.record_state).toBe(
      "In Review"
    )
    const { allocation_id } = row("advanceAllocations")
    expect((await ok("xos_get", { resource: "advanceAllocations", id: allocation_id })).data).toMatchObject({
      allocation_id
    })
    const { id, title } = row("objects")
    expect((await ok("xos_get", { resource: "objects", id, path: { object_key: "radios" } })).data.title).toBe(title)
  })

  test("a page-shaped reply that is not paged gets no paging parameters, and keeps its own", async () => {
    const { ok, row, sent } = await served()
    expect(
      await ok("xos_read", { operation_id: "records.fieldHistory", id: row("records").id, query: { limit: 900 } })
    ).toMatchObject({ next_cursor: null })
    await ok("xos_read", { operation_id: "reports.poExposure" })
    expect(sent().map(({ url }) => url.split("?")[1])).toEqual(["limit=900", undefined])
  })

  test("required query parameters, 202 and secrets in place of rows", async () => {
    const { ok, row } = await served(["--write", "integrations,apiKeys"])
    expect(
      JSON.stringify(await ok("xos_read", { operation_id: "canonElements.resolve", query: { query: "truss" } }))
    ).toContain("EL-")
    expect((await ok("xos_action", { operation_id: "integrations.sync", id: row("integrations").id })).data).toEqual({
      sync_run_id: expect.any(String)
    })
    const body = { name: "Agent", scopes: ["me"], expires_at: "2030-01-01T00:00:00Z" }
    expect((await ok("xos_create", { resource: "apiKeys", body })).data.secret).toMatch(/^xos_/)
  })

  test("every operation of the full contract is described within a result, with no reference left", async () => {
    const { sandbox } = await world({ inventory })
    const { call, close, ok } = await inProcess(sandbox)
    const overview = await ok("xos_list_resources")
    const ids = Object.values(overview.modules).flatMap((resources) =>
      Object.entries(resources).flatMap(([name, verbs]) => verbs.split(",").map((verb) => `${name}.${verb}`))
    )
    expect(ids).toHaveLength(1584)
    for (const operation_id of ids)
      expect((await call("xos_describe_operation", { operation_id })).text).toMatch(
        /^\{"operation":(?!.*("\$ref"|"truncated"))/
      )
    expect(JSON.stringify(await ok("xos_describe_operation", { operation_id: "automations.create" }))).toContain(
      "Recursive"
    )
    await close()
  })

  test("a description keeps enums and telling examples, and drops the rest", async () => {
    const { properties } = (await (await served()).ok("xos_describe_operation", { operation_id: "projects.list" }))
      .response.schema
    expect(properties.id).toEqual({ type: "string", format: "uuid" })
    expect(properties.project_state.example).toBeDefined()
    expect(properties.name.example).toBeUndefined()
  })

  test("a description drops what it says of headers and its promise of Trash, and keeps the table", () => {
    const description =
      "A gadget. Requires `If-Match` with the current `ETag`. Soft-deletes the gadget: it moves to Trash. Send an Idempotency-Key. Only its owner may."
    const marks = { "x-xos-capability": "assets.gadget.write", "x-xos-table": "app.gadgets" }
    const digested = digest({
      paths: { "/gadgets": { post: { operationId: "gadgets.create", description, ...marks } } }
    })
    expect(new Contract(digested.right).operations.get("gadgets.create").details).toMatchObject({
      description: "A gadget. Only its owner may.",
      table: "app.gadgets"
    })
  })

  test("search finds an operation, within a module if asked, and says whether it is allowed", async () => {
    const { ok } = await served(["--write", "purchaseOrders"], { inventory })
    const { matches } = await ok("xos_list_resources", { query: "aprove a PO" })
    expect(matches[0]).toEqual({
      operation_id: "purchaseOrders.approve",
      summary: expect.any(String),
      tool: "xos_action",
      allowed: true,
      needs: ["reason"],
      caution: expect.stringContaining("dual-approval")
    })
    expect(matches.length).toBeLessThanOrEqual(8)
    expect((await ok("xos_list_resources", { query: "approve", module: "Finance" })).matches[0]).toMatchObject({
      operation_id: expect.stringMatching(/^(expenses|invoices|changeOrders)\.approve/),
      allowed: false
    })
  })
})

describe("loading", () => {
  test("the handshake and tools/list do not ask for it, and it is fetched once, without the key", async () => {
    const { client, ok, sandbox } = await served()
    await client.listTools()
    expect(sandbox.requests).toEqual([])
    await Promise.all([ok(...PROJECTS), ok(...PROJECTS), ok("xos_whoami")])
    expect(sandbox.requests.filter(isContract).map(({ headers }) => headers.authorization)).toEqual([undefined])
  })

  test.each([
    ["down", { kind: "status", status: 503 }, /503/],
    ["slow", { kind: "stall", ms: 10_000, when: "before" }, /timed out/],
    ["cut short", { kind: "raw", status: 200, body: '{"paths":{"/a' }, /not JSON/],
    ["a web page", { kind: "raw", status: 200, body: "<html>" }, /not JSON/],
    ["other JSON", { kind: "raw", status: 200, body: '{"paths":{}}' }, /no XOS operations/]
  ])("a contract that is %s is contract_unavailable, and is tried again on the next call", async (_, fault, detail) => {
    const { error, ok, sandbox } = await served(["--timeout", "1"])
    breakContract(sandbox, fault)
    expect(await error(...PROJECTS)).toEqual({ error: "contract_unavailable", detail: expect.stringMatching(detail) })
    sandbox.setFaults(undefined)
    await ok(...PROJECTS)
  })

  test("a base URL without /v1 shows the URL tried and the usual form", async () => {
    const { sandbox, start } = await world()
    const { origin } = new URL(sandbox.baseUrl)
    const { detail } = await (await start([], { env: { XOS_BASE_URL: origin } })).error(...PROJECTS)
    expect(detail).toContain(`${origin}/openapi.json`)
    expect(detail).toContain("https://api.ghxstship.tech/v1")
  })

  test("an operation that cannot be read does not take the others down, and still guards its route", async () => {
    const { invalid, ok, sandbox } = await served()
    const odd = {
      "/a": null,
      "/b": { get: { operationId: "b.list", parameters: 7, responses: { 200: { $ref: "#/nowhere" } } } },
      "/projects/special": { get: { operationId: 1 } },
      "/../c": { get: { operationId: "c.get" } }
    }
    sandbox.setDocument({ ...sandbox.document, paths: { ...odd, ...sandbox.document.paths } })
    await ok(...PROJECTS)
    expect(await invalid("xos_get", { resource: "projects", id: "special" })).toContain("would reach the route")
    expect(await invalid("xos_get", { resource: "c" })).toContain("Unknown resource")
  })
})

describe("the cache", () => {
  test("a digest has the format that its Schemas state, and nothing more", async () => {
    const { sandbox } = await world({ inventory })
    const document = await (await fetch(`${sandbox.baseUrl}/openapi.json`)).json()
    const lines = Either.getOrThrow(digest(document)).split("\n")
    const read = (schema, line) =>
      Schema.decodeUnknownSync(Schema.parseJson(schema), { onExcessProperty: "error" })(lines[line])
    const details = read(DigestIndex, 0).operations.map((entry) => read(OperationDetails, entry[4]))
    const shared = new Set(details.flatMap(({ parameters }) => parameters.filter(Number.isInteger)))
    expect(details.length).toBeGreaterThan(1500)
    expect([...shared].map((line) => read(Parameter, line).name)).toContain("cursor")
  })

  const cached = async () => {
    const made = await served()
    await made.ok(...PROJECTS)
    const [file] = filesUnder(join(made.home, "cache"))
    return { ...made, file }
  }

  test("it is used at once, also when old and the document is unreachable", async () => {
    const { file, sandbox, start } = await cached()
    await (await start()).ok(...PROJECTS)
    expect(fetches(sandbox)).toBe(1)
    utimesSync(file, 1, 1)
    breakContract(sandbox, { kind: "stall", ms: 120_000, when: "before" })
    await (await start()).ok(...PROJECTS)
    await until(() => fetches(sandbox) === 2)
  })

  test.each([
    ["emptied", () => ""],
    ["cut short", (text) => text.slice(0, text.length / 2)],
    ["altered", (text) => text.replace('"GET","/projects"', '"GET","/vendors"')]
  ])("one that is %s costs a download and nothing else", async (_, damage) => {
    const { file, sandbox, start } = await cached()
    const whole = readFileSync(file, "utf8")
    writeFileSync(file, damage(whole))
    expect((await (await start()).ok(...PROJECTS)).data[0].project_key).toBe("HARBOR-27")
    expect([fetches(sandbox), readFileSync(file, "utf8")]).toEqual([2, whole])
  })

  test("one that cannot be written costs nothing else", async () => {
    const { ok } = await served([], {}, { env: { XDG_CACHE_HOME: "/dev/null/cache" } })
    expect((await ok(...PROJECTS)).data).toHaveLength(3)
  })

  test("servers that write it at once leave one good file", async () => {
    const { home, sandbox, start } = await world()
    await Promise.all((await Promise.all([start(), start(), start()])).map(({ ok }) => ok(...PROJECTS)))
    sandbox.requests.length = 0
    await (await start()).ok(...PROJECTS)
    expect([filesUnder(home).length, fetches(sandbox)]).toEqual([1, 0])
  })

  test("an operation that XOS adds later works, in a call and in --write", async () => {
    const { sandbox, start } = await world()
    sandbox.setDocument(withoutCalendars(sandbox.document))
    await (await start(ALL_WRITES)).ok(...PROJECTS)
    sandbox.setDocument(sandbox.document)
    const { ok } = await start(["--write", "calendars,comments"])
    await ok("xos_create", { resource: "comments", body: { body: "Hello" } })
    expect((await ok("xos_list", { resource: "calendars" })).data).not.toHaveLength(0)
    expect(fetches(sandbox)).toBe(2)
  })

  test("unknown names refresh it at most once a minute, and age refreshes it after an hour", async () => {
    const { sandbox } = await world()
    const clock = movableClock()
    const { close, invalid, ok } = await inProcess(sandbox, {}, { around: clock.layer })
    const counts = []
    for (const wait of ["0 seconds", "1 second", "50 seconds", "11 seconds"]) {
      clock.jump(wait)
      await invalid("xos_list", { resource: "nothing" })
      counts.push(fetches(sandbox))
    }
    expect(counts).toEqual([1, 2, 2, 3])
    clock.jump("61 minutes")
    await ok(...PROJECTS)
    await until(() => fetches(sandbox) === 4)
    await close()
  })
})

test("any document gives a catalog or a reason, and nothing that reads the catalog throws", () => {
  const keyword = fc.constantFrom(
    ..."$ref type properties items anyOf allOf oneOf enum required pattern example additionalProperties data next_cursor id name in schema __proto__".split(
      " "
    )
  )
  const leaf = fc.constantFrom(
    "#/components/schemas/A",
    "#/components/schemas/B",
    "#",
    "object",
    "string",
    "query",
    "cursor",
    "(",
    null,
    1,
    true
  )
  const { junk } = fc.letrec((tie) => ({
    junk: fc.oneof(
      { maxDepth: 5, depthSize: "xlarge" },
      leaf,
      fc.array(tie("junk"), { maxLength: 3 }),
      fc.dictionary(keyword, tie("junk"), { maxKeys: 4 })
    )
  }))
  const schema = fc.oneof(junk, fc.constant({ $ref: "#/components/schemas/A" }))
  const content = fc.oneof(
    junk,
    schema.map((inner) => ({ content: { "application/json": { schema: inner } } }))
  )
  const operation = fc.record({
    operationId: fc.constantFrom("a.list", "a.get", "a.update", "bad"),
    parameters: junk,
    tags: junk,
    description: junk,
    requestBody: content,
    responses: fc.record({ 200: content }),
    "x-xos-capability": fc.constant("a.b.write"),
    "x-xos-table": junk,
    "x-xos-order": junk
  })
  const paths = fc.dictionary(
    fc.constantFrom("/a", "/a/{id}", "a", "/{"),
    fc.dictionary(fc.constantFrom("get", "patch", "parameters"), fc.oneof(operation, operation, junk))
  )
  let read = 0
  fc.assert(
    fc.property(
      fc.record({ paths, components: fc.record({ schemas: fc.record({ A: schema, B: schema }) }) }),
      fc.dictionary(keyword, junk),
      (document, body) => {
        const digested = digest(document)
        if (Either.isLeft(digested)) return
        for (const found of new Contract(digested.right).operations.values()) {
          expect(describeOperation(found).parameters).toBeInstanceOf(Array)
          const outcomes = [
            checkBody(found, body),
            validateBody(found, body),
            fillPath(found, { id: "x" }),
            parseQuery(found, { filter: body })
          ]
          expect(
            outcomes.filter(
              (outcome) => Either.isLeft(outcome) && !["InvalidParams", "UnknownName"].includes(outcome.left._tag)
            )
          ).toEqual([])
          read++
        }
      }
    ),
    { seed: 4, numRuns: 1500 }
  )
  expect(read).toBeGreaterThan(300)
})
