// An order is approved at the sum of its lines, and an edit to a line leaves the order's own row as it was.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Contract, Operation } from "../../domain/contract/Contract.ts"
import { asText, groupBy, type Row } from "../../domain/json.ts"
import type { Plan, Write } from "../../domain/plans/format.ts"
import { type History, NO_HISTORY, recordsOf } from "../../domain/plans/history.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import { kindOf, targetIdOf } from "../../domain/plans/rows.ts"
import { LINES, linesQuery } from "../../domain/review/orders.ts"
import { listed, quote } from "../../domain/text.ts"
import { canonicalKey } from "../../domain/values.ts"
import { RowChanged, type ToolError } from "../../errors/ToolError.ts"
import { note } from "../../layers/CurrentCall.ts"
import { Journal } from "../../layers/Journal.ts"
import { Rows } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { orIfUnreadable } from "../write/observe.ts"
import { digestOf } from "./digest.ts"

export const LINES_CHANGED = "The order's lines have changed since they were read, and so may its total."

const orderOf = (operation: Operation, { bind, path }: Write): string | undefined =>
  operation.resource === "purchaseOrders" && kindOf(operation) === "action" && !bind?.id
    ? canonicalKey(targetIdOf(operation, path) ?? "")
    : undefined

/** The plan's own writes to lines are judged by themselves. */
const linesWrittenBy = (writes: ReadonlyArray<Write>): ReadonlyArray<string> =>
  writes.flatMap(({ operation_id, path }) => (operation_id.startsWith(`${LINES.resource}.`) ? Object.values(path) : []))

/** The lines of these orders, by order. Undefined if this key cannot read them. */
const readOrderLines = Effect.fnUntraced(function* (contract: Contract, orders: ReadonlyArray<string>) {
  const query = linesQuery(contract, orders)
  const lines = query && (yield* orIfUnreadable(Stream.runCollect((yield* Rows).stream(query)), undefined))
  return lines && groupBy(lines, (line) => canonicalKey(asText(line[LINES.parent])))
})

const digestOfAmounts = (lines: ReadonlyArray<Row>, except: ReadonlySet<string>): string =>
  digestOf(
    lines
      .filter(({ id }) => !except.has(canonicalKey(asText(id))))
      .map((line) => JSON.stringify([line.id, line.quantity, line.unit_price_minor]))
      .sort()
  )

/** XOS lets nobody approve an order of their own making. */
export const noteOwnOrders = Effect.fnUntraced(function* (
  writes: ReadonlyArray<Proposed>
): Effect.fn.Return<void, ToolError, ReadServices> {
  const approvals = writes.filter(({ operation }) => operation.id === "purchaseOrders.approve")
  const me = approvals.length > 0 ? (yield* (yield* Journal).owner)?.person_id : undefined
  const own = approvals.filter(({ write }) => me !== undefined && write.before?.created_by === me)
  const names = listed(own.map(({ write }) => quote(write.label)))
  if (own.length > 0)
    yield* note(
      `XOS will refuse to approve ${names}: this key's person created them. Leave them out, or set on_failure: "continue".`
    )
})

/** Ties each action on an order to the lines that the order has now. */
export const withLines = Effect.fnUntraced(function* (
  writes: ReadonlyArray<Proposed>
): Effect.fn.Return<ReadonlyArray<Proposed>, ToolError, ReadServices> {
  const orders = writes.flatMap(({ operation, write }) => orderOf(operation, write) ?? [])
  if (!writes[0] || orders.length === 0) return writes
  const own = new Set(linesWrittenBy(writes.map(({ write }) => write)).map(canonicalKey))
  const byOrder = yield* readOrderLines(writes[0].operation.contract, orders)
  return writes.map((one) => {
    const order = orderOf(one.operation, one.write)
    if (!order || !byOrder) return one
    const orderLines = byOrder.get(order) ?? []
    return { ...one, orderLines, write: { ...one.write, lines: digestOfAmounts(orderLines, own) } }
  })
})

export const haveLinesChanged = Effect.fnUntraced(function* (
  plan: Pick<Plan, "writes">,
  history: History,
  operation: Operation,
  write: Write
): Effect.fn.Return<boolean, ToolError, ReadServices> {
  const order = orderOf(operation, write)
  if (write.lines === undefined || order === undefined) return false
  const made = recordsOf(history).flatMap(([, { outcome }]) => outcome?.id ?? [])
  const own = new Set([...linesWrittenBy(plan.writes), ...made].map(canonicalKey))
  const byOrder = yield* readOrderLines(operation.contract, [order])
  return !byOrder || digestOfAmounts(byOrder.get(order) ?? [], own) !== write.lines
})

export interface Watched {
  /** The writes with their lines, for the question. */
  readonly asShown: ReadonlyArray<Proposed>
  /** For after the answer. */
  readonly check: Effect.Effect<void, ToolError, ReadServices>
}

/** A person who is asked is shown the total, and the lines can change while they think. */
export const watchLines = Effect.fnUntraced(function* (
  writes: ReadonlyArray<Proposed>
): Effect.fn.Return<Watched, ToolError, ReadServices> {
  const asShown = yield* withLines(writes)
  const haveChanged = Effect.exists(asShown, ({ operation, write }) =>
    haveLinesChanged({ writes: [] }, NO_HISTORY, operation, write)
  )
  return { asShown, check: Effect.asVoid(Effect.whenEffect(new RowChanged({ detail: LINES_CHANGED }), haveChanged)) }
})
