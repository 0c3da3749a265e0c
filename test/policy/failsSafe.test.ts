// What the policy does with operations and documents that it has not seen, through the built server.
import { expect, test } from "vitest"
import { inventory } from "../support/connect.ts"
import { world } from "../support/harness.ts"

const TEXT = { type: "string" }
const object = (properties) => ({ type: "object", properties })
const json = (schema) => ({ content: { "application/json": { schema } } })
const ref = (name) => ({ $ref: `#/components/schemas/${name}` })

const SCHEMAS = {
  Grant: object({ id: TEXT, access_code: TEXT }),
  Tree: object({ name: TEXT, children: { type: "array", items: ref("Tree") } })
}

/** A POST as XOS's document would have it. */
const post = (id, module, { body = {}, reply = object({ id: TEXT }), headers = {}, ...overrides } = {}) => ({
  operationId: id,
  tags: [module],
  "x-xos-capability": "show.gadget.write",
  "x-xos-table": "app.gadgets",
  requestBody: json(object(body)),
  responses: { 201: { headers, ...json(reply) }, 422: json(object({ code: TEXT })) },
  ...overrides
})

const pathsOf = (operations) =>
  Object.fromEntries(operations.map((operation, at) => [`/added-${at}`, { post: operation }]))

/** A world whose XOS has these operations too, unless it has them already. */
const worldWith = async (operations, options = {}) => {
  const made = await world(options)
  const { components, paths, ...rest } = made.sandbox.document
  made.sandbox.setDocument({
    ...rest,
    components: { ...components, schemas: { ...components.schemas, ...SCHEMAS } },
    paths: { ...paths, ...pathsOf(operations) }
  })
  return made
}

test("links, automations, mass alerts and writes into a denied module are refused, and their ids allow them", async () => {
  const { start, writes } = await worldWith(
    [
      post("showcallerLinks.create", "Show", { reply: object({ token: TEXT, access_code: TEXT }) }),
      post("formLinks.create", "Platform", { reply: object({ token: TEXT }) }),
      post("permitRequirements.track", "Safety")
    ],
    { inventory }
  )
  const cases = [
    ["--write Show,Safety", "privileged", "showcallerLinks.create crisisAlerts.create"],
    ["--write all", "privileged", "formLinks.create automations.create automationRuns.retry crisisAlerts.clear"],
    [
      "--write Safety,Advancing --deny Work,Credentials",
      "indirect",
      "permitRequirements.track advanceAllocations.issue"
    ]
  ]
  for (const [flags, kind, ids] of cases) {
    const { error } = await start(flags.split(" "))
    for (const operation_id of ids.split(" ")) {
      expect(await error("xos_action", { operation_id })).toMatchObject({
        error: "outside_write_scope",
        detail: expect.stringMatching(` ${operation_id} is ${kind} .* --write ${operation_id}$`)
      })
    }
  }
  expect(writes()).toEqual([])

  const all = cases.flatMap(([, , ids]) => ids.split(" "))
  const { ok } = await start(["--write", all.join(), "--deny", "Work"])
  for (const operation_id of all) {
    expect((await ok("xos_describe_operation", { operation_id })).operation.allowed, operation_id).toBe(true)
  }
})

test("a write that no table names is judged by its reply, its marks, its module and its table", async () => {
  const cases = {
    plain: ["Show", {}, "allowed"],
    labels: ["Show", { reply: object({ currency_code: TEXT, phase_code: TEXT, record_key: TEXT }) }, "allowed"],
    flags: ["Show", { reply: object({ via_link: { type: "boolean" }, token_expires_at: TEXT }) }, "allowed"],
    echoes: ["Show", { body: { code: TEXT, url: TEXT }, reply: object({ code: TEXT, url: TEXT }) }, "allowed"],
    recursive: ["Show", { reply: ref("Tree") }, "allowed"],
    flat: ["Show", { reply: object({ token: TEXT }) }, "privileged"],
    made: ["Show", { reply: object({ url: TEXT }) }, "privileged"],
    short: ["Show", { reply: object({ code: TEXT }) }, "privileged"],
    headed: ["Show", { headers: { "X-Invitation-Token": { schema: TEXT } } }, "privileged"],
    nested: [
      "Show",
      {
        reply: object({
          data: { type: "array", items: { anyOf: [object({ grant: ref("Grant") }), { type: "null" }] } }
        })
      },
      "privileged"
    ],
    second: ["Show", { responses: { 200: json(object({})), 201: json(ref("Grant")) } }, "privileged"],
    incapable: ["Show", { "x-xos-capability": undefined }, "privileged"],
    tableless: ["Show", { "x-xos-table": undefined }, "privileged"],
    stranger: ["Gadgets", {}, "privileged"],
    untagged: ["Show", { tags: [] }, "privileged"],
    reaching: ["Show", { "x-xos-table": "app.purchase_orders" }, "indirect"]
  }
  const entries = Object.entries(cases)
  const { start, writes } = await worldWith(
    entries.map(([name, [module, more]]) => post(`${name}.create`, module, more))
  )
  const { call } = await start(["--write", "all", "--deny", "payRates"])
  for (const [name, [, , expected]] of entries) {
    const before = writes().length
    const { body } = await call("xos_action", { operation_id: `${name}.create`, body: {} })
    const outcome = writes().length > before ? "allowed" : body?.detail?.match(/ is (privileged|indirect) /)?.[1]
    expect(outcome, name).toBe(expected)
  }
})

test("another product's document is refused whole, and doctor fails", async () => {
  const { run, sandbox, sent, start } = await world()
  const unmarked = { "x-xos-capability": undefined, "x-xos-table": undefined }
  sandbox.setDocument({
    openapi: "3.1.0",
    paths: {
      ...pathsOf([post("me.changePassword", "Account", unmarked), post("notes.create", "Work", unmarked)]),
      "/notes": { get: { operationId: "notes.list", tags: ["Work"] } }
    }
  })
  const { error } = await start(["--write", "all,me.changePassword"])
  for (const [tool, args] of [
    ["xos_action", { operation_id: "me.changePassword", body: {} }],
    ["xos_create", { resource: "notes", body: {} }],
    ["xos_list", { resource: "notes" }]
  ]) {
    expect(await error(tool, args)).toMatchObject({
      error: "contract_unavailable",
      detail: expect.stringContaining("describes another API")
    })
  }
  expect(await run(["doctor"])).toMatchObject({ status: 1, stdout: expect.stringContaining("describes another API") })
  expect(sent()).toEqual([])
})
