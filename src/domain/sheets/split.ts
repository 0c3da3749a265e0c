// From pasted text to lines of cells.
import Papa from "papaparse"

export const DELIMITERS = ["\t", ",", ";", "|"] as const
export type Delimiter = (typeof DELIMITERS)[number]

export interface TextLine {
  /** Where it begins in the text, counted from 1. A quoted cell may run over several lines. */
  readonly number: number
  readonly cells: ReadonlyArray<string>
  readonly hasBadQuotes: boolean
}

/** Stands for a Markdown cell's `\|` while the line is split. It is no character, so no text holds it. */
const ESCAPED_BAR = "\uFFFF"

const withoutMarkdown = (cell: string): string =>
  cell
    .replaceAll(ESCAPED_BAR, "|")
    .replace(/<br ?\/?>/gi, "\n")
    .replace(/^(\*\*|`)(.+)\1$/s, "$2")

const isRule = (cells: ReadonlyArray<string>): boolean => cells.every((cell) => /^(?::?-+:?)?$/.test(cell))

/** The lines that hold something, or only the first few of them. */
export const splitLines = (text: string, delimiter: Delimiter, most = 0): ReadonlyArray<TextLine> => {
  const isMarkdown = delimiter === "|" && /^[ |:]*-[ :-]*\|[ |:-]*$/m.test(text)
  const plain = text.replace(/\r\n?/g, "\n").replace(/^\s{0,8}```\w*$|```\s*$/g, "")
  const { data, errors } = Papa.parse<Array<string>>(isMarkdown ? plain.replaceAll("\\|", ESCAPED_BAR) : plain, {
    delimiter,
    newline: "\n",
    preview: most,
    // In Markdown a quotation mark is only text, and fast mode takes it so.
    ...(isMarkdown && { fastMode: true })
  })
  const badlyQuoted = new Set(errors.map(({ row }) => row))
  let next = 1
  return data.flatMap((raw, at) => {
    const number = next
    next += raw.join().split("\n").length
    const cells = raw.map((cell) => (isMarkdown ? withoutMarkdown(cell.trim()) : cell.trim()))
    return isRule(cells) ? [] : [{ number, cells, hasBadQuotes: badlyQuoted.has(at) }]
  })
}
