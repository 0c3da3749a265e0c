import type { FileSystem } from "@effect/platform/FileSystem"
import type { HttpClient } from "@effect/platform/HttpClient"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as RuntimeFlags from "effect/RuntimeFlags"
import * as RuntimeFlagsPatch from "effect/RuntimeFlagsPatch"
import { type CommandLine, parseCommandLine } from "./cli/commandLine.ts"
import { help } from "./cli/help.ts"
import { print, tell } from "./cli/print.ts"
import { checkFlags, commandSource, needsKey, warnAbout, withoutAnyKey } from "./cli/startup.ts"
import { checkVariables } from "./cli/variables.ts"
import { VERSION } from "./domain/version.ts"
import type { InvalidConfiguration } from "./errors/ToolError.ts"
import { type Surroundings, XosConfig } from "./layers/Config.ts"
import { Credential } from "./layers/Credential.ts"
import { stderrLogger } from "./layers/logger.ts"
import { NodePlatformLayer, ServerLayer, type ServerServices, type Services, ServicesLayer } from "./layers/services.ts"
import { WritePolicy } from "./layers/WritePolicy.ts"
import { serve } from "./mcp/stdio.ts"
import { tools } from "./tools/all.ts"

const loadCommands = Effect.promise(() => import("./cli/commands.ts"))

const loadShared = Effect.promise(() => import("./cli/shared.ts"))

const startDemo = Effect.acquireRelease(
  Effect.promise(() =>
    import("./sandbox/index.ts").then(({ startSandbox }) => startSandbox({ recordRequests: false }))
  ),
  (sandbox) => Effect.promise(() => sandbox.close())
)

const settingsLayer = (line: CommandLine): Layer.Layer<XosConfig | Credential, InvalidConfiguration> =>
  Layer.unwrapScoped(
    Effect.gen(function* () {
      yield* Effect.zipRight(checkFlags(line), checkVariables(line, process.env))
      const demo = line.flags.has("demo") ? yield* startDemo : undefined
      const environment = demo ? { ...process.env, XOS_BASE_URL: demo.baseUrl, XOS_API_KEY: demo.apiKey } : process.env
      const surroundings: Partial<Surroundings> = demo ? { folders: undefined, useProxy: false } : {}
      const source = commandSource(line, environment)
      const credential = needsKey(line) ? Credential.layerFrom(source) : Credential.absent
      return Layer.provideMerge(credential, XosConfig.layerFrom(source, surroundings))
    })
  )

const LoggerLayer = Layer.unwrapEffect(
  Effect.zipWith(XosConfig, Credential, ({ logLevel }, { apiKey }) => stderrLogger({ apiKey, logLevel }))
)

const mainLayer = (line: CommandLine): Layer.Layer<Services | Credential | FileSystem, InvalidConfiguration> =>
  ServicesLayer.pipe(
    Layer.provideMerge(Layer.mergeAll(WritePolicy.layer, NodePlatformLayer, LoggerLayer)),
    Layer.provideMerge(settingsLayer(line))
  )

/** Only what callers share. Each person of a shared server brings a key and a policy. */
const sharedLayer = (
  line: CommandLine
): Layer.Layer<ServerServices | XosConfig | Credential | HttpClient | FileSystem, InvalidConfiguration> =>
  ServerLayer.pipe(
    Layer.provideMerge(Layer.merge(NodePlatformLayer, LoggerLayer)),
    Layer.provideMerge(settingsLayer(line))
  )

const badSettings = (message: string, line?: CommandLine): Effect.Effect<number> => {
  const safe = withoutAnyKey(message, process.env)
  return line?.command === "doctor"
    ? Effect.flatMap(loadCommands, ({ reportBadSettings }) => reportBadSettings(safe, line))
    : Effect.as(tell(safe), 2)
}

const run = (line: CommandLine, afterServing: () => void): Effect.Effect<number, InvalidConfiguration> => {
  const { command, flags } = line
  const warn = Effect.flatMap(XosConfig, (settings) => warnAbout(settings, line, process.env))
  if (command === "serve" || (command && flags.has("access"))) {
    const shared = Effect.flatMap(loadShared, ({ runShared }) => runShared(command, line))
    return Effect.provide(Effect.zipRight(warn, shared), sharedLayer(line))
  }
  return Effect.gen(function* () {
    yield* warn
    if (command) return yield* (yield* loadCommands).runCommand(command, line)
    yield* serve(tools)
    if (!flags.has("demo")) afterServing()
    return 0
  }).pipe(Effect.provide(mainLayer(line)))
}

const start = (line: CommandLine, afterServing: () => void): Effect.Effect<number> => {
  if (line.flags.has("help")) return Effect.as(print(help()), 0)
  if (line.flags.has("version")) return Effect.as(print([VERSION]), 0)
  return run(line, afterServing).pipe(
    // The command has nowhere to send spans or fiber metrics.
    Effect.withTracerEnabled(false),
    Effect.withRuntimeFlagsPatch(RuntimeFlagsPatch.disable(RuntimeFlags.RuntimeMetrics)),
    Effect.catchAll(({ detail }) => badSettings(detail, line))
  )
}

/** `afterServing` is the launcher's cue that the code worth caching has run. */
export const main = (afterServing: () => void): void => {
  Either.match(parseCommandLine(process.argv.slice(2)), {
    onLeft: badSettings,
    onRight: (line) => start(line, afterServing)
  }).pipe(
    Effect.catchAllCause((cause) =>
      Effect.as(tell(withoutAnyKey(`stopped on a bug: ${Cause.squash(cause)}`, process.env)), 1)
    ),
    // Idle sockets and timers must not keep a finished process alive.
    Effect.map((status) => process.exit(status)),
    Effect.runFork
  )
}
