import { asRow, isMasked, isRow, pick, type Row } from "../json.ts"
import { canonicalKey } from "../values.ts"
import type { FieldPath, Link } from "./paths.ts"
import type { Referent } from "./references.ts"

/** Stands for a value on a referenced row that is gone, or hidden from this key. */
export const UNSEEN: unique symbol = Symbol("unseen")

/** Rows to fetch before some paths can be read. */
export interface Wanted extends Referent {
  readonly fields: ReadonlyArray<string>
  readonly keys: ReadonlyArray<string>
}

interface Table {
  readonly referent: Referent
  readonly fields: Set<string>
  /** Null for a key that was asked for and did not come back. */
  readonly rows: Map<string, Row | null>
  /** It holds every row that there is. */
  isWhole: boolean
}

/** A list's items, and null for an empty one. Any other value by itself. */
const itemsOf = (value: unknown): ReadonlyArray<unknown> => {
  if (!Array.isArray(value)) return [value ?? null]
  return value.length > 0 ? value : [null]
}

const ownMember = (row: Row, name: string): unknown => (Object.hasOwn(row, name) ? row[name] : null)

const isKey = (value: unknown): value is string | number => typeof value === "string" || typeof value === "number"

/** The keys that a row holds in a reference: none for null or masked, several for a list. */
export const keysIn = (row: Row, { field }: Link): ReadonlyArray<string> =>
  itemsOf(row[field.name])
    .filter(isKey)
    .map((key) => canonicalKey(String(key)))

/** The rows that one call has reached through references. Each is fetched once, with all that its paths read. */
export class Related {
  private readonly tables = new Map<string, Table>()
  private readonly everResolved = new Map<Link, boolean>()

  constructor(paths: ReadonlyArray<FieldPath>) {
    for (const { field, links } of paths) {
      for (const [at, link] of links.entries()) this.tableOf(link).fields.add((links[at + 1]?.field ?? field).name)
    }
  }

  private tableOf({ key, list }: Referent): Table {
    const name = `${list.resource}.${key}`
    const table = this.tables.get(name) ?? {
      referent: { key, list },
      fields: new Set([key]),
      rows: new Map(),
      isWhole: false
    }
    this.tables.set(name, table)
    return table
  }

  get referents(): ReadonlyArray<Referent> {
    return [...this.tables.values()].map(({ referent }) => referent)
  }

  /** What these paths need next. Once that is added there may be more, one link further on. */
  wanted(rows: ReadonlyArray<Row>, paths: ReadonlyArray<FieldPath>): ReadonlyArray<Wanted> {
    const lacking = new Map<Table, Set<string>>()
    for (const { links } of paths) {
      let reached = rows
      for (const link of links) {
        const table = this.tableOf(link)
        const keys = [...new Set(reached.flatMap((row) => keysIn(row, link)))]
        for (const key of keys)
          if (!table.isWhole && !table.rows.has(key)) lacking.set(table, (lacking.get(table) ?? new Set()).add(key))
        reached = keys.map((key) => table.rows.get(key)).filter(isRow)
      }
    }
    return [...lacking].map(([{ fields, referent }, keys]) => ({ ...referent, fields: [...fields], keys: [...keys] }))
  }

  /** `found` is by key. With `isWhole` it is every row of the list, so that nothing more is ever wanted of it. */
  add(wanted: Wanted, found: ReadonlyMap<string, Row>, isWhole = false): void {
    const table = this.tableOf(wanted)
    for (const key of wanted.keys) table.rows.set(key, null)
    for (const [key, row] of found) table.rows.set(key, pick(row, table.fields))
    table.isWhole ||= isWhole
  }

  rowAt(link: Link, key: string): Row | undefined {
    const row = this.tableOf(link).rows.get(key) ?? undefined
    if (!this.everResolved.get(link)) this.everResolved.set(link, row !== undefined)
    return row
  }

  /** A link that was followed and never led to a row. */
  get deadEnd(): Link | undefined {
    return [...this.everResolved].find(([, resolved]) => !resolved)?.[0]
  }

  /** The values at a path: one, or several where it passes through a list. No reference gives null. */
  valuesAt(row: Row, path: FieldPath, depth = 0): ReadonlyArray<unknown> {
    const link = path.links[depth]
    if (!link) {
      const memberOf = (value: unknown, name: string): unknown =>
        isMasked(value) ? value : ownMember(asRow(value), name)
      return itemsOf(path.members.reduce((value, { name }) => memberOf(value, name), ownMember(row, path.field.name)))
    }
    return itemsOf(row[link.field.name]).flatMap((key) => {
      if (!isKey(key)) return [key]
      const target = this.rowAt(link, canonicalKey(String(key)))
      return target ? this.valuesAt(target, path, depth + 1) : [UNSEEN]
    })
  }
}
