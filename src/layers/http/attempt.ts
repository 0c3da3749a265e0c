import type { HttpClient } from "@effect/platform/HttpClient"
import type { HttpClientError } from "@effect/platform/HttpClientError"
import type { HttpClientRequest } from "@effect/platform/HttpClientRequest"
import type { HttpClientResponse } from "@effect/platform/HttpClientResponse"
import * as Effect from "effect/Effect"
import { withoutKey } from "../../domain/settings.ts"
import { VERSION } from "../../domain/version.ts"
import type { Settings } from "../Config.ts"
import { TransportFault } from "./NodeClient.ts"

const HEADERS_USED = [
  "etag",
  "idempotent-replayed",
  "location",
  "ratelimit-limit",
  "ratelimit-remaining",
  "ratelimit-reset",
  "retry-after",
  "x-request-id"
] as const

export interface Answered {
  readonly _tag: "Answered"
  readonly status: number
  readonly headers: Readonly<Partial<Record<(typeof HEADERS_USED)[number], string>>>
  readonly text: string
}

export interface Unanswered {
  readonly _tag: "Unanswered"
  /** The request may have reached XOS. */
  readonly sent: boolean
  /** Trying again cannot help. */
  readonly lasting: boolean
  readonly outOfTime?: boolean
  readonly detail: string
}

/** An answer came, and it was too large or could not be decompressed. */
export interface Unreadable {
  readonly _tag: "Unreadable"
  readonly detail: string
}

/** One try at a request. Platform errors stop here: they hold the request, and so the key. */
export type Attempt = Answered | Unanswered | Unreadable

export const USER_AGENT = `xos-mcp/${VERSION}`

export const OUT_OF_TIME: Unanswered = {
  _tag: "Unanswered",
  sent: false,
  lasting: true,
  outOfTime: true,
  detail: "The call's 50 seconds ran out before the request could be sent. Try again, or ask for less at once."
}

export const CANCELLED: Unanswered = {
  _tag: "Unanswered",
  sent: false,
  lasting: true,
  detail: "The call was cancelled."
}

const CHECK_THE_NETWORK = "Check the network, the VPN, and HTTPS_PROXY if this network needs a proxy."

const CAUSES: ReadonlyArray<{ readonly codes: RegExp; readonly lasting: boolean; readonly fix: string }> = [
  {
    codes: /ENOTFOUND|EAI_/,
    lasting: true,
    fix: "The name does not resolve. Check XOS_BASE_URL, the VPN, and HTTPS_PROXY if this network needs a proxy."
  },
  {
    codes: /ALTNAME|CERT_HAS_EXPIRED|CERT_NOT_YET/,
    lasting: true,
    fix: "Its TLS certificate is for another name or out of date. Check XOS_BASE_URL and this machine's clock."
  },
  {
    codes: /CERT|SELF_SIGNED|UNABLE_TO_/,
    lasting: true,
    fix: "Its TLS certificate is not trusted. For a company CA, set NODE_EXTRA_CA_CERTS to the CA's PEM file."
  },
  {
    codes: /EPROTO|ERR_SSL/,
    lasting: true,
    fix: "The TLS handshake failed. Check that this port serves https, and that a plain proxy's URL starts with http://."
  },
  { codes: /EPROXY/, lasting: true, fix: "Set HTTPS_PROXY to a URL such as http://proxy.example:8080." },
  {
    codes: /ECONNREFUSED/,
    lasting: false,
    fix: "The connection was refused. Check the host and port in XOS_BASE_URL, and that XOS is running."
  }
]

const fromError = (host: string, { cause }: HttpClientError, timeoutSeconds: number): Attempt => {
  if (cause instanceof TransportFault && (cause.code === "ATTEMPT_OVER" || cause.code === "CALL_OVER")) {
    const sent = cause.stage !== "connecting"
    const outOfTime = cause.code === "CALL_OVER"
    const fix = sent ? "Ask for less at once, or raise --timeout." : CHECK_THE_NETWORK
    const detail = `${sent ? "The request" : "Connecting"} to ${host} timed out${outOfTime ? ": the call's 50 seconds ran out. Try again." : ` after ${timeoutSeconds} s. ${fix}`}`
    return { _tag: "Unanswered", sent, lasting: false, outOfTime, detail }
  }
  // Another HttpClient does not say how far it got, so the request may have arrived.
  if (!(cause instanceof TransportFault) || cause.stage === "waiting") {
    const detail = `The connection to ${host} was dropped before the reply was complete. Check the network, then try again.`
    return { _tag: "Unanswered", sent: true, lasting: false, detail }
  }
  if (cause.stage === "decoding") return { _tag: "Unreadable", detail: `${host} answered with ${cause.message}.` }
  const known = CAUSES.find(({ codes }) => codes.test(cause.code))
  const route = cause.proxy ? ` through the proxy ${cause.proxy} (HTTPS_PROXY, NO_PROXY)` : ""
  const fix = known?.fix ?? CHECK_THE_NETWORK
  const detail = `Cannot connect to ${host}${route}: ${cause.code || cause.message}. ${fix}`
  return { _tag: "Unanswered", sent: false, lasting: known?.lasting ?? false, detail }
}

/** Keeps what the server uses of a response, less the key if it was echoed. */
const answered = ({ headers: all, status }: HttpClientResponse, text: string, { apiKey }: Settings): Answered => {
  const headers: Record<string, string> = {}
  for (const name of HEADERS_USED) {
    const value = all[name]
    if (value !== undefined) headers[name] = withoutKey(apiKey, value)
  }
  return { _tag: "Answered", status, headers, text: withoutKey(apiKey, text) }
}

export const attempt = (client: HttpClient, request: HttpClientRequest, config: Settings): Effect.Effect<Attempt> =>
  Effect.catchAll(
    Effect.flatMap(client.execute(request), (response) =>
      Effect.map(response.text, (text) => answered(response, text, config))
    ),
    (error) => Effect.succeed(fromError(new URL(request.url).host, error, config.timeoutSeconds))
  )
