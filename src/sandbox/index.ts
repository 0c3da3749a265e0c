import { randomBytes } from "node:crypto"
import { SandboxServer } from "./http/server.ts"
import type { OpenApiDocument, Sandbox, SandboxOptions } from "./types.ts"
import { createWorld } from "./world.ts"

export type { Departures } from "./departures/departures.ts"
export type { Fault, Key, KeyOptions, OpenApiDocument, Row, Sandbox, SandboxOptions, SeenRequest } from "./types.ts"

/** Starts a small XOS in memory, on a free loopback port, with an invented festival in it. */
export const startSandbox = async (options: SandboxOptions = {}): Promise<Sandbox> => {
  const { apiKey = `xos_live_${randomBytes(16).toString("hex")}`, now = () => Date.now() } = options
  const world = createWorld({ ...options, apiKey, now })
  const { documentBytes, handle: _, receive, ...controls } = world
  const server = new SandboxServer(receive, options)
  let ownDocument: OpenApiDocument | undefined

  return {
    ...controls,
    baseUrl: await server.listen(),
    requests: server.requests,
    stats: server.stats,
    // Copied on first use: the contract is shared between sandboxes, and a test may edit what it is given.
    get document() {
      ownDocument ??= JSON.parse(Buffer.from(documentBytes).toString()) as OpenApiDocument
      return ownDocument
    },
    setDocument: (document) => {
      world.documentBytes = Buffer.from(JSON.stringify(document))
    },
    setFaults: (choose) => {
      server.chooseFault = choose
    },
    close: () => server.close()
  }
}
