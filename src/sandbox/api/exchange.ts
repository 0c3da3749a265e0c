import { STATUS_CODES } from "node:http"
import * as Either from "effect/Either"
import type { Router } from "../contract/router.ts"
import type { Fault, InstantFault, SeenRequest, WorldRequest } from "../types.ts"
import { type Answer, problemAnswer, withHeaders } from "./answer.ts"
import { type Admission, type ApiRequest, answered } from "./api.ts"
import { bearerToken, type Keys } from "./keys.ts"
import { internal, isApiStatus, type Problem, problem, rateLimited, stillRunning } from "./problems.ts"

export const BASE_PATH = "/v1"

const DOCUMENT_HEADERS = {
  "Content-Type": "application/json",
  "Cache-Control": "public, max-age=300, stale-while-revalidate=86400"
}

/** What stands behind every exchange of one sandbox. */
export interface Backend {
  readonly route: Router
  readonly keys: Keys
  readonly admit: (request: ApiRequest) => Admission
  readonly documentBytes: () => Uint8Array
  readonly nextRequestId: () => string
}

export interface Delivery {
  /** Undefined when the connection is dropped. */
  readonly answer: Answer | undefined
  /** False when something in front of the API answers, and so adds and encodes nothing. */
  readonly fromApi: boolean
}

type StatusFault = Extract<Fault, { kind: "status" }>

const DROPPED: Delivery = { answer: undefined, fromApi: false }

const gatewayPage = (status: number): Answer => {
  const title = `${status} ${STATUS_CODES[status] ?? "Error"}`
  const body = `<html><head><title>${title}</title></head><body><h1>${title}</h1></body></html>`
  return { status, headers: { "Content-Type": "text/html" }, body }
}

const problemWithStatus = (status: number): Problem =>
  status === 429 ? rateLimited(1) : status === 500 ? internal : problem(status, "The request failed.")

/** One request, from its arrival to its answer, and what a fault can do in between. */
export class Exchange {
  readonly seen: SeenRequest
  private readonly request: ApiRequest

  constructor(
    private readonly backend: Backend,
    { body: sent = "", headers: sentHeaders, method, url: target }: WorldRequest
  ) {
    const url = target.replace(/^https?:\/\/[^/]*/, "")
    const queryStart = url.includes("?") ? url.indexOf("?") : url.length
    const path = url.slice(0, queryStart)
    const route = path.startsWith(`${BASE_PATH}/`) ? backend.route(method, path.slice(BASE_PATH.length)) : undefined
    const headers = Object.fromEntries(Object.entries(sentHeaders).map(([name, value]) => [name.toLowerCase(), value]))
    const text = typeof sent === "string" ? sent : Buffer.from(sent).toString()
    const json = text === "" ? undefined : Either.getOrUndefined(Either.try((): unknown => JSON.parse(text)))
    const apiKey = bearerToken(headers.authorization)
    this.seen = {
      method,
      url,
      operationId: route?.operation.id,
      headers,
      body: json === undefined && text !== "" ? text : json,
      apiKey,
      personId: backend.keys.callerOf(apiKey)?.personId,
      committed: false
    }
    const search = new URLSearchParams(url.slice(queryStart))
    this.request = { route, path, search, headers, json, apiKey, requestId: backend.nextRequestId() }
  }

  /** Makes the checks and holds the Idempotency-Key. The handler runs when the returned function is called. */
  begin(): () => Delivery {
    const admission = this.admit()
    return () => {
      const answer = this.run(admission)
      admission.settle(answer)
      return this.fromApi(answer)
    }
  }

  respond(fault: InstantFault | undefined): Delivery {
    switch (fault?.kind) {
      case undefined:
        return this.begin()()
      case "dropBefore":
        return DROPPED
      case "dropAfter":
        this.begin()()
        return DROPPED
      case "status":
        return this.failWithStatus(fault)
      case "stillRunning":
        return this.failWith(stillRunning)
      case "raw":
        return { answer: { status: fault.status, headers: fault.headers ?? {}, body: fault.body }, fromApi: false }
    }
  }

  failWith(why: Problem): Delivery {
    return this.fromApi(problemAnswer(why, this.request))
  }

  private failWithStatus({ retryAfter, status, when }: StatusFault): Delivery {
    const fromApi = isApiStatus(status)
    const failure = fromApi ? problemAnswer(problemWithStatus(status), this.request) : gatewayPage(status)
    const answer = withHeaders(failure, retryAfter === undefined ? {} : { "Retry-After": String(retryAfter) })
    if (when === "after") {
      const admission = this.admit()
      const real = this.run(admission)
      // The API never learns of a gateway's failure, so it keeps the reply that it sent.
      admission.settle(fromApi ? answer : real)
    }
    return fromApi ? this.fromApi(answer) : { answer, fromApi }
  }

  private admit(): Admission {
    return this.seen.method === "GET" && this.request.path === `${BASE_PATH}/openapi.json`
      ? answered({ status: 200, headers: DOCUMENT_HEADERS, body: this.backend.documentBytes() })
      : this.backend.admit(this.request)
  }

  private run(admission: Admission): Answer {
    const { answer, committed } = admission.run()
    this.seen.committed = committed
    return answer
  }

  private fromApi(answer: Answer): Delivery {
    const { requestId } = this.request
    const traceId = requestId.replaceAll("-", "")
    const trace = { "X-Request-Id": requestId, traceparent: `00-${traceId}-${traceId.slice(16)}-01` }
    return { answer: withHeaders(answer, trace), fromApi: true }
  }
}
