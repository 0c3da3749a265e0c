import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js"
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import type * as Scope from "effect/Scope"
import type { Row } from "../domain/json.ts"
import { lineSplitter } from "./lines.ts"
import { cancelledIdOf, fromLine, isRequest, LARGEST_MESSAGE_MB, oversizeReply, toLine } from "./messages.ts"

const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const

export interface Stdio {
  readonly transport: Transport
  /** Ends when the client is gone or the process is told to stop. */
  readonly closed: Effect.Effect<void>
  /** Ends when every request has been answered or cancelled, and the answers have left the process. */
  readonly drained: Effect.Effect<void>
}

/**
 * The one owner of stdin, stdout and the stop signals. Unlike the SDK's own transport it answers lines that it cannot
 * use, survives a closed pipe, and passes everything that it writes through `scrub`.
 */
export const openStdio = (scrub: (line: string) => string): Effect.Effect<Stdio, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { stdin, stdout } = process
    const closed = yield* Deferred.make<void>()
    const stop = (): void => Deferred.unsafeDone(closed, Exit.void)
    const unanswered = new Set<unknown>()
    let writable = true

    const write = (message: Row): void => {
      if (!("method" in message)) unanswered.delete(message.id)
      if (writable) stdout.write(`${scrub(toLine(message))}\n`)
    }
    const receive = (message: Row): void => {
      if (isRequest(message)) unanswered.add(message.id)
      else unanswered.delete(cancelledIdOf(message))
      transport.onmessage?.(message as JSONRPCMessage)
    }
    const lines = lineSplitter(LARGEST_MESSAGE_MB * 2 ** 20, {
      onLine: (line) => Either.match(fromLine(line), { onLeft: write, onRight: receive }),
      onOversize: (head, tail) => write(oversizeReply(head, tail))
    })
    const onEnd = (): void => {
      lines.end()
      stop()
    }

    const transport: Transport = {
      start: async () => void stdin.on("data", lines.push).on("end", onEnd).on("error", stop),
      send: async (message) => write(message),
      close: async () => {
        stdin.off("data", lines.push).pause()
        transport.onclose?.()
      }
    }
    // These listeners stay: a pipe can break while the process is on its way out.
    stdout.on("error", () => {
      writable = false
      stop()
    })
    process.stderr.on("error", () => {})
    yield* Effect.acquireRelease(
      Effect.sync(() => SIGNALS.map((signal) => process.on(signal, stop))),
      () => Effect.sync(() => SIGNALS.map((signal) => process.off(signal, stop)))
    )

    const drained: Effect.Effect<void> = Effect.suspend(() =>
      writable && (unanswered.size > 0 || stdout.writableLength > 0)
        ? Effect.zipRight(Effect.sleep("5 millis"), drained)
        : Effect.void
    )
    return { transport, closed: Deferred.await(closed), drained }
  })
