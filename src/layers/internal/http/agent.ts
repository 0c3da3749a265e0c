import type { Agent, ClientRequest, RequestOptions } from "node:http"
import * as Effect from "effect/Effect"
import { getProxyForUrl } from "proxy-from-env"
import { isLoopback } from "../../../domain/settings/connection.ts"

export interface Route {
  readonly request: (url: URL, options: RequestOptions) => ClientRequest
  readonly agent: Agent
  /** The proxy's host, for messages. Its URL can hold a password. */
  readonly proxy: string | undefined
}

// Idle sockets are dropped before the usual five seconds at which servers drop them, so few requests meet a dead one.
const POOL = { keepAlive: true, timeout: 4000 }

const proxyAgent = (proxy: string, secure: boolean): Effect.Effect<Agent> =>
  secure
    ? Effect.promise(() => import("https-proxy-agent")).pipe(
        Effect.map((_) => new _.HttpsProxyAgent(proxy, { keepAlive: true }))
      )
    : Effect.promise(() => import("http-proxy-agent")).pipe(
        Effect.map((_) => new _.HttpProxyAgent(proxy, { keepAlive: true }))
      )

/** How to reach an origin. TLS and proxy support are loaded only for an origin that needs them. */
export const routeFor = (url: URL, useProxy: boolean): Effect.Effect<Route, Error> =>
  Effect.gen(function* () {
    const secure = url.protocol === "https:"
    const { Agent, request } = yield* Effect.promise(async () => (secure ? import("node:https") : import("node:http")))
    const proxy = useProxy ? getProxyForUrl(url.origin) : ""
    if (proxy !== "" && !(URL.canParse(proxy) && proxy.startsWith("http"))) {
      return yield* Effect.fail(
        Object.assign(new Error("the proxy's address is not an http(s) URL"), { code: "EPROXY" })
      )
    }
    // Another machine cannot reach our loopback, and trying would send it the key.
    if (proxy === "" || (isLoopback(url) && !isLoopback(new URL(proxy))))
      return { request, agent: new Agent(POOL), proxy: undefined }
    return { request, agent: yield* proxyAgent(proxy, secure), proxy: new URL(proxy).host }
  })
