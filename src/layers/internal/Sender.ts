import * as HttpBody from "@effect/platform/HttpBody"
import { HttpClient } from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { type BadArguments, type Checked, refuse } from "../../domain/checked.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import { fillPath, type PathValues } from "../../domain/contract/routes.ts"
import { mapValues, pick, type Row } from "../../domain/json.ts"
import { withoutKey } from "../../domain/settings/connection.ts"
import { inSpan } from "../../domain/spans.ts"
import type { ApiProblem } from "../../errors/ToolError.ts"
import { toErrorBody } from "../../errors/toFailure.ts"
import { XosConfig } from "../Config.ts"
import { Credential } from "../Credential.ts"
import type { Turn } from "../Pacer.ts"
import { Timeouts } from "../Timeouts.ts"
import type { Authorised } from "../WritePolicy.ts"
import { type ExchangeError, exchange, USER_AGENT } from "./http/exchange.ts"
import { HEADERS_READ, type Reply, toReply } from "./http/reply.ts"

/** The values for an authorised operation. The method and the route are the operation's, and cannot be given. */
export interface RequestValues {
  readonly path: PathValues
  readonly query?: ReadonlyArray<readonly [name: string, value: string]> | undefined
  readonly body?: Row | undefined
  readonly ifMatch?: string | undefined
  readonly idempotencyKey?: string | undefined
}

export type SendError = ApiProblem | ExchangeError | BadArguments

const LONGEST_URL = 14_000

const encode = (text: string): string => encodeURIComponent(text.toWellFormed())

const urlFor = (baseUrl: string, operation: Operation, { path, query = [] }: RequestValues): Checked<string> =>
  Either.flatMap(fillPath(operation, path), (route) => {
    const search = query.map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&")
    const url = `${baseUrl}${route}${search && `?${search}`}`
    return url.length <= LONGEST_URL
      ? Either.right(url)
      : refuse(
          `The request's URL would be ${url.length} characters, over the limit of ${LONGEST_URL}. Split it into several calls.`
        )
  })

/**
 * The one holder of the key on its way out: one attempt at one request, of any method. It is private to `XosApi` and
 * the `Writer`, and no Layer hands it on, so a tool cannot reach it.
 */
export class Sender extends Context.Tag("xos-mcp/Sender")<
  Sender,
  { readonly attempt: (authorised: Authorised, values: RequestValues, turn: Turn) => Effect.Effect<Reply, SendError> }
>() {
  static readonly layer: Layer.Layer<Sender, never, XosConfig | Credential | HttpClient | Timeouts> = Layer.effect(
    this,
    Effect.gen(function* () {
      const { baseUrl, locale, timeoutSeconds } = yield* XosConfig
      const credential = yield* Credential
      const client = yield* HttpClient
      const { within } = yield* Timeouts
      const scrub = (text: string | undefined): string => withoutKey(credential.apiKey, text ?? "")

      const send = Effect.fnUntraced(function* (authorised: Authorised, values: RequestValues, turn: Turn) {
        const { operation } = authorised
        if (!authorised.isFor(credential)) return yield* Effect.dieMessage("This was authorised for another caller.")
        const request = HttpClientRequest.make(operation.method)(yield* urlFor(baseUrl, operation, values), {
          body: values.body && HttpBody.unsafeJson(values.body),
          headers: {
            accept: "application/json, application/problem+json",
            "accept-language": locale,
            authorization: `Bearer ${Redacted.value(credential.apiKey)}`,
            "idempotency-key": values.idempotencyKey,
            "if-match": values.ifMatch,
            "user-agent": USER_AGENT
          }
        })
        const { headers, status, text } = yield* Effect.tapError(
          exchange(client, request, timeoutSeconds, within),
          (error) => Effect.logDebug(operation.id, toErrorBody(error).detail)
        )
        yield* turn.report(headers)
        yield* Effect.logDebug(operation.id, status)
        // Proxies and error pages echo requests.
        const response = { status, headers: mapValues(pick(headers, HEADERS_READ), scrub), text: scrub(text) }
        return yield* toReply(operation, response, yield* Clock.currentTimeMillis)
      })
      return Sender.of({
        attempt: (authorised, values, turn) =>
          send(authorised, values, turn).pipe(
            inSpan("XosApi.send", { kind: "client", attributes: { "xos.operation": authorised.operation.id } })
          )
      })
    })
  )
}
