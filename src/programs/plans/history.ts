// What has been changed, from the journal.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { type Checked, needsZone, refuse } from "../../domain/checked.ts"
import { folding } from "../../domain/folding.ts"
import { fold, unknownName } from "../../domain/names.ts"
import type { RecordedChange } from "../../domain/plans/history.ts"
import { type ChangeSummary, resourcesIn, summaryOf } from "../../domain/plans/summary.ts"
import { quote } from "../../domain/text.ts"
import { calendarOf } from "../../domain/values/calendar.ts"
import { type Calendar, readInstant, readSpan } from "../../domain/values/time.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { note } from "../../layers/CurrentCall.ts"
import { Journal } from "../../layers/Journal.ts"

const DAY_MILLIS = 86_400_000
const UNITS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MILLIS, w: 7 * DAY_MILLIS }

/** A day or a month means the whole of it. Undefined if the text is neither, nor a time. */
const edgeOf = (edge: "since" | "until", text: string, calendar: Calendar | undefined): Checked<number | undefined> =>
  Either.gen(function* () {
    const span = yield* readSpan(text, calendar)
    if (span) return edge === "since" ? Date.parse(span.from) : Date.parse(span.until) - 1
    const instant = yield* readInstant(text, calendar)
    return instant === undefined ? undefined : Date.parse(instant)
  })

const timeOf = Effect.fnUntraced(function* <E, R>(
  edge: "since" | "until",
  given: string | undefined,
  zone: Effect.Effect<string, E, R>
): Effect.fn.Return<number, E | ToolError, R> {
  if (given === undefined) return edge === "since" ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY
  const [text, now] = [given.trim(), yield* Clock.currentTimeMillis]
  const [, amount, unit = ""] = /^(\d+) ?([smhdw])$/.exec(text) ?? []
  if (amount) return now - Number(amount) * (UNITS[unit] ?? 0)
  const plain = edgeOf(edge, text, undefined)
  const time = yield* needsZone(plain) ? edgeOf(edge, text, calendarOf(yield* zone, now)) : plain
  if (time !== undefined) return time
  return yield* refuse(
    `${edge} takes 2027-01-31, yesterday, 2027-01-31T18:00Z, or an age such as 30m, 2h or 7d; not ${quote(given)}.`
  )
})

export interface HistoryQuery<R> {
  readonly changeId?: string | undefined
  readonly resources?: ReadonlyArray<string> | undefined
  readonly since?: string | undefined
  readonly until?: string | undefined
  /** For a day or a local time. */
  readonly zone: Effect.Effect<string, ToolError, R>
  readonly limit: number
}

export interface Found<A> {
  /** Newest first. */
  readonly changes: ReadonlyArray<ChangeSummary & A>
  readonly total: number
}

/** The newest changes that match. `describe` takes what else is wanted of each, so that no history stays in memory. */
export const findChanges = Effect.fn("findChanges")(function* <A extends object, R>(
  { changeId, limit, resources = [], zone, ...span }: HistoryQuery<R>,
  describe: (change: RecordedChange) => A
): Effect.fn.Return<Found<A>, ToolError, Journal | R> {
  const [since, until] = [yield* timeOf("since", span.since, zone), yield* timeOf("until", span.until, zone)]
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
  const found = yield* Stream.run(
    Stream.filterMap((yield* Journal).changes(changeId), matching),
    folding(
      { changes: [], total: 0 } as Found<A>,
      ({ changes, total }, [summary, change]: readonly [ChangeSummary, RecordedChange]) => {
        const newer = changes.filter(({ at }) => at > summary.at)
        const kept =
          newer.length < limit
            ? [...newer, { ...summary, ...describe(change) }, ...changes.slice(newer.length, limit - 1)]
            : changes
        return { changes: kept, total: total + 1 }
      }
    )
  )
  if (changeId !== undefined && written.size === 0)
    return yield* refuse(`The journal has no write under ${quote(changeId)}.`)
  const unseen = resources.find((name) => ![...written].some((resource) => fold(resource) === fold(name)))
  if (unseen && written.size > 0) yield* note(unknownName("resource in this journal", unseen, [...written]))
  return found
})
