// Values as a person reads them, through Intl. The page imports this file, so it imports nothing but types.
import type { Instant, Money, Value } from "./Review.ts"

/** The words round a value, which a rendering gives in its own language. */
export interface Wording {
  /** Text from a row or from the agent. */
  readonly foreign: (text: string) => string
  readonly empty: string
  readonly hidden: string
  readonly yes: string
  readonly no: string
  readonly minorUnits: (amount: string) => string
  readonly unnamed: (reference: Extract<Value, { kind: "reference" }>) => string
  readonly pending: (value: Extract<Value, { kind: "pending" }>) => string
  readonly field: (name: string) => string
}

export interface Formats {
  readonly value: (value: Value) => string
  readonly number: (number: number) => string
  /** A change such as 0.07, as "+7%". */
  readonly percent: (ratio: number) => string
  /** A length of time, without its sign: "2 hours, 30 minutes". */
  readonly duration: (amount: number, unit: "millis" | "days") => string
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000]
] as const

/** Making a formatter costs far more than using one. */
export const oncePerKey = <A>(make: (key: string) => A): ((key: string) => A) => {
  const made = new Map<string, A>()
  return (key) => {
    const one = made.get(key) ?? make(key)
    made.set(key, one)
    return one
  }
}

const DAY: Intl.DateTimeFormatOptions = { weekday: "short", year: "numeric", month: "short", day: "numeric" }

export const formatsFor = (locale: string, wording: Wording): Formats => {
  const numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 20 })
  const percents = new Intl.NumberFormat(locale, {
    style: "percent",
    signDisplay: "exceptZero",
    // A small change must not read as 0%.
    maximumFractionDigits: 1,
    maximumSignificantDigits: 1,
    roundingPriority: "morePrecision"
  })
  const currencies = oncePerKey((digits) =>
    oncePerKey(
      (currency) =>
        new Intl.NumberFormat(locale, {
          style: "currency",
          currency,
          minimumFractionDigits: Number(digits),
          maximumFractionDigits: Number(digits)
        })
    )
  )
  const units = oncePerKey((unit) => new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay: "long" }))
  const days = new Intl.DateTimeFormat(locale, { ...DAY, timeZone: "UTC" })
  const clocksWith = (second: "2-digit" | undefined): ((zone: string) => Intl.DateTimeFormat) =>
    oncePerKey(
      (timeZone) =>
        new Intl.DateTimeFormat(locale, {
          ...DAY,
          hour: "numeric",
          minute: "2-digit",
          second,
          timeZone,
          timeZoneName: "short"
        })
    )
  const [toMinutes, toSeconds] = [clocksWith(undefined), clocksWith("2-digit")]

  const money = ({ currency, digits, minor }: Money): string => {
    if (currency === null) return wording.minorUnits(numbers.format(minor))
    const format = currencies(String(digits))(currency)
    // As text, so that no division rounds a large amount.
    const amount = `${BigInt(minor)}e-${digits}`
    return format.format(amount as Intl.StringNumericLiteral)
  }

  const instant = ({ iso, zone }: Instant): string => {
    const time = new Date(iso)
    return (time.getUTCSeconds() === 0 ? toMinutes : toSeconds)(zone).format(time)
  }

  const value = (given: Value): string => {
    switch (given.kind) {
      case "null":
        return wording.empty
      case "hidden":
        return wording.hidden
      case "text":
        return wording.foreign(given.text)
      case "number":
        return numbers.format(given.number)
      case "boolean":
        return given.boolean ? wording.yes : wording.no
      case "money":
        return money(given)
      case "instant":
        return instant(given)
      case "date":
        return days.format(new Date(given.iso))
      case "reference":
        return given.name === null ? wording.unnamed(given) : wording.foreign(given.name)
      case "pending":
        return wording.pending(given)
      case "list": {
        const items = [...given.items.map(value), ...(given.more ? [`… +${numbers.format(given.more)}`] : [])]
        return items.length === 0 ? wording.empty : `[${items.join(", ")}]`
      }
      case "object":
        return `{${given.members.map((member) => `${wording.field(member.field)}: ${value(member.value)}`).join(", ")}}`
    }
  }

  const duration = (amount: number, unit: "millis" | "days"): string => {
    if (unit === "days") return units("day").format(Math.abs(amount))
    const parts = UNITS.flatMap(([name, length], at) => {
      const count = (Math.abs(amount) % (UNITS[at - 1]?.[1] ?? Number.POSITIVE_INFINITY)) / length
      const shown = name === "second" ? count : Math.floor(count)
      return shown > 0 ? [units(name).format(shown)] : []
    })
    return parts.join(" ") || units("minute").format(0)
  }

  return { value, duration, number: (number) => numbers.format(number), percent: (ratio) => percents.format(ratio) }
}
