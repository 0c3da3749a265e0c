import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Operation } from "../../domain/contract/Contract.ts"
import { keyOf, rowReaderOf, rowShape } from "../../domain/contract/shapes.ts"
import type { Row } from "../../domain/json.ts"
import type { Intent } from "../../domain/plans/format.ts"
import { parseQuery as parseListQuery } from "../../domain/query/query.ts"
import { sameValue } from "../../domain/values.ts"
import { Rows } from "../../layers/Rows.ts"

/** XOS's clock and ours may differ. */
const CLOCK_MARGIN_MILLIS = 3_600_000

/** Loosely, since XOS may tidy text: taking another row for ours only holds a write back, where missing ours doubles it. */
const resembles = (row: Row, body: Row): boolean =>
  Object.entries(body).every(([name, value]) => {
    const stored = row[name]
    if (typeof value !== "string" || typeof stored !== "string") return true
    return sameValue(stored, value) || stored.trim().toLowerCase() === value.trim().toLowerCase()
  })

const madeNoRow = (
  create: Operation,
  { at, path }: Intent,
  body: Row,
  ownRows: ReadonlySet<unknown>
): Effect.Effect<boolean, never, Rows> => {
  const list = create.sibling("list", "GET")
  if (!list) return Effect.succeed(false)
  const parents = Object.entries(body).filter(
    ([name, value]) => value !== null && rowShape(list).fields.get(name)?.kind === "uuid"
  )
  const filter = {
    ...Object.fromEntries(parents),
    created_at: { gte: new Date(Date.parse(at) - CLOCK_MARGIN_MILLIS).toISOString() }
  }
  let found = false
  const examine = (rows: ReadonlyArray<Row>): Effect.Effect<boolean> =>
    Effect.sync(() => {
      found ||= rows.some((row) => !ownRows.has(row[keyOf(list) ?? ""]) && resembles(row, body))
      return !found
    })
  return Effect.zip(Rows, parseListQuery(list, { filter, path })).pipe(
    Effect.flatMap(([{ stream }, query]) => Stream.runForEachWhile(stream(query), (row) => examine([row]))),
    Effect.match({ onSuccess: () => !found, onFailure: () => false })
  )
}

/**
 * After a 500 XOS frees a POST's key although part of the write may stand, so sending it again could do it twice. That is
 * safe only for a create whose row is not there, and for an action that changes its own row, whose version is checked.
 */
export const isSafeToResend = (
  operation: Operation,
  intent: Intent,
  body: Row | undefined,
  ownRows: ReadonlySet<unknown>
): Effect.Effect<boolean, never, Rows> => {
  if (operation.verb === "create") return madeNoRow(operation, intent, body ?? {}, ownRows)
  const { response, status } = operation.details
  return Effect.succeed(
    status === 200 && response?.$ref !== undefined && response.$ref === rowReaderOf(operation)?.details.response?.$ref
  )
}
