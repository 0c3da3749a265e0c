import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { fitResult } from "../domain/fit.ts"
import { asArray, asRow, isRow, mapValues, parseJson, type Row } from "../domain/json.ts"
import { unknownName } from "../domain/names.ts"
import { FOR_THE_PAGE } from "../domain/page/protocol.ts"
import { withoutKey } from "../domain/settings/connection.ts"
import type { Permissions } from "../domain/settings/options.ts"
import { inSpan } from "../domain/spans.ts"
import { InvalidConfiguration, InvalidParams, OutOfTime, type ToolError } from "../errors/ToolError.ts"
import { toFailure } from "../errors/toFailure.ts"
import { Catalog } from "../layers/Catalog.ts"
import { XosConfig } from "../layers/Config.ts"
import { Credential } from "../layers/Credential.ts"
import { asCall, CALL_MILLIS, type Client, CurrentCall } from "../layers/CurrentCall.ts"
import { Timeouts } from "../layers/Timeouts.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { isListed, pageToolsOf, type Tool } from "./defineTool.ts"

interface Result {
  readonly kind: "result"
  readonly isError: boolean
  readonly body: Row
  /** `body` as compact JSON. */
  readonly text: string
  /** What is for the review page alone. The model never gets it, so it is never cut. */
  readonly meta?: Row
}

/** How a call ends, as plain data. */
export type CallOutcome = Result | { readonly kind: "rpc"; readonly code: number; readonly message: string }

export interface Host extends Client {
  /** It shows the review page. */
  readonly hasPage?: boolean
}

export type CallNeeds = XosConfig | Catalog | Credential | WritePolicy | Timeouts

/** A tool that minds the deadline has this long after it to say how far it got. */
const GRACE_MILLIS = 1500

const pageNote = ({ confirm }: Permissions): string =>
  `The person sees this whole plan on a page, and may apply or discard it there, so do not plan it again.${confirm ? " Ask them to click Apply." : ""}`

/** The one place where a page's secret is unwrapped: on its way out, past every span. */
const withSecretsShown = (forThePage: Row): Row =>
  mapValues(forThePage, (value) => (Redacted.isRedacted(value) ? Redacted.value(value) : value))

const findTool = <R>(
  tools: ReadonlyArray<Tool<R>>,
  name: unknown,
  permissions: Permissions,
  hasPage: boolean
): Effect.Effect<Tool<R>, InvalidParams> => {
  const tool = [...tools, ...(hasPage ? pageToolsOf(tools) : [])].find((candidate) => candidate.name === name)
  if (tool && isListed(tool, permissions)) return Effect.succeed(tool)
  if (tool)
    return new InvalidParams({
      message: `${tool.name} is switched off. The operator turns it on by starting the server with ${tool.needs}, or on a shared server in your role.`
    })
  const names = tools.filter((candidate) => isListed(candidate, permissions)).map((candidate) => candidate.name)
  return new InvalidParams({
    message:
      typeof name === "string"
        ? unknownName("tool", name, names)
        : `tools/call needs a \`name\`: one of ${names.join(", ")}.`
  })
}

/** A `--deny` entry that names nothing protects nothing, so no call goes ahead while there is one. */
const checkDenyList: Effect.Effect<void, ToolError, Catalog | WritePolicy> = Effect.gen(function* () {
  const { permissions, scope } = yield* WritePolicy
  if (permissions.deny.length === 0) return
  const { denyFault } = scope(yield* (yield* Catalog).contract)
  if (denyFault !== undefined) return yield* new InvalidConfiguration({ detail: denyFault })
})

/** Stops work that outlasts the call. A wait on a person moves the deadline, so it is looked at again each time. */
const unlessOverdue = Effect.fnUntraced(function* <A, R>(work: Effect.Effect<A, ToolError, R>) {
  const [{ within }, call] = [yield* Timeouts, yield* CurrentCall]
  const extension = Effect.map(call.millisLeft, (left) => Math.min(left, CALL_MILLIS / 2) + GRACE_MILLIS)
  const onTimeout = (): OutOfTime => new OutOfTime({ during: "the tool's own work" })
  return yield* within(work, { duration: yield* extension, extension, onTimeout })
})

/** Runs a tool, and once more if it wrote nothing and refused a name that a newer contract may know. */
const runTool = Effect.fnUntraced(function* <R>(tool: Tool<R>, given: unknown) {
  const [catalog, startedAt] = [yield* Catalog, yield* Clock.currentTimeMillis]
  const isOverturned = ({ _tag }: ToolError): Effect.Effect<boolean> =>
    Effect.gen(function* () {
      const failedOnAName = _tag === "UnknownName" || _tag === "InvalidConfiguration"
      return failedOnAName && !(yield* (yield* CurrentCall).hasWritten) && (yield* catalog.refresh(startedAt))
    })
  const run = Effect.flatMap(checkDenyList, () => tool.call(given))
  const body = yield* Effect.catchAll(run, (error) =>
    Effect.flatMap(isOverturned(error), (again) => (again ? run : Effect.fail(error)))
  )
  const { notes, ...remarks } = yield* (yield* CurrentCall).remarks
  return { ...body, ...remarks, ...(notes && { notes: [...new Set([...asArray(body.notes), ...notes])] }) }
})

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

/** One tool call from start to end. It cannot fail: every error and defect becomes an outcome. */
export const callTool = Effect.fnUntraced(function* <R>(
  tools: ReadonlyArray<Tool<R>>,
  name: unknown,
  given: unknown,
  host?: Host
): Effect.fn.Return<CallOutcome, never, R | CallNeeds> {
  const [{ maxResultChars }, { apiKey }, { permissions }] = [yield* XosConfig, yield* Credential, yield* WritePolicy]
  const hasPage = host?.hasPage ?? false

  const toResult = (whole: Row, isError: boolean, narrowing = "Ask for less at once."): Result => {
    const json = JSON.stringify(whole)
    const text = withoutKey(apiKey, json)
    const body = text === json ? whole : asRow(parseJson(text))
    // An API problem arrives whole, whatever its size.
    if (text.length <= maxResultChars || (isError && "problem" in body)) return { kind: "result", isError, body, text }
    const fitted = fitResult(body, maxResultChars, narrowing)
    return { kind: "result", isError, body: fitted, text: JSON.stringify(fitted) }
  }
  const toSuccess = (tool: Tool<R>, { [FOR_THE_PAGE]: forThePage, ...body }: Row): Result => {
    const onThePage = hasPage && tool.opensPage && { notes: [...asArray(body.notes), pageNote(permissions)] }
    const result = toResult({ ...body, ...onThePage }, false, tool.narrowing)
    if (!isRow(forThePage)) return result
    return {
      ...result,
      meta: { [FOR_THE_PAGE]: parseJson(withoutKey(apiKey, JSON.stringify(withSecretsShown(forThePage)))) }
    }
  }
  const toOutcome = (error: ToolError): CallOutcome => {
    const failure = toFailure(error)
    return failure.kind === "rpc"
      ? { ...failure, message: withoutKey(apiKey, failure.message) }
      : toResult(failure.body, true)
  }

  return yield* findTool(tools, name, permissions, hasPage).pipe(
    Effect.flatMap((tool) =>
      asCall(unlessOverdue(runTool(tool, given)), host).pipe(
        inSpan(tool.name),
        Effect.map((body) => toSuccess(tool, body))
      )
    ),
    Effect.catchAll((error) => Effect.succeed(toOutcome(error))),
    Effect.catchAllDefect(onDefect)
  )
})
