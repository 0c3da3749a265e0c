// An OAuth provider, as a resource server sees it: published keys, and tokens signed with them.
import { HttpClient } from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"
import * as Ref from "effect/Ref"
import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey, jwtVerify } from "jose"
import { secureUrl } from "../../../domain/access/address.ts"
import { asArray, asRow, asText, isRow, parseJson, type Row } from "../../../domain/json.ts"
import { quote } from "../../../domain/text.ts"
import { ProviderUnavailable } from "../../../errors/ProviderUnavailable.ts"
import { Refused } from "../../../errors/Refused.ts"
import { steadyMillis } from "../../CurrentCall.ts"
import { exchange, USER_AGENT } from "../http/exchange.ts"

/** No shared-secret algorithm: with one, the provider's public key would be enough to sign. */
const ALGORITHMS = ["RS", "PS", "ES"].flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`))
const CLOCK_TOLERANCE_SECONDS = 5
/** A key that the provider has withdrawn is trusted for this long at most. */
const KEYS_LAST_MILLIS = 600_000
/** Tokens with made-up key ids cannot make the server ask more often than this. */
const BETWEEN_DOWNLOADS = "5 seconds"
const TIMEOUT_SECONDS = 5

const unavailable = (detail: string): ProviderUnavailable => new ProviderUnavailable({ detail })

/** Undefined if the provider answers with anything but a JSON object. */
const getJson = Effect.fnUntraced(function* (
  url: string
): Effect.fn.Return<Row | undefined, ProviderUnavailable, HttpClient> {
  const request = HttpClientRequest.get(url, { acceptJson: true, headers: { "user-agent": USER_AGENT } })
  const { status, text } = yield* Effect.mapError(exchange(yield* HttpClient, request, TIMEOUT_SECONDS), (cause) => {
    // The sentences after the first are advice about XOS.
    const what = "detail" in cause ? cause.detail.split(". ")[0] : "No answer"
    return new ProviderUnavailable({ detail: `${what}. Check the issuer, and that it is up.`, cause })
  })
  const body = parseJson(text)
  return status === 200 && isRow(body) ? body : undefined
})

/** The provider's published keys, found by OpenID discovery or RFC 8414. */
export const downloadKeys = Effect.fnUntraced(function* (
  issuer: string
): Effect.fn.Return<JSONWebKeySet, ProviderUnavailable, HttpClient> {
  const { origin, pathname } = new URL(issuer)
  const path = pathname.replace(/\/$/, "")
  const openId = `${origin}${path}/.well-known/openid-configuration`
  const about = (yield* getJson(openId)) ?? (yield* getJson(`${origin}/.well-known/oauth-authorization-server${path}`))
  if (!about) return yield* unavailable(`There is no provider's metadata at ${openId}. Check the issuer.`)
  if (about.issuer !== issuer)
    return yield* unavailable(`The provider calls itself ${quote(about.issuer, 200)}. Spell the issuer exactly so.`)
  const url = asText(about.jwks_uri)
  yield* Either.mapLeft(secureUrl(url.replace(/\?.*/, "")), (rule) => unavailable(`The provider's jwks_uri ${rule}.`))
  const keys = asArray(asRow(yield* getJson(url)).keys).filter(isRow)
  return keys.length > 0 ? { keys } : yield* unavailable(`The provider publishes no keys at ${quote(url, 200)}.`)
})

const whyInvalid = (error: unknown, audience: string): string => {
  if (error instanceof errors.JWTExpired) return "The token has expired. Sign in again."
  if (!(error instanceof errors.JWTClaimValidationFailed)) return "The token is not signed by this server's provider."
  return error.claim === "aud"
    ? `The token is not meant for this server: its audience must be ${audience}.`
    : `The token's ${error.claim} claim is missing or wrong.`
}

export interface Issuer {
  readonly url: string
  /** The subject of a token that is valid for this audience. */
  readonly verify: (token: string, audience: string) => Effect.Effect<string, Refused>
}

export const makeIssuer = Effect.fnUntraced(function* (url: string): Effect.fn.Return<Issuer, never, HttpClient> {
  const known = yield* Ref.make<{ readonly keys: JWTVerifyGetKey; readonly at: number } | undefined>(undefined)
  const download = downloadKeys(url).pipe(
    Effect.map(createLocalJWKSet),
    Effect.tap((keys) => Effect.flatMap(steadyMillis, (at) => Ref.set(known, { keys, at }))),
    Effect.tapError(({ detail }) => Effect.logWarning(`The provider's keys cannot be read. ${detail}`)),
    Effect.mapError(
      () =>
        new Refused({ reason: "provider_unavailable", detail: "The sign-in provider cannot be reached. Try later." })
    ),
    Effect.provideService(HttpClient, yield* HttpClient)
  )
  // Requests share one download, which goes on even if the client that started it has left.
  const started = yield* Effect.cachedWithTTL(Effect.forkDaemon(Effect.interruptible(download)), BETWEEN_DOWNLOADS)
  const newestKeys = Effect.flatten(Effect.flatMap(Effect.uninterruptible(started), Fiber.await))
  const trustedKeys = Effect.flatMap(Effect.zip(Ref.get(known), steadyMillis), ([last, now]) =>
    last && now - last.at < KEYS_LAST_MILLIS ? Effect.succeed(last.keys) : newestKeys
  )

  const verify: Issuer["verify"] = Effect.fn("Issuer.verify")(function* (token, audience) {
    const options = {
      issuer: url,
      audience,
      algorithms: [...ALGORITHMS, "EdDSA", "Ed25519"],
      requiredClaims: ["exp", "sub"],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
      currentDate: new Date(yield* Clock.currentTimeMillis)
    }
    const checkWith = (keys: JWTVerifyGetKey) => Effect.tryPromise(() => jwtVerify(token, keys, options))
    const { payload } = yield* Effect.flatMap(trustedKeys, checkWith).pipe(
      // The provider may have rotated its keys.
      Effect.catchIf(
        ({ cause }) => cause instanceof errors.JWKSNoMatchingKey,
        () => Effect.flatMap(newestKeys, checkWith)
      ),
      Effect.catchTag(
        "UnknownException",
        ({ cause }) => new Refused({ reason: "invalid_token", detail: whyInvalid(cause, audience) })
      )
    )
    return asText(payload.sub)
  })
  return { url, verify }
})
