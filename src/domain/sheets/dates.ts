// Dates as spreadsheets show them, respelt as the reader of values takes them.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { unaccent } from "../search/text.ts"
import { quote } from "../text.ts"

export type DateOrder = "day first" | "month first"

const MONTHS = [
  "january february march april may june july august september october november december",
  "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
]
const WEEKDAYS = [
  "sunday monday tuesday wednesday thursday friday saturday",
  "domingo lunes martes miércoles jueves viernes sábado"
]

/** Where a name, or its start, comes in any language's list. Counted from 0. */
const placeAmong = (languages: ReadonlyArray<string>, said: string): number | undefined =>
  languages
    .map((names) => names.split(" ").findIndex((name) => unaccent(name).startsWith(unaccent(said).toLowerCase())))
    .find((place) => place >= 0)

const WEEKDAY_FIRST = /^(?<weekday>\p{L}{3,9})\.?,? (?<rest>.*)$/u
const TIME = String.raw`(?:(?:t|,? (?:at|a las?) |,? )(?<time>\d.*))?$`
const YEAR_FIRST = new RegExp(String.raw`^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)${TIME}`, "i")
const YEAR_LAST = new RegExp(String.raw`^(?<first>\d\d?)[-/.](?<second>\d\d?)[-/.](?<year>\d{4}|\d\d)${TIME}`, "i")
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`
const MONTH = String.raw`(?<month>[a-z]{3,9})\.?`
const IN_WORDS = [`${DAY}[ -]${MONTH}`, `${MONTH} ${DAY}`].map(
  (start) => new RegExp(String.raw`^${start},?[ -](?<year>\d{4})${TIME}`, "i")
)

type Parts = Readonly<Record<string, string | undefined>>

const dateIn = (text: string): Parts | undefined =>
  [YEAR_FIRST, YEAR_LAST, ...IN_WORDS].map((form) => form.exec(text)?.groups).find((parts) => parts)

const partsOf = (text: string): Parts | undefined => {
  const plain = text.replace(/\s+/g, " ").replace(/ del? /gi, " ")
  const { rest = "", weekday = "" } = WEEKDAY_FIRST.exec(plain)?.groups ?? {}
  // `Mar` is a month if it can be, and else the Spanish for Tuesday.
  return dateIn(plain) ?? (placeAmong(WEEKDAYS, weekday) === undefined ? undefined : { ...dateIn(rest), weekday })
}

/** The order that a date such as 17/06/2027 can only be in. */
const orderShownBy = (text: string): DateOrder | undefined => {
  const { first, second } = partsOf(text) ?? {}
  if (Number(first) > 12) return "day first"
  return Number(second) > 12 ? "month first" : undefined
}

/** The order of a column's dates, if some show it and none shows the other. */
export const orderAmong = (texts: ReadonlyArray<string>): DateOrder | undefined => {
  const [only, ...others] = new Set(texts.flatMap((text) => orderShownBy(text) ?? []))
  return others.length === 0 ? only : undefined
}

const twoDigits = (number: unknown): string => String(number).padStart(2, "0")

/** `9am` and `9 a.m.` as `9:00 am`, `9.30pm` as `9:30pm`, and `21:00 h` as `21:00`. */
const clockTime = (time: string): string =>
  time
    .replace(/(?<=:\d\d) ?h(?:r?s|oras)?\.?$/i, "")
    .replace(/([ap])\. ?m\.$/i, "$1m")
    .replace(/^(\d\d?)\.(?=\d\d ?[ap]m$)/i, "$1:")
    .replace(/^(\d\d?) ?(?=[ap]m)/i, "$1:00 ")

/** Text that is no date is left as it is, for the reader of values to judge. */
export const asIsoDate = (text: string, usualOrder: DateOrder | undefined): Checked<string> => {
  if (/^\d{4}-\d\d-\d\dT/.test(text)) return Either.right(text)
  const { day, first, month, second, time, weekday, year } = partsOf(text) ?? {}
  if (year === undefined) return Either.right(text)
  if (year.length < 4) return refuse(`${quote(text)} does not say which part is the year. Write it as 2027-06-17.`)
  const dateOf = (monthNumber: unknown, dayNumber: unknown): string =>
    `${year}-${twoDigits(monthNumber)}-${twoDigits(dayNumber)}`
  // Last year's schedule with the year changed has the wrong weekdays, and either may be what is meant.
  const withTime = (date: string): Checked<string> =>
    weekday && placeAmong(WEEKDAYS, weekday) !== new Date(date).getUTCDay()
      ? refuse(`${date} does not fall on ${quote(weekday)}. Mend the date or the weekday.`)
      : Either.right(time ? `${date} ${clockTime(time)}` : date)

  if (month !== undefined) {
    const named = (placeAmong(MONTHS, month) ?? -1) + 1
    return named > 0 || /^\d/.test(month) ? withTime(dateOf(named || month, day)) : Either.right(text)
  }
  const [dayFirst, monthFirst] = [dateOf(second, first), dateOf(first, second)]
  const order = orderShownBy(text) ?? usualOrder
  return order === undefined && dayFirst !== monthFirst
    ? refuse(`${quote(text)} could be ${monthFirst} or ${dayFirst}. Write the one that is meant.`)
    : withTime(order === "day first" ? dayFirst : monthFirst)
}
