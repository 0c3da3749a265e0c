// What an assistant might plan on the sandbox's festival.
import { SHIFT_LOAD_IN } from "../test/support/jobs.ts"
import type { Plans } from "./reviewHost.ts"

type Call = (tool: string, given: object) => Promise<{ rows: Array<Array<never>> }>

export const samplePlans = async (call: Call): Promise<Plans> => {
  const select = async (sql: string): Promise<Array<Array<never>>> => (await call("xos_query", { sql })).rows
  const lines = await select(`select l.id, l.unit_price_minor from po_lines l
    join purchase_orders o on o.id = l.purchase_order_id
    where o.po_number in (1001, 1002) and l.unit_price_minor is not null order by o.po_number, l.line_number`)
  const [[project_id, vendor_id]] = await select(
    "select project_id, vendor_id from purchase_orders where po_number = 1001"
  )
  return {
    "Move load-in by two hours": {
      reason: "The trucks arrive two hours late on every load-in day.",
      steps: [SHIFT_LOAD_IN]
    },
    "Delay the riggers and approve an order": {
      reason: "The truss arrives late, and the order is under $5,000.",
      steps: [
        {
          operation_id: "shifts.update",
          filter: { role_code: "RIGGER" },
          shift: { fields: "starts_at,ends_at", by: "PT3H" }
        },
        { operation_id: "purchaseOrders.approve", filter: { po_number: 1004 }, body: { reason: "Needed for load-in" } }
      ]
    },
    "Raise prices by 7%": {
      reason: "The vendors sent new price lists.",
      steps: lines.map(([id, price]) => ({
        operation_id: "poLines.update",
        id,
        body: { unit_price_minor: Math.round(price * 1.07) }
      }))
    },
    "Set shipping in two currencies": {
      steps: [
        {
          operation_id: "purchaseOrders.update",
          filter: { po_number: { lte: 1010 } },
          body: { shipping_minor: 25_000 }
        }
      ]
    },
    "Order truss": {
      steps: [
        { operation_id: "purchaseOrders.create", as: "po", body: { project_id, vendor_id, currency_code: "USD" } },
        ...["Box truss, 3 m", "Corner block"].map((description) => ({
          operation_id: "poLines.create",
          bind: { purchase_order_id: "po.id" },
          body: { description, quantity: 12, unit_price_minor: 12_500 }
        }))
      ]
    },
    "Clear owners and due dates": {
      reason: "Only tidying up a few tasks.",
      steps: [
        {
          operation_id: "records.update",
          filter: { record_kind: "Task" },
          body: { owner_party_id: null, due_at: null }
        }
      ]
    }
  }
}
