// Lines of a paste that are not what their place makes them: a total among the rows, or a row among the titles.
import * as Either from "effect/Either"
import { quote } from "../text.ts"
import type { PlacedColumns } from "./headers.ts"
import { markAmong, plainDecimal, splitAmount } from "./numbers.ts"
import { type Delimiter, filled, type TextLine } from "./split.ts"

export interface Layout {
  readonly delimiter: Delimiter
  readonly header: TextLine
  readonly columns: PlacedColumns
  readonly below: ReadonlyArray<TextLine>
  /** Whether a cell could head a column. */
  readonly isHeading: (cell: string) => boolean
}

const TOTAL = "(?:(?:grand? |sub-? ?)?total(?:e?s)?|suma?)"
const ONLY_TOTAL = new RegExp(
  String.raw`^(?:(?:importe|suma) )?${TOTAL}(?: (?:general|amount|cost|price|due|a pagar))?(?: ?\(.{1,20}\))?:?$`,
  "i"
)
const SUBTOTAL = /\bsub-?total/i
const HAS_TOTAL = new RegExp(String.raw`\b${TOTAL}\b`, "i")

const numbersIn = (texts: ReadonlyArray<string>): ReadonlyArray<number> => {
  const usualMark = markAmong(texts)
  return texts.map((text) => {
    const amount = splitAmount(text)
    return amount ? Number(Either.getOrElse(plainDecimal({ ...amount, usualMark }, [",", "."]), () => 0)) : 0
  })
}

/** Whether this is the sum of the last two or more of those. */
const isSumOf = (total: number | undefined, above: ReadonlyArray<number>): boolean => {
  if (!total) return false
  let sum = 0
  return above.toReversed().some((number, at) => {
    sum += number
    return at > 0 && Math.abs(sum - total) < 0.005
  })
}

/** `Audio total` is one only if it adds up, since `Total station` is a thing to hire. */
const isTotal = (line: TextLine, { below, columns }: Layout): boolean => {
  const [label = ""] = filled(line)
  if (!HAS_TOTAL.test(label)) return false
  if (ONLY_TOTAL.test(label) || SUBTOTAL.test(label)) return true
  const soFar = below.filter(({ number }) => number <= line.number)
  const figures = columns
    .filter(([, { field, role }]) => field.kind === "number" && role === "value")
    .map(([place, { field }]) => ({ field, numbers: numbersIn(soFar.map(({ cells }) => cells[place] ?? "")) }))
  const quantities = figures.find(({ field }) => field.name === "quantity")?.numbers ?? []
  return figures.some(({ numbers }) => {
    const [total, above] = [numbers.at(-1), numbers.slice(0, -1)]
    // Under unit prices, a total is that of each price times its quantity.
    const extended = above.map((number, at) => number * (quantities[at] ?? 1))
    return isSumOf(total, above) || isSumOf(total, extended)
  })
}

const FAREWELL =
  "(?:many )?thanks(?: again| so much)?|thank you|thx|cheers|sincerely|(?:best|kind|warm|warmest) (?:regards|wishes)|(?:all the )?best|regards|" +
  "(?:muchas |mil )?gracias|(?:un )?(?:cordial )?saludos?(?: cordiales)?|(?:un )?abrazo|atentamente|cordialmente|atte"
/** `Thanks,` and `Saludos, Ana`, but not `Best boy` or `Thank you cards`. */
const SIGN_OFF = new RegExp(
  String.raw`^(?:(?:${FAREWELL})(?:[,.!]*|[,.!] [\p{L} .]{1,30})|(?:sent from|enviado desde) (?:my|mi|outlook)\b.{0,30}|get outlook for .{1,20})$`,
  "iu"
)

/** What people write straight under a table in a chat. */
const REMARK =
  /^(?:(?:please |pls )?let (?:me|us) know|lmk|(?:can|could|would) you|hope (?:this|that)|av[ií]s(?:ame|enme)|quedo atent[oa]|cualquier (?:duda|cosa))\b/i

/** With one column of free text, anything would pass for a row. So the table ends at its first gap. */
const isBelowTheList = ({ number }: TextLine, { below, columns, header }: Layout): boolean => {
  const isFreeText = columns.every(([, { field, role }]) => role === "value" && field.kind === "text")
  return (
    header.cells.length === 1 &&
    isFreeText &&
    below.some((line, at) => at > 0 && line.followsGap && line.number <= number)
  )
}

/** Why a line's cells cannot be trusted to be under their headings, or to be a row at all. */
export const whyNoRow = (line: TextLine, layout: Layout): string | undefined => {
  const { delimiter, header, isHeading } = layout
  if (line.badQuotes) return line.badQuotes
  if (SIGN_OFF.test(line.text.trim()) || (REMARK.test(line.text) && line.cells.length < header.cells.length))
    return "It reads like the end of a message. Take it out with any signature below it, or put it in quotes if it is a row."
  if (filled(line).length > 1 && filled(line).every(isHeading))
    return `It is a header, and not the one on line ${header.number}. Give each table a step of its own, or take the line out.`
  if (filled(line).every((cell) => /^(?:\.{3}|…)$/.test(cell)))
    return "It stands for lines that were left out. Give them all."
  if (filled(line).some((cell) => /^~~.+~~$/s.test(cell)))
    return "A cell is struck through. Take the line out, or the ~~ marks if it still holds."
  if (isBelowTheList(line, layout))
    return "It stands apart from the list, like a signature. Take it out, or close the gap above it if it is a row."
  const stray = line.cells.find((cell, at) => cell !== "" && !header.cells[at])
  // A comma in `1,200.50` moves every later cell along, though the last of them may be empty.
  if (line.cells.length > header.cells.length && (stray !== undefined || delimiter === ","))
    return `It has ${line.cells.length} cells, and the header has ${header.cells.length}. Put quotes round a cell that holds ${quote(delimiter)}.`
  if (stray !== undefined) return `${quote(stray)} is under no heading.`
  if (isTotal(line, layout)) return "This is a line of totals, not a row. Take it out."
  return line.standsApart && line.cells.length === 1 && header.cells.length > 1
    ? `It stands apart from the table, like a signature or a heading. Take it out, or end it with ${quote(delimiter)} if it is a row.`
    : undefined
}

/** A sort can leave the header among the rows, and a paste can begin before a page's header. */
export const whyNoTitle = (line: TextLine, { columns, header }: Layout): string | undefined => {
  const given = columns.filter(([place]) => line.cells[place])
  const hasFigure = given.some(
    ([place, { field }]) =>
      ["number", "date", "instant"].includes(field.kind) && /^\W{0,2}\d/.test(line.cells[place] ?? "")
  )
  const isLikeARow = hasFigure
    ? given.length > Math.max(1, columns.length / 2)
    : given.length >= Math.max(3, columns.length)
  return isLikeARow && line.cells.length <= header.cells.length
    ? `It looks like a row, and is above the header on line ${header.number}. Move it below, or take it out.`
    : undefined
}
