// One MCP session: the factory's server on a transport of its own, fed one HTTP request at a time.
import { randomUUID } from "node:crypto"
import { finished } from "node:stream/promises"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as NodeHttpServerRequest from "@effect/platform-node/NodeHttpServerRequest"
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Ref from "effect/Ref"
import * as Scope from "effect/Scope"
import { asRow, asText, pick, type Row } from "../../domain/json.ts"
import { Refused } from "../../errors/Refused.ts"
import { AuditLog } from "../../layers/AuditLog.ts"
import { steadyMillis } from "../../layers/CurrentCall.ts"
import type { Person } from "../../layers/People.ts"
import type { Services } from "../../layers/services.ts"
import { pageToolsOf, type Tool } from "../../tools/defineTool.ts"
import { cancelledIdOf, isRequest } from "../messages.ts"
import { serveOn } from "../server.ts"
import { SessionTransport, type Waiting } from "./SessionTransport.ts"

/** Gives the response to the current HTTP request. */
export type Handler = Effect.Effect<
  HttpServerResponse.HttpServerResponse,
  Refused,
  HttpServerRequest | Scope.Scope | AuditLog
>

export interface Session {
  readonly id: string
  /** Hands a message to the server. A request is cancelled if its response closes before the reply. */
  readonly answer: (message: Row) => Handler
  /** How long it has had no request; 0 while one is open. */
  readonly idleMillis: Effect.Effect<number>
  readonly close: Effect.Effect<void>
}

const PROTOCOL_HEADERS = ["accept", "content-type", "mcp-session-id", "mcp-protocol-version"]

/** A cancelled call's stream stays open this long, since it carries the withdrawal of any question that the call asked. */
const TIME_TO_WITHDRAW = "200 millis"

const SESSION_ENDED =
  "The session ended during this call: the server is stopping, or your access has changed. Connect again. If this was a write, look in xos_history before repeating it."

/** What the log may say of how a call ended. */
interface Ending {
  readonly outcome: string
  readonly change_id?: string | undefined
}

const endingOf = ({ error, result }: Row): Ending => {
  if (error) return { outcome: asRow(error).code === ErrorCode.InvalidParams ? "invalid_params" : "internal_error" }
  const body = asRow(asRow(result).structuredContent)
  return {
    outcome: asRow(result).isError ? asText(body.error) : "ok",
    change_id: /^(chg|plan)_[\w-]+$/.exec(asText(body.change_id ?? body.plan_id))?.[0]
  }
}

/** Opens a session that lasts until it is closed, or its person's scope is. */
export const openSession = Effect.fnUntraced(function* (
  person: Person,
  tools: ReadonlyArray<Tool<Services>>
): Effect.fn.Return<Session> {
  const id = randomUUID()
  const transport = new SessionTransport(id)
  const scope = yield* Scope.fork(person.scope, ExecutionStrategy.sequential)
  const lastUsed = yield* Ref.make(yield* steadyMillis)
  const touch = Effect.flatMap(steadyMillis, (now) => Ref.set(lastUsed, now))

  yield* Effect.provide(Scope.extend(serveOn(transport, tools), scope), person.services)
  yield* Scope.addFinalizer(
    scope,
    Effect.sync(() => {
      for (const request of transport.waiting.keys()) transport.end(request, SESSION_ENDED)
    })
  )

  /** Keeps track of a request until its HTTP response closes. */
  const awaitReply = Effect.fnUntraced(function* ({ id: request, method, params }: Row, http: HttpServerRequest) {
    if (transport.waiting.has(request))
      return yield* new Refused({ reason: "bad_request", detail: "A request with this id is still running." })
    const [log, startedAt] = [yield* AuditLog, yield* steadyMillis]
    let ending: Ending = { outcome: "cancelled" }
    const waiting: Waiting = {
      onReply: (reply) => {
        ending = endingOf(reply)
      },
      hasLeft: () => finished(NodeHttpServerRequest.toServerResponse(http))
    }
    transport.waiting.set(request, waiting)
    yield* Effect.addFinalizer(
      Effect.fnUntraced(function* () {
        if (transport.waiting.get(request) === waiting) {
          transport.cancel(request)
          transport.end(request)
        }
        yield* touch
        if (method !== "tools/call") return
        yield* log.record({
          event: "call",
          person: person.name,
          // Any other name is the client's own text.
          tool: [...tools, ...pageToolsOf(tools)].find(({ name }) => name === asRow(params).name)?.name ?? "unknown",
          ...ending,
          ms: (yield* steadyMillis) - startedAt
        })
      })
    )
  }, Effect.uninterruptible)

  const endCancelled = (request: unknown): Effect.Effect<unknown> => {
    const waiting = transport.waiting.get(request)
    const end = Effect.sync(() => transport.waiting.get(request) === waiting && transport.end(request))
    return waiting ? Effect.forkIn(Effect.delay(end, TIME_TO_WITHDRAW), scope) : Effect.void
  }

  return {
    id,
    answer: Effect.fnUntraced(function* (message) {
      const http = yield* HttpServerRequest
      yield* isRequest(message) ? awaitReply(message, http) : touch
      const response = yield* Effect.promise(() => transport.receive(message, pick(http.headers, PROTOCOL_HEADERS)))
      if (response.ok) yield* endCancelled(cancelledIdOf(message))
      // The transport refused its headers, so it never became a call.
      else if (isRequest(message))
        transport.waiting.get(message.id)?.onReply({ error: { code: ErrorCode.InvalidParams } })
      return HttpServerResponse.fromWeb(response)
    }),
    idleMillis: Effect.zipWith(Ref.get(lastUsed), steadyMillis, (then, now) =>
      transport.waiting.size > 0 ? 0 : now - then
    ),
    close: Scope.close(scope, Exit.void)
  }
})
