// Loaded on first use: the calendar library is large.
import { Temporal } from "temporal-polyfill"
import type { Calendar } from "./time.ts"

export const calendarOf = (zone: string, nowMillis: number): Calendar => ({
  zone,
  today: Temporal.Instant.fromEpochMilliseconds(nowMillis).toZonedDateTimeISO(zone).toPlainDate().toString(),
  startOf: (day) => Temporal.PlainDate.from(day).toZonedDateTime(zone).toInstant().toString(),
  instantsAt: (localTime) => {
    const time = Temporal.PlainDateTime.from(localTime)
    const readings = (["earlier", "later"] as const)
      .map((disambiguation) => time.toZonedDateTime(zone, { disambiguation }))
      .filter((reading) => reading.toPlainDateTime().equals(time))
    return [...new Set(readings.map((reading) => reading.toInstant().toString()))]
  }
})
