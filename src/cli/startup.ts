import * as Effect from "effect/Effect"
import { distance } from "fastest-levenshtein"
import { mapValues } from "../domain/json.ts"
import { nearest } from "../domain/names.ts"
import { type Options, SETTINGS, type Setting, variableOf } from "../domain/settings/options.ts"
import { type SettingsSource, sourceOf } from "../domain/settings/source.ts"
import { unquoted } from "../domain/settings/typed.ts"
import { InvalidConfiguration } from "../errors/ToolError.ts"
import type { CommandLine } from "./commandLine.ts"
import { tell } from "./print.ts"

export type Environment = Readonly<Record<string, string | undefined>>

const ALL_SETTINGS: Readonly<Record<string, Setting>> = SETTINGS
const VARIABLES = [...Object.values(ALL_SETTINGS).map(variableOf), "XOS_BASE_URL", "XOS_API_KEY"]

const isOffline = ({ command }: CommandLine): boolean => command === "config" || command === "token"

/** An admin can run some commands before having a key, and under --access each person has their own. */
export const needsKey = (line: CommandLine): boolean =>
  !isOffline(line) && line.command !== "policy" && !line.flags.has("access")

/** A flag beats its variable, and an empty variable is unset. */
export const commandSource = (line: CommandLine, environment: Environment): SettingsSource => {
  const { flags } = line
  const values = {
    ...mapValues(
      ALL_SETTINGS,
      (setting) => flags.get(setting.flag) ?? (unquoted(environment[variableOf(setting)]) || undefined)
    ),
    baseUrl: environment.XOS_BASE_URL?.trim() || (isOffline(line) ? "https://api.ghxstship.tech/v1" : ""),
    apiKey: environment.XOS_API_KEY ?? ""
  }
  return sourceOf(values, (name) => {
    const setting = ALL_SETTINGS[name]
    if (!setting) return name === "apiKey" ? "XOS_API_KEY" : "XOS_BASE_URL"
    return flags.has(setting.flag) ? `--${setting.flag}` : variableOf(setting)
  })
}

/** `XOS_CONFIRM`, `xos-mcp-confirm` and `XOS_MCP_CONFRIM` all mean `XOS_MCP_CONFIRM`. */
const settingMeantBy = (variable: string): Setting | undefined => {
  const [, mcp, rest] = /^XOS(MCP)?(.+)$/.exec(variable.toUpperCase().replace(/[^A-Z\d]/g, "")) ?? []
  if (rest === undefined || VARIABLES.includes(variable)) return undefined
  const mistakes = ({ flag }: Setting): number => distance(rest, flag.toUpperCase().replaceAll("-", ""))
  const [closest] = Object.values(ALL_SETTINGS).sort((a, b) => mistakes(a) - mistakes(b))
  return closest && mistakes(closest) <= (mcp ? 2 : 1) ? closest : undefined
}

export const checkFlags = ({ flags }: CommandLine): Effect.Effect<void, InvalidConfiguration> => {
  if (flags.has("person") && !flags.has("access"))
    return new InvalidConfiguration({ detail: "--person names someone in an access file. Add --access <file>." })
  return flags.has("demo") && flags.has("access")
    ? new InvalidConfiguration({
        detail: "The demo has one key of its own, and knows none in an access file. Remove --demo or --access."
      })
    : Effect.void
}

/** A misspelt guard would guard nothing, so the server does not start with one. */
export const checkVariables = (
  { flags }: CommandLine,
  environment: Environment
): Effect.Effect<void, InvalidConfiguration> =>
  Effect.forEach(
    Object.keys(environment).filter((name) => environment[name]?.trim()),
    (name) => {
      const meant = settingMeantBy(name)
      if (!meant || flags.has(meant.flag) || environment[variableOf(meant)]?.trim()) return Effect.void
      return new InvalidConfiguration({
        detail: `${name} is not a setting. Rename it to ${variableOf(meant)}, or remove it.`
      })
    },
    { discard: true }
  )

/** A message about the settings may quote an argument, and people put keys in odd places. */
export const withoutAnyKey = (message: string, { XOS_API_KEY: key = "" }: Environment): string =>
  (key.trim().length > 12 && !/[$%]|\.\.\./.test(key) ? message.replaceAll(key.trim(), "[redacted]") : message).replace(
    /xos_(live|pat|mcp)_[\w-]+/g,
    "[redacted]"
  )

/** Settings that are valid and still probably not what was meant. */
export const warnAbout = (
  options: Options,
  { command, flags }: CommandLine,
  environment: Environment
): Effect.Effect<void> => {
  const warnings = [
    options.allowDelete &&
      options.write.length === 0 &&
      "--allow-delete does nothing without a write scope, so the server is read-only. Add --write.",
    flags.has("deny") &&
      !!environment.XOS_MCP_DENY?.trim() &&
      "--deny replaces XOS_MCP_DENY, so that variable's entries are not denied. Put them all in one.",
    command === "config" &&
      options.write.length + options.deny.length > 0 &&
      "config does not check the names in --write and --deny. xos-mcp doctor with the same flags does.",
    command === "policy" && flags.has("demo") && "the demo has only some of XOS's resources.",
    ...Object.keys(environment)
      .filter((name) => name.startsWith("XOS_MCP_") && !VARIABLES.includes(name))
      .map((name) => `${name} is not a setting, and is ignored. Did you mean ${nearest(name, VARIABLES)[0]}?`),
    command === undefined &&
      process.stdin.isTTY &&
      "waiting for an MCP client on stdin. To check the setup, run xos-mcp doctor. Ctrl-C quits."
  ]
  return Effect.forEach(
    warnings.filter((warning) => typeof warning === "string"),
    tell,
    { discard: true }
  )
}
