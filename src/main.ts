import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as RuntimeFlags from "effect/RuntimeFlags"
import * as RuntimeFlagsPatch from "effect/RuntimeFlagsPatch"
import type * as Scope from "effect/Scope"
import { type CommandLine, parseCommandLine } from "./cli/commandLine.ts"
import { help } from "./cli/help.ts"
import { print, tell } from "./cli/print.ts"
import { environmentFor, warnAbout, withoutAnyKey } from "./cli/startup.ts"
import { type Connection, type Options, readConnection, readOptions } from "./domain/settings.ts"
import { VERSION } from "./domain/version.ts"
import { type Settings, XosConfig } from "./layers/Config.ts"
import { stderrLogger } from "./layers/logger.ts"
import { NodePlatformLayer, ServicesLayer } from "./layers/services.ts"
import { thenBuild } from "./layers/stack.ts"
import { WritePolicy } from "./layers/WritePolicy.ts"
import { serve } from "./mcp/serve.ts"
import { tools } from "./tools/all.ts"

const loadCommands = Effect.promise(() => import("./cli/commands.ts"))

const demoConnection: Effect.Effect<Connection & Partial<Settings>, never, Scope.Scope> = Effect.acquireRelease(
  Effect.promise(() =>
    import("./sandbox/index.ts").then(({ startSandbox }) => startSandbox({ recordRequests: false }))
  ),
  (sandbox) => Effect.promise(() => sandbox.close())
).pipe(
  Effect.map(({ apiKey, baseUrl }) => ({ baseUrl, apiKey: Redacted.make(apiKey), folders: undefined, useProxy: false }))
)

const run = (line: CommandLine, settings: Connection & Options, afterServing: () => void): Effect.Effect<number> => {
  const { command } = line
  const everything = Layer.scopedContext(
    Layer.build(stderrLogger(settings)).pipe(
      thenBuild(XosConfig.layer(settings)),
      thenBuild(NodePlatformLayer),
      thenBuild(WritePolicy.layer),
      thenBuild(ServicesLayer)
    )
  )
  const program = command
    ? Effect.flatMap(loadCommands, ({ runCommand }) => runCommand(command, line))
    : Effect.as(Effect.tap(serve(tools), afterServing), 0)
  // The command has nowhere to send spans or fiber metrics.
  return program.pipe(
    Effect.withTracerEnabled(false),
    Effect.withRuntimeFlagsPatch(RuntimeFlagsPatch.disable(RuntimeFlags.RuntimeMetrics)),
    Effect.provide(everything)
  )
}

const badSettings = (message: string, line?: CommandLine): Effect.Effect<number> => {
  const safe = withoutAnyKey(message, process.env)
  return line?.command === "doctor"
    ? Effect.flatMap(loadCommands, ({ reportBadSettings }) => reportBadSettings(safe, line))
    : Effect.as(tell(safe), 2)
}

const start = (line: CommandLine, afterServing: () => void): Effect.Effect<number> => {
  if (line.flags.has("help")) return Effect.as(print(help()), 0)
  if (line.flags.has("version")) return Effect.as(print([VERSION]), 0)
  const isDemo = line.flags.has("demo")
  return Effect.gen(function* () {
    const options = yield* readOptions(line.flags, process.env)
    const connection = isDemo
      ? yield* demoConnection
      : yield* readConnection(environmentFor(line.command, process.env), options.allowHttp)
    yield* warnAbout(options, line, process.env)
    return yield* run(line, { ...options, ...connection }, isDemo ? () => {} : afterServing)
  }).pipe(
    Effect.scoped,
    Effect.catchAll((message) => badSettings(message, line))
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
