// What has been changed, from the journal.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { type Checked, refuse } from "../../domain/checked.ts"
import { fold, unknownName } from "../../domain/names.ts"
import type { RecordedChange } from "../../domain/plans/history.ts"
import { type ChangeSummary, resourcesIn, summaryOf } from "../../domain/plans/summary.ts"
import { quote } from "../../domain/text.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { note } from "../../layers/CurrentCall.ts"
import { Journal } from "../../layers/Journal.ts"

const DAY_MILLIS = 86_400_000
const UNITS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MILLIS, w: 7 * DAY_MILLIS }
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i

/** A date means the whole of that day. */
const timeOf = (edge: "since" | "until", given: string | undefined, now: number): Checked<number> => {
  if (given === undefined) return Either.right(edge === "since" ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY)
  const [, amount, unit = ""] = /^(\d+) ?([smhdw])$/.exec(given.trim()) ?? []
  if (amount) return Either.right(now - Number(amount) * (UNITS[unit] ?? 0))
  const [, date, time, zone = "Z"] = ISO_TIME.exec(given.trim()) ?? []
  const millis = Date.parse(`${date}T${time ?? (edge === "since" ? "00:00" : "23:59:59.999")}${zone}`)
  return Number.isNaN(millis)
    ? refuse(`${edge} takes 2027-01-31, 2027-01-31T18:00Z, or an age such as 30m, 2h or 7d; not ${quote(given)}.`)
    : Either.right(millis)
}

export interface HistoryQuery {
  readonly changeId?: string | undefined
  readonly resources?: ReadonlyArray<string> | undefined
  readonly since?: string | undefined
  readonly until?: string | undefined
  readonly limit: number
}

export interface Found<A> {
  /** Newest first. */
  readonly changes: ReadonlyArray<ChangeSummary & A>
  readonly total: number
}

/** The newest changes that match. `describe` takes what else is wanted of each, so that no history stays in memory. */
export const findChanges = Effect.fn("findChanges")(function* <A extends object>(
  { changeId, limit, resources = [], ...span }: HistoryQuery,
  describe: (change: RecordedChange) => A
): Effect.fn.Return<Found<A>, ToolError, Journal> {
  const now = yield* Clock.currentTimeMillis
  const [since, until] = [yield* timeOf("since", span.since, now), yield* timeOf("until", span.until, now)]
  const wanted = new Set(resources.map(fold))
  const written = new Set<string>()
  const matching = (change: RecordedChange): Option.Option<readonly [ChangeSummary, RecordedChange]> => {
    const [summary, own] = [summaryOf(change), [...resourcesIn(change)]]
    for (const resource of own) written.add(resource)
    const at = Date.parse(summary?.at ?? "")
    const isWanted =
      at >= since && at <= until && (wanted.size === 0 || own.some((resource) => wanted.has(fold(resource))))
    return summary && isWanted ? Option.some([summary, change]) : Option.none()
  }
  const found = yield* Stream.runFold(
    Stream.filterMap((yield* Journal).changes(changeId), matching),
    { changes: [], total: 0 } as Found<A>,
    ({ changes, total }, [summary, change]) => {
      const newer = changes.filter(({ at }) => at > summary.at)
      const kept =
        newer.length < limit
          ? [...newer, { ...summary, ...describe(change) }, ...changes.slice(newer.length, limit - 1)]
          : changes
      return { changes: kept, total: total + 1 }
    }
  )
  if (changeId !== undefined && written.size === 0)
    return yield* refuse(`The journal has no write under ${quote(changeId)}.`)
  const unseen = resources.find((name) => ![...written].some((resource) => fold(resource) === fold(name)))
  if (unseen && written.size > 0) yield* note(unknownName("resource in this journal", unseen, [...written]))
  return found
})
