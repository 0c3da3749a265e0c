// A shared server and its clients, on loopback. The tests and the benchmark start both through here.
import { spawn } from "node:child_process"
import { createHash } from "node:crypto"
import { writeFileSync } from "node:fs"
import { request } from "node:http"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js"
import { BIN, callsOn, makeClient } from "../support/connect.ts"

export const tokenOf = (name) => `token-of-${name}`

export const sha256 = (text) => createHash("sha256").update(text).digest("hex")

/** Writes an access file. Each person has a fixed token, and `key` goes into a key file. */
export const writeAccess = (home, { people, ...rest }) => {
  const entries = people.map(({ key, ...person }, at) => {
    writeFileSync(join(home, `key-${at}`), `${key}\n`)
    return { token_sha256: sha256(tokenOf(person.name)), key_file: `key-${at}`, ...person }
  })
  const path = join(home, "access.json")
  writeFileSync(path, JSON.stringify({ ...rest, people: entries }, null, 2))
  return path
}

/** The built command, once it listens. */
export const spawnServer = async (args, env, command = [process.execPath, BIN]) => {
  const child = spawn(command[0], [...command.slice(1), "serve", "--port", "0", ...args], { env })
  const lines = []
  const exited = new Promise((resolve) => child.once("close", (status, signal) => resolve(status ?? signal)))
  const url = await new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stderr }).on("line", (line) => {
      lines.push(line)
      const [, url] = /listening on (\S+)/.exec(line) ?? []
      if (url) resolve(url)
    })
    exited.then((status) => reject(new Error(`serve ended with ${status}: ${lines.join("\n")}`)))
  })
  const stderr = () => lines.join("\n")
  return {
    url,
    pid: child.pid,
    exited,
    stderr,
    token: /Bearer (\S+)/.exec(stderr())?.[1],
    events: (kind) =>
      lines.flatMap((line) => (line.startsWith("{") ? [JSON.parse(line)] : [])).filter(({ event }) => event === kind),
    signal: (name) => child.kill(name),
    close: () => child.kill("SIGKILL") && exited
  }
}

export const connectTo = async (url, token, { answer = undefined, capabilities = {}, ...options } = {}) => {
  const requestInit = token ? { headers: { authorization: `Bearer ${token}` } } : {}
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit, ...options })
  const client = makeClient(answer, capabilities)
  await client.connect(transport)
  return { client, transport, ...callsOn(client), close: () => client.close() }
}

export const INITIALIZE = {
  id: 0,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "0" } }
}

/** One HTTP request, with headers that `fetch` would not let through. `body` is a message, or else sent as it is. */
export const send = (
  url,
  { token = undefined, session = undefined, method = "POST", headers = {}, body = undefined, ...options } = {}
) =>
  new Promise((resolve, reject) => {
    const all = {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
      ...(session && { "mcp-session-id": session }),
      ...headers
    }
    const isMessage = body?.constructor === Object
    request(url, { method, headers: all, ...options }, (response) => {
      let text = ""
      response.setEncoding("utf8").on("data", (chunk) => {
        text += chunk
      })
      response.on("error", reject).on("end", () => {
        const json = text.startsWith("{") ? text : [...text.matchAll(/^data: (.*)$/gm)].at(-1)?.[1]
        resolve({ status: response.statusCode, headers: response.headers, text, json: json && JSON.parse(json) })
      })
    })
      .on("error", reject)
      .end(isMessage ? JSON.stringify({ jsonrpc: "2.0", ...body }) : body)
  })

/** A session with no client library round it. */
export const rawSession = async (url, token, always = {}) => {
  const session = (await send(url, { token, body: INITIALIZE, ...always })).headers["mcp-session-id"]
  let nextId = 1
  const post = (body, options = {}) => send(url, { token, session, body, ...always, ...options })
  const call = (name, args = {}, { id = nextId++, ...options } = {}) =>
    post({ id, method: "tools/call", params: { name, arguments: args } }, options)
  return { session, post, call }
}
