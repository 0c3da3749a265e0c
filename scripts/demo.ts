// A tour of the built server in --demo mode, through the SDK's own client.
import { connect } from "../test/support/connect.ts"
import { SHIFT_LOAD_IN } from "../test/support/jobs.ts"

const args = ["--demo", "--write", "purchaseOrders,poLines,Work"]
console.log(`$ xos-mcp ${args.join(" ")}`)
const server = await connect({ args })

let number = 0
const heading = (title: string) => console.log(`\n${++number}. ${title}`)

/** Prints a call and the telling part of its result. An ending other than the expected one stops the demo. */
const step = async (
  ending: "ok" | "error" | "invalid",
  tool: string,
  input: object,
  tell: (result) => string | Array<string>
) => {
  console.log(`   > ${tool} ${JSON.stringify(input)}`)
  const result = await server[ending](tool, input)
  for (const line of [tell(result)].flat()) console.log(`     ${line}`)
  return result
}

heading("Who am I?")
await step(
  "ok",
  "xos_whoami",
  {},
  (me) => `${me.person_name} of ${me.organization_name}; may write to ${me.access.write.join(", ")}`
)

heading("Find an operation")
await step("ok", "xos_list_resources", { query: "sign off a PO" }, ({ matches }) =>
  matches.slice(0, 3).map((match) => `${match.operation_id} (${match.tool}): ${match.summary}`)
)

heading("List")
const { data: projects } = await step(
  "ok",
  "xos_list",
  { resource: "projects", fields: "name,project_state" },
  ({ data }) => data.map((row) => `${row.name}: ${row.project_state}`)
)
const project_id = projects[0].id

heading("Is the festival ready for its gate?")
await step("ok", "xos_read", { operation_id: "projects.gateReadiness", id: project_id }, ({ data }) =>
  data.map((row) => `${row.satisfied ? "met    " : "not met"} ${row.criterion_id}${row.blocking ? " (blocking)" : ""}`)
)

heading("Total the order lines, with currencies apart")
const spend = "sum(quantity*unit_price_minor)"
await step("ok", "xos_aggregate", { resource: "poLines", metrics: [spend] }, ({ groups }) =>
  groups.map((group) => `${group.currency} ${group[spend]} minor units; ${group.unpriced} lines unpriced`)
)

heading("Ask what XOS cannot: which riggers work on 17 June without a valid certificate?")
const uncertified = `select distinct p.full_name from shifts s
  left join memberships m on m.id = s.membership_id left join engagements e on e.id = s.engagement_id
  join people p on p.id = coalesce(m.person_id, e.person_id)
  where s.starts_at::date = '2027-06-17' and s.role_code = 'RIGGER' and not exists (
    select from certification_holders h join certifications c on c.id = h.certification_id
    where h.person_id = p.id and c.name = 'Arena Rigging' and coalesce(h.expires_on >= '2027-06-17', true))
  order by 1`.replace(/\s+/g, " ")
await step("ok", "xos_query", { sql: uncertified, time_zone: "America/New_York" }, ({ rows }) => rows.flat())

heading("Create twice with one key: one order")
const vendor_id = (await server.ok("xos_list", { resource: "vendors", filter: { vendor_state: "Active" } })).data[0].id
const creation = {
  resource: "purchaseOrders",
  body: { project_id, vendor_id, currency_code: "USD" },
  idempotency_key: "demo-order-1"
}
const tellOrder = ({ data, replayed }) => `order ${data.po_number}${replayed ? ", replayed" : ", created"}`
const { data: order, etag } = await step("ok", "xos_create", creation, tellOrder)
await step("ok", "xos_create", creation, tellOrder)

heading("Update it")
await step(
  "ok",
  "xos_update",
  { resource: "purchaseOrders", id: order.id, body: { payment_terms_days: 45 }, if_match: etag },
  ({ data }) => `payment terms are now ${data.payment_terms_days} days`
)

heading("XOS refuses: whoever created an order may not approve it")
await step(
  "error",
  "xos_action",
  { operation_id: "purchaseOrders.approve", id: order.id, body: { reason: "Looks fine" } },
  ({ error, problem }) => `${error}, ${problem.rule}: ${problem.reason}`
)

heading("This server refuses: budgets are outside the write scope")
await step(
  "error",
  "xos_create",
  { resource: "budgets", body: { project_id, name: "Extra", currency_code: "USD" } },
  ({ detail, error }) => `${error}: ${detail}`
)

const planAndApply = async (input: object) => {
  const { plan_id } = await step("ok", "xos_plan", input, ({ review }) => review)
  return step("ok", "xos_apply", { plan_id }, ({ applied, complete }) => `${applied} applied; complete: ${complete}`)
}
heading("Move the load-in two hours later")
const { change_id } = await planAndApply({ steps: [SHIFT_LOAD_IN] })
heading("Undo it")
await planAndApply({ undo: change_id })

heading("Add order lines from a pasted sheet")
const linesFrom = (...lines: Array<string>) => ({
  steps: [
    {
      operation_id: "poLines.create",
      body: { purchase_order_id: `PO-${order.po_number}` },
      table: ["Description\tQty\tUnit price", ...lines].join("\n")
    }
  ]
})
await step("invalid", "xos_plan", linesFrom("Generator\t2\t€1,200.50", "Cable ramp\tforty\t$18"), (why) =>
  why.split("\n")
)
await planAndApply(linesFrom("Generator\t2\t$1,200.50", "Cable ramp\t40\t$18"))

heading("Raise those prices 7%, by a query")
const raise = `select id, round(unit_price_minor * 1.07) as unit_price_minor from po_lines where purchase_order_id = '${order.id}'`
await planAndApply({ steps: [{ operation_id: "poLines.update", sql: raise }] })

await server.close()
