import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Ref from "effect/Ref"
import { asRow, pick, type Row } from "../domain/json.ts"
import { sameVersion } from "../domain/values.ts"

const MOST_REMEMBERED = 100

interface Shown {
  readonly row: Row
  readonly version: string
}

/**
 * The rows that a caller was last shown with an ETag. Some edits leave XOS's ETag as it was, and then only the values
 * can tell that `if_match` is out of date.
 */
export class ShownRows extends Context.Tag("xos-mcp/ShownRows")<
  ShownRows,
  {
    /** Takes a result's `data` and `etag`. */
    readonly remember: (result: Row) => Effect.Effect<void>
    /** What was shown of these fields of the row, under that ETag. */
    readonly recall: (row: Row, version: string, fields: ReadonlyArray<string>) => Effect.Effect<Row>
  }
>() {
  static readonly layer: Layer.Layer<ShownRows> = Layer.effect(
    this,
    Effect.map(Ref.make<ReadonlyArray<Shown>>([]), (shown) => ({
      remember: Effect.fn("ShownRows.remember")(function* ({ data, etag: version }) {
        const row = asRow(data)
        if (typeof version !== "string" || row.id === undefined) return
        yield* Ref.update(shown, (earlier) => [...earlier.slice(1 - MOST_REMEMBERED), { row, version }])
      }),
      recall: Effect.fn("ShownRows.recall")(function* ({ id }, version, fields) {
        const own = (yield* Ref.get(shown)).filter((one) => one.row.id === id && sameVersion(one.version, version))
        return pick(Object.assign({}, ...own.map(({ row }) => row)), fields)
      })
    }))
  )
}
