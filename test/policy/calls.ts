// Generated conversations with the server: settings, and tool calls about the same few resources.
import { randomUUID } from "node:crypto"
import * as fc from "effect/FastCheck"
import { etagOf } from "../../src/sandbox/handlers/call.ts"
import { entriesAbout, operation, settingsFrom, weighted } from "./catalogs.ts"

/** The operations of a sandbox, from its own document. */
export const operationsOf = ({ document }) =>
  Object.entries(document.paths).flatMap(([path, item]) =>
    Object.entries(item)
      .filter(([, { operationId }]) => operationId !== undefined)
      .map(([method, { operationId, tags }]) => ({ ...operation(operationId, tags[0], method.toUpperCase()), path }))
  )

const BODIES = {
  "records.update": { title: "Renamed" },
  "records.bulkUpdate": { rows: [] },
  "calendars.create": { name: "Site", time_zone: "UTC" },
  "calendars.update": { name: "Renamed" },
  "projects.update": { name: "Renamed" },
  "shifts.update": { scheduled_break_minutes: 45 },
  "poLines.update": { description: "Renamed" },
  "purchaseOrders.update": { payment_terms_days: 17 },
  "vendors.update": { payment_terms_days: 17 },
  "people.update": { given_name: "Ada" }
}

/** For each resource: a chain of references, a field at its end, and the resources on the way. */
const REFERENCES = {
  records: ["project_id", "name", ["projects"]],
  calendars: ["project_id", "name", ["projects"]],
  purchaseOrders: ["vendor_id", "vendor_state", ["vendors"]],
  poLines: ["purchase_order_id.vendor_id", "vendor_state", ["purchaseOrders", "vendors"]],
  shifts: ["membership_id.person_id", "full_name", ["memberships", "people"]]
}

/** The same roads in SQL. A line's currency is looked up in its order, which the query does not name. */
const JOINS = {
  records: "select count(*) from records r join projects p on p.id = r.project_id",
  calendars: "select (select name from projects p where p.id = project_id) from calendars",
  purchaseOrders: "select id from purchase_orders where vendor_id not in (select id from vendors)",
  poLines: "select currency, sum(unit_price_minor) from po_lines group by 1",
  shifts: "select full_name from shifts s join memberships m on m.id = membership_id join people p on p.id = person_id"
}

const OTHER_FOCUSES = "projects vendors apiKeys aiSuggestions orgDeletionRequests integrations automations objects"

const ODD_VALUES = ["", " ", ".", "..", "%2e%2e", "a/b", "../api-keys", "..%2Fapi-keys", "x/transition", "x?y", "x#y"]

const secondSegment = ({ path }) => path.split("/")[2]

/** Operations with a literal segment where their resource's other routes have a parameter. */
const siblingsIn = (operations) => operations.filter((one) => /^[^{]/.test(secondSegment(one) ?? ""))

const STANDARD_VERBS = ["list", "get", "create", "update", "delete"]
const COMMON_VERBS = ["list", "get", "update", "delete"]
const TOOLS = "list_resources describe_operation whoami list get read aggregate find create update action delete plan"

const oneOr = (fallback, values) => (values.length > 0 ? fc.constantFrom(...values) : fc.constant(fallback))

const callsAbout = (near, withSql) =>
  fc.record({
    about: fc.constantFrom(...near.flatMap(({ id, verb }) => (COMMON_VERBS.includes(verb) ? [id, id, id] : [id]))),
    tool: weighted(
      [6, fc.constant("its own")],
      [3, fc.constant("plan")],
      [1, fc.constant("aggregate")],
      [withSql ? 13 : 1, withSql ? fc.constantFrom("query", "export") : fc.constant("find")],
      [3, fc.constantFrom(...TOOLS.split(" "))]
    ),
    row: fc.nat(20),
    odd: weighted(
      [6, fc.constant(undefined)],
      [1, fc.constantFrom(...ODD_VALUES)],
      [3, oneOr(undefined, siblingsIn(near).map(secondSegment))]
    ),
    byName: fc.boolean(),
    wide: fc.boolean(),
    undo: fc.boolean()
  })

/** A conversation with SQL in it starts an engine, which takes longer than all the rest of it. */
const SOMETIMES = weighted([15, fc.constant(false)], [1, fc.constant(true)])

export const conversations = (operations) =>
  fc
    .tuple(fc.constantFrom(...Object.keys(REFERENCES)), fc.constantFrom(...OTHER_FOCUSES.split(" ")), SOMETIMES)
    .chain(([first, second, withSql]) => {
      const of = (...resources) => operations.filter(({ resource }) => resources.includes(resource))
      const near = of(first, second)
      const onTheWay = of(...REFERENCES[first][2], "trashItems", "people", "organizations")
      return fc.record({
        settings: settingsFrom(
          weighted([2, entriesAbout(near)], [1, entriesAbout(of(second))], [2, fc.constantFrom("all", first, second)]),
          weighted(
            [2, entriesAbout(near)],
            [2, entriesAbout(onTheWay)],
            [2, fc.constantFrom(...REFERENCES[first][2].flatMap((resource) => [resource, `${resource}.list`]))],
            [
              2,
              oneOr(
                "trashItems",
                siblingsIn(near).map(({ id }) => id)
              )
            ]
          )
        ),
        calls: fc.array(weighted([2, callsAbout(of(first), withSql)], [1, callsAbout(of(second), withSql)]), {
          minLength: 6,
          maxLength: 12
        })
      })
    })

/** The tool and arguments for a generated call. `wide` takes the longer road: references, or a filter. */
const toolCall = (sandbox, subject, { byName, odd, row, tool, wide }) => {
  const { id: operation_id, method, path, resource, verb } = subject
  const rows = sandbox.rows(resource)
  const existing = rows[row % rows.length]
  const id = odd ?? existing?.id ?? "missing"
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name)
  const byPath = { path: Object.fromEntries(names.map((name) => [name, id])) }
  const target = names.length === 1 && !byName ? { id } : byPath
  const body = BODIES[operation_id]
  const [chain, field] = (wide && REFERENCES[resource]) || []
  const filter = { id: { in: rows.slice(0, 3).map((one) => one.id) } }
  const sql = (wide && JOINS[resource]) || `select count(*) from ${resource}`
  const general = method === "GET" ? "read" : "action"
  const own = STANDARD_VERBS.includes(verb) ? verb : general
  const chosen = tool === "its own" ? own : tool
  const args = {
    list_resources: { query: verb },
    describe_operation: { operation_id },
    whoami: {},
    list: { resource, ...byPath, limit: 3, expand: chain },
    get: { resource, id, expand: chain },
    read: { operation_id, ...target },
    aggregate: byName
      ? { resource, group_by: chain && `${chain}.${field}` }
      : { resource, filter: chain && { [`${chain}.${field}`]: { is_null: false } } },
    query: { sql },
    find: { text: "Harbor", resources: wide ? undefined : resource },
    export: { sql, name: `${randomUUID()}.csv` },
    create: { resource, ...byPath, body },
    update: { resource, ...target, body: body ?? {}, if_match: existing ? etagOf(existing) : '"0"' },
    action: { operation_id, ...target, body },
    delete: { resource, ...target },
    plan: { steps: [{ operation_id, ...(wide && names.length === 1 ? { filter } : target), body }] }
  }
  return [`xos_${chosen}`, args[chosen]]
}

/** Makes a generated call, applies it if it is a plan, and undoes it if asked. Returns how each step ended. */
export const play = async (server, sandbox, operations, generated) => {
  const endings = []
  const call = async (tool, args, label = tool) => {
    const { body, kind, text } = await server.call(tool, args)
    endings.push({ label, kind, error: body?.error, text })
    return body ?? {}
  }
  const applied = (result, label) => (result.plan_id ? call("xos_apply", { plan_id: result.plan_id }, label) : result)

  const subject = operations.find(({ id }) => id === generated.about)
  const { change_id } = await applied(await call(...toolCall(sandbox, subject, generated)), "xos_apply")
  if (change_id) await call("xos_history", { change_id })
  if (change_id && generated.undo) await applied(await call("xos_plan", { undo: change_id }, "undo"), "applied undo")
  return endings
}
