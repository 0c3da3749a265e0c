// A result's values: from PostgreSQL's text to JSON.
import { parseJson } from "../json.ts"
import type { RawCell, RawResult } from "./protocol.ts"

/** `localTime` is a date and a time of day with no zone. `text` is also any other type, as PostgreSQL prints it. */
export type CellKind = "number" | "boolean" | "date" | "instant" | "localTime" | "json" | "text"

export interface ResultColumn {
  readonly name: string
  /** For an array, the kind of its items. */
  readonly kind: CellKind
}

export interface Result {
  readonly columns: ReadonlyArray<ResultColumn>
  readonly rows: ReadonlyArray<ReadonlyArray<unknown>>
}

/** PostgreSQL's numbers for its types, and for arrays of them. */
const TYPES: Readonly<Record<Exclude<CellKind, "text">, ReadonlyArray<number>>> = {
  number: [20, 21, 23, 700, 701, 1700, 1005, 1007, 1016, 1021, 1022, 1231],
  boolean: [16, 1000],
  date: [1082, 1182],
  instant: [1184, 1185],
  localTime: [1114, 1115],
  json: [114, 3802, 199, 3807]
}

export const kindOfType = (type: number): CellKind =>
  (Object.keys(TYPES) as Array<keyof typeof TYPES>).find((kind) => TYPES[kind].includes(type)) ?? "text"

const digitsOf = (decimal: string): string => decimal.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "")

/** A JSON number if that has the very same digits, and otherwise the text. */
const asNumber = (text: string): number | string => {
  const number = Number(text)
  const isExact = Math.abs(number) <= Number.MAX_SAFE_INTEGER && digitsOf(String(number)) === digitsOf(text)
  return isExact ? number : text
}

const asIso = (text: string): string =>
  text
    .replace(/^([\d-]+) (?=\d)/, "$1T")
    .replace(/(?<=T.*)\+00$/, "Z")
    .replace(/(?<=T.*[+-]\d\d)$/, ":00")

const READERS: Readonly<Record<CellKind, (text: string) => unknown>> = {
  number: asNumber,
  boolean: (text) => text === "t",
  date: (text) => text,
  instant: asIso,
  localTime: asIso,
  json: parseJson,
  text: (text) => text
}

const readCell = (kind: CellKind, cell: RawCell): unknown =>
  typeof cell === "string" ? READERS[kind](cell) : (cell?.map((item) => readCell(kind, item)) ?? null)

export const readResult = (raw: RawResult): Result => {
  const columns = raw.columns.map(({ name, type }) => ({ name, kind: kindOfType(type) }))
  return { columns, rows: raw.rows.map((row) => columns.map(({ kind }, at) => readCell(kind, row[at] ?? null))) }
}

/** A cell for a file or a terminal. Null is nothing, and a list or an object is JSON. */
export const cellText = (cell: unknown): string =>
  cell === null ? "" : typeof cell === "object" ? JSON.stringify(cell) : String(cell)
