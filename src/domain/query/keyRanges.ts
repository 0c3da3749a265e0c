// Shares out a range of UUIDs between requests that run side by side. XOS's ids are ordered by time and come in bursts,
// so fixed ranges would gain nothing: a range is split by the density that was just seen in it.
import { min } from "effect/BigInt"

/** The keys after one, up to and with another. */
export interface KeyRange {
  readonly after: string
  readonly upTo: string
}

const toNumber = (uuid: string): bigint => BigInt(`0x${uuid.replaceAll("-", "")}`)

const toUuid = (number: bigint): string =>
  number
    .toString(16)
    .padStart(32, "0")
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")

export const MOST_LANES = 8

/** Each lane ends in a page that is half empty on average, so a lane must be worth several. */
const PAGES_IN_A_LANE = 5n

/** How far apart the first and last keys of a page are. */
const widthOf = (keys: ReadonlyArray<string>): bigint => toNumber(keys.at(-1) ?? "0") - toNumber(keys[0] ?? "0") + 1n

/** Decides when a range is worth another lane. Every split may waste a request, so they are rationed by the pages read. */
export class LaneBudget {
  private lanes = 1
  private splits = 0
  private pages = 0

  private split({ after, upTo }: KeyRange, pageWidth: bigint, widest: bigint | undefined): ReadonlyArray<KeyRange> {
    const [start, end] = [toNumber(after), toNumber(upTo)]
    const spare = Math.min(MOST_LANES - this.lanes, MOST_LANES - 1 + Math.floor(this.pages / 8) - this.splits)
    const parts = Math.max(1, Math.min(spare + 1, Number((end - start) / (pageWidth * PAGES_IN_A_LANE))))
    const even = (end - start) / BigInt(parts)
    const width = min(widest ?? even, even)
    this.lanes += parts - 1
    this.splits += parts - 1
    const cut = (part: number): string => (part === parts ? upTo : toUuid(start + width * BigInt(part)))
    return Array.from({ length: parts }, (_, part) => ({ after: cut(part), upTo: cut(part + 1) }))
  }

  /** The first lanes, for the range between two full pages whose keys are given. */
  begin(range: KeyRange, below: ReadonlyArray<string>, above: ReadonlyArray<string>): ReadonlyArray<KeyRange> {
    return this.split(range, min(widthOf(below), widthOf(above)), undefined)
  }

  /** The lanes for what is left of a range, after a page of it with these keys. */
  after({ upTo }: KeyRange, keys: ReadonlyArray<string>, hasMore: boolean): ReadonlyArray<KeyRange> {
    const last = keys.at(-1)
    this.pages++
    if (!hasMore || last === undefined || last >= upTo) {
      this.lanes--
      return []
    }
    // A burst may end anywhere, so new lanes start close by, where there are most likely still rows.
    return this.split({ after: last, upTo }, widthOf(keys), widthOf(keys) * PAGES_IN_A_LANE)
  }
}
