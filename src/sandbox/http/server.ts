import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import * as Either from "effect/Either"
import { type Answer, problemAnswer, withHeaders } from "../api/answer.ts"
import { type Admission, type ApiRequest, answered } from "../api/api.ts"
import { internal } from "../api/problems.ts"
import type { Router } from "../contract/router.ts"
import type { FaultChooser, SandboxOptions, SandboxStats, SeenRequest } from "../types.ts"
import { compressed } from "./compression.ts"
import { type Exchange, respond } from "./faults.ts"

const BASE_PATH = "/v1"

const DOCUMENT_HEADERS = {
  "Content-Type": "application/json",
  "Cache-Control": "public, max-age=300, stale-while-revalidate=86400"
}

const traceHeaders = (requestId: string): Record<string, string> => {
  const traceId = requestId.replaceAll("-", "")
  return { "X-Request-Id": requestId, traceparent: `00-${traceId}-${traceId.slice(16)}-01` }
}

const write = (response: ServerResponse, { body, headers, status }: Answer, stallBody = false): void => {
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value)
  if (status !== 204 && !response.hasHeader("Content-Length") && !response.hasHeader("Transfer-Encoding")) {
    response.setHeader("Content-Length", Buffer.byteLength(body))
  }
  response.writeHead(status)
  if (stallBody) response.write(Buffer.from(body).subarray(0, Buffer.byteLength(body) >> 1))
  else response.end(body)
}

/** The edge: sockets, timers and counting. What a request means is the API's business. */
export class SandboxServer {
  readonly requests: Array<SeenRequest> = []
  readonly stats: SandboxStats = { requests: 0, aborted: 0, connections: 0, peakInFlight: 0 }
  chooseFault: FaultChooser | undefined

  private readonly server: Server = createServer((request, response) => this.receive(request, response))
  private readonly timers = new Set<NodeJS.Timeout>()
  private readonly dropped = new WeakSet<ServerResponse>()
  private inFlight = 0

  constructor(
    private readonly route: Router,
    private readonly admit: (request: ApiRequest) => Admission,
    public documentBytes: Uint8Array,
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

  private handle(incoming: IncomingMessage, text: string, response: ServerResponse): void {
    const { method = "GET", url = "/" } = incoming
    const queryStart = url.includes("?") ? url.indexOf("?") : url.length
    const path = url.slice(0, queryStart)
    const route = path.startsWith(`${BASE_PATH}/`) ? this.route(method, path.slice(BASE_PATH.length)) : undefined
    const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]))
    const json = text === "" ? undefined : Either.getOrUndefined(Either.try((): unknown => JSON.parse(text)))
    const body = json === undefined && text !== "" ? text : json

    const seen: SeenRequest = { method, url, operationId: route?.operation.id, headers, body, committed: false }
    if (this.options.recordRequests !== false) this.requests.push(seen)

    const search = new URLSearchParams(url.slice(queryStart))
    const exchange = this.exchange({ route, path, search, headers, json, requestId: randomUUID() }, seen, response)
    this.guarded(exchange, () => {
      const fault = this.chooseFault?.(seen)
      const { latencyMs = 0 } = this.options
      if (latencyMs > 0) exchange.after(latencyMs, () => respond(exchange, fault))
      else respond(exchange, fault)
    })
  }

  private exchange(request: ApiRequest, seen: SeenRequest, response: ServerResponse): Exchange {
    const { path, requestId } = request
    const exchange: Exchange = {
      path,
      requestId,
      admit: () =>
        seen.method === "GET" && path === `${BASE_PATH}/openapi.json`
          ? answered({ status: 200, headers: DOCUMENT_HEADERS, body: this.documentBytes })
          : this.admit(request),
      run: (admission) => {
        const { answer, committed } = admission.run()
        seen.committed = committed
        return answer
      },
      send: (answer) => {
        const traced = withHeaders(answer, traceHeaders(requestId))
        exchange.sendRaw(this.options.compress ? compressed(traced, request.headers["accept-encoding"]) : traced)
      },
      sendRaw: (answer, stallBody) => {
        seen.status = answer.status
        if (!response.destroyed && !response.headersSent) write(response, answer, stallBody)
      },
      drop: () => {
        this.dropped.add(response)
        response.destroy()
      },
      after: (ms, proceed) => {
        const timer = setTimeout(() => {
          this.timers.delete(timer)
          this.guarded(exchange, proceed)
        }, ms)
        this.timers.add(timer)
      }
    }
    return exchange
  }

  /** A defect here must not take down the process that hosts the sandbox. */
  private guarded(exchange: Exchange, work: () => void): void {
    try {
      work()
    } catch (defect) {
      exchange.send(problemAnswer({ ...internal, detail: `The sandbox failed: ${defect}.` }, exchange))
    }
  }
}
