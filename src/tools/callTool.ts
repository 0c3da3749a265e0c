import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { fitResult } from "../domain/fit.ts"
import type { Row } from "../domain/json.ts"
import { unknownName } from "../domain/names.ts"
import { InvalidConfiguration, InvalidParams, type ToolError } from "../errors/ToolError.ts"
import { toFailure } from "../errors/toFailure.ts"
import { Catalog } from "../layers/Catalog.ts"
import { type Settings, XosConfig } from "../layers/Config.ts"
import { asCall, type Caller } from "../layers/CurrentCall.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { isListed, type Tool } from "./defineTool.ts"

/** How a call ends, as plain data. `text` is `body` as compact JSON. */
export type CallOutcome =
  | { readonly kind: "result"; readonly isError: boolean; readonly body: Row; readonly text: string }
  | { readonly kind: "rpc"; readonly code: number; readonly message: string }

export type CallNeeds = XosConfig | Catalog | WritePolicy

const findTool = <R>(
  tools: ReadonlyArray<Tool<R>>,
  name: unknown,
  config: Settings
): Effect.Effect<Tool<R>, InvalidParams> => {
  const tool = tools.find((candidate) => candidate.name === name)
  if (tool && isListed(tool, config)) return Effect.succeed(tool)
  if (tool)
    return new InvalidParams({
      message: `${tool.name} is switched off. The operator turns it on by starting the server with ${tool.needs}.`
    })
  const names = tools.filter((candidate) => isListed(candidate, config)).map((candidate) => candidate.name)
  return new InvalidParams({
    message:
      typeof name === "string"
        ? unknownName("tool", name, names)
        : `tools/call needs a \`name\`: one of ${names.join(", ")}.`
  })
}

/** A `--deny` entry that names nothing protects nothing, so no call goes ahead while there is one. */
const checkDenyList: Effect.Effect<void, ToolError, CallNeeds> = Effect.gen(function* () {
  const { denyFault } = (yield* WritePolicy).scope(yield* (yield* Catalog).contract)
  if (denyFault !== undefined) return yield* new InvalidConfiguration({ detail: denyFault })
})

// Names are checked before anything is written, so a call that failed on one is safe to run again.
const isAboutAName = (error: ToolError): boolean =>
  error._tag === "InvalidConfiguration" || (error._tag === "InvalidParams" && error.unknownName === true)

const toResult = (body: Row, isError: boolean, budget: number, narrowing = "Ask for less at once."): CallOutcome => {
  const text = JSON.stringify(body)
  if (text.length <= budget) return { kind: "result", isError, body, text }
  // An API problem arrives whole, whatever its size.
  const fitted = "problem" in body && isError ? body : fitResult(body, budget, narrowing)
  return { kind: "result", isError, body: fitted, text: JSON.stringify(fitted) }
}

/** One tool call from start to end. It cannot fail: every error and defect becomes an outcome. */
export const callTool = <R>(
  tools: ReadonlyArray<Tool<R>>,
  name: unknown,
  given: unknown,
  caller?: Caller
): Effect.Effect<CallOutcome, never, R | CallNeeds> =>
  Effect.flatMap(XosConfig, (config) =>
    Effect.gen(function* () {
      const startedAt = yield* Clock.currentTimeMillis
      const tool = yield* findTool(tools, name, config)
      const run = config.deny.length > 0 ? Effect.zipRight(checkDenyList, tool.call(given)) : tool.call(given)
      const body = yield* Effect.catchIf(run, isAboutAName, (error) =>
        Effect.flatMap(Catalog, ({ refresh }) => refresh(startedAt)).pipe(
          Effect.flatMap((isNewer) => (isNewer ? run : Effect.fail(error)))
        )
      ).pipe(Effect.withSpan(tool.name, { captureStackTrace: false }))
      return toResult(body, false, config.maxResultChars, tool.narrowing)
    }).pipe(
      Effect.catchAll((error) => {
        const failure = toFailure(error)
        return Effect.succeed(failure.kind === "rpc" ? failure : toResult(failure.body, true, config.maxResultChars))
      }),
      Effect.catchAllDefect((defect) =>
        Effect.as(Effect.logError("A call failed on a bug:", String(defect)), {
          kind: "rpc",
          code: -32603,
          message:
            "xos-mcp failed on a bug of its own; its log has the cause. If this was a write, read the data before repeating it."
        } satisfies CallOutcome).pipe(Effect.zipLeft(Effect.logDebug(Cause.pretty(Cause.die(defect)))))
      ),
      (call) => asCall(call, caller)
    )
  )
