import * as Effect from "effect/Effect"
import { mapValues } from "../domain/json.ts"
import { type Options, SETTINGS, type Setting, variableOf } from "../domain/settings/options.ts"
import { type SettingsSource, sourceOf } from "../domain/settings/source.ts"
import { unquoted } from "../domain/settings/typed.ts"
import { InvalidConfiguration } from "../errors/ToolError.ts"
import type { CommandLine } from "./commandLine.ts"
import { tell } from "./print.ts"
import { type Environment, ignoredVariables } from "./variables.ts"

const ALL_SETTINGS: Readonly<Record<string, Setting>> = SETTINGS

const isOffline = ({ command }: CommandLine): boolean => command === "config" || command === "token"

/** An admin can run some commands before having a key, and under --access each person has their own. */
export const needsKey = (line: CommandLine): boolean =>
  !isOffline(line) && line.command !== "policy" && !line.flags.has("access")

/** A flag beats its variable, except that nothing takes back a denial. An empty variable is unset. */
const textOf = (setting: Setting, { flags }: CommandLine, environment: Environment): string | undefined => {
  const [flag, variable] = [flags.get(setting.flag), unquoted(environment[variableOf(setting)]) || undefined]
  return setting === SETTINGS.deny && flag && variable ? `${variable},${flag}` : (flag ?? variable)
}

export const commandSource = (line: CommandLine, environment: Environment): SettingsSource => {
  const { flags } = line
  const values = {
    ...mapValues(ALL_SETTINGS, (setting) => textOf(setting, line, environment)),
    baseUrl: environment.XOS_BASE_URL?.trim() || (isOffline(line) ? "https://api.ghxstship.tech/v1" : ""),
    apiKey: environment.XOS_API_KEY ?? ""
  }
  return sourceOf(values, (name) => {
    const setting = ALL_SETTINGS[name]
    if (!setting) return name === "apiKey" ? "XOS_API_KEY" : "XOS_BASE_URL"
    return flags.has(setting.flag) ? `--${setting.flag}` : variableOf(setting)
  })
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

/** A message about the settings may quote an argument, and people put keys in odd places. */
export const withoutAnyKey = (message: string, { XOS_API_KEY: key = "" }: Environment): string =>
  (key.trim().length > 12 && !/[$%]|\.\.\./.test(key) ? message.replaceAll(key.trim(), "[redacted]") : message).replace(
    /xos_(live_|pat_|mcp_[\da-f]{8})[\w-]+/g,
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
    command === "config" &&
      options.write.length + options.deny.length > 0 &&
      "config does not check the names in --write and --deny. xos-mcp doctor with the same flags does.",
    command === "policy" && flags.has("demo") && "the demo has only some of XOS's resources.",
    ...ignoredVariables(environment),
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
