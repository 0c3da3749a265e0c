import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import * as FiberRefs from "effect/FiberRefs"
import * as HashSet from "effect/HashSet"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import * as Option from "effect/Option"
import type * as Redacted from "effect/Redacted"
import { withoutKey } from "../domain/settings/connection.ts"
import type { Options } from "../domain/settings/options.ts"
import { printable } from "../domain/text.ts"
import { Credential } from "./Credential.ts"

const LEVELS: Record<Options["logLevel"], LogLevel.LogLevel> = {
  trace: LogLevel.Trace,
  debug: LogLevel.Debug,
  info: LogLevel.Info,
  warning: LogLevel.Warning,
  error: LogLevel.Error,
  none: LogLevel.None
}

/** One line an event, on stderr. Effect's default logger writes to stdout, which belongs to the protocol. */
export const stderrLogger = ({
  apiKey,
  logLevel
}: Pick<Options, "logLevel"> & { readonly apiKey?: Redacted.Redacted<string> }): Layer.Layer<never> => {
  const logger = Logger.make(({ cause, context, date, logLevel: { label }, message }) => {
    // With several callers, the key to keep out is that of the one whose call is logging.
    const caller = Context.getOption(FiberRefs.getOrDefault(context, FiberRef.currentContext), Credential)
    const key = Option.getOrUndefined(caller)?.apiKey ?? apiKey
    const said = [message, ...Cause.defects(cause)].flat().join(" ")
    const text = printable(key ? withoutKey(key, said) : said)
    process.stderr.write(`${date.toISOString()} xos-mcp ${label} ${text}\n`)
  })
  return Layer.scopedDiscard(
    Effect.zipRight(
      Effect.locallyScopedWith(FiberRef.currentLoggers, (loggers) =>
        HashSet.add(HashSet.remove(loggers, Logger.defaultLogger), logger)
      ),
      Effect.locallyScoped(FiberRef.currentMinimumLogLevel, LEVELS[logLevel])
    )
  )
}
