import type { Row } from "../../../domain/json.ts"
import type { Place } from "../../../domain/query/order.ts"
import type { Collation } from "../../../domain/values/compare.ts"
import { canonicalKey } from "../../../domain/values.ts"
import { sha256 } from "../../files.ts"

/** Where a page of a query starts. */
export interface Position {
  /**
   * XOS picks the next page by comparing with the last row's sort values, which loses every row that has null there.
   * So the rows with a value come first, and then those without. These are the sort fields that are null from here on.
   */
  readonly nulls?: ReadonlyArray<string> | undefined
  /** XOS's cursor. */
  readonly after?: string | undefined
  /** The last row given, where that was not the end of one of XOS's pages, and how many rows came up to it. */
  readonly past?: Place | undefined
  readonly skip?: number | undefined
  /** The fields of XOS's own order, where no order was asked for and there is no cursor to show them. */
  readonly by?: ReadonlyArray<string> | undefined
  /** The later sort fields were found to hold no null. */
  readonly probed?: true | undefined
  /** The rows are sorted here and not by XOS, with text in this order. */
  readonly here?: Collation | undefined
}

export const START: Position = {}

/** Nothing has been given yet of the rows that are null in `nulls`, so they can still be read in another way. */
export const isFresh = ({ after, past }: Position): boolean => after === undefined && past === undefined

/** Rows in order, before they are tested. */
export interface Stretch {
  readonly rows: ReadonlyArray<Row>
  /** Where to go on after a row that is not the last. */
  readonly positionAfter: (index: number) => Position
  readonly next: Position | undefined
}

/** Tells rows apart: by key, or else by content, counting those that are alike. */
export const identities = (key: string | undefined): ((row: Row) => string) => {
  if (key !== undefined) return (row) => canonicalKey(String(row[key]))
  const seen = new Map<string, number>()
  return (row) => {
    const digest = sha256(JSON.stringify(row)).slice(0, 12)
    seen.set(digest, (seen.get(digest) ?? 0) + 1)
    return `${digest}${seen.get(digest)}`
  }
}
