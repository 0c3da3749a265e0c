import type { Row } from "../types.ts"

export interface SortKey {
  readonly field: string
  readonly descending: boolean
}

/** PostgreSQL's ascending order, in which null comes after every value. Text compares by code unit. */
export const compareValues = (left: unknown, right: unknown): number => {
  if (left === right) return 0
  if (left === null) return 1
  if (right === null) return -1
  if (typeof left === "number" && typeof right === "number") return left - right
  const [leftText, rightText] = [String(left), String(right)]
  return leftText === rightText ? 0 : leftText < rightText ? -1 : 1
}

/** The position of the first row that `isPast`, given that all rows after such a row are too. */
export const firstIndex = (rows: ReadonlyArray<Row>, isPast: (row: Row) => boolean): number => {
  let low = 0
  let high = rows.length
  while (low < high) {
    const middle = (low + high) >>> 1
    if (isPast(rows[middle] ?? {})) high = middle
    else low = middle + 1
  }
  return low
}

export const compareRows =
  (order: ReadonlyArray<SortKey>): ((left: Row, right: Row) => number) =>
  (left, right) => {
    for (const { descending, field } of order) {
      const difference = compareValues(left[field], right[field])
      if (difference !== 0) return descending ? -difference : difference
    }
    return 0
  }
