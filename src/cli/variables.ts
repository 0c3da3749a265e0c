// Variables that look like settings and are not. A misspelt guard would guard nothing.
import * as Effect from "effect/Effect"
import { distance } from "fastest-levenshtein"
import { nearest } from "../domain/names.ts"
import { SETTINGS, type Setting, variableOf } from "../domain/settings/options.ts"
import { InvalidConfiguration } from "../errors/ToolError.ts"
import type { CommandLine } from "./commandLine.ts"

export type Environment = Readonly<Record<string, string | undefined>>

const ALL_SETTINGS: ReadonlyArray<Setting> = Object.values(SETTINGS)
const VARIABLES = [...ALL_SETTINGS.map(variableOf), "XOS_BASE_URL", "XOS_API_KEY"]

/** Whole names only: XOS's own variables, and those that hold people's keys, share the prefix. */
const GUARDS_BY_OTHER_NAMES: ReadonlyArray<readonly [RegExp, Setting]> = [
  [/^(REQUIRE|ALWAYS|WRITE)?CONFIRM(ATION)?S?(WRITES?|REQUIRED)?$/, SETTINGS.confirm],
  [/^(DENY|DENIED|BLOCK|BLOCKED|BLACK)(LIST|MODULES|RESOURCES|OPERATIONS|WRITES?)?$/, SETTINGS.deny],
  [/^(WRITES?(LIMIT|MAX)|LIMITWRITES|MAX(IMUM)?WRITES?(ROWS)?)$/, SETTINGS.maxWrites]
]

/** What other servers call the guard that here is the absence of `--write`. */
const READ_ONLY = /^(READONLY|DRYRUN)$/

const lettersOf = (name: string): string => name.toUpperCase().replace(/[^A-Z\d]/g, "")

/** `XOS_CONFIRM`, `MCP_XOS_CONFIRMATION` and `xos-mcp-confrim` all mean `XOS_MCP_CONFIRM`. */
const settingMeantBy = (name: string, mostMistakes: number): Setting | undefined => {
  const isClose = ({ flag }: Setting, most: number): boolean => distance(name, lettersOf(flag)) <= most
  return (
    GUARDS_BY_OTHER_NAMES.find(([pattern]) => pattern.test(name))?.[1] ??
    ALL_SETTINGS.find((setting) => isClose(setting, 1)) ??
    ALL_SETTINGS.find((setting) => isClose(setting, mostMistakes))
  )
}

const faultIn = (variable: string, { flags }: CommandLine, environment: Environment): string | undefined => {
  const [, prefix, name] = /^(MCPXOS|XOS(?:MCP|MPC)?)(.+)$/.exec(lettersOf(variable)) ?? []
  const value = environment[variable]?.trim()
  if (name === undefined || !value || VARIABLES.includes(variable)) return undefined
  const isGiven = (setting: Setting): boolean => flags.has(setting.flag) || !!environment[variableOf(setting)]?.trim()
  if (READ_ONLY.test(name)) {
    return isGiven(SETTINGS.write) && !/^(0|false|no|off)$/i.test(value)
      ? `${variable} is not a setting, and would stop no write. Remove it; for a read-only server, remove --write and XOS_MCP_WRITE too.`
      : undefined
  }
  const meant = settingMeantBy(name, prefix === "XOS" ? 1 : 2)
  // Beside the real setting it is another program's, or a leftover. A second list of denials would still be lost.
  return meant && (meant === SETTINGS.deny || !isGiven(meant))
    ? `${variable} is not a setting. Rename it to ${variableOf(meant)}, or remove it.`
    : undefined
}

/** Fails on a variable that was plainly meant as a setting. */
export const checkVariables = (
  line: CommandLine,
  environment: Environment
): Effect.Effect<void, InvalidConfiguration> => {
  const [detail] = Object.keys(environment).flatMap((variable) => faultIn(variable, line, environment) ?? [])
  return detail === undefined ? Effect.void : new InvalidConfiguration({ detail })
}

/** Warnings for the rest. These cannot be refused: Kubernetes gives a service named xos-mcp an `XOS_MCP_PORT`. */
export const ignoredVariables = (environment: Environment): ReadonlyArray<string> =>
  Object.keys(environment)
    .filter((name) => name.startsWith("XOS_MCP_") && !VARIABLES.includes(name))
    .map((name) => `${name} is not a setting, and is ignored. Did you mean ${nearest(name, VARIABLES)[0]}?`)
