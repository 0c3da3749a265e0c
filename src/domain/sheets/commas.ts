// In comma-separated text, `$1,200` without quotes is two cells. A line that lacks its last cell then looks whole.
import type { Fault } from "../plans/grid.ts"
import { isMoney } from "../query/currency.ts"
import { quote } from "../text.ts"
import type { SheetColumn } from "./headers.ts"
import { markAmong, splitAmount } from "./numbers.ts"
import type { TextLine } from "./split.ts"
import type { Layout } from "./strays.ts"

/** Two cells side by side, if together they are one number: `1` and `200.50`, or `€12` and `50`. */
const asOneNumber = ({ cells, text }: TextLine, place: number): { joined: string; hasSign: boolean } | undefined => {
  const [head = "", tail = ""] = cells.slice(place)
  const joined = `${head},${tail}`
  // Quotes, or a space after the comma, show that they are two.
  const amount = /\d$/.test(head) && /^\d/.test(tail) && text.includes(joined) ? splitAmount(joined) : undefined
  if (!amount) return undefined
  const isThousands = /^[1-9]\d{0,2},\d{3}(?:\.\d+)?$/.test(amount.digits)
  const isCents = amount.signs.includes("€") && /,\d\d$/.test(amount.digits) && markAmong([joined]) === ","
  return isThousands || isCents ? { joined, hasSign: amount.signs.length > 0 } : undefined
}

/** Finds such numbers in a line. `needed` are the fields that every line must give. */
export const splitNumbers = (
  { below, columns, delimiter, header }: Layout,
  needed: ReadonlyArray<string>
): ((line: TextLine) => ReadonlyArray<Fault>) => {
  if (delimiter !== ",") return () => []
  const byPlace = new Map(columns)
  const mayLackLast = !needed.includes(byPlace.get(header.cells.length - 1)?.field.name ?? "")
  const someAreShort = below.some(({ cells }) => cells.length < header.cells.length)
  // Whoever writes the comma before an empty last cell does not leave cells off.
  const keepsEmptyCells = !someAreShort && below.some(({ cells }) => cells.at(-1) === "")
  const figureColumns = new Set(
    columns.flatMap(([place, { field }]) => {
      const texts = below.flatMap(({ cells }) => cells[place] || [])
      return field.kind === "number" || (texts.length > 1 && texts.every((text) => /^\d/.test(text))) ? [place] : []
    })
  )

  // Where every other price has a sign or decimals, a bare `500` is not like them.
  const isBare = (text: string): boolean => /^\d+$/.test(text)
  const withOneBareFigure = new Set(
    columns.flatMap(([place]) => {
      const texts = below.flatMap(({ cells }) => cells[place] || [])
      return texts.length > 1 && texts.filter(isBare).length === 1 ? [place] : []
    })
  )

  /** `Deck,2,500` is two decks at 500, unless something speaks for 2,500 decks. */
  const isInDoubt = ({ cells }: TextLine, place: number, { field }: SheetColumn): boolean => {
    const isFigure = figureColumns.has(place + 1)
    if (cells[place + 1]?.startsWith("0") && byPlace.get(place + 1)?.field.kind === "number") return true
    const isUnlikeOthers = withOneBareFigure.has(place + 1) && isBare(cells[place + 1] ?? "")
    return mayLackLast && !keepsEmptyCells && (isMoney(field) || someAreShort || !isFigure || isUnlikeOthers)
  }

  return (line) =>
    columns.flatMap(([place, column]) => {
      const number = column.field.kind === "number" ? asOneNumber(line, place) : undefined
      if (!number || !(number.hasSign || isInDoubt(line, place, column))) return []
      const message = `${quote(number.joined)} could be one number or two cells. Put quotes round the number, or a space after the comma if they are two.`
      return [{ unit: "Line" as const, number: line.number, header: column.header, message }]
    })
}
