// Changes as people describe them: by a query, or by a pasted sheet.
import { ALL_WRITES } from "../test/support/connect.ts"
import { loadOut, withOwnNames } from "../test/support/sheets.ts"
import { measure, show } from "./report.ts"
import { onStage } from "./stage.ts"
import { job } from "./writes.ts"

const RAISED_LINES = 500
const SMALL_ORDER_MINOR = 500_000

const check = (what, isRight) => {
  if (!isRight) throw new Error(`${what} did not leave the rows as it should.`)
}

const report = (name, { calls, tokens }, from = "") => {
  measure(`${name}: tool calls`, calls, { atMost: 2, from })
  measure("  tokens of results", tokens, { atMost: 1999 })
}

/** Each job has XOS's own rate limit to itself. */
const withServer = (rows, work) =>
  onStage({ rateLimit: undefined, rows }, async ({ sandbox, start }) => work(sandbox, await start(ALL_WRITES)))

const raise = () =>
  withServer({}, async (sandbox, server) => {
    const [order] = sandbox.rows("purchaseOrders")
    const lines = Array.from({ length: RAISED_LINES }, (_, at) =>
      sandbox.insert("poLines", {
        purchase_order_id: order.id,
        line_number: 100 + at,
        description: `Truss section ${at + 1}`,
        quantity: 2,
        unit_price_minor: 1000 + at * 37
      })
    )
    const sql = `select l.id, round(l.unit_price_minor * 1.07) as unit_price_minor
      from po_lines l join purchase_orders o on o.id = l.purchase_order_id
      where o.po_number = ${order.po_number} and l.description like 'Truss section %'`
    report(`A 7% raise on ${RAISED_LINES} lines`, await job(server, [{ operation_id: "poLines.update", sql }]))
    const isRaised = ({ id, unit_price_minor }) =>
      sandbox.row("poLines", id).unit_price_minor === Math.floor((unit_price_minor * 107 + 50) / 100)
    check("The raise", lines.every(isRaised))
  })

const approve = () =>
  withServer({}, async (sandbox, server) => {
    const { project_id, vendor_id } = sandbox.rows("purchaseOrders")[0]
    const orders = Array.from({ length: 60 }, (_, at) => {
      const shared = { project_id, vendor_id, currency_code: "USD", po_state: "Proposed" }
      const { id } = sandbox.insert("purchaseOrders", { ...shared, po_number: 9000 + at })
      const line = { purchase_order_id: id, line_number: 1, description: "Barrier", quantity: 10 }
      sandbox.insert("poLines", { ...line, unit_price_minor: 1200 * (at + 1) })
      return { id, isSmall: 12_000 * (at + 1) < SMALL_ORDER_MINOR }
    })
    const sql = `select o.id from purchase_orders o join po_lines l on l.purchase_order_id = o.id
      where o.po_state = 'Proposed' and o.currency = 'USD' and o.po_number >= 9000
      group by o.id having sum(l.quantity * l.unit_price_minor) < ${SMALL_ORDER_MINOR}`
    const cost = await job(server, [{ operation_id: "purchaseOrders.approve", sql, body: { reason: "Under $5,000" } }])
    report("Approve the orders under $5,000", cost, `${orders.filter(({ isSmall }) => isSmall).length} of 60`)
    const isRight = ({ id, isSmall }) => (sandbox.row("purchaseOrders", id).po_state === "Approved") === isSmall
    check("The approval", orders.every(isRight))
  })

const ownersIn = (sandbox) => withOwnNames(sandbox).map(({ full_name }) => full_name)

const sheet = () =>
  withServer({}, async (sandbox, server) => {
    const [step, before] = [loadOut(60, ownersIn(sandbox)), sandbox.rows("records").length]
    report("Load a 60-row sheet", await job(server, [step]))
    check("The sheet", sandbox.rows("records").length === before + 60)
    const characters = JSON.stringify({ steps: [step] }).length
    measure("  its arguments / its own text", characters / step.table.length, {
      unit: "x",
      atMost: 1.2,
      from: `${show(characters)} against ${show(step.table.length)} characters`
    })
  })

const longSheet = () =>
  withServer({}, async (sandbox, server) => {
    for (let at = 0; at < 1000; at++) sandbox.insert("people", { full_name: `Stagehand ${at}` })
    const owners = ownersIn(sandbox).slice(-1000)
    await server.ok("xos_whoami")
    const before = sandbox.stats.requests
    const { writes } = await server.ok("xos_plan", { steps: [loadOut(1000, owners)] })
    check("The long sheet", writes === 1000)
    measure("Plan 1,000 rows with three columns of names: requests", sandbox.stats.requests - before, {
      atMost: 30,
      from: "1,000 different owners"
    })
  })

export const changes = async () => {
  for (const part of [raise, approve, sheet, longSheet]) await part()
}
