import type { ClientRequest, IncomingMessage } from "node:http"
import type { Readable } from "node:stream"
import { createBrotliDecompress, createUnzip } from "node:zlib"
import * as Headers from "@effect/platform/Headers"
import * as HttpClient from "@effect/platform/HttpClient"
import { type HttpClientError, RequestError } from "@effect/platform/HttpClientError"
import type { HttpClientRequest } from "@effect/platform/HttpClientRequest"
import { MaxBodySize } from "@effect/platform/HttpIncomingMessage"
import * as UrlParams from "@effect/platform/UrlParams"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { XosConfig } from "../Config.ts"
import { type Dialler, diallerFor } from "./agent.ts"
import { BufferedResponse } from "./BufferedResponse.ts"

/** The `cause` of this client's errors. How far a request got decides whether a write can have happened. */
export class TransportFault extends Data.Class<{
  readonly stage: "connecting" | "waiting" | "decoding"
  readonly code: string
  readonly message: string
  readonly proxy: string | undefined
}> {}

const LONGEST_CONNECT_MILLIS = 10_000

const decoded = (response: IncomingMessage): Readable => {
  const encoding = response.headers["content-encoding"]?.toLowerCase()
  if (encoding === "br") return response.pipe(createBrotliDecompress())
  return encoding === "gzip" || encoding === "deflate" ? response.pipe(createUnzip()) : response
}

const whenConnected = (outgoing: ClientRequest, connected: () => void): void => {
  outgoing.once("socket", (socket) => {
    if (!outgoing.reusedSocket && "encrypted" in socket) socket.once("secureConnect", connected)
    else if (socket.connecting) socket.once("connect", connected)
    else connected()
  })
}

const failure = (request: HttpClientRequest, fault: ConstructorParameters<typeof TransportFault>[0]): RequestError =>
  new RequestError({
    // An error that holds the request would show its Authorization header to whoever prints it.
    request: { ...request, headers: Headers.empty },
    reason: "Transport",
    cause: new TransportFault(fault)
  })

const codeOf = (error: Error): string => ("code" in error ? String(error.code) : "")

const roundTrip = (
  { agent, proxy, request: open }: Dialler,
  request: HttpClientRequest,
  url: URL,
  limits: { readonly bytes: number; readonly connectMillis: number }
): Effect.Effect<BufferedResponse, HttpClientError> =>
  Effect.async((resume) => {
    const headers = { "accept-encoding": "gzip, br", ...request.headers }
    const outgoing = open(url, { agent, method: request.method, headers })
    let stage: TransportFault["stage"] = "connecting"
    const fail = (code: string, message: string, at = stage): void => {
      clearTimeout(connectTimer)
      resume(Effect.fail(failure(request, { stage: at, code, message, proxy })))
      outgoing.destroy()
    }
    const onError = (error: Error): void => fail(codeOf(error), error.message)
    const connectTimer = outgoing.reusedSocket
      ? undefined
      : setTimeout(() => fail("ETIMEDOUT", "timed out"), limits.connectMillis)
    whenConnected(outgoing, () => {
      stage = "waiting"
      clearTimeout(connectTimer)
    })
    outgoing.on("error", onError).once("response", (response) => {
      const body = decoded(response.on("error", onError))
      const chunks: Array<Buffer> = []
      let size = 0
      body.on("error", (error) => fail(codeOf(error), "a body that cannot be decompressed", "decoding"))
      body.on("data", (chunk: Buffer) => {
        size += chunk.length
        if (size <= limits.bytes) return void chunks.push(chunk)
        fail("", `a body over ${limits.bytes / 2 ** 20} MB`, "decoding")
        body.destroy()
      })
      body.once("end", () => {
        const received = Headers.unsafeFromRecord(response.headers as Record<string, string>)
        resume(Effect.succeed(new BufferedResponse(request, response.statusCode ?? 0, received, Buffer.concat(chunks))))
      })
    })
    outgoing.end(request.body._tag === "Uint8Array" ? request.body.body : undefined)
    return Effect.sync(() => {
      clearTimeout(connectTimer)
      outgoing.destroy()
    })
  })

/**
 * An `HttpClient` on `node:http`: keep-alive, gzip and brotli, proxies, no redirects. The platform's own Node clients
 * do not decompress, and loading undici would cost a fifth of the server's memory.
 */
export const NodeClientLayer: Layer.Layer<HttpClient.HttpClient, never, XosConfig> = Layer.scoped(
  HttpClient.HttpClient,
  Effect.gen(function* () {
    const { timeoutSeconds, useProxy } = yield* XosConfig
    // Shorter than the attempt, so that a host that never answers is known not to have received anything.
    const connectMillis = Math.min(LONGEST_CONNECT_MILLIS, timeoutSeconds * 900)
    const diallers = new Map<string, Dialler>()
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        for (const { agent } of diallers.values()) agent.destroy()
      })
    )

    const dial = (request: HttpClientRequest, url: URL): Effect.Effect<Dialler, RequestError> => {
      const known = diallers.get(url.origin)
      if (known) return Effect.succeed(known)
      return Effect.mapBoth(diallerFor(url, useProxy), {
        onSuccess: (made) => {
          const dialler = diallers.get(url.origin) ?? made
          diallers.set(url.origin, dialler)
          return dialler
        },
        onFailure: (error) =>
          failure(request, { stage: "connecting", code: codeOf(error), message: error.message, proxy: undefined })
      })
    }

    const execute = Effect.fnUntraced(function* (request: HttpClientRequest) {
      const url = yield* Effect.orDie(UrlParams.makeUrl(request.url, request.urlParams, request.hash))
      const bytes = Number(Option.getOrElse(yield* MaxBodySize, () => Number.POSITIVE_INFINITY))
      return yield* roundTrip(yield* dial(request, url), request, url, { bytes, connectMillis })
    })
    return HttpClient.makeWith<never, never, HttpClientError, never>(Effect.flatMap(execute), Effect.succeed)
  })
)
