import { Server } from "@modelcontextprotocol/sdk/server/index.js"
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js"
import { type CallToolResult, ErrorCode, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberId from "effect/FiberId"
import * as Runtime from "effect/Runtime"
import type * as Scope from "effect/Scope"
import { withoutKey } from "../domain/settings.ts"
import { VERSION } from "../domain/version.ts"
import { XosConfig } from "../layers/Config.ts"
import { type CallNeeds, type CallOutcome, callTool } from "../tools/callTool.ts"
import { isListed, type Tool } from "../tools/defineTool.ts"
import { instructionsFor } from "../tools/instructions.ts"
import { callerOf } from "./caller.ts"
import { openStdio } from "./stdio.ts"

// Together these keep the promise that the process is gone within three seconds.
const TIME_TO_ANSWER = "2 seconds"
const TIME_TO_JOURNAL = "500 millis"

// Not an `McpError`, whose message repeats the code that the client then puts in front once more.
const rpcError = (code: number, message: string): Error => Object.assign(new Error(message), { code })

const toProtocol = (outcome: CallOutcome): CallToolResult => {
  if (outcome.kind === "rpc") throw rpcError(outcome.code, outcome.message)
  return {
    content: [{ type: "text", text: outcome.text }],
    structuredContent: outcome.body,
    ...(outcome.isError && { isError: true })
  }
}

/** Serves the tools on a transport until the scope closes. */
export const serveOn = Effect.fnUntraced(function* <R>(
  transport: Transport,
  tools: ReadonlyArray<Tool<R>>
): Effect.fn.Return<void, never, R | CallNeeds | Scope.Scope> {
  const config = yield* XosConfig
  const runFork = Runtime.runFork(yield* Effect.runtime<R | CallNeeds>())
  const calls = new Set<Fiber.RuntimeFiber<CallOutcome>>()
  const server = new Server(
    { name: "xos-mcp", version: VERSION },
    { capabilities: { tools: {} }, instructions: instructionsFor(config) }
  )

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools
      .filter((tool) => isListed(tool, config))
      .map(({ annotations, description, inputSchema, name }) => ({ name, description, inputSchema, annotations }))
  }))
  // A registered handler never sees a malformed tools/call: the SDK answers for it, with a dump of its own validator.
  server.fallbackRequestHandler = async ({ method, params }, extra) => {
    if (method !== "tools/call") throw rpcError(ErrorCode.MethodNotFound, "Method not found")
    extra.signal.throwIfAborted()
    const call = runFork(callTool(tools, params?.name, params?.arguments, callerOf(server, extra)))
    calls.add(call)
    extra.signal.onabort = () => call.unsafeInterruptAsFork(FiberId.none)
    const exit = await new Promise<Exit.Exit<CallOutcome>>((resolve) => call.addObserver(resolve))
    calls.delete(call)
    if (Exit.isFailure(exit)) throw rpcError(ErrorCode.InternalError, "The call was stopped.")
    return toProtocol(exit.value)
  }

  // Closing cancels the calls. A write that has left still gets a moment to finish and be journalled.
  yield* Effect.acquireRelease(
    Effect.promise(() => server.connect(transport)),
    () =>
      Effect.promise(() => server.close()).pipe(
        Effect.zipRight(
          Effect.suspend(() => Fiber.awaitAll([...calls])).pipe(
            Effect.timeout(TIME_TO_JOURNAL),
            Effect.interruptible,
            Effect.ignore
          )
        )
      )
  )
})

/** Serves the tools on stdin and stdout until the client goes or a signal comes. Quick calls still get their replies. */
export const serve = <R>(tools: ReadonlyArray<Tool<R>>): Effect.Effect<void, never, R | CallNeeds> =>
  Effect.scoped(
    Effect.gen(function* () {
      const { apiKey } = yield* XosConfig
      const { closed, drained, transport } = yield* openStdio((line) => withoutKey(apiKey, line))
      yield* serveOn(transport, tools)
      yield* closed
      yield* Effect.ignore(Effect.timeout(drained, TIME_TO_ANSWER))
    })
  )
