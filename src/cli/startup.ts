import * as Effect from "effect/Effect"
import { nearest } from "../domain/names.ts"
import { type Environment, type Options, SETTINGS, variableOf } from "../domain/settings.ts"
import type { Command, CommandLine } from "./commandLine.ts"
import { tell } from "./print.ts"

/** `policy` and `config` never send the key, and `config` never connects, so an admin can run them before having one. */
export const environmentFor = (command: Command | undefined, environment: Environment): Environment => ({
  ...environment,
  ...((command === "policy" || command === "config") && { XOS_API_KEY: "unused" }),
  ...(command === "config" && !environment.XOS_BASE_URL?.trim() && { XOS_BASE_URL: "https://api.ghxstship.tech/v1" })
})

/** A message about the settings may quote an argument, and people put keys in odd places. */
export const withoutAnyKey = (message: string, { XOS_API_KEY: key = "" }: Environment): string =>
  (key.trim().length > 12 && !/[$%]|\.\.\./.test(key) ? message.replaceAll(key.trim(), "[redacted]") : message).replace(
    /xos_(live|pat)_[\w-]+/g,
    "[redacted]"
  )

/** Settings that are valid and still probably not what was meant. */
export const warnAbout = (
  options: Options,
  { command, flags }: CommandLine,
  environment: Environment
): Effect.Effect<void> => {
  const variables = Object.values(SETTINGS).map(variableOf)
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
      .filter((name) => name.startsWith("XOS_MCP_") && !variables.includes(name))
      .map((name) => `${name} is not a setting, and is ignored. Did you mean ${nearest(name, variables)[0]}?`),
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
