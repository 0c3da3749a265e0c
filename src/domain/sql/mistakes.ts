// PostgreSQL's refusals, in words from which an agent can mend its query at the next try.
import * as Either from "effect/Either"
import pluralize from "pluralize"
import type { SqlError } from "../../errors/SqlError.ts"
import { InvalidParams, UnknownName } from "../../errors/ToolError.ts"
import type { BadArguments } from "../checked.ts"
import type { Contract } from "../contract/Contract.ts"
import { rowShape } from "../contract/shapes.ts"
import { namesMeaning, resourcesMeaning } from "../meanings.ts"
import { resembling } from "../names.ts"
import { referenceOf, whyNoTarget } from "../query/references.ts"
import { listed, printable, quote, words } from "../text.ts"
import { cautionFor } from "../xos/cautions.ts"
import { whereElse } from "../xos/elsewhere.ts"
import { columnsInBrief } from "./describe.ts"
import { type Table, tableNameOf } from "./tables.ts"
import { ONLY_SELECT } from "./text.ts"

const nearestAmong = (names: ReadonlyArray<string>): string => (names.length > 0 ? `Nearest: ${listed(names)}. ` : "")

/** For a table that was guessed from a reference's name: where that reference really leads. */
const whereItLeads = (name: string, tables: ReadonlyArray<Table>): string | undefined => {
  const wanted = `${pluralize.singular(words(name).join("_"))}_id`
  for (const { list, name: table } of tables) {
    const field = [...rowShape(list).fields.values()].find((own) => `_${own.name}`.endsWith(`_${wanted}`))
    if (!field) continue
    const referent = referenceOf(list, field)
    const target = referent && tableNameOf(referent.list)
    return target
      ? `${table}.${field.name} joins to ${target}.${referent.key}.`
      : `${table}.${field.name} leads to no table. ${whyNoTarget(list, field) ?? "XOS lists no such rows, so select or group by the id itself."}`
  }
  return undefined
}

export const unknownTable = (contract: Contract, name: string, others: ReadonlyArray<Table>): string => {
  const resource = Either.getOrUndefined(contract.findResource(name))
  if (resource && !resource.operations.some(tableNameOf)) {
    return `${resource.name} is not a table, as it has no list that works without parameters. Its operations: ${listed(resource.operations.map(({ id }) => id))}.`
  }
  const tables = new Map(
    [...contract.operations.values()].flatMap((list) => {
      const table = tableNameOf(list)
      return table ? [[list.resource, table] as const] : []
    })
  )
  const meant = resourcesMeaning(name, [...tables.keys()]).flatMap((one) => tables.get(one) ?? [])
  const known = whereElse(name) ?? whereItLeads(name, others)
  const closest = meant.length > 0 || known ? meant.slice(0, 3) : resembling(name, tables.values())
  const advice = known ?? "To search by meaning, call xos_list_resources with a query."
  return `Unknown table ${quote(name)}. ${nearestAmong(closest)}${advice}`
}

const MOST_TABLES_SHOWN = 6

const columnsOf = (tables: ReadonlyArray<Table>, wanted: string): string => {
  const lists = tables.slice(0, MOST_TABLES_SHOWN).map(({ list, name }) => `${name} has ${columnsInBrief(list)}.`)
  const cautions = tables.length === 1 ? tables.flatMap(({ list }) => cautionFor(list.id) ?? []) : []
  const names = [...new Set(tables.flatMap(({ columns }) => columns.map(({ name }) => name)))]
  const meant = namesMeaning(wanted, names).slice(0, 3)
  return nearestAmong(meant.length > 0 ? meant : resembling(wanted, names)) + [...lists, ...cautions].join(" ")
}

/** The tables that the query calls by this alias, or all of them if it is none's. */
const tablesCalled = (alias: string | undefined, sql: string, tables: ReadonlyArray<Table>): ReadonlyArray<Table> => {
  const isCalled = ({ name }: Table): boolean =>
    name === alias || new RegExp(`\\b${name}"?\\s+(?:as\\s+)?"?${alias}\\b`, "i").test(sql)
  return alias !== undefined && tables.some(isCalled) ? tables.filter(isCalled) : tables
}

const ADVICE: ReadonlyArray<readonly [RegExp, string]> = [
  [/multiple commands|data-modifying|INTO is not allowed/, ONLY_SELECT],
  [
    /near "(?:insert|update|delete|merge|create|drop|alter|truncate|copy|set|show|explain|describe|do|call)"/i,
    ONLY_SELECT
  ],
  [/for type uuid/, "An id is a UUID. To go by a name or number, join to the table that has it."],
  [/date\/time field value|for type (?:date|timestamp)/, "Write a date as '2027-06-17', a time as '2027-06-17 14:00'."],
  [/^function (?:string_agg|lpad|rpad|lower|upper|length)\(numeric|numeric !?~~/, "Cast the number with ::text."],
  [/for type numeric/, "The column is a number, so write 1001 and not 'PO-1001'."],
  [
    /^function (?:date_?diff|date_?add|date_sub|timestampdiff|julianday)\(/,
    "Subtract times with -, and add as in + interval '7 days'."
  ],
  [/^function (?:strftime|date_format|year|month|day)\(/, "Use to_char(x, 'YYYY-MM') or extract(year from x)."],
  [
    /date [+-] (?:numeric|bigint)|^function .*numeric.* does not exist/,
    "Where a whole number is needed, cast with ::int. Note that 7/2 is 3.5."
  ],
  [/^function m(?:in|ax)\(uuid\)/, "Cast the id with ::text."],
  [/^division by zero/, "Divide by nullif(x, 0)."]
]

export const toMistake = (
  { code, hint, message }: SqlError,
  contract: Contract,
  sql: string,
  tables: ReadonlyArray<Table>
): BadArguments => {
  const said = `${printable(message.slice(0, 300))}.`
  const table = /^relation "(.*)" does not exist$/s.exec(message)?.[1]
  if (table !== undefined) return new UnknownName({ message: unknownTable(contract, table, tables) })
  if (code === "42703") {
    const wanted = /(\w+)"? (?:does not exist|specified in)/.exec(message)?.[1] ?? ""
    const quoting = message.includes('column "') && /[^a-z0-9_]/.test(wanted) ? " Text goes in single quotes." : ""
    const meant = tablesCalled(/^column (\w+)\./.exec(message)?.[1], sql, tables)
    return new UnknownName({ message: `${said}${quoting} ${columnsOf(meant, wanted)}`.trim() })
  }
  const advice = ADVICE.find(([pattern]) => pattern.test(message))?.[1] ?? printable(hint?.slice(0, 300) ?? "")
  return new InvalidParams({ message: `PostgreSQL says: ${said} ${advice}`.trim() })
}
