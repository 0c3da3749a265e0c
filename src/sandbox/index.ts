import { randomBytes } from "node:crypto"
import { createApi } from "./api/api.ts"
import { contractFor } from "./contract/contract.ts"
import { SandboxServer } from "./http/server.ts"
import { seedFestival } from "./seed/festival.ts"
import { Database } from "./store/database.ts"
import type { OpenApiDocument, Sandbox, SandboxOptions } from "./types.ts"

export type { Fault, OpenApiDocument, Row, Sandbox, SandboxOptions, SeenRequest } from "./types.ts"

/** Starts a small XOS in memory, on a free loopback port, with an invented festival in it. */
export const startSandbox = async (options: SandboxOptions = {}): Promise<Sandbox> => {
  const { apiKey = `xos_live_${randomBytes(16).toString("hex")}`, rateLimit = { limit: 600, windowSeconds: 60 } } =
    options
  if (options.inventory?.includes("\t") === false)
    throw new Error("inventory is the text of the TSV file, not its path.")
  const contract = contractFor(options.inventory)
  const db = new Database(contract.resources)
  seedFestival(db, options.rows ?? {})
  const api = createApi(contract, db, { apiKey, rateLimit, scopes: options.scopes })
  const server = new SandboxServer(contract.route, api, contract.documentBytes, options)
  let ownDocument: OpenApiDocument | undefined

  return {
    baseUrl: await server.listen(),
    apiKey,
    requests: server.requests,
    stats: server.stats,
    // Copied on first use: the contract is shared between sandboxes, and a test may edit what it is given.
    get document() {
      ownDocument ??= JSON.parse(contract.documentBytes.toString()) as OpenApiDocument
      return ownDocument
    },
    setDocument: (document) => {
      server.documentBytes = Buffer.from(JSON.stringify(document))
    },
    setFaults: (choose) => {
      server.chooseFault = choose
    },
    rows: (resource) => structuredClone(db.table(resource).all()),
    insert: (resource, values) => structuredClone(db.insert(resource, structuredClone(values), db.colleagueId)),
    update: (resource, id, values) => {
      const row = db.table(resource).get(id)
      if (row === undefined) throw new Error(`The sandbox has no row ${id} in ${resource}.`)
      return structuredClone(db.update(resource, row, structuredClone(values), db.colleagueId))
    },
    clear: (resource) => db.table(resource).clear(),
    close: () => server.close()
  }
}
