// The routes. Every request to /mcp meets the same checks in the same order: Host, Origin, token, then its person's limits.
import type * as HttpApp from "@effect/platform/HttpApp"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { isOwnHost, isOwnOrigin } from "../../domain/access/address.ts"
import { Refused } from "../../errors/Refused.ts"
import type { AuditLog } from "../../layers/AuditLog.ts"
import { People, type Person } from "../../layers/People.ts"
import { DOWNLOADS_PATH, type Downloads } from "./downloads.ts"
import type { PersonSessions } from "./personSessions.ts"
import { answerRefusal, METADATA_PATH } from "./refusals.ts"

export interface Site {
  /** The public URL of `/mcp`. */
  readonly url: URL
  readonly sessionsOf: (person: Person) => Effect.Effect<PersonSessions>
  readonly downloads: Downloads
  readonly isStopping: Effect.Effect<boolean>
}

type App<E> = HttpApp.Default<E, People | AuditLog | Scope.Scope>

const notFound = (): Refused => new Refused({ reason: "not_found", detail: "There is nothing here. MCP is at /mcp." })

const checkAddress = (
  { url }: Site,
  { headers: { host, origin } }: HttpServerRequest
): Effect.Effect<void, Refused> => {
  if (!isOwnHost(url, host))
    return new Refused({ reason: "foreign_host", detail: "The Host header is not this server's. See --public-url." })
  return isOwnOrigin(url, host, origin)
    ? Effect.void
    : new Refused({ reason: "foreign_origin", detail: "Pages from other origins may not use this server." })
}

/** RFC 9728: where a client that has met a 401 learns which provider to sign in at. */
const metadata = ({ url }: Site): App<Refused> =>
  Effect.gen(function* () {
    const issuer = yield* (yield* People).issuer
    if (issuer === undefined) return yield* notFound()
    return HttpServerResponse.unsafeJson({
      resource: url.href,
      resource_name: "XOS",
      authorization_servers: [issuer],
      bearer_methods_supported: ["header"]
    })
  })

/** A 200 to a DELETE would say that the link had been taken back. */
const download = ({ downloads }: Site, { method }: HttpServerRequest, path: string): App<Refused> =>
  method === "GET" || method === "HEAD"
    ? downloads.respond(path)
    : HttpServerResponse.empty({ status: 405, headers: { allow: "GET, HEAD" } })

const mcp = Effect.fnUntraced(function* ({ sessionsOf, url }: Site, { headers, method }: HttpServerRequest) {
  const token = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1]
  if (token === undefined)
    return yield* new Refused({ reason: "no_token", detail: "Send a token as Authorization: Bearer <token>." })
  const person = yield* (yield* People).identify(token, url.href)
  // The server starts no conversation of its own, so it has no stream for a GET.
  if (method !== "POST" && method !== "DELETE")
    return yield* new Refused({ reason: "wrong_method", detail: "Send each message in a POST." })
  const sessions = yield* sessionsOf(person)
  return yield* Effect.catchAll(method === "POST" ? sessions.post : sessions.delete, (refused) =>
    answerRefusal(refused, url, person.name)
  )
})

export const appFor = (site: Site): App<never> =>
  Effect.gen(function* () {
    const request = yield* HttpServerRequest
    if (yield* site.isStopping) return yield* new Refused({ reason: "try_again", detail: "The server is stopping." })
    const path = request.url.replace(/\/?(\?.*)?$/, "")
    // A load balancer asks by address, so this comes before the check of the Host.
    if (path === "/healthz") return HttpServerResponse.unsafeJson({ status: "ok" })
    yield* checkAddress(site, request)
    if (path === "/mcp") return yield* mcp(site, request)
    if (path.startsWith(DOWNLOADS_PATH)) return yield* download(site, request, path)
    if (path === METADATA_PATH || path === `${METADATA_PATH}/mcp`) return yield* metadata(site)
    return yield* notFound()
  }).pipe(
    Effect.catchAll((refused) => answerRefusal(refused, site.url)),
    // The platform runs an app uninterruptibly. A request whose client has left should stop, and give up its place.
    Effect.interruptible
  )
