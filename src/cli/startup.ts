import * as Effect from "effect/Effect"
import { nearest } from "../domain/names.ts"
import { type Environment, type Options, SETTINGS, variableOf } from "../domain/settings.ts"
import type { Command } from "./commandLine.ts"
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
export const warnAbout = (options: Options, environment: Environment, isServer: boolean): Effect.Effect<void> => {
  const variables = Object.values(SETTINGS).map(variableOf)
  const warnings = [
    options.allowDelete &&
      options.write.length === 0 &&
      "--allow-delete does nothing without a write scope, so the server is read-only. Add --write.",
    ...Object.keys(environment)
      .filter((name) => name.startsWith("XOS_MCP_") && !variables.includes(name))
      .map((name) => `${name} is not a setting, and is ignored. Did you mean ${nearest(name, variables)[0]}?`),
    isServer &&
      process.stdin.isTTY &&
      "waiting for an MCP client on stdin. To check the setup, run xos-mcp doctor. Ctrl-C quits."
  ]
  return Effect.forEach(
    warnings.filter((warning) => typeof warning === "string"),
    tell,
    { discard: true }
  )
}
