import { createServer } from "node:http"
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js"
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose"
import Provider from "oidc-provider"
import { describe, expect, it, onTestFinished } from "vitest"
import { makeClient } from "../support/connect.ts"
import { isApi } from "../support/harness.ts"
import { company, createCalendar } from "./company.ts"
import { connectTo, INITIALIZE, send } from "./support.ts"

const listening = async () => {
  const server = createServer()
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => server.close().closeAllConnections())
  return { server, issuer: `http://127.0.0.1:${server.address().port}` }
}

const newKey = async (kid, alg = "RS256") => {
  const { privateKey, publicKey } = await generateKeyPair(alg, { extractable: true })
  return { kid, alg, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } }
}

const ANA = { name: "ana", subject: "ana@corp", token_sha256: undefined, role: "careful" }

describe("a real provider", () => {
  const REDIRECT = "http://127.0.0.1/callback"

  const startProvider = async () => {
    const { issuer, server } = await listening()
    const provider = new Provider(issuer, {
      jwks: { keys: [{ ...(await exportJWK((await newKey("one")).privateKey)), kid: "one" }] },
      cookies: { keys: ["a key for a test"] },
      scopes: ["openid", "xos"],
      features: {
        registration: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: (_, audience) => ({ scope: "xos", audience, accessTokenFormat: "jwt" }),
          useGrantedResource: () => true
        }
      }
    })
    server.on("request", provider.callback())
    return issuer
  }

  /** What a person does in the browser: follows redirects, logs in and consents. Gives the code. */
  const signIn = async (start, login) => {
    const cookies = new Map()
    let [url, form] = [start, undefined]
    for (let steps = 0; steps < 12; steps++) {
      if (url.href.startsWith(REDIRECT)) return url.searchParams.get("code")
      const headers = { cookie: [...cookies.values()].join("; ") }
      const response = await fetch(url, { redirect: "manual", headers, ...(form && { method: "POST", body: form }) })
      for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0])
      const prompt = /name="prompt" value="(\w+)"/.exec(await response.text())?.[1]
      form = prompt && new URLSearchParams({ prompt, login, password: "any" })
      url = new URL(response.headers.get("location") ?? url, url)
    }
    throw new Error("The sign-in did not end.")
  }

  it("signs the SDK's client in, from the 401 to a confirmed write", async () => {
    const issuer = await startProvider()
    const { keys, sandbox, serve, writes } = await company([ANA], { issuer })
    const { url } = await serve()
    const kept = {}
    const authProvider = {
      redirectUrl: REDIRECT,
      clientMetadata: { redirect_uris: [REDIRECT], token_endpoint_auth_method: "none", scope: "xos" },
      clientInformation: () => kept.client,
      saveClientInformation: (client) => Object.assign(kept, { client }),
      tokens: () => kept.tokens,
      saveTokens: (tokens) => Object.assign(kept, { tokens }),
      codeVerifier: () => kept.verifier,
      saveCodeVerifier: (verifier) => Object.assign(kept, { verifier }),
      redirectToAuthorization: (page) => Object.assign(kept, { page })
    }
    const transport = new StreamableHTTPClientTransport(new URL(url), { authProvider })
    await expect(makeClient().connect(transport)).rejects.toThrow(UnauthorizedError)
    expect(kept.page.searchParams.get("resource")).toBe(url)
    await transport.finishAuth(await signIn(kept.page, ANA.subject))

    const questions = []
    const answer = ({ message }) => questions.push(message) && { action: "accept", content: { confirm: true } }
    const ana = await connectTo(url, undefined, { authProvider, answer })
    onTestFinished(ana.close)
    await ana.ok("xos_create", createCalendar("Main stage"))
    expect(questions).toEqual([expect.stringContaining("Main stage")])
    expect(writes()).toMatchObject([{ apiKey: keys.ana, committed: true }])
    expect(JSON.stringify(sandbox.requests.filter(isApi))).not.toContain(kept.tokens.access_token)
  })
})

describe("a provider's token", () => {
  const setUp = async (more = {}) => {
    const { issuer, server } = await listening()
    const provider = { keys: [await newKey("one")], isDown: false, downloads: 0, calledItself: issuer }
    server.on("request", ({ url }, response) => {
      if (provider.isDown) return response.destroy()
      if (url === "/keys") provider.downloads++
      const body = {
        "/.well-known/oauth-authorization-server": { issuer: provider.calledItself, jwks_uri: `${issuer}/keys` },
        "/keys": { keys: provider.keys.map(({ jwk }) => jwk) }
      }[url]
      setTimeout(() => response.writeHead(body ? 200 : 404).end(JSON.stringify(body)), 50)
    })
    const made = await company([ANA, { name: "nightly" }], { issuer, ...more })
    const served = await made.serveHere()
    const claims = { iss: issuer, aud: served.url, sub: ANA.subject, exp: Math.floor(Date.now() / 1000) + 3600 }
    const sign = (changed = {}, { alg, kid, privateKey } = provider.keys[0]) =>
      new SignJWT({ ...claims, ...changed }).setProtectedHeader({ alg, kid }).sign(privateKey)
    const present = async (token) => send(served.url, { token: await token, body: INITIALIZE })
    return {
      ...made,
      ...served,
      issuer,
      provider,
      claims,
      sign,
      present,
      statusOf: async (token) => (await present(token)).status
    }
  }

  it("is checked for issuer, audience, time, algorithm, signature and subject", async () => {
    const { claims, present, provider, sign, statusOf, url } = await setUp()
    expect(await statusOf(sign())).toBe(200)
    expect(await statusOf(sign({ aud: ["other", url] }))).toBe(200)
    const publicKeyAsSecret = {
      alg: "HS256",
      kid: "one",
      privateKey: Buffer.from(JSON.stringify(provider.keys[0].jwk))
    }
    const wrong = {
      "iss claim": sign({ iss: "https://other.example" }),
      [`audience must be ${url}`]: sign({ aud: "authenticated" }),
      expired: sign({ exp: claims.exp - 3660 }),
      "exp claim": sign({ exp: undefined }),
      "nbf claim": sign({ nbf: claims.exp - 60 }),
      "sub claim": sign({ sub: undefined }),
      "not signed": sign({}, await newKey("one")),
      "not signed by": sign({}, publicKeyAsSecret),
      "not signed by this": new UnsecuredJWT(claims).encode()
    }
    for (const [said, token] of Object.entries(wrong))
      expect(await present(token), said).toMatchObject({
        status: 401,
        text: expect.stringContaining(said),
        headers: { "www-authenticate": expect.stringMatching(/invalid_token.*resource_metadata="http/) }
      })
    expect(await present(sign({ sub: "stranger" }))).toMatchObject({
      status: 403,
      text: expect.stringContaining("stranger")
    })
    expect(await statusOf(sign({ sub: "nightly" }))).toBe(403)
  })

  it("keeps apart the requests that wait together for the provider's keys", async () => {
    const { sign, url } = await setUp()
    const token = await sign()
    const ids = [1, 2, 3, 4, 5, 6]
    const replies = await Promise.all(ids.map((id) => send(url, { token, body: { ...INITIALIZE, id } })))
    expect(replies.map(({ json }) => json.id)).toEqual(ids)
  })

  it("has the audience that the file names, in place of the URL", async () => {
    const { sign, statusOf } = await setUp({ audience: "api://xos" })
    expect([await statusOf(sign({ aud: "api://xos" })), await statusOf(sign())]).toEqual([200, 401])
  })

  it("stops working in an open session when it expires", async () => {
    const { claims, jump, present, sign, url } = await setUp()
    const token = await sign({ exp: claims.exp - 3540 })
    const ping = { session: (await present(token)).headers["mcp-session-id"], body: { id: 1, method: "ping" } }
    jump("2 minutes")
    expect((await send(url, { ...ping, token })).status).toBe(401)
    expect((await send(url, { ...ping, token: await sign() })).status).toBe(200)
  })

  it("follows a rotation of keys, without asking the provider for every unknown one", async () => {
    const { jump, provider, sign, statusOf } = await setUp()
    const [old, second, unpublished] = [provider.keys[0], await newKey("two", "ES256"), await newKey("three", "ES256")]
    expect(await statusOf(sign())).toBe(200)
    provider.keys = [second, old]
    jump("6 seconds")
    const tokens = [sign({}, second), sign({}, old), ...Array.from({ length: 10 }, () => sign({}, unpublished))]
    expect(await Promise.all(tokens.map(statusOf))).toEqual([200, 200, ...Array(10).fill(401)])
    expect(provider.downloads).toBe(2)
    provider.keys = [second]
    jump("10 minutes")
    expect([await statusOf(sign({}, old)), await statusOf(sign({}, second))]).toEqual([401, 200])
  })

  it("lets in nobody new while the provider is down, and fixed tokens as ever", async () => {
    const { jump, provider, raw, sign, statusOf } = await setUp()
    provider.isDown = true
    expect(await statusOf(sign())).toBe(503)
    expect((await raw("nightly")).session).toBeDefined()
    provider.isDown = false
    jump("6 seconds")
    expect(await statusOf(sign())).toBe(200)
    provider.isDown = true
    jump("6 seconds")
    expect([await statusOf(sign()), await statusOf(sign({}, await newKey("two", "ES256")))]).toEqual([200, 503])
    jump("10 minutes")
    expect(await statusOf(sign())).toBe(503)
  })

  it("is not trusted from a provider that goes by another name", async () => {
    const { provider, sign, statusOf } = await setUp()
    provider.calledItself = "https://other.example"
    expect(await statusOf(sign())).toBe(503)
  })
})
