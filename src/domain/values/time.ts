import * as Either from "effect/Either"
import { InvalidParams, ZoneNeeded } from "../../errors/ToolError.ts"
import { type Checked, refuse } from "../checked.ts"
import { quote } from "../text.ts"

/** The clock and calendar of the call's zone. */
export interface Calendar {
  readonly zone: string
  readonly today: string
  /** The first instant of a day. */
  readonly startOf: (day: string) => string
  /** Every instant at which the zone's clocks show this time: none if they skip it, two if they repeat it. */
  readonly instantsAt: (localTime: string) => ReadonlyArray<string>
}

/** From one day or instant up to, and without, another. */
export interface Span {
  readonly from: string
  readonly until: string
}

const needing = (calendar: Calendar | undefined, given: string): Checked<Calendar> =>
  calendar ? Either.right(calendar) : Either.left(new ZoneNeeded({ message: `${quote(given)} needs a time zone.` }))

const DAYS_FROM_TODAY = new Map(Object.entries({ yesterday: -1, today: 0, tomorrow: 1 }))

const addDays = (day: string, days: number): string =>
  new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10)

// The year 9999 is left out, so that the day after any day has four digits too.
const isDay = (text: string): boolean =>
  /^(?!0000|9999)\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && addDays(text, 0) === text

/** Undefined if the text does not name a day. */
export const readDay = (given: string, calendar: Calendar | undefined): Checked<string | undefined> => {
  const days = DAYS_FROM_TODAY.get(given.toLowerCase())
  if (days !== undefined) return Either.map(needing(calendar, given), ({ today }) => addDays(today, days))
  return Either.right(isDay(given) ? given : undefined)
}

/** The days of a day or a month. Undefined if the text names neither. */
export const readDays = (given: string, calendar: Calendar | undefined): Checked<Span | undefined> => {
  const first = `${given}-01`
  if (isDay(first)) return Either.right({ from: first, until: `${addDays(first, 31).slice(0, 7)}-01` })
  return Either.map(readDay(given, calendar), (day) => (day ? { from: day, until: addDays(day, 1) } : undefined))
}

/** The instants of a day or a month in the call's zone. Undefined if the text names neither. */
export const readSpan = (given: string, calendar: Calendar | undefined): Checked<Span | undefined> =>
  Either.flatMap(readDays(given, calendar), (days) =>
    days
      ? Either.map(needing(calendar, given), ({ startOf }) => ({
          from: startOf(days.from),
          until: startOf(days.until)
        }))
      : Either.right(undefined)
  )

const DAY_AND_TIME =
  /^([\d-]{10}|[a-z]{5,9})(?:t| {1,3})(\d\d?):([0-5]\d)(?::([0-5]\d)(\.\d{1,9})?)? ?([ap]m)? ?(z|utc|[+-](?:0\d|1[0-5])(?::?[0-5]\d)?)?$/i

/** `9:00-11:00`, whose end would pass for an offset from UTC. A machine's time has seconds, or a `T` and two digits. */
const TIME_RANGE = /(?:\s\d\d?:\d\d|t\d:\d\d|\d ?[ap]m) ?[-–] ?\d/i
/** No clock is over 12 hours behind UTC, and those that are 11 or 12 behind are rarer than a morning that ends then. */
const END_AS_OFFSET = /(?:\d ?-1[3-9]|t(?:0\d|1[01]):\d\d ?-1[12])(?::\d\d)?$/i

/** `09:00-04:00` is how machines write an offset, and also how a rota writes nine to four. */
const OFFSET_OR_END = /(?<=\s\d\d:\d\d) ?-(?:0\d|10)(?::?[0-5]\d)?$/

const asTwoTimes = (given: string): { readonly message: string } => ({
  message: `${quote(given)} could be two times, or a time with an offset. Give one time, as 2027-06-17 09:00 or 2027-06-17T09:00:00-04:00.`
})

const hourOf = (hour: number, half: string | undefined): number | undefined => {
  if (half === undefined) return hour < 24 ? hour : undefined
  return hour >= 1 && hour <= 12 ? (hour % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : undefined
}

const offsetOf = (given: string): string =>
  /^[+-]/.test(given) ? `${given.slice(0, 3)}:${given.length > 3 ? given.slice(-2) : "00"}` : "Z"

/** A time with an offset as it is, and one without in the call's zone. Undefined if the text is not a time. */
export const readInstant = (given: string, calendar: Calendar | undefined): Checked<string | undefined> =>
  Either.gen(function* () {
    if ((TIME_RANGE.test(given) && !OFFSET_OR_END.test(given)) || (given.includes(":") && END_AS_OFFSET.test(given)))
      return yield* refuse(asTwoTimes(given).message)
    const [, dayText = "", hours, minutes, seconds = "00", fraction = "", half, offset] = DAY_AND_TIME.exec(given) ?? []
    const [day, hour] = [yield* readDay(dayText, calendar), hourOf(Number(hours), half)]
    if (day === undefined || hour === undefined) return undefined
    const local = `${day}T${String(hour).padStart(2, "0")}:${minutes}:${seconds}${fraction.slice(0, 7)}`
    if (offset !== undefined) return local + offsetOf(offset)

    const { instantsAt, zone } = yield* needing(calendar, given)
    const [first, second] = instantsAt(local)
    if (first !== undefined && second === undefined) return first
    return yield* refuse(
      first === undefined
        ? `The clocks of ${zone} skip ${quote(given)}. Give a time that exists, or add an offset.`
        : `The clocks of ${zone} show ${quote(given)} twice. Give ${first} or ${second}.`
    )
  })

/** A refusal that the call's zone may lift. */
export class OffsetInDoubt extends InvalidParams {}

/** A time that is to be stored. An offset that could be the end of a range must be that of the call's zone. */
export const readWrittenInstant = (given: string, calendar: Calendar | undefined): Checked<string | undefined> =>
  Either.flatMap(readInstant(given, calendar), (instant) => {
    if (instant === undefined || !OFFSET_OR_END.test(given)) return Either.right(instant)
    const local = Either.getOrUndefined(readInstant(given.replace(OFFSET_OR_END, ""), calendar))
    return local !== undefined && Date.parse(local) === Date.parse(instant)
      ? Either.right(instant)
      : Either.left(new OffsetInDoubt(asTwoTimes(given)))
  })
