// Settings as people type them. A reader's failure completes the sentence "<flag or variable> …".
import * as Either from "effect/Either"

export type ReadText<A> = (text: string) => Either.Either<A, string>

// Configuration files are not shells: the quotes that people type there arrive as part of the value.
export const unquoted = (text = ""): string =>
  text
    .trim()
    .replace(/^(["'])(.*)\1$/s, "$2")
    .trim()

export const UNEXPANDED = /\$\{|^\$\w+$|^%\w+%$/

export const list: ReadText<ReadonlyArray<string>> = (text) =>
  Either.right([...new Set(text.split(",").map(unquoted))].filter((entry) => entry !== ""))

export const toggle: ReadText<boolean> = (text) =>
  /^(1|true|yes|on|0|false|no|off)$/i.test(text)
    ? Either.right(/^(1|true|yes|on)$/i.test(text))
    : Either.left("must be true or false")

export const wholeNumber =
  (least: number): ReadText<number> =>
  (text) =>
    /^\d{1,15}$/.test(text) && Number(text) >= least
      ? Either.right(Number(text))
      : Either.left(`must be a whole number of ${least} or more, in plain digits`)

export const seconds: ReadText<number> = (text) => {
  const value = Number(/^(\d*\.?\d+) ?s?$/.exec(text)?.[1])
  return value > 0 && value <= 600
    ? Either.right(value)
    : Either.left("must be a number of seconds, above 0 and up to 600")
}

export const locale: ReadText<string> = (text) => {
  // `es_US.UTF-8` is how a shell spells it.
  const tag = text.replace(/\.[\w-]+$/, "").replaceAll("_", "-")
  return /^[a-z]{2,3}(-[a-z\d]{2,8})*$/i.test(tag)
    ? Either.right(tag)
    : Either.left("must be a language tag such as es-US")
}

/** An abbreviation such as EST is refused: it names an offset, and is an hour wrong for half of the year. */
export const timeZone: ReadText<string> = (text) =>
  Either.try(
    () => new Intl.DateTimeFormat("en", { timeZone: text.replaceAll(" ", "_") }).resolvedOptions().timeZone
  ).pipe(
    Either.filterOrLeft(
      (zone) => text.includes("/") || zone === "UTC",
      () => undefined
    ),
    Either.mapLeft(() => "must be an IANA name such as America/New_York")
  )

export const folder: ReadText<string> = (text) =>
  text === "" || text.startsWith("~")
    ? Either.left("must be a folder's path, with no ~ that a shell would have to expand")
    : Either.right(text)

export const LOG_LEVELS = ["trace", "debug", "info", "warning", "error", "none"] as const

const LOG_LEVEL_SPELLINGS = new Map(
  Object.entries({ warn: "warning", all: "trace", fatal: "error", off: "none", silent: "none" })
)

export const logLevel: ReadText<(typeof LOG_LEVELS)[number]> = (text) => {
  const wanted = LOG_LEVEL_SPELLINGS.get(text.toLowerCase()) ?? text.toLowerCase()
  return Either.fromNullable(
    LOG_LEVELS.find((level) => level === wanted),
    () => `must be one of ${LOG_LEVELS.join(", ")}`
  )
}
