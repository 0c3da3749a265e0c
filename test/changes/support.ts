import { ALL_WRITES } from "../support/connect.ts"
import { served } from "../support/harness.ts"

export const NEW_YORK = "America/New_York"

/** A server that may write, with short ways to plan one step. */
export const planning = async (sandboxOptions = {}, args = []) => {
  const made = await served([...ALL_WRITES, ...args], sandboxOptions)
  return {
    ...made,
    plan: (step, more = {}) => made.ok("xos_plan", { steps: [step].flat(), ...more }),
    refusal: (step, more = {}) => made.invalid("xos_plan", { steps: [step].flat(), ...more }),
    apply: ({ plan_id }) => made.ok("xos_apply", { plan_id }),
    failure: ({ plan_id }) => made.error("xos_apply", { plan_id }),
    linesOf: ({ id }) => made.sandbox.rows("poLines").filter((line) => line.purchase_order_id === id),
    /** A Proposed order with no lines. */
    newOrder: (currency_code = "USD") => {
      const { project_id, vendor_id, created_by } = made.row("purchaseOrders")
      const po_number = 9000 + made.sandbox.rows("purchaseOrders").length
      const values = { project_id, vendor_id, created_by, currency_code, po_number, po_state: "Proposed" }
      return made.sandbox.insert("purchaseOrders", values)
    }
  }
}

export const afters = ({ changes }) => changes.map(({ after }) => after)
