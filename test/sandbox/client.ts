import { randomUUID } from "node:crypto"
import { readFileSync } from "node:fs"
import { expect, onTestFinished } from "vitest"
import { type Row, type Sandbox, type SandboxOptions, startSandbox } from "../../src/sandbox/index.ts"

export const inventory: string = readFileSync(new URL("../fixtures/xos-operations.tsv", import.meta.url), "utf8")

export interface Response {
  readonly status: number
  readonly headers: Headers
  readonly text: string
  readonly body: Row & { data: Array<Row> }
}

/** A header that is undefined is left out, even one that would be sent by default. */
type SentHeaders = Record<string, string | undefined>

export interface Client {
  readonly sandbox: Sandbox
  send(method: string, path: string, body?: unknown, headers?: SentHeaders, signal?: AbortSignal): Promise<Response>
  get(path: string, headers?: SentHeaders): Promise<Response>
  post(path: string, body?: unknown, key?: string): Promise<Response>
  patch(path: string, body: unknown, ifMatch?: string | null): Promise<Response>
  /** Every row that following `next_cursor` yields. */
  pageThrough(path: string): Promise<Array<Row>>
  /** A stored row by position; the test fails if there is none. */
  row(resource: string, index?: number): Row
}

/** A sandbox that lasts as long as the test, and plain HTTP calls to it. */
export const connect = async (options?: SandboxOptions): Promise<Client> => {
  const sandbox = await startSandbox(options)
  onTestFinished(sandbox.close)
  const send: Client["send"] = async (method, path, body, headers, signal) => {
    const all = { authorization: `Bearer ${sandbox.apiKey}`, "content-type": "application/json", ...headers }
    const response = await fetch(sandbox.baseUrl + path, {
      method,
      redirect: "manual",
      headers: Object.entries(all).filter(([, value]) => value !== undefined),
      body: body === undefined ? null : typeof body === "string" ? body : JSON.stringify(body),
      signal: signal ?? null
    })
    const text = await response.text()
    const isJson = response.headers.get("content-type")?.includes("json")
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : {} }
  }
  return {
    sandbox,
    send,
    get: (path, headers) => send("GET", path, undefined, headers),
    post: (path, body, key = randomUUID()) => send("POST", path, body, { "idempotency-key": key }),
    patch: (path, body, ifMatch = "*") => send("PATCH", path, body, { "if-match": ifMatch ?? undefined }),
    pageThrough: async (path) => {
      const rows: Array<Row> = []
      let cursor: unknown = null
      do {
        const { body } = await send("GET", cursor === null ? path : `${path}&cursor=${cursor}`)
        rows.push(...body.data)
        cursor = body.next_cursor
      } while (cursor !== null)
      return rows
    },
    row: (resource, index = 0) => {
      const row = sandbox.rows(resource).at(index)
      expect(row).toBeDefined()
      return row ?? {}
    }
  }
}

export const ids = (rows: ReadonlyArray<Row>): Array<unknown> => rows.map((row) => row.id)

export const CALENDAR = { name: "Site", time_zone: "America/New_York" }
