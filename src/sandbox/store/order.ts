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
  return String(left) < String(right) ? -1 : 1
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
