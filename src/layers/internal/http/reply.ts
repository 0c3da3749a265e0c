import * as Either from "effect/Either"
import type { Operation } from "../../../domain/contract/Contract.ts"
import { asRow, asText, parseJson } from "../../../domain/json.ts"
import { quote } from "../../../domain/text.ts"
import { ApiProblem, BadResponse } from "../../../errors/ToolError.ts"
import type { RawResponse } from "./exchange.ts"
import { isGatewayStatus, retryAfterOf } from "./retry.ts"

export interface Reply {
  /** The parsed body; null for a 204. */
  readonly data: unknown
  readonly etag: string | null
  readonly requestId: string | null
  /** XOS answered from an earlier call with the same Idempotency-Key, and wrote nothing now. */
  readonly replayed: boolean
}

/** All that `toReply` reads of a response's headers. */
export const HEADERS_READ = ["etag", "idempotent-replayed", "location", "retry-after", "x-request-id"]

/** A bad key and a missing scope are the same 401. Only these words tell them apart. */
export const lacksScope = (problem: unknown): boolean => asText(asRow(problem).detail).includes("scopes do not include")

const adviceFor = (status: number, problem: unknown, retryAfterMillis: number): string => {
  const seconds = Math.ceil(retryAfterMillis / 1000)
  const { reason, refusal } = asRow(problem)
  if (status === 401) {
    return lacksScope(problem)
      ? "The API key is valid but lacks the scope for this operation. An admin can add the scope in Settings."
      : "XOS did not accept the API key: it is wrong, expired or revoked, or this address is not on the allow-list."
  }
  if (status === 404) return "XOS found nothing: it does not exist, or this API key may not see or do it."
  if (status === 407) return "The proxy wants credentials. Put them in HTTPS_PROXY."
  if (status === 412) return "The row changed since it was read. Read it again with xos_get and decide afresh."
  if (status === 429) return `The rate limit is used up. Try again in ${seconds || 60} seconds.`
  if (refusal !== undefined) return `XOS refused: ${quote(reason, 300)}. Report this; repeating it will not help.`
  if (isGatewayStatus(status))
    return `XOS is unavailable (${status}). Try again ${seconds ? `in ${seconds} seconds` : "later"}.`
  return problem === null
    ? `The answer was ${status}, with a body that is not JSON.`
    : `XOS answered ${status}. See \`problem\`.`
}

export const toReply = (
  operation: Operation,
  response: RawResponse,
  now: number
): Either.Either<Reply, ApiProblem | BadResponse> => {
  const { headers, status, text } = response
  const requestId = headers["x-request-id"] ?? null
  const data = status === 204 ? null : parseJson(text)
  if (status >= 400) {
    const problem = data ?? null
    const retryAfterMillis = retryAfterOf(response, now)
    const detail = adviceFor(status, problem, retryAfterMillis)
    return Either.left(
      new ApiProblem({ operation: operation.id, status, requestId, problem, detail, retryAfterMillis })
    )
  }
  if (status >= 300) {
    const place = quote(headers.location?.split("?")[0] ?? "", 120)
    const detail = `The answer was a redirect (${status}) to ${place}, and redirects are never followed. Check XOS_BASE_URL.`
    return Either.left(new BadResponse({ detail }))
  }
  if (data === undefined) {
    const detail = `The answer was ${status} with a body that is not JSON. A login page or a proxy may be in the way.`
    return Either.left(new BadResponse({ detail }))
  }
  const replayed = headers["idempotent-replayed"] === "true"
  return Either.right({ data, etag: headers.etag ?? null, requestId, replayed })
}
