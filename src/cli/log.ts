import * as Effect from "effect/Effect"
import { refuse } from "../domain/checked.ts"
import { type ChangeSummary, type WriteSummary, writesOf } from "../domain/plans/summary.ts"
import { type Formats, formatsFor } from "../domain/review/format.ts"
import { DEFAULT_LOCALE, wordingWith } from "../domain/review/phrases.ts"
import { asZone, currencyIn, typedValue } from "../domain/review/typed.ts"
import { counted, quote, splitList } from "../domain/text.ts"
import type { ToolError } from "../errors/ToolError.ts"
import { XosConfig } from "../layers/Config.ts"
import { CurrentCall, note } from "../layers/CurrentCall.ts"
import { Journal } from "../layers/Journal.ts"
import { findChanges } from "../programs/plans/history.ts"
import type { Report } from "./print.ts"

const DEFAULT_LIMIT = 50

/** The journal is read without XOS, so the projects' zone is not known. A person's own days are their machine's. */
const machineZone: Effect.Effect<string> = Effect.suspend(() => {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions()
  return Effect.as(note(`Days are in this machine's time zone, ${timeZone}. For another, pass --time-zone.`), timeZone)
})

const indented = (lines: ReadonlyArray<string>): ReadonlyArray<string> =>
  lines.flatMap((line) => (line === "" ? [] : [`    ${line}`]))

const changeLines = ({ at, change_id, client, reason, state, summary }: ChangeSummary): ReadonlyArray<string> => [
  `${at.slice(0, 19)}Z  ${change_id}  ${state}${client ? `  from ${quote(client)}` : ""}`,
  ...indented([summary, reason ? `The agent's reason: ${quote(reason, 300)}` : ""])
]

/** The journal is read without XOS, so a value is typed by its looks, and has a currency only if its row has one. */
const fieldLines = (
  { after, before }: WriteSummary,
  formats: Formats,
  named: string | undefined
): ReadonlyArray<string> => {
  const row = { ...before, ...after }
  const setting = { currency: currencyIn(row), zone: asZone(named) ?? asZone(row.time_zone) ?? "UTC" }
  const shown = (name: string, value: unknown): string => formats.value(typedValue(name, value, setting))
  if (!after)
    return Object.entries(row).flatMap(([name, value]) =>
      value === null ? [] : [`${name}: was ${shown(name, value)}`]
    )
  return Object.entries(after).flatMap(([name, value]) =>
    // A bulk update has a line for each of its rows.
    name === "rows" && Array.isArray(value)
      ? value.map((item) => `${name}: ${shown(name, item)}`)
      : [`${name}: ${before && name in before ? `${shown(name, before[name])} -> ` : ""}${shown(name, value)}`]
  )
}

const writeLines = (write: WriteSummary, formats: Formats, zone: string | undefined): ReadonlyArray<string> => [
  `${write.at.slice(0, 19)}Z  ${write.operation_id}  ${write.outcome}${write.in_doubt ? ", in doubt" : ""}${write.error ? ` (${write.error})` : ""}`,
  ...indented([
    [write.id, write.label && quote(write.label)].filter((part) => part).join("  "),
    ...fieldLines(write, formats, zone),
    ...write.withheld.map((name) => `${name}: (value not kept)`)
  ])
]

/** One entry for each change; given a change's id, its writes. */
export const log = Effect.fnUntraced(function* (
  flags: ReadonlyMap<string, string>,
  changeId?: string
): Effect.fn.Return<Report, ToolError, Journal | XosConfig> {
  const limit = Number(flags.get("limit") ?? DEFAULT_LIMIT)
  if (!Number.isInteger(limit) || limit < 1)
    return yield* refuse(`--limit must be a whole number of 1 or more, not ${quote(flags.get("limit"))}.`)
  const { locale = DEFAULT_LOCALE, timeZone } = yield* XosConfig
  const query = {
    zone: timeZone === undefined ? machineZone : Effect.succeed(timeZone),
    changeId,
    limit,
    resources: splitList(flags.get("resource") ?? ""),
    since: flags.get("since"),
    until: flags.get("until")
  }
  const needsWrites = changeId !== undefined || flags.has("json")
  const found = yield* findChanges(query, (change) => ({
    writes: needsWrites ? writesOf(change) : [],
    zone: change.header?.time_zone
  }))
  const changes = found.changes.map(({ writes: _, zone: __, ...change }) => change)
  const writes = found.changes.flatMap((change) => (changeId ? change.writes : change.writes.toReversed()))

  const formats = formatsFor(
    locale,
    wordingWith((text) => quote(text, 300))
  )
  const zone = timeZone ?? found.changes[0]?.zone
  const details = changeId ? writes.flatMap((write) => writeLines(write, formats, zone)) : []

  const others = yield* (yield* Journal).others
  const closing = [
    ...(found.total === 0 ? ["Your journal for this XOS_BASE_URL has no matching changes."] : []),
    ...((yield* (yield* CurrentCall).remarks).notes ?? []),
    ...(found.total > changes.length
      ? [`${counted(found.total - changes.length, "older change")} not shown. Raise --limit.`]
      : []),
    ...(others > 0
      ? [`This machine has ${counted(others, "other journal")} for the same XOS. Each person's key shows their own.`]
      : [])
  ]
  return {
    json: { changes, writes, total: found.total, other_journals: others },
    lines: [...changes.flatMap(changeLines), ...details, ...closing]
  }
})
