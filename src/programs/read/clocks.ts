// A local time is in the call's zone. A row that keeps another zone, as a shift may, gives it a second meaning.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { refuse } from "../../domain/checked.ts"
import { lazily } from "../../domain/lazy.ts"
import { timeZone } from "../../domain/settings/typed.ts"
import { listed } from "../../domain/text.ts"
import type { BodyReader } from "../../domain/values/body.ts"
import { readValue } from "../../domain/values/read.ts"
import type { Calendar } from "../../domain/values/time.ts"
import { sameValue } from "../../domain/values.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { CurrentCall, note } from "../../layers/CurrentCall.ts"
import type { ReadServices } from "../../layers/services.ts"
import { callCalendar } from "./zone.ts"

export interface Clocks {
  readonly calendar: Calendar
  /** Refuses a time that is another instant in the row's zone, unless the call itself said which zone it means. */
  readonly checkAgainst: (rowZone: string | undefined) => BodyReader["checkTime"]
  /** Tells of the rows' zones that the call's has overruled so far. */
  readonly noteOtherZones: Effect.Effect<void>
}

const calendars = lazily(() => import("../../domain/values/calendar.ts"))

export const clocksFor = Effect.fnUntraced(function* (
  rowZones: ReadonlyArray<string | undefined>
): Effect.fn.Return<Clocks, ToolError, ReadServices> {
  const [calendar, { calendarOf }, now] = [yield* callCalendar, yield* calendars, yield* Clock.currentTimeMillis]
  const isNamed = (yield* CurrentCall).timeZone !== undefined
  const others = new Map(
    [...new Set(rowZones)].map((name) => {
      const zone = name === undefined ? undefined : Either.getOrUndefined(timeZone(name))
      return [name, zone === undefined || zone === calendar.zone ? undefined : calendarOf(zone, now)]
    })
  )
  const overruled = new Set<string>()
  const checkAgainst: Clocks["checkAgainst"] = (rowZone) => (field, given, instant) => {
    const own = others.get(rowZone)
    if (!own || sameValue(Either.getOrUndefined(readValue(field, given, own)), instant)) return Either.void
    if (!isNamed)
      return refuse(
        `${field.name} is a local time, which could be in the row's zone, ${own.zone}, or in ${calendar.zone}. Give the one that is meant as time_zone, or add an offset.`
      )
    overruled.add(own.zone)
    return Either.void
  }
  const noteOtherZones = Effect.suspend(() =>
    overruled.size === 0
      ? Effect.void
      : note(`Read local times in ${calendar.zone}, as asked, for rows whose own zone is ${listed(overruled)}.`)
  )
  return { calendar, checkAgainst, noteOtherZones }
})
