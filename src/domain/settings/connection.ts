// No message here repeats its value: people swap the two settings, and URLs can hold passwords.
import type * as Config from "effect/Config"
import * as Either from "effect/Either"
import * as Redacted from "effect/Redacted"
import { typedConfig } from "./options.ts"

export const USUAL_BASE_URLS = "https://api.ghxstship.tech/v1 or, self-hosted, https://<your host>/api/v1"

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

export const baseUrlConfig = (allowHttp: boolean): Config.Config<string> =>
  typedConfig("baseUrl", (text) => {
    if (text === "") return Either.left(`is not set. Set it to ${USUAL_BASE_URLS}; or try --demo.`)
    const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined
    if (!url) return Either.left(`is not an http(s) URL. Set it to ${USUAL_BASE_URLS}.`)
    if (url.username || url.password || url.search || url.hash)
      return Either.left("must hold no user name, password, query or fragment. Remove that part.")
    if (url.protocol === "http:" && !allowHttp && !isLoopback(url))
      return Either.left("uses http:, which would send the key unencrypted. Use https:, or pass --allow-http.")
    return Either.right(url.origin + url.pathname.replace(/\/+$/, "").replace(/\/openapi\.json$/, ""))
  })

export const ApiKeyConfig: Config.Config<Redacted.Redacted<string>> = typedConfig("apiKey", (text) => {
  const key = text.replace(/^Bearer\s+/i, "")
  const fix = "Set it to a key from Settings in XOS."
  if (key === "") return Either.left(`is not set. ${fix}`)
  if (/\.\.\.|…|^<|^xos_(live|pat)_$/.test(key)) return Either.left(`is still a placeholder. ${fix}`)
  if (!/^[\w.~+/=-]+$/.test(key))
    return Either.left("holds a space or another character that no key has. Copy it again.")
  return Either.right(Redacted.make(key))
})

// A shorter "key" is a word, and removing it would damage data.
const SHORTEST_KEY = 8

export const withoutKey = (apiKey: Redacted.Redacted<string>, text: string): string => {
  const key = Redacted.value(apiKey)
  return key.length < SHORTEST_KEY ? text : text.replaceAll(key, "[redacted]")
}
