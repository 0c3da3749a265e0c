import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { lazily } from "../domain/lazy.ts"
import { withoutKey } from "../domain/settings/connection.ts"
import type { ToolError } from "../errors/ToolError.ts"
import { toErrorBody } from "../errors/toFailure.ts"
import { XosConfig } from "../layers/Config.ts"
import { Credential } from "../layers/Credential.ts"
import { asCall } from "../layers/CurrentCall.ts"
import type { Services } from "../layers/services.ts"
import type { Command, CommandLine } from "./commandLine.ts"
import { config, remoteConfig } from "./config.ts"
import { badSettingsReport, doctor } from "./doctor.ts"
import { log } from "./log.ts"
import { policy } from "./policy.ts"
import { print, type Report, tell } from "./print.ts"
import { token } from "./token.ts"

const queryCommand = lazily(() => import("./query.ts"))
const undoCommand = lazily(() => import("./undo.ts"))

type Needs = Services | Credential | FileSystem

export const show = (
  { json, lines, status = 0 }: Report,
  { flags }: CommandLine,
  scrub = (line: string): string => line
): Effect.Effect<number> =>
  Effect.as(print((flags.has("json") ? JSON.stringify(json, null, 2).split("\n") : lines).map(scrub)), status)

const reportOf = (
  command: Exclude<Command, "serve">,
  { flags, subject }: CommandLine
): Effect.Effect<Report, ToolError, Needs> => {
  switch (command) {
    case "query":
      return Effect.flatMap(queryCommand, ({ query }) => query(subject, flags))
    case "doctor":
      return doctor
    case "policy":
      return policy(subject)
    case "log":
      return log(flags, subject)
    case "undo":
      return Effect.flatMap(undoCommand, ({ undo }) => undo(subject, flags))
    case "token":
      return token
    case "config":
      return Effect.flatMap(XosConfig, (settings) => {
        const url = flags.get("url")
        if (url !== undefined) return remoteConfig(subject, settings, url)
        return config(subject, settings, flags.has("demo") ? undefined : settings.baseUrl)
      }).pipe(Effect.tap(({ where }) => (flags.has("json") ? Effect.void : tell(where))))
  }
}

/** Runs a subcommand and gives the exit status: 2 for a mistake in what was asked, 1 for any other failure. */
export const runCommand = (
  command: Exclude<Command, "serve">,
  line: CommandLine
): Effect.Effect<number, never, Needs> =>
  Effect.flatMap(Credential, ({ apiKey }) =>
    Effect.matchEffect(asCall(reportOf(command, line)), {
      onSuccess: (report) => show(report, line, (text) => withoutKey(apiKey, text)),
      onFailure: (error) =>
        Effect.as(
          tell(withoutKey(apiKey, toErrorBody(error).detail)),
          ["InvalidParams", "UnknownName", "ZoneNeeded", "InvalidConfiguration"].includes(error._tag) ? 2 : 1
        )
    })
  )

/** Bad settings are one of the things that `doctor` is for, so it reports them in its own form. */
export const reportBadSettings = (message: string, line: CommandLine): Effect.Effect<number> =>
  show(badSettingsReport(message), line)
