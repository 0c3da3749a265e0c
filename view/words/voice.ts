// The reader's language: the page's own words, and values through Intl.
import { type Context, createContext } from "preact"
import { useContext } from "preact/hooks"
import { type Formats, formatsFor, oncePerKey } from "../../src/domain/review/format.ts"
import type { Value } from "../../src/domain/review/Review.ts"
import { printable } from "../../src/domain/text.ts"
import { type Count, english, type Words } from "./english.ts"
import { spanish } from "./spanish.ts"

export interface Voice {
  readonly locale: string
  readonly language: "en" | "es"
  readonly words: Words
  readonly formats: Formats
  /** For a move within one day, just the new time, so that what changes stands out. */
  readonly timeOnSameDay: (before: Value, after: Value) => string | undefined
  readonly count: (n: number) => Count
}

/** Text from a row or from the agent, with the characters that hide or reorder text spelt out. */
export const foreign = (text: string): string => text.split(/\r?\n/).map(printable).join("\n")

const timeOnSameDayIn = (locale: string): Voice["timeOnSameDay"] => {
  const days = oncePerKey((timeZone) => new Intl.DateTimeFormat("en", { timeZone }))
  const clocks = oncePerKey(
    (timeZone) =>
      new Intl.DateTimeFormat(locale, { hour: "numeric", minute: "2-digit", timeZone, timeZoneName: "short" })
  )
  return (before, after) => {
    if (before.kind !== "instant" || after.kind !== "instant" || before.zone !== after.zone) return undefined
    const [from, to, day] = [new Date(before.iso), new Date(after.iso), days(after.zone)]
    return day.format(from) === day.format(to) && to.getUTCSeconds() === 0 ? clocks(after.zone).format(to) : undefined
  }
}

const makeVoice = (locale: string): Voice => {
  const language = new Intl.Locale(locale).language === "es" ? "es" : "en"
  const words = language === "es" ? spanish : english
  const formats = formatsFor(locale, {
    ...words,
    foreign: (text) => (text.trim() === "" ? `“${text}”` : foreign(text)),
    field: foreign,
    unnamed: ({ id, unnamed = "unreadable" }) => `${foreign(id)} (${words.unnamed[unnamed]})`,
    pending: ({ label, step }) => `${label === null ? "" : `${foreign(label)}, `}${words.fromStep(String(step))}`
  })
  return {
    locale,
    language,
    words,
    formats,
    timeOnSameDay: timeOnSameDayIn(locale),
    count: (n) => ({ n, text: formats.number(n) })
  }
}

const canonical = (tag: string): string => {
  try {
    return new Intl.Locale(tag.replaceAll("_", "-")).toString()
  } catch {
    return "en"
  }
}

/** The same voice for the same tag, so that what was formatted with it is not formatted again. */
export const voiceFor: (tag: string) => Voice = oncePerKey((tag) => makeVoice(canonical(tag)))

export const Speaking: Context<Voice> = createContext(voiceFor("en"))

export const useVoice = (): Voice => useContext(Speaking)
