// Each listable resource as a table: its columns, and how each is read from one of XOS's rows.
import * as Either from "effect/Either"
import { type Contract, memoise, type Operation } from "../contract/Contract.ts"
import { type Field, keyOf, membersOf, rowShape } from "../contract/shapes.ts"
import { asRow, isMasked, type Row } from "../json.ts"
import { currencyOf, isMoney } from "../query/currency.ts"
import { rootOf } from "../query/paths.ts"
import { words } from "../text.ts"

export type SqlType =
  "numeric" | "integer" | "timestamptz" | "date" | "uuid" | "text" | "boolean" | "jsonb" | "uuid[]" | "text[]"

/** One of XOS's rows, with what the row itself does not say. */
export interface TableRow {
  readonly row: Row
  readonly archived: boolean
  readonly parentCurrency?: unknown
}

export interface Column {
  readonly name: string
  readonly type: SqlType
  readonly role?: "money" | "currency" | "parent's currency" | "archived"
  /** The field that the value comes from. */
  readonly source: string | undefined
  /** Set if the column is this field just as XOS stores it, so that XOS can filter and sort by it. */
  readonly field?: Field
  /** The column that is true where this one's value is hidden from the key. */
  readonly mask?: Column
  /** All the values that it can hold, if they are known. */
  readonly values?: ReadonlyArray<string>
  readonly isFreeText?: boolean
  readonly valueIn: (row: TableRow) => unknown
}

export interface Table {
  /** As the query spells it. */
  readonly name: string
  readonly list: Operation
  readonly columns: ReadonlyArray<Column>
}

const TYPES: Readonly<Record<Field["kind"], SqlType>> = {
  number: "numeric",
  instant: "timestamptz",
  date: "date",
  uuid: "uuid",
  text: "text",
  boolean: "boolean",
  array: "jsonb",
  other: "jsonb"
}

const typeOf = ({ item, kind, name, whole }: Field): SqlType => {
  // Numbers are exact decimals. Only `date + n` and `make_interval` insist on an integer.
  if (whole && /_(?:minutes|hours|days|months)$/.test(name)) return "integer"
  return item?.kind === "uuid" || item?.kind === "text" ? `${item.kind}[]` : TYPES[kind]
}

const columnsOfField = (list: Operation, field: Field): ReadonlyArray<Column> => {
  const { name } = field
  const values = field.choices ?? field.knownChoices
  const isTotal = membersOf(list, field).fields.has("total_minor")
  const mask: Column | undefined = field.maskable
    ? { name: `${name}_masked`, type: "boolean", source: name, valueIn: ({ row }) => isMasked(row[name]) }
    : undefined
  const own: Column = {
    name,
    type: typeOf(field),
    source: name,
    ...(mask ? { mask } : { field }),
    ...((isTotal || isMoney(field)) && { role: "money" }),
    ...(/(?:^|_)currency(?:_code)?$/.test(name) && { role: "currency" }),
    ...(values && { values }),
    isFreeText: field.kind === "text" && !values && !/_(?:state|kind|type|class)$/.test(name),
    valueIn: ({ row }) => (isMasked(row[name]) ? null : (row[name] ?? null))
  }
  const member = (suffix: string, inside: string): Column => ({
    name: `${name}_${suffix}`,
    type: "numeric",
    source: name,
    ...(suffix === "minor" && { role: "money" }),
    ...(mask && { mask }),
    valueIn: ({ row }) => asRow(row[name])[inside] ?? null
  })
  const members = isTotal ? [member("minor", "total_minor"), member("unpriced_count", "unpriced_count")] : []
  return [own, ...members, ...(mask ? [mask] : [])]
}

const currencyColumn = (list: Operation, own: ReadonlyArray<Column>): ReadonlyArray<Column> => {
  const path = own.some(({ role }) => role === "money") ? Either.getOrUndefined(currencyOf(list)) : undefined
  if (!path) return []
  const source = rootOf(path).name
  const valueIn = ({ parentCurrency }: TableRow): unknown => parentCurrency ?? null
  return path.links.length > 0
    ? [{ name: "currency", type: "text", role: "parent's currency", source, valueIn }]
    : own.filter(({ name }) => name === source).map((column) => ({ ...column, name: "currency" }))
}

const archivedColumn = (list: Operation): ReadonlyArray<Column> => {
  const named = { name: "archived", type: "boolean" } as const
  if (list.takes("archived")) return [{ ...named, role: "archived", source: undefined, valueIn: (row) => row.archived }]
  return rowShape(list).fields.has("archived_at")
    ? [{ ...named, source: "archived_at", valueIn: ({ row }) => row.archived_at != null }]
    : []
}

export const columnsOf: (list: Operation) => ReadonlyArray<Column> = memoise((list: Operation) => {
  const { fields } = rowShape(list)
  const own = [...fields.values()].flatMap((field) => columnsOfField(list, field))
  const added = [...currencyColumn(list, own), ...archivedColumn(list)].filter(({ name }) => !fields.has(name))
  // A column that we make gives way to a field of the same name.
  return [...own.filter(({ name, source }) => source === name || !fields.has(name)), ...added]
})

export const columnNamed = ({ columns }: Table, wanted: string | undefined): Column | undefined =>
  columns.find(({ name }) => name === wanted)

export const rowKeyOf = ({ list }: Table): string | undefined => keyOf(list)

/** Undefined for an operation that is no list, or a list that needs a parameter. */
export const tableNameOf = (operation: Operation): string | undefined => {
  const needsMore = operation.parameters.some(
    ({ in: place, required }) => place === "path" || (required && place === "query")
  )
  return operation.verb === "list" && operation.method === "GET" && !needsMore
    ? words(operation.resource).join("_")
    : undefined
}

/** Lists by each way to write their names: `purchase_orders`, `purchaseOrders` and, unquoted, `purchaseorders`. */
const spellingsIn: (contract: Contract) => ReadonlyMap<string, Operation> = memoise((contract: Contract) => {
  const lists = [...contract.operations.values()].filter(({ verb }) => verb === "list")
  return new Map(
    lists.flatMap((list) =>
      [words(list.resource).join("_"), list.resource, list.resource.toLowerCase()].map((name) => [name, list] as const)
    )
  )
})

/** The tables that these words could name. One that is only an alias in the query stays empty and unread. */
export const tablesNamed = (contract: Contract, names: Iterable<string>): ReadonlyArray<Table> =>
  [...names].flatMap((name) => {
    const list = spellingsIn(contract).get(name)
    return list && tableNameOf(list) ? [{ name, list, columns: columnsOf(list) }] : []
  })
