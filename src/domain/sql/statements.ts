// The SQL that makes and fills a query's tables.
import { identifier, literal } from "./expressions.ts"
import type { Statement } from "./protocol.ts"
import type { Column, Table, TableRow } from "./tables.ts"

export const script = (statements: ReadonlyArray<string>): Statement => ({ sql: statements.join(";"), isScript: true })

export const setZone = (zone: string): string => `set local time zone ${literal(zone)}`

/** A user's SQL runs without privileges. Only loading rows needs any. */
export const AS_READER = "set local role reader"

export const createTables = (tables: ReadonlyArray<Pick<Table, "name" | "columns">>): ReadonlyArray<string> => [
  AS_READER,
  ...tables.map(
    ({ columns, name }) =>
      `create temp table ${identifier(name)} (${columns.map((column) => `${identifier(column.name)} ${column.type}`)})`
  ),
  "reset role"
]

const ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" }

const arrayItem = (item: unknown): string => (item === null ? "NULL" : `"${String(item).replace(/["\\]/g, "\\$&")}"`)

const copyText = ({ type }: Column, value: unknown): string => {
  if (value === null) return "\\N"
  const text =
    type.endsWith("[]") && Array.isArray(value)
      ? `{${value.map(arrayItem)}}`
      : type === "jsonb" || typeof value === "object"
        ? JSON.stringify(value)
        : String(value)
  return text.replace(/[\\\n\r\t]/g, (character) => ESCAPES[character] ?? "")
}

const ROWS_PER_COPY = 10_000

/** In parts, as the engine holds each part several times over while it reads it. The other columns are left null. */
export const copyRows = (
  name: string,
  columns: ReadonlyArray<Column>,
  rows: ReadonlyArray<TableRow>
): ReadonlyArray<Statement> =>
  Array.from({ length: Math.ceil(rows.length / ROWS_PER_COPY) }, (_, part) => ({
    sql: `copy ${identifier(name)} (${columns.map((column) => identifier(column.name))}) from '/dev/blob'`,
    input: rows
      .slice(part * ROWS_PER_COPY, (part + 1) * ROWS_PER_COPY)
      .map((row) => `${columns.map((column) => copyText(column, column.valueIn(row))).join("\t")}\n`)
      .join("")
  }))
