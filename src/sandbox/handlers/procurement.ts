import * as Either from "effect/Either"
import { refused } from "../api/problems.ts"
import { lineTotal, moneyTotal } from "../store/money.ts"
import { normaliseInstant } from "../store/time.ts"
import { orderLines } from "../store/totals.ts"
import type { Row } from "../types.ts"
import { change, type Handler, type Handlers, onRow, reply, replyWithRow, replyWithWholePage } from "./call.ts"
import { inState } from "./lifecycle.ts"

/** An order worth more than this, in minor units of its own currency, needs two approvers. */
const DUAL_APPROVAL_THRESHOLD = 2_500_000

const isOpen = (order: Row): boolean => order.po_state === "Approved" || order.po_state === "Sent"

const approve: Handler = onRow((call, order) => {
  const { db } = call
  if (order.po_state !== "Proposed") {
    return Either.left(refused("purchase_order_transition_not_allowed", `The order is already ${order.po_state}.`))
  }
  if (order.created_by === db.actorId) {
    return Either.left(refused("sod_po_creator", "Whoever created a purchase order may not approve it."))
  }
  const { total_minor, unpriced_count } = moneyTotal(orderLines(db, order).map(lineTotal), order.currency_code)
  if (unpriced_count > 0) {
    return Either.left(refused("purchase_order_unpriced", "Every line needs a price before the order is approved."))
  }
  if ((total_minor ?? 0) <= DUAL_APPROVAL_THRESHOLD) return change(call, order, { po_state: "Approved" })
  const firstApprover = db.firstApprovers.get(order.id)
  if (firstApprover === db.actorId) {
    return Either.left(refused("sod_po_second_approver", "The second approval must come from someone else."))
  }
  if (firstApprover !== undefined) return change(call, order, { po_state: "Approved" })
  db.firstApprovers.set(order.id, db.actorId)
  // The approval is kept, though nothing in the order's row shows it.
  db.writeCount++
  return replyWithRow(call, order)
})

const receive: Handler = onRow(({ body, db }, order) => {
  if (!isOpen(order)) {
    return Either.left(refused("purchase_order_not_open", `Nothing can be received on a ${order.po_state} order.`))
  }
  const lines = body.lines as ReadonlyArray<Row>
  if (lines.some((line) => db.table("poLines").get(line.po_line_id)?.purchase_order_id !== order.id)) {
    return Either.left(refused("receipt_line_not_on_order", "Every line received must be a line of this order."))
  }
  const receipt = db.insert("goodsReceipts", { purchase_order_id: order.id, note: body.note })
  const received = lines.map(({ po_line_id, quantity }) =>
    db.insert("receiptLines", { goods_receipt_id: receipt.id, po_line_id, quantity_received: quantity })
  )
  return reply({
    outcome: "applied",
    goods_receipt_id: receipt.id,
    receipt_line_ids: received.map((line) => line.id),
    asset_unit_ids: [],
    lot_movement_ids: []
  })
})

const returnGoods: Handler = onRow(({ body, db }, order) => {
  const lines = body.lines as ReadonlyArray<Row>
  const returned = new Map<Row, number>()
  for (const { quantity, receipt_line_id } of lines) {
    const line = db.table("receiptLines").get(receipt_line_id)
    if (line === undefined || db.table("goodsReceipts").get(line.goods_receipt_id)?.purchase_order_id !== order.id) {
      return Either.left(refused("return_line_not_on_order", "Every line returned must have come on this order."))
    }
    const total = (returned.get(line) ?? Number(line.quantity_returned ?? 0)) + Number(quantity)
    if (total > Number(line.quantity_received)) {
      return Either.left(refused("return_exceeds_received", "More cannot be returned than was received."))
    }
    returned.set(line, total)
  }
  for (const [line, quantity_returned] of returned) db.update("receiptLines", line, { quantity_returned })
  return reply({
    outcome: "applied",
    goods_return_id: db.newId(),
    return_line_ids: lines.map(() => db.newId())
  })
})

const hireWindowWarnings: Handler = ({ db, query }) => {
  const [from = "", to = ""] = [query.from, query.to].map((instant) => normaliseInstant(String(instant)))
  const orders = db.table("purchaseOrders").where("project_id", query.project_id)
  const lines = orders.filter((order) => order.po_state !== "Canceled").flatMap((order) => orderLines(db, order))
  return replyWithWholePage(
    lines.flatMap(({ hire_ends_at, hire_starts_at, id, purchase_order_id }) =>
      [
        ...(typeof hire_starts_at === "string" && hire_starts_at > from ? ["Starts Late"] : []),
        ...(typeof hire_ends_at === "string" && hire_ends_at < to ? ["Ends Early"] : [])
      ].map((warning) => ({ po_line_id: id, purchase_order_id, warning, hire_starts_at, hire_ends_at }))
    )
  )
}

const decideChange = (po_change_order_state: string): Handler =>
  inState("po_change_order_state", "Proposed", (call, row) => change(call, row, { po_change_order_state }))

export const procurementHandlers: Handlers = {
  "purchaseOrders.approve": approve,
  "purchaseOrders.acknowledge": onRow((call, order) => change(call, order, {})),
  "purchaseOrders.receive": receive,
  "purchaseOrders.returnGoods": returnGoods,
  "poLines.hireWindowWarnings": hireWindowWarnings,
  "poChangeOrders.approve": decideChange("Approved"),
  "poChangeOrders.reject": decideChange("Rejected")
}
