import { Server } from "@modelcontextprotocol/sdk/server/index.js"
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js"
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js"
import type {
  CallToolResult,
  Notification,
  Request,
  Result,
  ServerCapabilities
} from "@modelcontextprotocol/sdk/types.js"
import { ErrorCode, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js"
import type { jsonSchemaValidator } from "@modelcontextprotocol/sdk/validation"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Ref from "effect/Ref"
import * as Scope from "effect/Scope"
import { makePlaces } from "../domain/places.ts"
import { withoutKey } from "../domain/settings/connection.ts"
import { VERSION } from "../domain/version.ts"
import { Credential } from "../layers/Credential.ts"
import { type Receipt, steadyMillis } from "../layers/CurrentCall.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { type CallNeeds, type CallOutcome, callTool } from "../tools/callTool.ts"
import { isListed, listingOf, pageToolsOf, type Tool } from "../tools/defineTool.ts"
import { instructionsFor } from "../tools/instructions.ts"
import { clientOf } from "./client.ts"
import { makeDeliveries } from "./deliveries.ts"
import { MendedTransport } from "./MendedTransport.ts"
import { listingsWithPage, PAGE, readPage, showsPages } from "./page/apps.ts"

/** On closing, a write that has left gets this long to finish and be journalled. */
const TIME_TO_JOURNAL = "500 millis"
/** A call keeps its place until its reply has left, so a client that does not read cannot fill the memory. */
const MOST_CALLS_AT_ONCE = 128

type Extra = RequestHandlerExtra<Request, Notification>

// Not an `McpError`, whose message repeats the code that the client then puts in front once more.
const rpcError = (code: number, message: string): Error => Object.assign(new Error(message), { code })

const toProtocol = (outcome: CallOutcome): CallToolResult => {
  if (outcome.kind === "rpc") throw rpcError(outcome.code, outcome.message)
  return {
    content: [{ type: "text", text: outcome.text }],
    structuredContent: outcome.body,
    ...(outcome.isError && { isError: true }),
    ...(outcome.meta && { _meta: outcome.meta })
  }
}

const STOPPED: CallOutcome = {
  kind: "rpc",
  code: ErrorCode.InternalError,
  message: "The call was stopped. If this was a write, read the data before repeating it."
}

/** The SDK would set up Ajv, for its `elicitInput` alone. This server asks, and reads the answer, by itself. */
const NO_VALIDATOR: jsonSchemaValidator = {
  getValidator: () => () => ({ valid: false, data: undefined, errorMessage: "This server has no validator." })
}

const RESOURCE_NOT_FOUND = -32002

/** The page is the only resource. */
const aboutResources = async ({ method, params }: Request, hasPage: boolean): Promise<Result> => {
  if (method === "resources/list") return { resources: hasPage ? [PAGE] : [] }
  if (method === "resources/templates/list") return { resourceTemplates: [] }
  if (method !== "resources/read") throw rpcError(ErrorCode.MethodNotFound, "Method not found")
  if (!hasPage || params?.uri !== PAGE.uri) throw rpcError(RESOURCE_NOT_FOUND, "Resource not found")
  return readPage()
}

/** The one factory: serves the tools, as one caller, on any transport, until the scope closes. */
export const serveOn = Effect.fnUntraced(function* <R>(
  transport: Transport,
  tools: ReadonlyArray<Tool<R>>
): Effect.fn.Return<void, never, R | CallNeeds | Scope.Scope> {
  const [{ permissions }, { apiKey }] = [yield* WritePolicy, yield* Credential]
  const twin = tools.find(({ name }, at) => tools.findIndex((other) => other.name === name) < at)
  if (twin)
    return yield* Effect.dieMessage(`Two tools are named ${twin.name}. To replace one, leave it out of the list.`)
  const listed = tools.filter((tool) => isListed(tool, permissions))
  const hasPage = (): boolean => showsPages(server.getClientCapabilities()) && pageToolsOf(listed).length > 0
  const capabilities: ServerCapabilities = {
    tools: {},
    // Read once the client has said what it can do. Told of resources, other hosts would give the model tools for them.
    get resources() {
      return hasPage() ? {} : undefined
    }
  }
  const server: Server = new Server(
    { name: "xos-mcp", version: VERSION },
    {
      capabilities,
      instructions: instructionsFor(permissions),
      jsonSchemaValidator: NO_VALIDATOR
    }
  )
  const running = yield* Scope.make()
  const run = yield* Scope.extend(FiberSet.makeRuntime<R | CallNeeds>(), running)
  const deliveries = yield* Scope.extend(makeDeliveries, running)
  const withPlace = yield* makePlaces(MOST_CALLS_AT_ONCE)

  const answer = Effect.fnUntraced(function* (
    params: Request["params"],
    extra: Extra,
    askedAt: number,
    reply: (outcome: CallOutcome) => void
  ) {
    yield* deliveries.settled
    const receipts = yield* Ref.make<ReadonlyArray<Receipt>>([])
    const outcome = yield* callTool(tools, params?.name, params?.arguments, {
      ...clientOf(server, extra, (text) => withoutKey(apiKey, text), hasPage()),
      askedAt,
      onDelivery: (receipt) => Ref.update(receipts, (earlier) => [...earlier, receipt])
    })
    const owed = outcome.kind === "result" && !outcome.isError ? yield* Ref.get(receipts) : []
    yield* deliveries.deliver(extra.requestId, owed, () => reply(outcome))
  }, withPlace)

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: hasPage() ? listingsWithPage(listed) : listed.map(listingOf)
  }))
  // A registered handler never sees a malformed tools/call: the SDK answers for it, with a dump of its own validator.
  server.fallbackRequestHandler = async (request, extra) => {
    if (request.method !== "tools/call") return aboutResources(request, hasPage())
    extra.signal.throwIfAborted()
    const outcome = await new Promise<CallOutcome>((resolve) => {
      const call = run(Effect.flatMap(steadyMillis, (now) => answer(request.params, extra, now, resolve)))
      // However the fiber ends, the request is answered. A reply that was given before then stands.
      call.addObserver(() => resolve(STOPPED))
      extra.signal.onabort = () => {
        run(Fiber.interrupt(call))
        resolve(STOPPED)
      }
    })
    return toProtocol(outcome)
  }

  const mended = new MendedTransport(transport, {
    onReply: deliveries.onReply,
    onCancel: (id) => void run(deliveries.cancelled(id))
  })
  // Closing cancels the calls.
  const close = Effect.promise(() => server.close()).pipe(
    Effect.zipRight(Effect.forkDaemon(Effect.zipRight(deliveries.settled, Scope.close(running, Exit.void)))),
    Effect.flatMap((closing) => Effect.timeoutOption(Effect.interruptible(Fiber.await(closing)), TIME_TO_JOURNAL))
  )
  yield* Effect.acquireRelease(
    Effect.promise(() => server.connect(mended)),
    () => close
  )
})
