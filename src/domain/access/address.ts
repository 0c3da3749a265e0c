// Where the server listens, what it is called from outside, and which requests are really meant for it.
import * as Either from "effect/Either"
import { isLoopback } from "../settings/connection.ts"
import { unquoted } from "../settings/typed.ts"
import { quote } from "../text.ts"

export interface Address {
  readonly host: string
  readonly port: number
  /** The origin that clients use, if it is not the one that the server listens on. */
  readonly publicOrigin: string | undefined
}

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined)

export const originOf = (host: string, port: number): string =>
  `http://${host.includes(":") ? `[${host}]` : host}:${port}`

/** An https URL, or an http one on loopback, with no password, query or fragment. */
export const secureUrl = (text: string): Either.Either<URL, string> => {
  const url = /^https?:\/\//i.test(text) ? urlOf(text) : undefined
  if (!url || (url.protocol === "http:" && !isLoopback(url)))
    return Either.left("must be a URL that starts with https://; http:// is for loopback only")
  return url.username || url.password || url.search || url.hash
    ? Either.left("must hold no user name, password, query or fragment")
    : Either.right(url)
}

/** The URL of the server, with or without `/mcp`. */
export const serverUrl = (flag: string, text: string): Either.Either<URL, string> =>
  secureUrl(unquoted(text)).pipe(
    Either.filterOrLeft(
      ({ pathname }) => /^\/(mcp\/?)?$/.test(pathname),
      () => "must have no path but /mcp: give the server a host name or a port of its own"
    ),
    Either.mapLeft((rule) => `${flag} ${rule}.`)
  )

export const addressFrom = (flags: ReadonlyMap<string, string>): Either.Either<Address, string> =>
  Either.gen(function* () {
    const host = unquoted(flags.get("host") ?? "127.0.0.1").replace(/^\[(.*)\]$/, "$1")
    const port = unquoted(flags.get("port") ?? "8808")
    if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535)
      return yield* Either.left(`--port must be a whole number from 0 to 65535, not ${quote(port)}.`)
    const listening = /^[\w.:-]+$/.test(host) ? urlOf(originOf(host, Number(port))) : undefined
    if (!listening)
      return yield* Either.left(`--host must be an address or a name, with no scheme or port, not ${quote(host)}.`)

    const given = flags.get("public-url")
    const outside = given === undefined ? undefined : yield* serverUrl("--public-url", given)
    if (!flags.has("access") && !(isLoopback(listening) && isLoopback(outside ?? listening)))
      return yield* Either.left("A server that other machines can reach needs --access, so that each person is known.")
    if (!isLoopback(listening) && outside?.protocol !== "https:")
      return yield* Either.left(
        `--host ${host} is not loopback, so it needs --public-url https://…, the address of the proxy that ends TLS.`
      )
    return { host, port: Number(port), publicOrigin: outside?.origin }
  })

/** A page that points its own name at this machine still sends that name as the Host. */
export const isOwnHost = (own: URL, host = ""): boolean => {
  const url = /^[\w.:[\]-]+$/.test(host) ? urlOf(`http://${host}`) : undefined
  return url !== undefined && (url.hostname === own.hostname || isLoopback(url))
}

/** Only a browser sends an Origin. On loopback the server goes by several names, each of which is its own origin. */
export const isOwnOrigin = (own: URL, host: string | undefined, origin: string | undefined): boolean =>
  origin === undefined || origin === own.origin || (isLoopback(own) && origin === `http://${host}`)
