import { once } from "node:events"
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import type { Answer } from "../api/answer.ts"
import { BASE_PATH, type Delivery, type Exchange } from "../api/exchange.ts"
import { internal } from "../api/problems.ts"
import type { Fault, FaultChooser, SandboxOptions, SandboxStats, SeenRequest, WorldRequest } from "../types.ts"
import { compressed } from "./compression.ts"

/** Well over Node's own limit, so that a long URL gets the API's answer and not a 431. */
const LONGEST_HEADERS = 1024 * 1024

const write = (response: ServerResponse, { body, headers, status }: Answer, stallBody: boolean): void => {
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value)
  if (status !== 204 && !response.hasHeader("Content-Length") && !response.hasHeader("Transfer-Encoding")) {
    response.setHeader("Content-Length", Buffer.byteLength(body))
  }
  response.writeHead(status)
  if (stallBody) response.write(Buffer.from(body).subarray(0, Buffer.byteLength(body) >> 1))
  else response.end(body)
}

interface Conversation {
  readonly exchange: Exchange
  readonly response: ServerResponse
}

/** The edge: sockets, timers and counting. What a request means is the world's business. */
export class SandboxServer {
  readonly requests: Array<SeenRequest> = []
  readonly stats: SandboxStats = { requests: 0, aborted: 0, connections: 0, peakInFlight: 0 }
  chooseFault: FaultChooser | undefined

  private readonly server: Server = createServer({ maxHeaderSize: LONGEST_HEADERS }, (request, response) =>
    this.receive(request, response)
  )
  private readonly timers = new Set<NodeJS.Timeout>()
  private readonly dropped = new WeakSet<ServerResponse>()
  private inFlight = 0

  constructor(
    private readonly open: (request: WorldRequest) => Exchange,
    private readonly options: SandboxOptions
  ) {}

  /** Resolves to the base URL. */
  async listen(): Promise<string> {
    // Closing idle connections would race with a client's reuse of them, and look like a fault nobody asked for.
    this.server.keepAliveTimeout = 0
    this.server.on("connection", () => this.stats.connections++)
    await once(this.server.listen(0, "127.0.0.1"), "listening")
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}${BASE_PATH}`
  }

  async close(): Promise<void> {
    for (const timer of this.timers) clearTimeout(timer)
    if (!this.server.listening) return
    const closed = once(this.server.close(), "close")
    this.server.closeAllConnections()
    await closed
  }

  private receive(request: IncomingMessage, response: ServerResponse): void {
    this.stats.requests++
    this.stats.peakInFlight = Math.max(this.stats.peakInFlight, ++this.inFlight)
    response.on("close", () => {
      this.inFlight--
      if (!response.writableFinished && !this.dropped.has(response) && this.server.listening) this.stats.aborted++
    })
    const chunks: Array<Buffer> = []
    request.on("data", (chunk: Buffer) => chunks.push(chunk))
    request.on("end", () => this.handle(request, Buffer.concat(chunks).toString(), response))
  }

  private handle(incoming: IncomingMessage, body: string, response: ServerResponse): void {
    const { method = "GET", url = "/" } = incoming
    const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]))
    const exchange = this.open({ method, url, headers, body })
    if (this.options.recordRequests !== false) this.requests.push(exchange.seen)

    const conversation = { exchange, response }
    this.guarded(conversation, () => {
      const fault = this.chooseFault?.(exchange.seen)
      const { latencyMs = 0 } = this.options
      if (latencyMs > 0) this.after(latencyMs, conversation, () => this.respond(conversation, fault))
      else this.respond(conversation, fault)
    })
  }

  private respond(conversation: Conversation, fault: Fault | undefined): void {
    if (fault?.kind === "stall") {
      const finish = conversation.exchange.begin()
      const early = fault.when === "after" ? finish() : undefined
      this.after(fault.ms, conversation, () => this.deliver(conversation, early ?? finish()))
    } else {
      this.deliver(conversation, conversation.exchange.respond(fault), fault?.kind === "raw" && fault.stallBody)
    }
  }

  private deliver({ exchange: { seen }, response }: Conversation, { answer, fromApi }: Delivery, stallBody = false) {
    if (answer === undefined) {
      this.dropped.add(response)
      response.destroy()
      return
    }
    seen.status = answer.status
    if (response.destroyed || response.headersSent) return
    const encodes = fromApi && this.options.compress
    write(response, encodes ? compressed(answer, seen.headers["accept-encoding"]) : answer, stallBody)
  }

  private after(ms: number, conversation: Conversation, proceed: () => void): void {
    const timer = setTimeout(() => {
      this.timers.delete(timer)
      this.guarded(conversation, proceed)
    }, ms)
    this.timers.add(timer)
  }

  /** A defect here must not take down the process that hosts the sandbox. */
  private guarded(conversation: Conversation, work: () => void): void {
    try {
      work()
    } catch (defect) {
      const why = { ...internal, detail: `The sandbox failed: ${defect}.` }
      this.deliver(conversation, conversation.exchange.failWith(why))
    }
  }
}
