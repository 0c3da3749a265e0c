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
import * as Ref from "effect/Ref"
import * as Scope from "effect/Scope"
import { XosConfig } from "../../Config.ts"
import { type Route, routeFor } from "./agent.ts"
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

// An error that holds the whole request would show its Authorization header to whoever prints it.
const withoutHeaders = (request: HttpClientRequest): HttpClientRequest => ({ ...request, headers: Headers.empty })

const failure = (request: HttpClientRequest, fault: ConstructorParameters<typeof TransportFault>[0]): RequestError =>
  new RequestError({ request: withoutHeaders(request), reason: "Transport", cause: new TransportFault(fault) })

const codeOf = (error: Error): string => ("code" in error ? String(error.code) : "")

/** A body is sent whole or refused. Nothing here needs streams or forms, and dropping one would be worse. */
const payloadOf = (request: HttpClientRequest): Effect.Effect<string | Uint8Array | undefined, RequestError> => {
  const { body } = request
  if (body._tag === "Empty") return Effect.succeed(undefined)
  const content = "body" in body ? body.body : undefined
  if (typeof content === "string" || content instanceof Uint8Array) return Effect.succeed(content)
  const description = `this client sends text and bytes, and cannot send a ${body._tag} body`
  return new RequestError({ request: withoutHeaders(request), reason: "Encode", description })
}

const roundTrip = (
  { agent, proxy, request: open }: Route,
  request: HttpClientRequest,
  url: URL,
  payload: string | Uint8Array | undefined,
  largestBody: number
): Effect.Effect<BufferedResponse, HttpClientError> =>
  Effect.async((resume) => {
    const headers = { "accept-encoding": "gzip, br", ...request.headers }
    const outgoing = open(url, { agent, method: request.method, headers })
    let stage: TransportFault["stage"] = "connecting"
    const fail = (code: string, message: string, at = stage): void => {
      resume(Effect.fail(failure(request, { stage: at, code, message, proxy })))
      outgoing.destroy()
    }
    const onError = (error: Error): void => fail(codeOf(error), error.message)
    whenConnected(outgoing, () => {
      stage = "waiting"
    })
    outgoing.on("error", onError).once("response", (response) => {
      stage = "waiting"
      const body = decoded(response.on("error", onError))
      const chunks: Array<Buffer> = []
      let size = 0
      body.on("error", (error) =>
        fail(codeOf(error), "a body that cannot be decompressed. A proxy may have damaged it", "decoding")
      )
      body.on("data", (chunk: Buffer) => {
        size += chunk.length
        if (size <= largestBody) return void chunks.push(chunk)
        fail("", `a body over ${largestBody / 2 ** 20} MB. Ask for fewer rows or fields`, "decoding")
        body.destroy()
      })
      body.once("end", () => {
        const received = Headers.unsafeFromRecord(response.headers as Record<string, string>)
        resume(Effect.succeed(new BufferedResponse(request, response.statusCode ?? 0, received, Buffer.concat(chunks))))
      })
    })
    outgoing.end(payload)
    return Effect.sync(() => outgoing.destroy())
  })

/**
 * An `HttpClient` on `node:http`: keep-alive, gzip and brotli, proxies, and no redirects. The platform's own Node
 * clients do not decompress, and undici is costly to load.
 */
export const NodeClientLayer: Layer.Layer<HttpClient.HttpClient, never, XosConfig> = Layer.scoped(
  HttpClient.HttpClient,
  Effect.gen(function* () {
    const { useProxy } = yield* XosConfig
    const scope = yield* Effect.scope
    const routes = yield* Ref.make<ReadonlyMap<string, Route>>(new Map())
    // Requests that race for a new origin may each open a route. A spare one falls idle, and closes with the rest.
    const openRoute = (url: URL): Effect.Effect<Route, Error> =>
      Effect.acquireRelease(routeFor(url, useProxy), ({ agent }) => Effect.sync(() => agent.destroy())).pipe(
        Scope.extend(scope),
        Effect.tap((route) => Ref.update(routes, (known) => new Map(known).set(url.origin, route)))
      )

    const execute = Effect.fnUntraced(function* (request: HttpClientRequest) {
      const unreachable = (error: Error): RequestError =>
        failure(request, { stage: "connecting", code: codeOf(error), message: error.message, proxy: undefined })
      const url = yield* Either.mapLeft(UrlParams.makeUrl(request.url, request.urlParams, request.hash), unreachable)
      const route = (yield* Ref.get(routes)).get(url.origin) ?? (yield* Effect.mapError(openRoute(url), unreachable))
      return yield* roundTrip(route, request, url, yield* payloadOf(request), yield* LargestBody)
    })
    return HttpClient.makeWith<never, never, HttpClientError, never>(Effect.flatMap(execute), Effect.succeed)
  })
)
