import { spawn } from "node:child_process"
import { createInterface } from "node:readline"
import { onTestFinished, vi } from "vitest"
import { BIN } from "./connect.ts"

/** The built command with nothing between the test and its pipes, for what no well-behaved client would do. */
export const rawServer = (args, env) => {
  const child = spawn(process.execPath, [BIN, ...args], { env })
  onTestFinished(() => void child.kill("SIGKILL"))
  const lines = []
  let stderr = ""
  let nextId = 1
  createInterface({ input: child.stdout }).on("line", (line) => lines.push(line))
  child.stderr.on("data", (chunk) => {
    stderr += chunk
  })
  child.stdin.on("error", () => {})
  const exited = new Promise((resolve) => child.once("close", (status, signal) => resolve(status ?? signal)))
  const messages = () => lines.map((line) => JSON.parse(line))
  const write = (text) => child.stdin.write(text)
  const send = (message) => write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  const replyTo = (id) =>
    vi.waitUntil(() => messages().find((message) => message.id === id), { timeout: 15_000, interval: 5 })
  const request = (method, params?, id = nextId++) => {
    send({ id, method, params })
    return replyTo(id)
  }
  const initialize = (protocolVersion = "2025-06-18") =>
    request("initialize", { protocolVersion, capabilities: {}, clientInfo: { name: "raw", version: "0" } })
  return { child, exited, messages, write, send, replyTo, request, initialize, stderr: () => stderr }
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 15_000, interval: 5 })
