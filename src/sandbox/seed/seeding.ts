import { instantAt } from "../store/time.ts"
import type { Row } from "../types.ts"

/** Inserts a row as someone other than the key's person, unless its values say otherwise. */
export type Add = (resource: string, values: Row) => Row

export type NonEmpty<A> = readonly [A, ...Array<A>]

export interface Projects {
  readonly harbor: Row
  readonly lantern: Row
  readonly winter: Row
}

export interface Festival extends Projects {
  /** Memberships. */
  readonly crew: ReadonlyArray<Row>
  /** Engagements. */
  readonly outsiders: ReadonlyArray<Row>
}

export const cycle = <A>(items: NonEmpty<A>, index: number): A => items[index % items.length] ?? items[0]

export const times = <A>(count: number, make: (index: number) => A): Array<A> =>
  Array.from({ length: count }, (_, index) => make(index))

/** For lists that can be scaled down to nothing. */
export const cycleRows = (rows: ReadonlyArray<Row>, index: number): Row | undefined => rows[index % rows.length]

/** Eight in the morning in New York, on the first day on site. */
const FIRST_CALL = Date.UTC(2027, 5, 14, 12)
const HOUR_MS = 60 * 60 * 1000

export const onSite = (day: number, hours = 0): string => instantAt(FIRST_CALL + (day * 24 + hours) * HOUR_MS)

export const onSiteDate = (day: number): string => onSite(day).slice(0, 10)
