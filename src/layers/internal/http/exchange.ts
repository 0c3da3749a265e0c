import type { HttpClient } from "@effect/platform/HttpClient"
import type { HttpClientError } from "@effect/platform/HttpClientError"
import type { HttpClientRequest } from "@effect/platform/HttpClientRequest"
import * as Effect from "effect/Effect"
import { asRow, asText } from "../../../domain/json.ts"
import { VERSION } from "../../../domain/version.ts"
import { BadResponse, NetworkError, OutOfTime } from "../../../errors/ToolError.ts"
import { millisLeft } from "../../CurrentCall.ts"
import type { Within } from "../../Timeouts.ts"
import { TransportFault } from "./NodeClient.ts"

export const USER_AGENT = `xos-mcp/${VERSION}`

/** A response of any status, read to its end. */
export interface RawResponse {
  readonly status: number
  readonly headers: Readonly<Record<string, string | undefined>>
  readonly text: string
}

export type ExchangeError = NetworkError | OutOfTime | BadResponse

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

/** Another HttpClient does not say how far it got. Only a code that can arise nowhere else shows that it never connected. */
const faultOf = (cause: unknown): Pick<TransportFault, "stage" | "code" | "message" | "proxy"> => {
  if (cause instanceof TransportFault) return cause
  const code = asText(asRow(cause).code ?? asRow(asRow(cause).cause).code)
  return {
    stage: /^(ECONNREFUSED|ENOTFOUND|EAI_)|CERT/.test(code) ? "connecting" : "waiting",
    code,
    message: "",
    proxy: undefined
  }
}

// The platform's error holds the request, and so the key. Only what caused it is kept.
const fromPlatformError = (host: string, { cause }: HttpClientError): NetworkError | BadResponse => {
  const { code, message, proxy, stage } = faultOf(cause)
  if (stage === "decoding") return new BadResponse({ detail: `${host} answered with ${message}.`, cause })
  if (stage === "waiting") {
    const detail = `The connection to ${host} was dropped before the reply was complete. Check the network, then try again.`
    return new NetworkError({ detail, cause })
  }
  const known = CAUSES.find(({ codes }) => codes.test(code))
  const route = proxy ? ` through the proxy ${proxy} (HTTPS_PROXY, NO_PROXY)` : ""
  const detail = `Cannot connect to ${host}${route}: ${code || message}. ${known?.fix ?? CHECK_THE_NETWORK}`
  return new NetworkError({ detail, unsent: true, lasting: known?.lasting ?? false, cause })
}

/** One request and its whole response, within the attempt's timeout and the call's deadline, on any client. */
export const exchange = Effect.fnUntraced(function* (
  client: HttpClient,
  request: HttpClientRequest,
  timeoutSeconds: number,
  within: Within = Effect.timeoutFail
): Effect.fn.Return<RawResponse, ExchangeError> {
  const left = yield* millisLeft
  const host = (): string => new URL(request.url).host
  const timedOut = (): NetworkError | OutOfTime =>
    left < timeoutSeconds * 1000
      ? new OutOfTime({ during: "a request" })
      : new NetworkError({
          detail: `The request to ${host()} timed out after ${timeoutSeconds} s. ${request.method === "GET" ? "Ask for less at once, or raise" : "If XOS is just slow, raise"} --timeout. ${CHECK_THE_NETWORK}`
        })
  const answered = client.execute(request).pipe(
    Effect.flatMap((response) =>
      Effect.map(response.text, (text) => ({ status: response.status, headers: response.headers, text }))
    ),
    Effect.mapError((error) => fromPlatformError(host(), error)),
    // A write is seen through when its call is cancelled, and must still be able to time out.
    Effect.interruptible
  )
  return yield* within(answered, { duration: Math.min(left, timeoutSeconds * 1000), onTimeout: timedOut })
})
