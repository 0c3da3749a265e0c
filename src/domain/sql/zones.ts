// With no zone known, a query is answered only if the zone makes no difference. That is tried, not reasoned out.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { microsOf } from "../values.ts"
import type { Result } from "./cells.ts"

/** These two never share a date, and never change their clocks. */
export const FAR_ZONES = ["Etc/GMT-14", "Etc/GMT+12"] as const

/** UTC gives the answer. The last two add half an hour, and the American and European changes of the clocks. */
export const TRIAL_ZONES: ReadonlyArray<string> = ["UTC", ...FAR_ZONES, "America/St_Johns", "Europe/Madrid"]

/** From least to most. `shown` is for a query that only has instants in its result. */
export type ZoneUse = "none" | "shown" | "possible" | "certain"

/** PostgreSQL reads a zone such as 'UTC+2' or '-05:00' with its sign reversed, which nobody means. */
export const checkOffsets = (definition: string): Checked<void> => {
  const offset = /(?:AT TIME ZONE |timezone\()'((?:UTC|GMT)? ?[+-]0?[1-9][\d:]*)'::text/i.exec(definition)?.[1]
  return offset === undefined
    ? Either.void
    : refuse(
        `PostgreSQL reads the zone '${offset}' with its sign reversed. Name a zone, such as 'America/New_York', or write AT TIME ZONE INTERVAL '-05:00' for five hours behind UTC.`
      )
}

/** Text that is the same for the same value, whichever zone its instants are written in. */
export const inNoZone = (cell: unknown): string =>
  JSON.stringify(cell, (_, value) => microsOf(value)?.toString() ?? value)

export const isSameResult = (a: Result, b: Result): boolean => inNoZone(a.rows) === inNoZone(b.rows)
