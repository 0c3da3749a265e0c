import type { Transport, TransportSendOptions } from "@modelcontextprotocol/sdk/shared/transport.js"
import {
  ErrorCode,
  InitializeRequestSchema,
  type JSONRPCMessage,
  ListToolsRequestSchema,
  type RequestId
} from "@modelcontextprotocol/sdk/types.js"
import { asRow, type Row } from "../domain/json.ts"
import { printable } from "../domain/text.ts"
import { cancelledIdOf, errorReply, isRequest } from "./messages.ts"

// The SDK takes an id of 0 or "" for none, and ignores its cancellation. Inside the server they go by other names.
const ALIASES = new Map<unknown, RequestId>([
  [0, "\u0000zero"],
  ["", "\u0000empty"]
])
const ORIGINALS = new Map<unknown, unknown>([...ALIASES].map(([original, alias]) => [alias, original]))

const aliased = (id: unknown): unknown => ALIASES.get(id) ?? id
const original = (id: unknown): unknown => ORIGINALS.get(id) ?? id

// Clients built on the SDK have the same fault, so the server's own requests are numbered from 1.
const plus =
  (step: number) =>
  (id: unknown): unknown =>
    typeof id === "number" ? id + step : id

/** Renames the ids of the sender's own requests, and those of the requests that it answers. */
const renamed = (message: Row, own: (id: unknown) => unknown, answered: (id: unknown) => unknown): Row => {
  if ("id" in message) return { ...message, id: ("method" in message ? own : answered)(message.id) }
  const cancelled = cancelledIdOf(message)
  return cancelled === undefined
    ? message
    : { ...message, params: { ...asRow(message.params), requestId: own(cancelled) } }
}

const CHECKED = new Map([
  ["initialize", InitializeRequestSchema],
  ["tools/list", ListToolsRequestSchema]
] as ReadonlyArray<readonly [unknown, typeof InitializeRequestSchema | typeof ListToolsRequestSchema]>)

/** The SDK would answer these with -32603 and a dump of its validator. */
const faultIn = (request: Row): string | undefined => {
  const [issue] = CHECKED.get(request.method)?.safeParse(request).error?.issues ?? []
  return issue && printable(`Malformed ${request.method}, at ${issue.path.join(".")}. ${issue.message}.`)
}

/** Any transport, with the SDK's faults mended, and word of what became of each reply. */
export class MendedTransport implements Transport {
  onclose?: NonNullable<Transport["onclose"]>
  onerror?: NonNullable<Transport["onerror"]>
  onmessage?: NonNullable<Transport["onmessage"]>

  constructor(
    private readonly inner: Transport,
    private readonly events: {
      readonly onReply: (id: unknown, sending: Promise<void>) => void
      readonly onCancel: (id: unknown) => void
    }
  ) {}

  start(): Promise<void> {
    const { onclose, onerror } = this.inner
    this.inner.onclose = () => [onclose?.(), this.onclose?.()]
    this.inner.onerror = (error) => [onerror?.(error), this.onerror?.(error)]
    this.inner.onmessage = (received, extra) => {
      const message: Row = received
      const fault = isRequest(message) ? faultIn(message) : undefined
      if (fault)
        return void this.inner
          .send(errorReply(message.id, ErrorCode.InvalidParams, fault) as JSONRPCMessage)
          .catch(() => {})
      const mended = renamed(message, aliased, plus(-1))
      this.onmessage?.(mended as JSONRPCMessage, extra)
      if (cancelledIdOf(mended) !== undefined) this.events.onCancel(cancelledIdOf(mended))
    }
    return this.inner.start()
  }

  send(message: JSONRPCMessage, options: TransportSendOptions = {}): Promise<void> {
    const relatedRequestId = original(options.relatedRequestId) as RequestId | undefined
    const sending = this.inner.send(renamed(message, plus(1), original) as JSONRPCMessage, {
      ...options,
      relatedRequestId
    })
    if (!("method" in message)) this.events.onReply(message.id, sending)
    return sending
  }

  close(): Promise<void> {
    return this.inner.close()
  }
}
