import * as Cookies from "@effect/platform/Cookies"
import type * as Headers from "@effect/platform/Headers"
import type { ResponseError } from "@effect/platform/HttpClientError"
import type { HttpClientRequest } from "@effect/platform/HttpClientRequest"
import * as HttpClientResponse from "@effect/platform/HttpClientResponse"
import * as HttpIncomingMessage from "@effect/platform/HttpIncomingMessage"
import type { UrlParams } from "@effect/platform/UrlParams"
import * as Effect from "effect/Effect"
import * as Inspectable from "effect/Inspectable"
import * as Option from "effect/Option"
import type { Stream } from "effect/Stream"

const utf8 = new TextDecoder()

/**
 * A response whose body has already arrived. `text` is all that the server reads. The other forms go through a web
 * `Response`, on demand, because making one loads undici.
 */
export class BufferedResponse extends Inspectable.Class implements HttpClientResponse.HttpClientResponse {
  readonly [HttpIncomingMessage.TypeId]: HttpIncomingMessage.TypeId = HttpIncomingMessage.TypeId
  readonly [HttpClientResponse.TypeId]: HttpClientResponse.TypeId = HttpClientResponse.TypeId
  readonly cookies: Cookies.Cookies = Cookies.empty
  readonly remoteAddress: Option.Option<string> = Option.none()

  constructor(
    readonly request: HttpClientRequest,
    readonly status: number,
    readonly headers: Headers.Headers,
    private readonly bytes: Uint8Array
  ) {
    super()
  }

  private get web(): HttpClientResponse.HttpClientResponse {
    return HttpClientResponse.fromWeb(this.request, new Response(this.bytes, { headers: { ...this.headers } }))
  }

  get text(): Effect.Effect<string, ResponseError> {
    return Effect.sync(() => utf8.decode(this.bytes))
  }

  get json(): Effect.Effect<unknown, ResponseError> {
    return this.web.json
  }

  get arrayBuffer(): Effect.Effect<ArrayBuffer, ResponseError> {
    return this.web.arrayBuffer
  }

  get formData(): Effect.Effect<FormData, ResponseError> {
    return this.web.formData
  }

  get urlParamsBody(): Effect.Effect<UrlParams, ResponseError> {
    return this.web.urlParamsBody
  }

  get stream(): Stream<Uint8Array, ResponseError> {
    return this.web.stream
  }

  toJSON(): unknown {
    return { _id: "@effect/platform/HttpClientResponse", status: this.status }
  }
}
