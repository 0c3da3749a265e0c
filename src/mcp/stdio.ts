import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js"
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Scope from "effect/Scope"
import type { Row } from "../domain/json.ts"
import type { CallNeeds } from "../tools/callTool.ts"
import type { Tool } from "../tools/defineTool.ts"
import { lineSplitter } from "./lines.ts"
import { cancelledIdOf, fromLine, isRequest, LARGEST_MESSAGE_MB, oversizeReply } from "./messages.ts"
import { serveOn } from "./server.ts"

const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const
// With the server's own half second, this keeps the promise that the process is gone within three.
const TIME_TO_ANSWER = "2 seconds"

interface Stdio {
  readonly transport: Transport
  /** Opens when the client is gone or the process is told to stop. */
  readonly closed: Effect.Latch
  /** Open while every request has been answered or cancelled, and the answers have left the process. */
  readonly idle: Effect.Latch
}

/**
 * The one owner of stdin, stdout and the stop signals. Unlike the SDK's own transport it answers lines that it cannot
 * use, and survives a closed pipe.
 */
const openStdio: Effect.Effect<Stdio, never, Scope.Scope> = Effect.gen(function* () {
  const { stdin, stdout } = process
  const [closed, idle] = [yield* Effect.makeLatch(false), yield* Effect.makeLatch(true)]
  const stop = (): void => closed.unsafeOpen()
  const unanswered = new Set<unknown>()
  const awaitAnswer = (id: unknown): void => {
    unanswered.add(id)
    idle.unsafeClose()
  }
  const forget = (id: unknown): void => {
    unanswered.delete(id)
    if (unanswered.size === 0) idle.unsafeOpen()
  }

  const write = (message: Row): Promise<void> =>
    new Promise((resolve, reject) => {
      stdout.write(`${JSON.stringify(message)}\n`, (error) => {
        if (error) reject(error)
        else resolve()
        // A turn later, so that the server hears that the reply has left before it is closed.
        if (!("method" in message)) setImmediate(forget, message.id)
      })
    })
  const refuse = (reply: Row): void => {
    awaitAnswer(reply.id)
    write(reply).catch(stop)
  }
  const receive = (message: Row): void => {
    if (isRequest(message)) awaitAnswer(message.id)
    else forget(cancelledIdOf(message))
    transport.onmessage?.(message as JSONRPCMessage)
  }
  const lines = lineSplitter(LARGEST_MESSAGE_MB * 2 ** 20, {
    onLine: (line) => Either.match(fromLine(line), { onLeft: refuse, onRight: receive }),
    onOversize: (head, tail) => refuse(oversizeReply(head, tail))
  })
  const onEnd = (): void => {
    lines.end()
    stop()
  }

  const transport: Transport = {
    start: async () => void stdin.on("data", lines.push).on("end", onEnd).on("error", stop),
    send: write,
    close: async () => {
      stdin.off("data", lines.push).pause()
      transport.onclose?.()
    }
  }
  // These listeners stay: a pipe can break while the process is on its way out.
  stdout.on("error", () => {
    idle.unsafeOpen()
    stop()
  })
  process.stderr.on("error", () => {})
  yield* Effect.acquireRelease(
    Effect.sync(() => SIGNALS.map((signal) => process.on(signal, stop))),
    () => Effect.sync(() => SIGNALS.map((signal) => process.off(signal, stop)))
  )
  return { transport, closed, idle }
})

/** Serves the tools on stdin and stdout until the client goes or a signal comes. Quick calls still get their replies. */
export const serve = <R>(tools: ReadonlyArray<Tool<R>>): Effect.Effect<void, never, R | CallNeeds> =>
  Effect.scoped(
    Effect.gen(function* () {
      const { closed, idle, transport } = yield* openStdio
      yield* serveOn(transport, tools)
      yield* closed.await
      yield* Effect.timeoutOption(idle.await, TIME_TO_ANSWER)
    })
  )
