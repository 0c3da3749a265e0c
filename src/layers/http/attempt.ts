import type { Headers } from "@effect/platform/Headers"
import type { HttpClient } from "@effect/platform/HttpClient"
import type { HttpClientError } from "@effect/platform/HttpClientError"
import type { HttpClientRequest } from "@effect/platform/HttpClientRequest"
import * as Effect from "effect/Effect"
import { VERSION } from "../../domain/version.ts"
import { millisLeft } from "../CurrentCall.ts"
import { TransportFault } from "./NodeClient.ts"

export interface Answered {
  readonly _tag: "Answered"
  readonly status: number
  readonly headers: Headers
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

const fromError = (host: string, { cause }: HttpClientError): Attempt => {
  // Another HttpClient does not say how far it got, so the request may have arrived.
  if (!(cause instanceof TransportFault) || cause.stage === "waiting") {
    const detail = `The connection to ${host} was dropped before the reply was complete. Check the network, then try again.`
    return { _tag: "Unanswered", sent: true, lasting: false, detail }
  }
  if (cause.stage === "decoding") return { _tag: "Unreadable", detail: `${host} answered with ${cause.message}.` }
  const known = CAUSES.find(({ codes }) => codes.test(cause.code))
  const route = cause.proxy ? ` through the proxy ${cause.proxy} (HTTPS_PROXY, NO_PROXY)` : ""
  const fix = known?.fix ?? "Check the network, the VPN, and HTTPS_PROXY if this network needs a proxy."
  const detail = `Cannot connect to ${host}${route}: ${cause.code || cause.message}. ${fix}`
  return { _tag: "Unanswered", sent: false, lasting: known?.lasting ?? false, detail }
}

/** The timeout covers the body, and never outlasts the call. */
export const attempt = (
  client: HttpClient,
  request: HttpClientRequest,
  timeoutSeconds: number
): Effect.Effect<Attempt> =>
  Effect.flatMap(millisLeft, (left) => {
    if (left <= 0) return Effect.succeed(OUT_OF_TIME)
    const host = (): string => new URL(request.url).host
    const outOfTime = left < timeoutSeconds * 1000
    const onTimeout = (): Attempt => ({
      _tag: "Unanswered",
      sent: true,
      lasting: false,
      outOfTime,
      detail: outOfTime
        ? `The request to ${host()} timed out: the call's 50 seconds ran out. Try again, or ask for less at once.`
        : `The request to ${host()} timed out after ${timeoutSeconds} s. Ask for less at once, or raise --timeout.`
    })
    return client.execute(request).pipe(
      Effect.flatMap(({ headers, status, text }) =>
        Effect.map(text, (body): Attempt => ({ _tag: "Answered", status, headers, text: body }))
      ),
      Effect.catchAll((error) => Effect.succeed(fromError(host(), error))),
      Effect.timeoutTo({ duration: Math.min(left, timeoutSeconds * 1000), onSuccess: (done) => done, onTimeout })
    )
  })
