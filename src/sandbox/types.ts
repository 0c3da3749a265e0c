export type JsonObject = Record<string, unknown>
export type Row = JsonObject

export interface OpenApiDocument {
  openapi: string
  info: JsonObject
  servers: Array<JsonObject>
  tags: Array<{ name: string }>
  components: {
    schemas: Record<string, JsonObject>
    parameters: Record<string, JsonObject>
    headers: Record<string, JsonObject>
    responses: Record<string, JsonObject>
    securitySchemes: Record<string, JsonObject>
  }
  paths: Record<string, Record<string, JsonObject>>
  webhooks: JsonObject
}

/** Total rows to seed. What is left out keeps the festival's own size. */
export interface RowCounts {
  records?: number
  purchaseOrders?: number
  poLines?: number
  shifts?: number
  timeEntries?: number
  vendors?: number
}

export interface RateLimit {
  limit: number
  windowSeconds: number
}

export interface SandboxOptions {
  /** Text of the tab-separated operation inventory: serve a full-size contract with every operation in it. */
  inventory?: string
  rows?: RowCounts
  latencyMs?: number
  /** 600 requests per 60 seconds unless given. */
  rateLimit?: RateLimit
  /** The key's scopes; all of them unless given. */
  scopes?: ReadonlyArray<string>
  /** Answer with gzip or brotli, by Accept-Encoding. */
  compress?: boolean
  /** Keep every request in `requests`. On unless a long benchmark turns it off. */
  recordRequests?: boolean
  apiKey?: string
}

export interface SeenRequest {
  method: string
  /** Path and query as received. */
  url: string
  /** By the sandbox's own router; undefined for unknown routes and for the document. */
  operationId: string | undefined
  headers: Record<string, string | undefined>
  /** Parsed if it is JSON, the text if it is not, undefined if there is none. */
  body: unknown
  /** Set once the request is answered. */
  status?: number
  /** True once this request has changed data; a replay changes none. */
  committed: boolean
}

export type Fault =
  /** Destroy the socket without running the handler. */
  | { kind: "dropBefore" }
  /** Destroy the socket once the handler has committed and its idempotent reply is stored. */
  | { kind: "dropAfter" }
  /** "before" holds the Idempotency-Key meanwhile, and commits afterwards even if the client has gone. */
  | { kind: "stall"; ms: number; when: "before" | "after" }
  /**
   * The API's own problem, or a gateway's HTML page for 502, 503 and 504. With "after" the handler commits first;
   * the API's own failure then frees the Idempotency-Key, while a gateway's leaves the reply stored.
   */
  | { kind: "status"; status: number; retryAfter?: number; when?: "before" | "after" }
  /** The idempotency 409, without running the handler. */
  | { kind: "stillRunning" }
  /** Exactly this answer. `stallBody` sends the headers and half of the body, then hangs. */
  | { kind: "raw"; status: number; headers?: Record<string, string>; body: string | Uint8Array; stallBody?: boolean }

export type FaultChooser = (request: SeenRequest) => Fault | undefined

export interface SandboxStats {
  requests: number
  /** Requests whose client went away before the reply was complete. */
  aborted: number
  connections: number
  peakInFlight: number
}

export interface Sandbox {
  baseUrl: string
  apiKey: string
  /** Every request in arrival order, the document's too. Empty it with `length = 0`. */
  requests: Array<SeenRequest>
  /** Counted even when requests are not recorded. */
  stats: SandboxStats
  /** This sandbox's own copy of the contract it started with. */
  document: OpenApiDocument
  /** What /openapi.json serves from now on. Routing and validation do not change. */
  setDocument(document: unknown): void
  /** `choose` is asked once for each request, the document's too. */
  setFaults(choose: FaultChooser | undefined): void
  /** Unmasked copies of the rows that are not in the Trash. */
  rows(resource: string): Array<Row>
  /** Adds a row behind the API's back: nothing is checked, and the columns left out are filled in. */
  insert(resource: string, values: Row): Row
  /** Changes a row as another person would. */
  update(resource: string, id: string, values: Row): Row
  clear(resource: string): void
  /** Stops listening, and destroys open sockets and pending timers. */
  close(): Promise<void>
}
