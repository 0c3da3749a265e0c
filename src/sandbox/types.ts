import type { Answer } from "./api/answer.ts"
import type { Departures } from "./departures/departures.ts"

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
  /** The festival's own 21 are always there. The rest are members. */
  people?: number
  certificationHolders?: number
}

export interface RateLimit {
  limit: number
  windowSeconds: number
}

export interface WorldOptions {
  /** The time in milliseconds, for stamps, ids, rate windows and the life of an Idempotency-Key. */
  now: () => number
  /** Decides the random part of ids and keys. */
  seed?: number
  /** False for an almost empty organization: the canon, two members, one project and one scope node. */
  festival?: boolean
  /** Text of the tab-separated operation inventory: serve a full-size contract with every operation in it. */
  inventory?: string
  rows?: RowCounts
  /** For each person. 600 requests per 60 seconds unless given. */
  rateLimit?: RateLimit
  /** The first key's scopes; all of them unless given. */
  scopes?: ReadonlyArray<string>
  apiKey?: string
  /** By resource, as `setDepartures` takes them. */
  departures?: Readonly<Record<string, Departures>>
  /** False for an API that keeps to its contract wherever `departures` does not say otherwise. */
  realDepartures?: boolean
}

export interface SandboxOptions extends Partial<WorldOptions> {
  latencyMs?: number
  /** Answer with gzip or brotli, by Accept-Encoding. */
  compress?: boolean
  /** Keep every request in `requests`. On unless a long benchmark turns it off. */
  recordRequests?: boolean
}

export interface KeyOptions {
  /** Whom the key acts as; a new member unless given. */
  personId?: string
  /** The new member's full name. */
  name?: string
  /** All of them unless given. */
  scopes?: ReadonlyArray<string>
  /** Replaces the person's limit, which all their keys share. */
  rateLimit?: RateLimit
}

export interface Key {
  apiKey: string
  personId: string
}

export interface WorldRequest {
  method: string
  /** A whole URL, or a path and query from `/v1` on. */
  url: string
  headers: Readonly<Record<string, string | undefined>>
  body?: string | Uint8Array | undefined
}

export interface Handled {
  /** Undefined when the connection is dropped. */
  answer: Answer | undefined
  committed: boolean
  operationId: string | undefined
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
  /** The bearer token, valid or not. */
  apiKey: string | undefined
  /** Undefined unless the key is valid. */
  personId: string | undefined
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

/** The faults that need no timer. */
export type InstantFault = Exclude<Fault, { kind: "stall" }>

export type FaultChooser = (request: SeenRequest) => Fault | undefined

export interface SandboxStats {
  requests: number
  /** Requests whose client went away before the reply was complete. */
  aborted: number
  connections: number
  peakInFlight: number
}

/** What can be done behind the API's back. Rows are changed as the colleague, and nothing is checked. */
export interface Controls {
  /** The first key. */
  apiKey: string
  /** The person whom the first key acts as. */
  personId: string
  colleagueId: string
  addKey(options?: KeyOptions): Key
  /** The key gets 401 from now on. */
  revokeKey(apiKey: string): void
  /** Lays switches over the resource's real departures, in place of any set before. Undefined takes them off again. */
  setDepartures(resource: string, departures: Departures | undefined): void
  /** Unmasked copies of the rows that are not deleted. */
  rows(resource: string): Array<Row>
  /** Undefined if the row is deleted or never was. */
  row(resource: string, id: string): Row | undefined
  /** The columns left out are filled in. */
  insert(resource: string, values: Row): Row
  update(resource: string, id: string, values: Row): Row
  /** Deletes a row with its children, into the Trash if that keeps rows of its kind. */
  remove(resource: string, id: string): void
  /** Throws unless the row is in the Trash. */
  restore(resource: string, id: string): Row
  clear(resource: string): void
}

export interface Sandbox extends Controls {
  baseUrl: string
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
  /** Stops listening, and destroys open sockets and pending timers. */
  close(): Promise<void>
}
