import type { ClientRequest, IncomingMessage } from "node:http"
import type { Readable } from "node:stream"
import { createBrotliDecompress, createUnzip } from "node:zlib"
import * as Headers from "@effect/platform/Headers"
import * as HttpClient from "@effect/platform/HttpClient"
import { type HttpClientError, RequestError } from "@effect/platform/HttpClientError"
import type { HttpClientRequest } from "@effect/platform/HttpClientRequest"
import * as UrlParams from "@effect/platform/UrlParams"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { XosConfig } from "../Config.ts"
import { millisLeft } from "../CurrentCall.ts"
import { type Dialler, diallerFor } from "./agent.ts"
import { BufferedResponse } from "./BufferedResponse.ts"

/** The `cause` of this client's errors. How far a request got decides whether a write can have happened. */
export class TransportFault extends Data.Class<{
  readonly stage: "connecting" | "waiting" | "decoding"
  readonly code: string
  readonly message: string
  readonly proxy: string | undefined
}> {}

/** The most bytes that a body may have once decoded. */
export class LargestBody extends Context.Reference<LargestBody>()("xos-mcp/LargestBody", {
  defaultValue: () => 32 * 2 ** 20
}) {}

const decoded = (response: IncomingMessage): Readable => {
  if (response.statusCode === 204 || response.headers["content-length"] === "0") return response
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
  limits: { readonly bytes: number; readonly attemptMillis: number; readonly callMillis: number }
): Effect.Effect<BufferedResponse, HttpClientError> =>
  Effect.async((resume) => {
    const headers = { "accept-encoding": "gzip, br", ...request.headers }
    const outgoing = open(url, { agent, method: request.method, headers })
    let stage: TransportFault["stage"] = "connecting"
    const fail = (code: string, message: string, at = stage): void => {
      clearTimeout(timer)
      resume(Effect.fail(failure(request, { stage: at, code, message, proxy })))
      outgoing.destroy()
    }
    const onError = (error: Error): void => fail(codeOf(error), error.message)
    const timer = setTimeout(
      () => fail(limits.callMillis < limits.attemptMillis ? "CALL_OVER" : "ATTEMPT_OVER", "timed out"),
      Math.min(limits.callMillis, limits.attemptMillis)
    )
    whenConnected(outgoing, () => {
      stage = "waiting"
    })
    outgoing.on("error", onError).once("response", (response) => {
      stage = "waiting"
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
        clearTimeout(timer)
        const received = Headers.unsafeFromRecord(response.headers as Record<string, string>)
        resume(Effect.succeed(new BufferedResponse(request, response.statusCode ?? 0, received, Buffer.concat(chunks))))
      })
    })
    outgoing.end(request.body._tag === "Uint8Array" ? request.body.body : undefined)
    return Effect.sync(() => {
      clearTimeout(timer)
      outgoing.destroy()
    })
  })

/**
 * An `HttpClient` on `node:http`: keep-alive, gzip and brotli, proxies, no redirects, and a timeout that covers the body
 * and never outlasts the call. The platform's own Node clients do not decompress, and undici is costly to load.
 */
export const NodeClientLayer: Layer.Layer<HttpClient.HttpClient, never, XosConfig> = Layer.scoped(
  HttpClient.HttpClient,
  Effect.gen(function* () {
    const { timeoutSeconds, useProxy } = yield* XosConfig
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
      const url = Either.getOrThrow(UrlParams.makeUrl(request.url, request.urlParams, request.hash))
      const bytes = yield* LargestBody
      const dialler = yield* dial(request, url)
      return yield* roundTrip(dialler, request, url, {
        bytes,
        attemptMillis: timeoutSeconds * 1000,
        callMillis: yield* millisLeft
      })
    })
    return HttpClient.makeWith<never, never, HttpClientError, never>(Effect.flatMap(execute), Effect.succeed)
  })
)
