import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js"
import type { Transport, TransportSendOptions } from "@modelcontextprotocol/sdk/shared/transport.js"
import { ErrorCode, type JSONRPCMessage, type RequestId } from "@modelcontextprotocol/sdk/types.js"
import type { Row } from "../../domain/json.ts"
import { errorReply } from "../messages.ts"

/** An HTTP response that is open, waiting for the reply to its request. */
export interface Waiting {
  readonly onReply: (reply: Row) => void
  /** Rejects if the connection closes before the last byte has left. */
  readonly hasLeft: () => Promise<void>
}

/**
 * The SDK's transport for one session, with two things added. `send` resolves only once a reply has really left, and a
 * request that will get no reply can be ended, where the SDK would keep its stream and its id for ever.
 */
export class SessionTransport implements Transport {
  onclose?: NonNullable<Transport["onclose"]>
  onmessage?: NonNullable<Transport["onmessage"]>

  readonly waiting = new Map<unknown, Waiting>()
  private readonly inner: WebStandardStreamableHTTPServerTransport

  constructor(sessionId: string) {
    this.inner = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => sessionId })
    this.inner.onclose = () => this.onclose?.()
    this.inner.onmessage = (message, extra) => this.onmessage?.(message, extra)
  }

  start(): Promise<void> {
    return this.inner.start()
  }

  /** The bearer token is not among the headers: nothing past this point has a use for it. */
  receive(message: Row, headers: Row): Promise<Response> {
    const request = new Request("http://localhost/mcp", { method: "POST", headers: headers as Record<string, string> })
    return this.inner.handleRequest(request, { parsedBody: message })
  }

  async send(message: JSONRPCMessage, { relatedRequestId }: TransportSendOptions = {}): Promise<void> {
    if ("method" in message) return this.inner.send(message, relatedRequestId === undefined ? {} : { relatedRequestId })
    const waiting = this.waiting.get(message.id)
    if (!waiting) throw new Error("The client's stream is gone.")
    this.waiting.delete(message.id)
    waiting.onReply(message)
    await this.inner.send(message)
    await waiting.hasLeft()
  }

  /** Stops the work on a request, as its client's own cancellation would. */
  cancel(id: unknown): void {
    this.onmessage?.({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } })
  }

  /** Ends a request's stream: with an error, if there is something to say, and otherwise with no reply. */
  end(id: unknown, why?: string): void {
    if (!this.waiting.delete(id)) return
    if (why === undefined) this.inner.closeSSEStream(id as RequestId)
    // Only a reply makes the SDK forget a request, even one whose stream has closed.
    this.inner.send(errorReply(id, ErrorCode.ConnectionClosed, why ?? "") as JSONRPCMessage).catch(() => {})
  }

  close(): Promise<void> {
    return this.inner.close()
  }
}
