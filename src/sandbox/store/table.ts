import type { Row } from "../types.ts"
import { compareRows, firstIndex, type SortKey } from "./order.ts"

type Index = Map<unknown, Set<Row>>

const addTo = (index: Index, value: unknown, row: Row): void => {
  index.set(value, (index.get(value) ?? new Set<Row>()).add(row))
}

interface Sorted {
  readonly rows: Array<Row>
  readonly compare: (left: Row, right: Row) => number
}

const positionOf = ({ compare, rows }: Sorted, row: Row): number =>
  firstIndex(rows, (other) => compare(other, row) >= 0)

const NO_ROWS: ReadonlySet<Row> = new Set()

/** Rows by key. A stored row is replaced, never changed, so it can be handed out and kept without a copy. */
export class Table {
  private readonly byKey = new Map<string, Row>()
  private readonly indexes = new Map<string, Index>()
  private readonly orders = new Map<string, Sorted>()

  constructor(private readonly key: string) {}

  get(key: unknown): Row | undefined {
    return this.byKey.get(String(key))
  }

  first(): Row | undefined {
    return this.byKey.values().next().value
  }

  all(): Array<Row> {
    return [...this.byKey.values()]
  }

  /** A live view. A column is indexed the first time it is asked about, and kept up to date from then on. */
  matching(column: string, value: unknown): ReadonlySet<Row> {
    if (column === this.key) {
      const row = this.get(value)
      return row === undefined ? NO_ROWS : new Set([row])
    }
    let index = this.indexes.get(column)
    if (index === undefined) {
      index = new Map()
      for (const row of this.byKey.values()) addTo(index, row[column], row)
      this.indexes.set(column, index)
    }
    return index.get(value) ?? NO_ROWS
  }

  where(column: string, value: unknown): Array<Row> {
    return [...this.matching(column, value)]
  }

  /** Sorted once, and kept in order from then on. The order must include the key, so that no two rows tie. */
  sorted(order: ReadonlyArray<SortKey>): ReadonlyArray<Row> {
    const signature = JSON.stringify(order)
    const compare = compareRows(order)
    const sorted = this.orders.get(signature) ?? { rows: this.all().sort(compare), compare }
    this.orders.set(signature, sorted)
    return sorted.rows
  }

  put(row: Row): void {
    const key = String(row[this.key])
    this.forget(this.byKey.get(key))
    this.byKey.set(key, row)
    for (const [column, index] of this.indexes) addTo(index, row[column], row)
    for (const sorted of this.orders.values()) sorted.rows.splice(positionOf(sorted, row), 0, row)
  }

  remove(row: Row): void {
    this.forget(this.get(row[this.key]))
    this.byKey.delete(String(row[this.key]))
  }

  clear(): void {
    this.byKey.clear()
    this.indexes.clear()
    this.orders.clear()
  }

  private forget(row: Row | undefined): void {
    if (row === undefined) return
    for (const [column, index] of this.indexes) index.get(row[column])?.delete(row)
    for (const sorted of this.orders.values()) sorted.rows.splice(positionOf(sorted, row), 1)
  }
}
