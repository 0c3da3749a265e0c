// From pasted text to lines of cells.
import Papa from "papaparse"

export const DELIMITERS = ["\t", ",", ";", "|"] as const
export type Delimiter = (typeof DELIMITERS)[number]

export interface TextLine {
  /** Where it begins in the text, counted from 1. A quoted cell may run over several lines. */
  readonly number: number
  readonly cells: ReadonlyArray<string>
  /** As it was pasted, with any quotation marks. */
  readonly text: string
  /** A blank line, or one of dashes, comes just before it. */
  readonly followsGap: boolean
  /** What is wrong with its quotation marks, if anything. */
  readonly badQuotes: string | undefined
  /** Since the last blank line, none has had more than one thing on it. */
  readonly standsApart: boolean
}

export const filled = ({ cells }: TextLine): ReadonlyArray<string> => cells.filter((cell) => cell !== "")

/** Stands for a Markdown cell's `\|` while the line is split. It is no character, so no text holds it. */
const ESCAPED_BAR = "\uFFFF"

const withoutMarkdown = (cell: string): string =>
  cell
    .replaceAll(ESCAPED_BAR, "|")
    .replace(/<br ?\/?>/gi, "\n")
    .replace(/^([*_])(?!\1)(\S(?:(?!\1).)*)(?<![\s\\])\1$/s, "$2")
    .replace(/(?<![\w\\*])(\*\*|`)(?=\S)(.{1,500}?)(?<=\S)\1(?![\w*])/gs, "$2")
    .replace(/\\([$*_#`~[\]<>&])/g, "$1")
    .replaceAll("&nbsp;", " ")
    .replaceAll("&amp;", "&")
    .trim()

const isRule = (cells: ReadonlyArray<string>): boolean => cells.every((cell) => /^(?::?-+:?|[_=]{3,})?$/.test(cell))

/** Web pages and mail leave marks of direction and spaces of no width round a cell. */
const trimmed = (cell: string): string => cell.replace(/[\u200B\u200E\u200F\u202A-\u202E]/g, "").trim()

const UNCLOSED =
  'A cell opens with a quotation mark that does not close it. Put the whole cell in quotes, and write "" for each one inside.'

/** Quotes that the parser takes without complaint, and wrongly. */
const strayQuotesIn = (raw: ReadonlyArray<string>, delimiter: Delimiter): string | undefined => {
  // A ditto mark, or an inch mark further down, makes one cell of the lines between.
  if (delimiter === "\t") return raw.some((cell) => cell.includes("\t") && cell.includes("\n")) ? UNCLOSED : undefined
  return delimiter !== "|" && raw.some((cell) => /^ +"/.test(cell))
    ? "A space comes before a cell's opening quotation mark, so the quotes would be taken as text. Take the space out."
    : undefined
}

/** Among tabs, a spreadsheet copies `"A" frame` as it is, though its first quotation mark opens no quoted cell. */
const withWordsInQuotes = (text: string): string =>
  text.replace(/(?<=^|\t)"[^"\t\n]+" *[^"\s][^\t\n]*/gm, (cell) => `"${cell.replaceAll('"', '""')}"`)

/** The lines that hold something, or only the first few of them. */
export const splitLines = (text: string, delimiter: Delimiter, most = 0): ReadonlyArray<TextLine> => {
  const isMarkdown = delimiter === "|" && /^[ |:]*-[ :-]*\|[ |:-]*$/m.test(text)
  const plain = text.replace(/\r\n?/g, "\n").replace(/^\s{0,8}```(?:(?:[ct]sv|text|markdown|md)(?=\n))?|```\s*$/g, "")
  const quoted = delimiter === "\t" ? withWordsInQuotes(plain) : plain
  const { data, errors } = Papa.parse<Array<string>>(isMarkdown ? plain.replaceAll("\\|", ESCAPED_BAR) : quoted, {
    delimiter,
    newline: "\n",
    preview: most,
    // In Markdown a quotation mark is only text, and fast mode takes it so.
    ...(isMarkdown && { fastMode: true })
  })
  const badlyQuoted = new Set(errors.map(({ row }) => row))
  const texts = plain.split("\n")
  let next = 1
  let wasGap = false
  let standsApart = false
  return data.flatMap((raw, at) => {
    const number = next
    next += raw.join().split("\n").length
    const cells = raw.map((cell) => (isMarkdown ? withoutMarkdown(trimmed(cell)) : trimmed(cell)))
    const things = cells.filter((cell) => cell !== "").length
    standsApart = things === 0 || (standsApart && things === 1)
    const badQuotes = badlyQuoted.has(at) ? UNCLOSED : strayQuotesIn(raw, delimiter)
    const followsGap = wasGap
    wasGap = isRule(cells)
    const pasted = texts.slice(number - 1, next - 1).join("\n")
    return wasGap ? [] : [{ number, cells, text: pasted, followsGap, badQuotes, standsApart }]
  })
}
