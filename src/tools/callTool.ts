import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { fitResult } from "../domain/fit.ts"
import type { Row } from "../domain/json.ts"
import { unknownName } from "../domain/names.ts"
import { InvalidConfiguration, InvalidParams, type ToolError } from "../errors/ToolError.ts"
import { toFailure } from "../errors/toFailure.ts"
import { Catalog } from "../layers/Catalog.ts"
import { type Settings, XosConfig } from "../layers/Config.ts"
import { asCall, type Caller, withTime } from "../layers/CurrentCall.ts"
import { traced } from "../layers/traced.ts"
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
  // An API problem arrives whole, whatever its size.
  if (text.length <= budget || (isError && "problem" in body)) return { kind: "result", isError, body, text }
  const fitted = fitResult(body, budget, narrowing)
  return { kind: "result", isError, body: fitted, text: JSON.stringify(fitted) }
}

const onDefect = (defect: unknown): Effect.Effect<CallOutcome> =>
  Effect.logError("A call failed on a bug:", String(defect)).pipe(
    Effect.zipRight(Effect.logDebug(Cause.pretty(Cause.die(defect)))),
    Effect.as({
      kind: "rpc",
      code: -32603,
      message:
        "xos-mcp failed on a bug of its own; its log has the cause. If this was a write, read the data before repeating it."
    })
  )

/** Runs a tool, and once more if it refused a name that a newer contract knows. */
const runTool = <R>(tool: Tool<R>, given: unknown, config: Settings): Effect.Effect<Row, ToolError, R | CallNeeds> =>
  withTime((startedAt) => {
    const run = (): Effect.Effect<Row, ToolError, R | CallNeeds> =>
      config.deny.length > 0 ? Effect.zipRight(checkDenyList, tool.call(given)) : tool.call(given)
    return Effect.catchAll(run(), (error) =>
      isAboutAName(error)
        ? Effect.flatMap(Catalog, ({ refresh }) => refresh(startedAt)).pipe(
            Effect.flatMap((isNewer) => (isNewer ? run() : Effect.fail(error)))
          )
        : Effect.fail(error)
    )
  })

/** One tool call from start to end. It cannot fail: every error and defect becomes an outcome. */
export const callTool = <R>(
  tools: ReadonlyArray<Tool<R>>,
  name: unknown,
  given: unknown,
  caller?: Caller
): Effect.Effect<CallOutcome, never, R | CallNeeds> =>
  Effect.flatMap(XosConfig, (config) => {
    const budget = config.maxResultChars
    const succeeding = Effect.flatMap(findTool(tools, name, config), (tool) =>
      Effect.map(traced(runTool(tool, given, config), tool.name), (body) =>
        toResult(body, false, budget, tool.narrowing)
      )
    )
    return Effect.catchAllCause(asCall(succeeding, caller), (cause) => {
      const error = Cause.failureOption(cause)
      if (Option.isNone(error)) return onDefect(Cause.squash(cause))
      const failure = toFailure(error.value)
      return Effect.succeed(failure.kind === "rpc" ? failure : toResult(failure.body, true, budget))
    })
  })
