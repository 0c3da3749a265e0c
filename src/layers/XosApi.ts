import * as HttpBody from "@effect/platform/HttpBody"
import * as HttpClient from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { type Checked, refuse } from "../domain/checked.ts"
import type { Operation } from "../domain/contract/Contract.ts"
import { fillPath, type PathValues } from "../domain/contract/routes.ts"
import type { Row } from "../domain/json.ts"
import type { QueryParameters } from "../domain/query/query.ts"
import type { InvalidParams, OutcomeUnknown } from "../errors/ToolError.ts"
import { XosConfig } from "./Config.ts"
import { attempt, CANCELLED, USER_AGENT } from "./http/attempt.ts"
import { type Delivery, deliver } from "./http/deliver.ts"
import { makePacer } from "./http/pacer.ts"
import { type Reply, type ReplyError, toReply } from "./http/reply.ts"
import { withRetries } from "./http/retry.ts"
import { traced } from "./traced.ts"
import type { Authorised } from "./WritePolicy.ts"

/** The values for an authorised operation. The method and the route are the operation's, and cannot be given. */
export interface ApiCall extends Delivery {
  readonly path: PathValues
  readonly query?: QueryParameters | undefined
  readonly body?: Row | undefined
  readonly ifMatch?: string | undefined
}

export type SendError = ReplyError | OutcomeUnknown | InvalidParams

const LONGEST_URL = 14_000

const encode = (text: string): string => encodeURIComponent(text.toWellFormed())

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
      const config = yield* XosConfig
      const { apiKey, baseUrl, locale } = config
      const client = yield* HttpClient.HttpClient
      const { millisUntilRoom, pace } = makePacer()
      const logsRequests = config.logLevel === "debug" || config.logLevel === "trace"
      const template = HttpClientRequest.get(baseUrl, {
        headers: {
          accept: "application/json, application/problem+json",
          authorization: `Bearer ${Redacted.value(apiKey)}`,
          "user-agent": USER_AGENT,
          "accept-language": locale
        }
      })

      const requestFor = (
        operation: Operation,
        { body, idempotencyKey, ifMatch, path, query = [] }: ApiCall
      ): Checked<HttpClientRequest.HttpClientRequest> =>
        Either.flatMap(fillPath(operation, path), (route) => {
          const search = query.map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&")
          const url = `${baseUrl}${route}${search && `?${search}`}`
          if (url.length > LONGEST_URL) {
            return refuse(
              `The request's URL would be ${url.length} characters, over the limit of ${LONGEST_URL}. Split it into several calls.`
            )
          }
          const writing = operation.method !== "GET" && {
            method: operation.method,
            headers: { "idempotency-key": idempotencyKey, "if-match": ifMatch },
            body: body && HttpBody.unsafeJson(body)
          }
          return Either.right(HttpClientRequest.modify(template, { url, ...writing }))
        })

      const send = ({ operation }: Authorised, call: ApiCall): Effect.Effect<Reply, SendError> => {
        const sending = Effect.flatMap(requestFor(operation, call), (request) => {
          const trying = attempt(client, request, config)
          const logged = logsRequests
            ? Effect.tap(trying, (done) =>
                Effect.logDebug(operation.id, done._tag === "Answered" ? done.status : done.detail)
              )
            : trying
          const once = pace(
            call.cancelled
              ? Effect.flatMap(Deferred.isDone(call.cancelled), (isCancelled) =>
                  isCancelled ? Effect.succeed(CANCELLED) : logged
                )
              : logged
          )
          return operation.method === "GET"
            ? Effect.flatMap(withRetries(once), (last) => toReply(operation, last))
            : deliver(operation, once, call, locale)
        })
        return traced(sending, "XosApi.send", { kind: "client", attributes: { "xos.operation": operation.id } })
      }
      return XosApi.of({ send, millisUntilRoom })
    })
  )
}
