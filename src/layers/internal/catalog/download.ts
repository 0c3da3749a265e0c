import type { HttpClient } from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { digest } from "../../../domain/contract/digest.ts"
import { parseJson } from "../../../domain/json.ts"
import { USUAL_BASE_URLS } from "../../../domain/settings/connection.ts"
import { ApiProblem, ContractUnavailable } from "../../../errors/ToolError.ts"
import { toErrorBody } from "../../../errors/toFailure.ts"
import type { Settings } from "../../Config.ts"
import { exchange, type RawResponse, USER_AGENT } from "../http/exchange.ts"
import { LargestBody } from "../http/NodeClient.ts"
import { retryAfterOf, withRetries } from "../http/retry.ts"

const LARGEST_CONTRACT = 128 * 2 ** 20
const CHECK_THE_URL = `XOS_BASE_URL is usually ${USUAL_BASE_URLS}.`

const explain = (status: number): string => {
  if (status === 407) return "The proxy wants credentials (407). Put them in HTTPS_PROXY."
  if (status >= 500 || status === 429) return `The answer was ${status}. XOS may be down; try again later.`
  return status >= 400
    ? `The answer was ${status}. ${CHECK_THE_URL}`
    : `The answer was a redirect (${status}), which is never followed. ${CHECK_THE_URL}`
}

const textOf = Effect.fnUntraced(function* (response: RawResponse) {
  const { status, text } = response
  if (status < 300) return text
  const retryAfterMillis = retryAfterOf(response, yield* Clock.currentTimeMillis)
  const detail = explain(status)
  return yield* new ApiProblem({
    operation: "openapi.json",
    status,
    requestId: null,
    problem: null,
    detail,
    retryAfterMillis
  })
})

const digestOf = (text: string): Either.Either<string, string> => {
  const document = parseJson(text)
  if (document === undefined) return Either.left(`The answer is not JSON: a web page, or cut short. ${CHECK_THE_URL}`)
  return Either.mapLeft(digest(document), (why) => `The answer is JSON, but ${why}. ${CHECK_THE_URL}`)
}

/** The contract is public, so this is the one request that carries no key and needs no authorisation. */
export const downloadDigest = (
  client: HttpClient,
  { baseUrl, timeoutSeconds }: Settings
): Effect.Effect<string, ContractUnavailable> => {
  const url = `${baseUrl}/openapi.json`
  const request = HttpClientRequest.get(url, { headers: { accept: "application/json", "user-agent": USER_AGENT } })
  return exchange(client, request, timeoutSeconds).pipe(
    Effect.flatMap(textOf),
    withRetries,
    Effect.provideService(LargestBody, LARGEST_CONTRACT),
    Effect.mapError((cause) => new ContractUnavailable({ url, why: toErrorBody(cause).detail, cause })),
    Effect.flatMap((text) => Either.mapLeft(digestOf(text), (why) => new ContractUnavailable({ url, why })))
  )
}
