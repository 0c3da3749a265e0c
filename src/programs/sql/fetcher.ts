// One query's way to `Rows`. It counts what is read against the limits, reports progress and asks for nothing twice.
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import * as Stream from "effect/Stream"
import { type Row, sizeOf } from "../../domain/json.ts"
import { judge } from "../../domain/query/conditions.ts"
import { Related } from "../../domain/query/Related.ts"
import { MOST_READ_CHARACTERS, MOST_ROWS, tooLarge } from "../../domain/sql/limits.ts"
import { isByKey, type TableFetch, toQuery } from "../../domain/sql/selections.ts"
import type { TableRow } from "../../domain/sql/tables.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { CurrentCall, unremarked } from "../../layers/CurrentCall.ts"
import { type Batch, LARGEST_PAGE, narrowed, Rows } from "../../layers/Rows.ts"

export type Fetching<A> = Effect.Effect<A, ToolError, Rows>

type TableRows = ReadonlyArray<TableRow>

export interface Fetcher {
  /** Pages are fetched as the stream is pulled. */
  readonly pages: (selection: TableFetch) => Stream.Stream<TableRows, ToolError>
  readonly all: (selection: TableFetch) => Fetching<TableRows>
  /** `all` would cost nothing. */
  readonly hasAll: (selection: TableFetch) => boolean
  /** Undefined unless the rows come in less than a page. */
  readonly ifSmall: (selection: TableFetch) => Fetching<TableRows | undefined>
}

const textOf = ({ list, tests, ...rest }: TableFetch): string =>
  JSON.stringify([list.id, tests.map(({ column, operator, values }) => [column.source, operator, values]), rest])

/** A table that is joined to itself is often asked the same thing twice. */
const once = <A>(
  asked: Map<string, Fetching<A>>,
  fetch: (selection: TableFetch) => Fetching<A>
): ((selection: TableFetch) => Fetching<A>) =>
  Effect.fnUntraced(function* (selection) {
    const fresh = yield* Effect.cached(fetch(selection))
    const text = textOf(selection)
    const shared = asked.get(text) ?? fresh
    asked.set(text, shared)
    return yield* shared
  })

export const makeFetcher: Effect.Effect<Fetcher, never, Rows> = Effect.gen(function* () {
  const [call, source] = [yield* CurrentCall, yield* Rows]
  const tally = yield* Ref.make({ read: 0, kept: 0, characters: 0 })

  const admit = Effect.fnUntraced(function* (
    { archived, fields, list }: TableFetch,
    batch: Pick<Batch, "read" | "rows">
  ) {
    const rows = batch.rows.map((row) => narrowed({ operation: list, fields }, row))
    const { characters, kept, read } = yield* Ref.updateAndGet(tally, (before) => ({
      read: before.read + batch.read,
      kept: before.kept + rows.length,
      characters: before.characters + sizeOf(rows)
    }))
    if (kept > MOST_ROWS) return yield* tooLarge("rows read")
    if (characters > MOST_READ_CHARACTERS) return yield* tooLarge("text read")
    if (batch.read > 0) yield* call.progress(read, undefined, `Reading ${list.resource}: ${read} rows so far`)
    return rows.map((row): TableRow => ({ row, archived }))
  })

  // What `Rows` would note about archived rows being left out is not true of a table.
  const batches = (selection: TableFetch): Stream.Stream<Batch, ToolError> =>
    Stream.provideService(source.batches(toQuery(selection)), CurrentCall, unremarked(call, call.timeZone))

  const pages: Fetcher["pages"] = (selection) =>
    Stream.mapEffect(batches(selection), (batch) => admit(selection, batch))

  /** A lookup knows other ways to the rows where a list will not filter by its key. It cannot tell archived rows. */
  const all = Effect.fnUntraced(function* (selection: TableFetch) {
    const { fields, list, tests } = selection
    const keys = list.takes("archived") ? undefined : tests.find((test) => isByKey(list, test))
    if (!keys) return [...(yield* Stream.runCollect(pages(selection)))].flat()
    const found = yield* source.lookUp({ list, key: keys.column.source ?? "", fields }, keys.values.map(String))
    const [{ conditions }, related] = [toQuery(selection), new Related([])]
    const passes = (row: Row): boolean => conditions.every((condition) => judge(condition, row, related) === "yes")
    return yield* admit(selection, { rows: [...found.values()].filter(passes), read: found.size })
  })

  const ifSmall = Effect.fnUntraced(function* (selection: TableFetch) {
    const first = yield* Stream.runFoldWhile(
      batches(selection),
      { read: 0, rows: [] as ReadonlyArray<Row> },
      ({ read }) => read < LARGEST_PAGE,
      ({ read, rows }, batch) => ({ read: read + batch.read, rows: rows.concat(batch.rows) })
    )
    return first.read < LARGEST_PAGE ? yield* admit(selection, first) : undefined
  })

  const asked = new Map<string, Fetching<TableRows>>()
  return {
    pages,
    all: once(asked, all),
    ifSmall: once(new Map(), ifSmall),
    hasAll: (selection) => asked.has(textOf(selection))
  }
})
