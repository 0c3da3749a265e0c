// Where the marks of a time axis go.

const HOUR = 3_600_000
const DAY = 24 * HOUR
const GAPS = [HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY, 28 * DAY, 91 * DAY]
const MOST_TICKS = 5

export interface Tick {
  readonly at: number
  readonly text: string
}

const offsetAt = (time: number, timeZone: string): number => {
  const name = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }).format(time)
  const [, sign = "+", hours = "0", minutes = "0"] = /GMT([+-])(\d+):(\d+)/.exec(name) ?? []
  return Number(`${sign}1`) * (Number(hours) * HOUR + Number(minutes) * 60_000)
}

/** A few round times, on the zone's own clock, from the last one before `from`. */
export const ticksBetween = (from: number, to: number, timeZone: string, locale: string): ReadonlyArray<Tick> => {
  const span = to - from
  const gap = GAPS.find((one) => span / one <= MOST_TICKS) ?? Math.ceil(span / MOST_TICKS / DAY) * DAY
  const detail: Intl.DateTimeFormatOptions =
    gap < DAY
      ? { hour: "numeric", ...(span > DAY && { weekday: "short" }) }
      : { month: "short", day: "numeric", ...(span > 180 * DAY && { year: "numeric" }) }
  const format = new Intl.DateTimeFormat(locale, { ...detail, timeZone })
  const first = Math.floor((from + offsetAt(from, timeZone)) / gap) * gap
  return Array.from({ length: MOST_TICKS + 2 }, (_, index) => first + index * gap)
    .map((onTheClock) => onTheClock - offsetAt(onTheClock - offsetAt(onTheClock, timeZone), timeZone))
    .filter((at) => at <= to)
    .map((at) => ({ at, text: format.format(at) }))
}
