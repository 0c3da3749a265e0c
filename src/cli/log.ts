import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../domain/checked.ts"
import { groupBy, type Row } from "../domain/json.ts"
import { fold, unknownName } from "../domain/names.ts"
import { type Entry, historyOf, type Intent, parseEntry, type Settlement } from "../domain/plans/format.ts"
import { counted, quote, splitList } from "../domain/text.ts"
import type { ToolError } from "../errors/ToolError.ts"
import { Journal } from "../layers/Journal.ts"
import type { Report } from "./print.ts"

const DEFAULT_LIMIT = 50
const DAY_MILLIS = 86_400_000
const UNITS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MILLIS, w: 7 * DAY_MILLIS }
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i

/** A date means the whole of that day. */
const timeOf = (flag: "since" | "until", given: string | undefined, now: number): Checked<number> => {
  if (given === undefined) return Either.right(flag === "since" ? 0 : Number.POSITIVE_INFINITY)
  const [, amount, unit = ""] = /^(\d+) ?([smhdw])$/.exec(given.trim()) ?? []
  if (amount) return Either.right(now - Number(amount) * (UNITS[unit] ?? 0))
  const [, date, time, zone = "Z"] = ISO_TIME.exec(given.trim()) ?? []
  const millis = Date.parse(`${date}T${time ?? (flag === "since" ? "00:00" : "23:59:59.999")}${zone}`)
  return Number.isNaN(millis)
    ? refuse(`--${flag} takes 2027-01-31, 2027-01-31T18:00Z, or an age such as 30m, 2h or 7d; not ${quote(given)}.`)
    : Either.right(millis)
}

interface Logged {
  readonly intent: Intent
  readonly outcome: Settlement | undefined
}

// Every entry of one change is in one file, so a file can be folded by itself.
const writesIn = (entries: ReadonlyArray<Entry>): ReadonlyArray<Logged> =>
  [...groupBy(entries, (entry) => entry.change_id).values()]
    .flatMap((own) => [...historyOf(own).values()])
    .flatMap(({ intent, outcome }) => (intent ? [{ intent, outcome }] : []))

const newestFirst = ({ intent: a }: Logged, { intent: b }: Logged): number =>
  a.at === b.at ? b.write - a.write : a.at < b.at ? 1 : -1

const toJson = ({ intent, outcome }: Logged) => ({
  at: intent.at,
  change_id: intent.change_id,
  operation_id: intent.operation_id,
  id: (intent.operation_id.endsWith(".create") ? undefined : Object.values(intent.path).at(-1)) ?? outcome?.id ?? null,
  label: intent.label,
  outcome: outcome?.replayed ? "replayed" : (outcome?.outcome ?? "unknown"),
  error: outcome?.error ? [outcome.error, outcome.status].join(" ").trim() : null,
  before: outcome?.before ?? intent.before ?? null,
  after: intent.body || outcome?.after ? { ...intent.body, ...outcome?.after } : null,
  withheld: intent.withheld ?? [],
  request_id: outcome?.request_id ?? null
})

const fieldLines = (before: Row | null, after: Row | null): ReadonlyArray<string> =>
  after
    ? Object.entries(after).map(
        ([name, value]) => `${name}: ${before && name in before ? `${quote(before[name])} -> ` : ""}${quote(value)}`
      )
    : Object.entries(before ?? {}).flatMap(([name, value]) => (value === null ? [] : [`${name}: was ${quote(value)}`]))

const toLines = (write: ReturnType<typeof toJson>): ReadonlyArray<string> => [
  `${write.at.slice(0, 19)}Z  ${write.operation_id}  ${write.outcome}${write.error ? ` (${write.error})` : ""}  ${write.change_id}`,
  ...[
    [write.id, write.label && quote(write.label)].filter((part) => part).join("  "),
    ...fieldLines(write.before, write.after),
    ...write.withheld.map((name) => `${name}: (value not kept)`)
  ].flatMap((line) => (line === "" ? [] : [`    ${line}`]))
]

export const log = Effect.fnUntraced(function* (
  flags: ReadonlyMap<string, string>
): Effect.fn.Return<Report, ToolError, Journal> {
  const now = yield* Clock.currentTimeMillis
  const [since, until] = yield* Either.all([
    timeOf("since", flags.get("since"), now),
    timeOf("until", flags.get("until"), now)
  ])
  const limit = Number(flags.get("limit") ?? DEFAULT_LIMIT)
  if (!Number.isInteger(limit) || limit < 1)
    return yield* refuse(`--limit must be a whole number of 1 or more, not ${quote(flags.get("limit"))}.`)
  const wanted = splitList(flags.get("resource") ?? "")
  const folded = new Set(wanted.map(fold))

  const resources = new Set<string>()
  const matches = ({ intent: { at, operation_id } }: Logged): boolean => {
    const resource = operation_id.slice(0, operation_id.indexOf("."))
    const time = Date.parse(at)
    resources.add(resource)
    return time >= since && time <= until && (folded.size === 0 || folded.has(fold(resource)))
  }
  let newest: ReadonlyArray<Logged> = []
  let total = 0
  for (const file of yield* (yield* Journal).files) {
    const writes = writesIn((yield* file).flatMap((line) => parseEntry(line) ?? []))
      .filter(matches)
      .reverse()
    total += writes.length
    newest = [...newest, ...writes].sort(newestFirst).slice(0, limit)
  }

  const writes = newest.map(toJson)
  const unseen = wanted.find(
    (name) => resources.size > 0 && ![...resources].some((resource) => fold(resource) === fold(name))
  )
  const closing = [
    ...(total === 0 ? ["The journal for this XOS_BASE_URL and XOS_API_KEY has no matching writes."] : []),
    ...(unseen ? [unknownName("resource in this journal", unseen, [...resources])] : []),
    ...(total > writes.length ? [`${counted(total - writes.length, "older write")} not shown. Raise --limit.`] : [])
  ]
  return { json: { writes, total }, lines: [...writes.flatMap(toLines), ...closing] }
})
