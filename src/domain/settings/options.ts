import * as Config from "effect/Config"
import * as ConfigError from "effect/ConfigError"
import * as Either from "effect/Either"
import type { PolicySettings } from "../policy/scope.ts"
import { quote } from "../text.ts"
import * as typed from "./typed.ts"

/** What one caller may do. */
export interface Permissions extends PolicySettings {
  readonly confirm: boolean
  readonly maxWrites: number | undefined
}

export interface Options extends Permissions {
  readonly noJournal: boolean
  readonly timeZone: string | undefined
  readonly locale: string | undefined
  readonly exportDir: string | undefined
  readonly timeoutSeconds: number
  readonly maxResultChars: number
  readonly allowHttp: boolean
  readonly logLevel: (typeof typed.LOG_LEVELS)[number]
}

export interface Setting<A = unknown> {
  readonly flag: string
  /** What follows the flag; nothing for a switch. */
  readonly takes?: string
  readonly read: typed.ReadText<A>
  readonly byDefault: A
  readonly help: string
}

const toggle = (flag: string, help: string): Setting<boolean> => ({ flag, read: typed.toggle, byDefault: false, help })

const optional = <A>(flag: string, takes: string, read: typed.ReadText<A>, help: string): Setting<A | undefined> => ({
  flag,
  takes,
  read,
  byDefault: undefined,
  help
})

const entries = (flag: string, help: string): Setting<ReadonlyArray<string>> => ({
  ...optional(flag, "entries", typed.list, help),
  read: typed.list,
  byDefault: []
})

export const SETTINGS: { readonly [Name in keyof Options]: Setting<Options[Name]> } = {
  write: entries("write", "Allow writes to: all, modules, resources or operation ids"),
  allowDelete: toggle("allow-delete", "Allow deletes, inside the write scope"),
  deny: entries("deny", "Refuse these, reads too"),
  confirm: toggle("confirm", "Ask the person before each write and each plan"),
  maxWrites: optional("max-writes", "rows", typed.wholeNumber(0), "Rows that one run may write"),
  noJournal: toggle("no-journal", "Keep nothing on disk about writes"),
  timeZone: optional("time-zone", "zone", typed.timeZone, "The zone of days and local times, such as America/New_York"),
  locale: optional("locale", "tag", typed.locale, "Language of the API's messages, such as es-US"),
  exportDir: optional("export-dir", "folder", typed.folder, "Where exports are written (under the state folder)"),
  timeoutSeconds: {
    flag: "timeout",
    takes: "seconds",
    read: typed.seconds,
    byDefault: 30,
    help: "Time for one attempt (30)"
  },
  maxResultChars: {
    flag: "max-result-chars",
    takes: "n",
    read: typed.wholeNumber(500),
    byDefault: 24_000,
    help: "Size of one result (24000)"
  },
  allowHttp: toggle("allow-http", "Allow plain http: to a host that is not loopback"),
  logLevel: {
    flag: "log-level",
    takes: "level",
    read: typed.logLevel,
    byDefault: "warning",
    help: `${typed.LOG_LEVELS.join(", ")} (warning)`
  }
}

export const variableOf = ({ flag }: Setting): string => `XOS_MCP_${flag.toUpperCase().replaceAll("-", "_")}`

/** The text under `name`, read by `read`. */
export const typedConfig = <A>(name: string, read: typed.ReadText<A>): Config.Config<A> =>
  Config.mapOrFail(Config.map(Config.string(name), typed.unquoted), (text) =>
    Either.mapLeft(
      typed.UNEXPANDED.test(text)
        ? Either.left("holds a variable that nothing expanded. Put the value itself there.")
        : read(text),
      (message) => ConfigError.InvalidData([name], message)
    )
  )

const option = <Name extends keyof Options>(name: Name): Config.Config<Options[Name]> => {
  const { byDefault, read }: Setting<Options[Name]> = SETTINGS[name]
  return typedConfig(name, (text) => Either.mapLeft(read(text), (rule) => `${rule}, not ${quote(text)}.`)).pipe(
    Config.withDefault(byDefault)
  )
}

export const PermissionsConfig: Config.Config<Permissions> = Config.all({
  write: option("write"),
  allowDelete: option("allowDelete"),
  deny: option("deny"),
  confirm: option("confirm"),
  maxWrites: option("maxWrites")
})

export const OptionsConfig: Config.Config<Options> = Config.zipWith(
  PermissionsConfig,
  Config.all({
    noJournal: option("noJournal"),
    timeZone: option("timeZone"),
    locale: option("locale"),
    exportDir: option("exportDir"),
    timeoutSeconds: option("timeoutSeconds"),
    maxResultChars: option("maxResultChars"),
    allowHttp: option("allowHttp"),
    logLevel: option("logLevel")
  }),
  (permissions, rest) => ({ ...permissions, ...rest })
)
