import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Row } from "../../domain/json.ts"
import type { Related } from "../../domain/query/Related.ts"
import type { ReadError } from "../../layers/Reader.ts"
import { type Query, Rows } from "../../layers/Rows.ts"

export interface RowVisit {
  /** The most rows to read, matching or not. */
  readonly most: number
  readonly related?: Related
  /** Takes each lot of matching rows, and answers whether to go on. */
  readonly visit: (rows: ReadonlyArray<Row>) => boolean
}

/** A visit that keeps every row, and goes on while there are at most this many. */
export const keepingIn =
  (kept: Array<Row>, most = Number.POSITIVE_INFINITY): RowVisit["visit"] =>
  (rows) => {
    kept.push(...rows)
    return kept.length <= most
  }

/** Looks through a query's rows, archived ones too, at a bounded cost. False if it read more than `most`. */
export const lookThrough = Effect.fnUntraced(function* (
  query: Query,
  { most, related, visit }: RowVisit
): Effect.fn.Return<boolean, ReadError, Rows> {
  let read = 0
  yield* Stream.runForEachWhile((yield* Rows).batches({ ...query, archived: "include" }, related), (batch) =>
    Effect.sync(() => {
      read += batch.read
      return visit(batch.rows) && read <= most
    })
  )
  return read <= most
})
