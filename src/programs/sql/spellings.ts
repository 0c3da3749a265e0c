// SQL compares text exactly, so 'sent' quietly finds no 'Sent'. This looks for such near misses.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { textsComparedIn } from "../../domain/sql/expressions.ts"
import type { Contents } from "../../domain/sql/guards.ts"
import type { Plan } from "../../domain/sql/plan.ts"
import type { Column, Table } from "../../domain/sql/tables.ts"
import { listed, quote } from "../../domain/text.ts"
import { loosely, quoted } from "../../domain/values/spelling.ts"
import type { Fetcher, Fetching } from "./fetcher.ts"

interface Compared {
  readonly table: Table
  readonly column: Column
  readonly text: string
}

/** Each may cost a request. */
const MOST_LOOKED_FOR = 4

const comparedIn = ({ expressions, scans }: Plan): ReadonlyArray<Compared> => {
  const all = expressions.flatMap(textsComparedIn).flatMap(({ alias, name, text }) => {
    const table = scans.find((scan) => scan.alias === alias)?.table
    const column = table?.columns.find((own) => own.name === name)
    return table && column && text !== "" ? [{ table, column, text }] : []
  })
  return [...new Map(all.map((one) => [`${one.table.name}.${one.column.name}=${one.text}`, one])).values()]
}

/** The first page of rows that hold the text in any case. The query's own filter may have kept them out. */
const storedLike = (fetcher: Fetcher, { column, table, text }: Compared): Fetching<ReadonlyArray<unknown>> =>
  fetcher
    .pages({
      list: table.list,
      tests: [{ column, operator: "contains", values: [text] }],
      fields: [column.source ?? ""],
      archived: false
    })
    .pipe(
      Stream.take(1),
      Stream.runFold([] as ReadonlyArray<unknown>, (_, rows) => rows.map(column.valueIn))
    )

export const spellingNotes = (fetcher: Fetcher, plan: Plan, contents: Contents): Fetching<ReadonlyArray<string>> => {
  const atHand = ({ column, table }: Compared): ReadonlyArray<unknown> => [
    ...new Set([...(column.values ?? []), ...(contents.get(table) ?? []).map(column.valueIn)])
  ]
  const unmatched = comparedIn(plan).filter((one) => !atHand(one).includes(one.text))
  const noteOn = Effect.fnUntraced(function* (one: Compared, at: number) {
    const { column, table, text } = one
    const canLook = column.isFreeText && column.field && at < MOST_LOOKED_FOR
    const stored = new Set([...atHand(one), ...(canLook ? yield* storedLike(fetcher, one) : [])])
    const near = [...stored].filter((value) => typeof value === "string" && loosely(value) === loosely(text))
    const opening = `No ${table.name}.${column.name} is ${quote(text)}`
    if (stored.has(text)) return []
    if (near.length > 0) return [`${opening}, as case and accents count. XOS has ${quoted(near)}.`]
    return column.values ? [`${opening}. Its values are ${listed(column.values)}.`] : []
  })
  return Effect.map(Effect.forEach(unmatched, noteOn, { concurrency: MOST_LOOKED_FOR }), (notes) => notes.flat())
}
