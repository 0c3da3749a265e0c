import * as FileSystem from "@effect/platform/FileSystem"
import * as HttpBody from "@effect/platform/HttpBody"
import * as HttpClient from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import { MaxBodySize } from "@effect/platform/HttpIncomingMessage"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import { fillPath, type PathValues } from "../domain/contract/routes.ts"
import { mapValues, type Row } from "../domain/json.ts"
import type { QueryParameters } from "../domain/query/query.ts"
import { withoutKey } from "../domain/settings.ts"
import { InvalidParams, type OutcomeUnknown } from "../errors/ToolError.ts"
import { XosConfig } from "./Config.ts"
import { type Attempt, attempt, USER_AGENT } from "./http/attempt.ts"
import { type Delivery, deliver } from "./http/deliver.ts"
import { makePacer } from "./http/pacer.ts"
import { type Reply, type ReplyError, toReply } from "./http/reply.ts"
import { withRetries } from "./http/retry.ts"
import type { Authorised } from "./WritePolicy.ts"

/** The values for an authorised operation. The method and the route are the operation's, and cannot be given. */
export interface ApiCall extends Delivery {
  readonly path: PathValues
  readonly query?: QueryParameters | undefined
  readonly body?: Row | undefined
  readonly ifMatch?: string | undefined
}

export type SendError = ReplyError | OutcomeUnknown | InvalidParams

const LARGEST_BODY = Option.some(FileSystem.MiB(32))
const LONGEST_URL = 14_000

export class XosApi extends Context.Tag("xos-mcp/XosApi")<
  XosApi,
  {
    readonly send: (authorised: Authorised, call: ApiCall) => Effect.Effect<Reply, SendError>
    /** How long until the rate limit has room for this many more requests. */
    readonly millisUntilRoom: (requests: number) => Effect.Effect<number>
  }
>() {
  static readonly layer: Layer.Layer<XosApi, never, XosConfig | HttpClient.HttpClient> = Layer.effect(
    this,
    Effect.gen(function* () {
      const { apiKey, baseUrl, locale, timeoutSeconds } = yield* XosConfig
      const { millisUntilRoom, pace } = yield* makePacer
      // The client's own spans would record response headers before the key is removed from them.
      const client = HttpClient.withTracerDisabledWhen(yield* HttpClient.HttpClient, () => true)
      const commonHeaders = {
        accept: "application/json, application/problem+json",
        authorization: `Bearer ${Redacted.value(apiKey)}`,
        "user-agent": USER_AGENT,
        "accept-language": locale
      }

      const scrub = (answer: Attempt): Attempt =>
        answer._tag === "Answered"
          ? {
              ...answer,
              text: withoutKey(apiKey, answer.text),
              headers: { ...answer.headers, ...mapValues(answer.headers, (value) => withoutKey(apiKey, String(value))) }
            }
          : answer

      const send = Effect.fnUntraced(
        function* ({ operation }: Authorised, call: ApiCall): Effect.fn.Return<Reply, SendError> {
          const { body, idempotencyKey, ifMatch, path, query = [] } = call
          const search = query
            .map((pair) => pair.map((part) => encodeURIComponent(part.toWellFormed())).join("="))
            .join("&")
          const url = `${baseUrl}${yield* fillPath(operation, path)}${search && `?${search}`}`
          if (url.length > LONGEST_URL) {
            const message = `The request's URL would be ${url.length} characters, over the limit of ${LONGEST_URL}. Split it into several calls.`
            return yield* new InvalidParams({ message })
          }
          const request = HttpClientRequest.make(operation.method)(url, {
            headers: { ...commonHeaders, "idempotency-key": idempotencyKey, "if-match": ifMatch },
            body: body && HttpBody.unsafeJson(body)
          })
          const once = Effect.sync(() => call.onExposure?.(true)).pipe(
            Effect.zipRight(attempt(client, request, timeoutSeconds)),
            pace,
            Effect.tap((done) => Effect.logDebug(operation.id, done._tag === "Answered" ? done.status : done.detail)),
            Effect.map(scrub)
          )
          return yield* operation.method === "GET"
            ? Effect.flatMap(withRetries(once), (last) => toReply(operation, last))
            : deliver(operation, once, call)
        },
        (effect, { operation }) =>
          effect.pipe(
            Effect.provideService(MaxBodySize, LARGEST_BODY),
            Effect.withSpan("XosApi.send", {
              kind: "client",
              captureStackTrace: false,
              attributes: { "xos.operation": operation.id }
            })
          )
      )
      return XosApi.of({ send, millisUntilRoom })
    })
  )
}
