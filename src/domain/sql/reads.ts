// In which order to read a query's tables, and which of the rows read can matter. XOS tells no sizes, so a table's
// first page is what shows whether it is small.
import type { Link, Scan, ScanColumn } from "./plan.ts"
import { rowKeyOf, type TableRow } from "./tables.ts"

/** The rows of each scan that has been read. */
export type Found = ReadonlyMap<Scan, ReadonlyArray<TableRow>>

export interface Read {
  readonly scan: Scan
  /** Only rows that match these links' sources are wanted. Every source has been read. */
  readonly by: ReadonlyArray<Link>
  /** The read is given up unless its first page is also its last. */
  readonly onlyIfSmall: boolean
}

const valuesOf = ({ column }: ScanColumn, row: TableRow): ReadonlyArray<unknown> =>
  [column.valueIn(row)].flat().filter((value) => value !== null)

export const valuesIn = (found: Found, sources: Link["from"]): ReadonlySet<unknown> =>
  new Set(sources.flatMap((source) => found.get(source.scan)?.flatMap((row) => valuesOf(source, row)) ?? []))

const areRead = (found: Found, sources: Link["from"]): boolean => sources.every(({ scan }) => found.has(scan))

/** Drops the rows that a link rules out, until none does. */
export const narrowed = (found: Found, links: ReadonlyArray<Link>): Found => {
  const left = new Map(found)
  for (let isSettled = false; !isSettled; ) {
    isSettled = true
    for (const { from, to } of links) {
      const rows = left.get(to.scan)
      if (!rows || !areRead(left, from)) continue
      const values = valuesIn(left, from)
      const kept = rows.filter((row) => values.has(to.column.valueIn(row)))
      left.set(to.scan, kept)
      isSettled &&= kept.length === rows.length
    }
  }
  return left
}

const isKey = ({ column, scan }: ScanColumn): boolean => column.name === rowKeyOf(scan.table)

/** Every line has an order, so the keys of all the orders say nothing about which lines are needed. */
export const tellingLinks = (links: ReadonlyArray<Link>, isPartial: (scan: Scan) => boolean): ReadonlyArray<Link> => {
  const tells = (from: ScanColumn, seen: Set<Scan>): boolean => {
    if (seen.has(from.scan)) return false
    seen.add(from.scan)
    return (
      !isKey(from) ||
      isPartial(from.scan) ||
      links.some((link) => link.to.scan === from.scan && link.from.some((one) => tells(one, seen)))
    )
  }
  return links.filter((link) => link.to.column.field && link.from.every((one) => tells(one, new Set([link.to.scan]))))
}

export interface Situation {
  readonly scans: ReadonlyArray<Scan>
  readonly links: ReadonlyArray<Link>
  /** XOS can be asked for just a part of this scan's table. */
  readonly isFiltered: (scan: Scan) => boolean
}

/** A scan that no other can narrow is read at once. The others are tried, as a small one can narrow the rest. */
export const firstReads = ({ isFiltered, links, scans }: Situation): ReadonlyArray<Read> => {
  const roots = scans.filter((scan) => !links.some(({ to }) => to.scan === scan))
  return scans
    .filter((scan) => roots.includes(scan) || isFiltered(scan) || roots.length === 0)
    .map((scan) => ({ scan, by: [], onlyIfSmall: !roots.includes(scan) }))
}

/** Empty once every scan has been read. */
export const nextReads = ({ isFiltered, links, scans }: Situation, found: Found): ReadonlyArray<Read> => {
  const into = (scan: Scan): ReadonlyArray<Link> => links.filter(({ to }) => to.scan === scan)
  const reads = scans
    .filter((scan) => !found.has(scan))
    .map((scan) => ({ scan, by: into(scan).filter(({ from }) => areRead(found, from)), onlyIfSmall: false }))
  // These cannot get cheaper by waiting, or are lookups by key, which never cost much more than their source did.
  const ready = reads.filter(({ by, scan }) => by.length === into(scan).length || by.some(({ to }) => isKey(to)))
  if (ready.length > 0) return ready
  const promise = ({ by, scan }: Read): number =>
    (isFiltered(scan) ? 4 : 0) + (by.length > 0 ? 2 : 0) + (into(scan).some(({ to }) => isKey(to)) ? 0 : 1)
  return reads.sort((a, b) => promise(b) - promise(a)).slice(0, 1)
}
