// SQL compares text exactly, so 'sent' quietly finds no 'Sent', and 'Nunez' no 'Núñez'. This looks for such near misses.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { refuse } from "../../domain/checked.ts"
import { hasAccents, mayBeAccented, unaccentedPiece } from "../../domain/query/accents.ts"
import { type TextTest, textsComparedIn } from "../../domain/sql/expressions.ts"
import type { Contents } from "../../domain/sql/guards.ts"
import type { Plan } from "../../domain/sql/plan.ts"
import { type Column, columnNamed, type Table } from "../../domain/sql/tables.ts"
import { listed, quote } from "../../domain/text.ts"
import { loosely, quoted, resembles } from "../../domain/values/spelling.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import type { ReadServices } from "../../layers/services.ts"
import type { Fetcher, Fetching } from "./fetcher.ts"

interface Compared extends TextTest {
  readonly table: Table
  readonly column: Column
}

const MOST_TEXTS_CHECKED = 50
/** Each may cost two requests. */
const MOST_LOOKED_FOR = 4

const isPattern = ({ operator }: TextTest): boolean => operator.includes("~~")

const takesAnyAccents = ({ operator, text }: TextTest): boolean => operator.endsWith("*") && !hasAccents(text)

const piecesOf = (test: TextTest): ReadonlyArray<string> => (isPattern(test) ? test.text.split("%") : [test.text])

const matches = (test: TextTest, value: string): boolean => {
  const stored = test.folding === "lower" ? value.toLowerCase() : test.folding === "upper" ? value.toUpperCase() : value
  if (!isPattern(test)) return stored === test.text
  const fold = (text: string): string =>
    takesAnyAccents(test) ? loosely(text) : test.operator.endsWith("*") ? text.normalize("NFC").toLowerCase() : text
  return piecesOf(test).every((piece) => fold(stored).includes(fold(piece)))
}

/** A state or a code has few spellings, so another one is a slip, and the answer would be wrong. */
const isCode = ({ name, role, values }: Column): boolean =>
  values !== undefined || role?.endsWith("currency") === true || /_(?:state|kind|code)$/.test(name)

const comparedIn = ({ expressions, scans }: Plan): ReadonlyArray<Compared> => {
  const all = expressions.flatMap(textsComparedIn).flatMap((test) => {
    const table = scans.find((scan) => scan.alias === test.alias)?.table
    const column = table && columnNamed(table, test.name)
    const isPlain = test.text !== "" && !(isPattern(test) && /[_\\]/.test(test.text))
    return table && column && isPlain ? [{ ...test, table, column }] : []
  })
  const distinct = new Map(all.map((one) => [`${one.table.name}.${one.name} ${one.folding}=${one.text}`, one]))
  return [...distinct.values()].slice(0, MOST_TEXTS_CHECKED)
}

const textsIn = (values: ReadonlyArray<unknown>): ReadonlyArray<string> =>
  [...new Set(values)].filter((value) => typeof value === "string")

/** From the first page of rows that hold `piece` in any case. The query's own filter may have kept them out. */
const storedWith = (fetcher: Fetcher, { column, table }: Compared, piece: string): Fetching<ReadonlyArray<string>> => {
  const tests = [{ column, operator: "contains", values: [piece] } as const]
  return fetcher.pages({ list: table.list, tests, fields: [column.source ?? ""], archived: false }).pipe(
    Stream.take(1),
    Stream.runFold([] as ReadonlyArray<string>, (_, rows) => textsIn(rows.map(column.valueIn)))
  )
}

type Nearby = ReadonlyMap<Compared, ReadonlyArray<string>>

/** Rows that match a pattern are no proof that there are none with other accents, so this is asked beside the query. */
export const textsNearPatterns = (fetcher: Fetcher, plan: Plan): Fetching<Nearby> =>
  Effect.forEach(
    comparedIn(plan)
      .filter((one) => isPattern(one) && !takesAnyAccents(one))
      .filter((one) => one.column.isFreeText && one.column.field && mayBeAccented(one.text))
      .slice(0, MOST_LOOKED_FOR),
    (one) => Effect.map(storedWith(fetcher, one, unaccentedPiece(one.text)), (stored) => [one, stored] as const),
    { concurrency: MOST_LOOKED_FOR }
  ).pipe(Effect.map((pairs) => new Map(pairs)))

/** Refuses a misspelt state or code. For other text it gives notes. */
export const spellingNotes = (
  fetcher: Fetcher,
  plan: Plan,
  contents: Contents,
  nearby: Nearby
): Effect.Effect<ReadonlyArray<string>, ToolError, ReadServices> => {
  const atHand = ({ column, table }: Compared): ReadonlyArray<string> =>
    textsIn([...(column.values ?? []), ...(contents.get(table) ?? []).map(column.valueIn)])
  const compared = comparedIn(plan)
  const unmatched = compared.filter((one) => !atHand(one).some((stored) => matches(one, stored)))

  const noteOn = Effect.fnUntraced(function* (one: Compared, at: number) {
    const { column, table, text } = one
    const isNear = resembles(text)
    const [longest = ""] = piecesOf(one).toSorted((a, b) => b.length - a.length)
    const canLook = column.isFreeText && column.field && at < MOST_LOOKED_FOR
    let near = atHand(one).filter(isNear)
    for (const piece of canLook ? [longest, unaccentedPiece(text)] : []) {
      if (near.length === 0 || piece === longest)
        near = [...near, ...(yield* storedWith(fetcher, one, piece)).filter(isNear)]
    }
    if (near.some((stored) => matches(one, stored))) return []
    const name = `${table.name}.${column.name}`
    const opening = `No ${one.folding ? `${one.folding}(${name})` : name} is ${isPattern(one) ? "like " : ""}${quote(text)}`
    const isLowerCurrency = column.role?.endsWith("currency") && !one.folding && text !== text.toUpperCase()
    const advice =
      near.length > 0
        ? `, as case and accents count. XOS has ${quoted(new Set(near), 5)}.`
        : isLowerCurrency
          ? `. A currency's code is in capitals: ${quote(text.toUpperCase())}.`
          : column.values && `. Its values are ${listed(column.values)}.`
    if (advice === undefined) return []
    // `in ('Sent', 'sent')` has the right spelling too.
    const isHedged = compared.some((other) => other.column === column && near.some((own) => matches(other, own)))
    return isCode(column) && !isPattern(one) && !isHedged ? yield* refuse(opening + advice) : [opening + advice]
  })
  const missedNotes = [...nearby]
    .filter(([one]) => atHand(one).some((stored) => matches(one, stored)))
    .flatMap(([one, stored]) => {
      const missed = stored.filter((value) => resembles(one.text)(value) && !matches(one, value))
      const name = `${one.table.name}.${one.name}`
      return missed.length > 0
        ? [`${quote(one.text)} does not match ${quoted(missed, 5)} in ${name}, as case and accents count.`]
        : []
    })
  return Effect.map(Effect.forEach(unmatched, noteOn, { concurrency: MOST_LOOKED_FOR }), (notes) => [
    ...notes.flat(),
    ...missedNotes
  ])
}
