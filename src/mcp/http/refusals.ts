import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import type { Refused } from "../../errors/Refused.ts"
import { AuditLog } from "../../layers/AuditLog.ts"
import { People } from "../../layers/People.ts"

export const METADATA_PATH = "/.well-known/oauth-protected-resource"

const STATUS: Readonly<Record<Refused["reason"], number>> = {
  bad_request: 400,
  no_token: 401,
  invalid_token: 401,
  foreign_host: 403,
  foreign_origin: 403,
  unknown_person: 403,
  not_found: 404,
  unknown_session: 404,
  wrong_method: 405,
  too_large: 413,
  too_many_sessions: 429,
  too_many_calls: 429,
  provider_unavailable: 503,
  try_again: 503
}

/** A client that asks again the moment it is refused would otherwise keep the server busy refusing. */
const pauseMillis = ({ reason }: Refused): number => (reason === "too_many_calls" ? 750 : 250)

/** The first of the codes that JSON-RPC leaves to servers. */
const SERVER_ERROR = -32_000

const challenge = ({ reason }: Refused, site: URL, issuer: string | undefined): string =>
  [
    'Bearer realm="xos-mcp"',
    ...(reason === "invalid_token" ? ['error="invalid_token"'] : []),
    ...(issuer === undefined ? [] : [`resource_metadata="${site.origin}${METADATA_PATH}/mcp"`])
  ].join(", ")

/** The one mapping from a refusal to its response and its line in the log. */
export const answerRefusal = Effect.fnUntraced(function* (
  refused: Refused,
  site: URL,
  person?: string
): Effect.fn.Return<HttpServerResponse.HttpServerResponse, never, AuditLog | People> {
  const { detail, reason } = refused
  const status = STATUS[reason]
  // Every client tries a GET once, and is meant to be told no.
  if (reason !== "wrong_method") {
    yield* (yield* AuditLog).record({ event: "refused", person, status, reason, detail })
    yield* Effect.sleep(pauseMillis(refused))
  }
  const headers = {
    ...(status === 401 && { "www-authenticate": challenge(refused, site, yield* (yield* People).issuer) }),
    ...(status === 405 && { allow: "POST, DELETE" }),
    ...((status === 429 || status === 503) && { "retry-after": reason === "too_many_sessions" ? "60" : "5" })
  }
  const error = { code: SERVER_ERROR, message: detail, data: { reason } }
  return HttpServerResponse.unsafeJson({ jsonrpc: "2.0", id: null, error }, { status, headers })
})
