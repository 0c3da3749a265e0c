import type { HttpClient } from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { digest } from "../domain/contract/digest.ts"
import { parseJson } from "../domain/json.ts"
import { USUAL_BASE_URLS } from "../domain/settings.ts"
import { ContractUnavailable } from "../errors/ToolError.ts"
import type { Settings } from "./Config.ts"
import { type Attempt, attempt, USER_AGENT } from "./http/attempt.ts"
import { LargestBody } from "./http/NodeClient.ts"
import { withRetries } from "./http/retry.ts"

const LARGEST_CONTRACT = 128 * 2 ** 20
const CHECK_THE_URL = `XOS_BASE_URL is usually ${USUAL_BASE_URLS}.`

const read = (last: Attempt): Either.Either<string, string> => {
  if (last._tag !== "Answered") return Either.left(last.detail)
  const { status, text } = last
  if (status === 407) return Either.left("The proxy wants credentials (407). Put them in HTTPS_PROXY.")
  if (status >= 500 || status === 429) return Either.left(`The answer was ${status}. XOS may be down; try again later.`)
  if (status >= 400) return Either.left(`The answer was ${status}. ${CHECK_THE_URL}`)
  if (status >= 300)
    return Either.left(`The answer was a redirect (${status}), which is never followed. ${CHECK_THE_URL}`)
  const document = parseJson(text)
  if (document === undefined) return Either.left(`The answer is not JSON: a web page, or cut short. ${CHECK_THE_URL}`)
  return Either.mapLeft(digest(document), (why) => `The answer is JSON, but ${why}. ${CHECK_THE_URL}`)
}

/** The contract is public, so this is the one request that carries no key and needs no authorisation. */
export const requestContract = (client: HttpClient, config: Settings): Effect.Effect<Attempt> => {
  const headers = { accept: "application/json", "user-agent": USER_AGENT }
  const request = HttpClientRequest.get(`${config.baseUrl}/openapi.json`, { headers })
  return Effect.provideService(withRetries(attempt(client, request, config)), LargestBody, LARGEST_CONTRACT)
}

export const digestOf = (last: Attempt, { baseUrl }: Settings): Either.Either<string, ContractUnavailable> =>
  Either.mapLeft(
    read(last),
    (why) => new ContractUnavailable({ detail: `Cannot read the API's contract at ${baseUrl}/openapi.json. ${why}` })
  )
