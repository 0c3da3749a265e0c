import * as Either from "effect/Either"
import * as Redacted from "effect/Redacted"
import type { PolicySettings } from "./policy/scope.ts"
import { quote } from "./text.ts"

const LOG_LEVELS = ["trace", "debug", "info", "warning", "error", "none"] as const

export interface Options extends PolicySettings {
  readonly confirm: boolean
  readonly maxWrites: number | undefined
  readonly noJournal: boolean
  readonly locale: string | undefined
  readonly timeoutSeconds: number
  readonly maxResultChars: number
  readonly allowHttp: boolean
  readonly logLevel: (typeof LOG_LEVELS)[number]
}

export interface Connection {
  readonly baseUrl: string
  readonly apiKey: Redacted.Redacted<string>
}

export const DEFAULT_OPTIONS: Options = {
  write: [],
  deny: [],
  allowDelete: false,
  confirm: false,
  maxWrites: undefined,
  noJournal: false,
  locale: undefined,
  timeoutSeconds: 30,
  maxResultChars: 24_000,
  allowHttp: false,
  logLevel: "warning"
}

export type Environment = Readonly<Record<string, string | undefined>>

/** A reader's failure completes the sentence "<flag or variable> …". */
type Reader<A> = (text: string) => Either.Either<A, string>

const list: Reader<ReadonlyArray<string>> = (text) =>
  Either.right([...new Set(text.split(",").map(unquoted))].filter((entry) => entry !== ""))

const toggle: Reader<boolean> = (text) =>
  /^(1|true|yes|on|0|false|no|off)$/i.test(text)
    ? Either.right(/^(1|true|yes|on)$/i.test(text))
    : Either.left("must be true or false")

const wholeNumber =
  (least: number): Reader<number> =>
  (text) =>
    /^\d{1,15}$/.test(text) && Number(text) >= least
      ? Either.right(Number(text))
      : Either.left(`must be a whole number of ${least} or more, in plain digits`)

const seconds: Reader<number> = (text) => {
  const value = Number(/^(\d*\.?\d+) ?s?$/.exec(text)?.[1])
  return value > 0 && value <= 600
    ? Either.right(value)
    : Either.left("must be a number of seconds, above 0 and up to 600")
}

const locale: Reader<string> = (text) => {
  // `es_US.UTF-8` is how a shell spells it.
  const tag = text.replace(/\.[\w-]+$/, "").replaceAll("_", "-")
  return /^[a-z]{2,3}(-[a-z\d]{2,8})*$/i.test(tag)
    ? Either.right(tag)
    : Either.left("must be a language tag such as es-US")
}

const LOG_LEVEL_SPELLINGS = new Map(
  Object.entries({ warn: "warning", all: "trace", fatal: "error", off: "none", silent: "none" })
)

const logLevel: Reader<Options["logLevel"]> = (text) => {
  const wanted = LOG_LEVEL_SPELLINGS.get(text.toLowerCase()) ?? text.toLowerCase()
  return Either.fromNullable(
    LOG_LEVELS.find((level) => level === wanted),
    () => `must be one of ${LOG_LEVELS.join(", ")}`
  )
}

export interface Setting<A = unknown> {
  readonly flag: string
  /** What follows the flag; nothing for a switch. */
  readonly takes?: string
  readonly read: Reader<A>
  readonly help: string
}

export const SETTINGS: { readonly [Name in keyof Options]: Setting<Options[Name]> } = {
  write: {
    flag: "write",
    takes: "entries",
    read: list,
    help: "Allow writes to: all, modules, resources or operation ids"
  },
  allowDelete: { flag: "allow-delete", read: toggle, help: "Allow deletes, inside the write scope" },
  deny: { flag: "deny", takes: "entries", read: list, help: "Refuse these, reads too" },
  confirm: { flag: "confirm", read: toggle, help: "Ask the person before each write and each plan" },
  maxWrites: { flag: "max-writes", takes: "rows", read: wholeNumber(0), help: "Rows that one run may write" },
  noJournal: { flag: "no-journal", read: toggle, help: "Keep nothing on disk about writes" },
  locale: { flag: "locale", takes: "tag", read: locale, help: "Language of the API's messages, such as es-US" },
  timeoutSeconds: { flag: "timeout", takes: "seconds", read: seconds, help: "Time for one attempt (30)" },
  maxResultChars: { flag: "max-result-chars", takes: "n", read: wholeNumber(500), help: "Size of one result (24000)" },
  allowHttp: { flag: "allow-http", read: toggle, help: "Allow plain http: to a host that is not loopback" },
  logLevel: { flag: "log-level", takes: "level", read: logLevel, help: `${LOG_LEVELS.join(", ")} (warning)` }
}

export const variableOf = ({ flag }: Setting): string => `XOS_MCP_${flag.toUpperCase().replaceAll("-", "_")}`

// Configuration files are not shells: the quotes that people type there arrive as part of the value.
const unquoted = (text = ""): string =>
  text
    .trim()
    .replace(/^(["'])(.*)\1$/s, "$2")
    .trim()

const UNEXPANDED = /\$\{|^\$\w+$|^%\w+%$/
const unexpanded = (name: string): string =>
  `${name} holds a variable that nothing expanded. Put the value itself there.`

/** `flags` holds each flag's text, repeats joined by commas. A flag beats its variable; an empty variable is unset. */
export const readOptions = (
  flags: ReadonlyMap<string, string>,
  environment: Environment
): Either.Either<Options, string> => {
  const read = ([name, setting]: [string, Setting]): Either.Either<ReadonlyArray<[string, unknown]>, string> => {
    const fromFlag = flags.get(setting.flag)
    const source = fromFlag === undefined ? variableOf(setting) : `--${setting.flag}`
    const text = unquoted(fromFlag ?? environment[source])
    if (text === "" && fromFlag === undefined) return Either.right([])
    if (UNEXPANDED.test(text)) return Either.left(unexpanded(source))
    return Either.mapBoth(setting.read(text), {
      onLeft: (rule) => `${source} ${rule}, not ${quote(text)}.`,
      onRight: (value) => [[name, value]]
    })
  }
  return Either.map(Either.all(Object.entries(SETTINGS).map(read)), (given) => ({
    ...DEFAULT_OPTIONS,
    ...Object.fromEntries(given.flat())
  }))
}

export const USUAL_BASE_URLS = "https://api.ghxstship.tech/v1 or, self-hosted, https://<your host>/api/v1"

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

// Neither message repeats the value: people swap the two variables, and URLs can hold passwords.
const readBaseUrl = (text: string, allowHttp: boolean): Either.Either<string, string> => {
  if (text === "") return Either.left(`XOS_BASE_URL is not set. Set it to ${USUAL_BASE_URLS}; or try --demo.`)
  if (UNEXPANDED.test(text)) return Either.left(unexpanded("XOS_BASE_URL"))
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined
  if (!url) return Either.left(`XOS_BASE_URL is not an http(s) URL. Set it to ${USUAL_BASE_URLS}.`)
  if (url.username || url.password || url.search || url.hash) {
    return Either.left("XOS_BASE_URL must hold no user name, password, query or fragment. Remove that part.")
  }
  if (url.protocol === "http:" && !allowHttp && !isLoopback(url)) {
    return Either.left(
      "XOS_BASE_URL uses http:, which would send the key unencrypted. Use https:, or pass --allow-http."
    )
  }
  return Either.right(url.origin + url.pathname.replace(/\/+$/, "").replace(/\/openapi\.json$/, ""))
}

const readApiKey = (text: string): Either.Either<Redacted.Redacted<string>, string> => {
  const key = text.replace(/^Bearer\s+/i, "")
  const fix = "Set it to a key from Settings in XOS."
  if (key === "") return Either.left(`XOS_API_KEY is not set. ${fix}`)
  if (UNEXPANDED.test(key)) return Either.left(unexpanded("XOS_API_KEY"))
  if (/\.\.\.|…|^<|^xos_(live|pat)_$/.test(key)) return Either.left(`XOS_API_KEY is still a placeholder. ${fix}`)
  if (!/^[\w.~+/=-]+$/.test(key))
    return Either.left("XOS_API_KEY holds a space or another character that no key has. Copy it again.")
  return Either.right(Redacted.make(key))
}

export const readConnection = (environment: Environment, allowHttp: boolean): Either.Either<Connection, string> =>
  Either.all({
    baseUrl: readBaseUrl(unquoted(environment.XOS_BASE_URL), allowHttp),
    apiKey: readApiKey(unquoted(environment.XOS_API_KEY))
  })

// A shorter "key" is a word, and removing it would damage data.
const SHORTEST_KEY = 8

export const withoutKey = (apiKey: Redacted.Redacted<string>, text: string): string => {
  const key = Redacted.value(apiKey)
  return key.length < SHORTEST_KEY ? text : text.replaceAll(key, "[redacted]")
}
