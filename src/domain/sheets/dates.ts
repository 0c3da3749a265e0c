// Dates as spreadsheets show them, respelt as the reader of values takes them.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { quote } from "../text.ts"

export type DateOrder = "day first" | "month first"

const MONTHS = "january february march april may june july august september october november december".split(" ")

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? /i
const TIME = String.raw`(?:(?:t|,? at |,? )(?<time>\d.*))?$`
const YEAR_FIRST = new RegExp(String.raw`^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)${TIME}`, "i")
const YEAR_LAST = new RegExp(String.raw`^(?<first>\d\d?)[-/.](?<second>\d\d?)[-/.](?<year>\d{4}|\d\d)${TIME}`, "i")
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`
const MONTH = String.raw`(?<month>[a-z]{3,9})\.?`
const IN_WORDS = [`${DAY}[ -]${MONTH}`, `${MONTH} ${DAY}`].map(
  (start) => new RegExp(String.raw`^${start},?[ -](?<year>\d{4})${TIME}`, "i")
)

const partsOf = (text: string): Readonly<Record<string, string | undefined>> | undefined => {
  const plain = text.replace(/\s+/g, " ").replace(WEEKDAY, "")
  return [YEAR_FIRST, YEAR_LAST, ...IN_WORDS].map((form) => form.exec(plain)?.groups).find((parts) => parts)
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

/** `9am` and `9 a.m.` as `9:00 am`. */
const clockTime = (time: string): string =>
  time.replace(/([ap])\.m\.$/i, "$1m").replace(/^(\d\d?) ?(?=[ap]m)/i, "$1:00 ")

/** Text that is no date is left as it is, for the reader of values to judge. */
export const asIsoDate = (text: string, usualOrder: DateOrder | undefined): Checked<string> => {
  const { day, first, month, second, time, year } = partsOf(text) ?? {}
  if (year === undefined) return Either.right(text)
  if (year.length < 4) return refuse(`${quote(text)} does not say which part is the year. Write it as 2027-06-17.`)
  const dateOf = (monthNumber: unknown, dayNumber: unknown): string =>
    `${year}-${twoDigits(monthNumber)}-${twoDigits(dayNumber)}`
  const withTime = (date: string): Checked<string> => Either.right(time ? `${date} ${clockTime(time)}` : date)

  if (month !== undefined) {
    const named = MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1
    return named > 0 || /^\d/.test(month) ? withTime(dateOf(named || month, day)) : Either.right(text)
  }
  const [dayFirst, monthFirst] = [dateOf(second, first), dateOf(first, second)]
  const order = orderShownBy(text) ?? usualOrder
  return order === undefined && dayFirst !== monthFirst
    ? refuse(`${quote(text)} could be ${monthFirst} or ${dayFirst}. Write the one that is meant.`)
    : withTime(order === "day first" ? dayFirst : monthFirst)
}
