import { createServer } from "node:http"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as HttpMiddleware from "@effect/platform/HttpMiddleware"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Ref from "effect/Ref"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import { type Address, originOf } from "../../domain/access/address.ts"
import type { Access } from "../../domain/access/members.ts"
import { asRow } from "../../domain/json.ts"
import { InvalidConfiguration } from "../../errors/ToolError.ts"
import type { AuditLog } from "../../layers/AuditLog.ts"
import { People, type SharedServices } from "../../layers/People.ts"
import type { Services } from "../../layers/services.ts"
import type { Tool } from "../../tools/defineTool.ts"
import { appFor } from "./app.ts"
import { makeDownloads } from "./downloads.ts"
import { makeSessionsByPerson } from "./sessionsByPerson.ts"
import { makeUnderway } from "./underway.ts"

// An idle connection outlasts the minute for which proxies keep theirs, so that they never reuse one that has closed.
const TIMEOUTS = {
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  connectionsCheckingInterval: 5000,
  keepAliveTimeout: 125_000
}
const BETWEEN_SWEEPS = "5 seconds"
// Together these keep the promise that the process is gone within five seconds.
const TIME_TO_ANSWER = "1500 millis"
const TIME_TO_JOURNAL = "2800 millis"
const TIME_TO_FLUSH = "200 millis"

const NO_ACCESS: Access = { provider: undefined, members: [] }

const cannotListen = ({ host, port }: Address, cause: unknown): InvalidConfiguration => {
  const { code } = asRow(cause)
  const fix =
    code === "EADDRINUSE" ? "Another program has that port; choose one with --port." : "Check --host and --port."
  return new InvalidConfiguration({ detail: `Cannot listen on ${originOf(host, port)} (${code}). ${fix}`, cause })
}

/** A timeout has to interrupt, and a finalizer must not be interrupted. So the wait runs in a fiber of its own. */
const waitAtMost = (time: Duration.DurationInput, waiting: Effect.Effect<void>): Effect.Effect<void> =>
  Effect.asVoid(Effect.flatMap(Effect.fork(Effect.interruptible(Effect.timeoutOption(waiting, time))), Fiber.await))

/** Serves the tools to `People` over Streamable HTTP until the scope closes. Gives the URL of `/mcp` where it listens. */
export const serveHttp = Effect.fnUntraced(function* (
  address: Address,
  tools: ReadonlyArray<Tool<Services>>
): Effect.fn.Return<string, InvalidConfiguration, People | AuditLog | SharedServices | FileSystem | Scope.Scope> {
  const node = createServer(TIMEOUTS)
  const server = yield* Effect.mapError(
    NodeHttpServer.make(() => node, { host: address.host, port: address.port, backlog: 2048 }),
    ({ cause }) => cannotListen(address, cause)
  )
  const origin = originOf(address.host, server.address._tag === "TcpAddress" ? server.address.port : address.port)
  const url = new URL("/mcp", address.publicOrigin ?? origin)

  const [requests, work, stopping] = [yield* makeUnderway, yield* makeUnderway, yield* Ref.make(false)]
  const tracked = tools.map((tool) => ({ ...tool, call: (given: unknown) => work.track(tool.call(given)) }))

  const downloads = yield* makeDownloads(url.origin)
  const { closeIdleSessions, sessionsOf } = yield* makeSessionsByPerson(tracked, downloads)

  yield* server
    .serve(appFor({ url, sessionsOf, downloads, isStopping: Ref.get(stopping) }), (handled) => requests.track(handled))
    .pipe(HttpMiddleware.withTracerDisabledWhenEffect(() => true))
  // There are no WebSockets here. With no listener, Node serves a request that offers an upgrade like any other.
  node.removeAllListeners("upgrade")

  yield* Effect.zipRight(closeIdleSessions, downloads.removeEnded).pipe(
    Effect.schedule(Schedule.spaced(BETWEEN_SWEEPS)),
    Effect.interruptible,
    Effect.forkScoped
  )

  // Quick calls get their replies. The rest are cancelled, which sends nothing more and sees through what has left.
  const people = yield* People
  yield* Effect.addFinalizer(() =>
    Effect.gen(function* () {
      yield* Ref.set(stopping, true)
      yield* waitAtMost(TIME_TO_ANSWER, requests.ended)
      // A daemon, so that a write which outlasts the wait is left to go on.
      const dismissing = yield* Effect.forkDaemon(Effect.interruptible(people.replace(NO_ACCESS)))
      yield* waitAtMost(TIME_TO_JOURNAL, Effect.zipRight(Fiber.await(dismissing), work.ended))
      yield* waitAtMost(TIME_TO_FLUSH, requests.ended)
      yield* Effect.sync(() => node.close().closeAllConnections())
    })
  )
  return `${origin}/mcp`
})
