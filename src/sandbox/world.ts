import { createApi } from "./api/api.ts"
import { type Backend, Exchange } from "./api/exchange.ts"
import { Keys } from "./api/keys.ts"
import { contractFor } from "./contract/contract.ts"
import { Switchboard } from "./departures/switchboard.ts"
import { seedOrganization } from "./seed/organization.ts"
import { addMember } from "./seed/people.ts"
import { Database } from "./store/database.ts"
import { Random } from "./store/random.ts"
import { discard, revive, urnOf } from "./store/trash.ts"
import type { Controls, Handled, InstantFault, Row, WorldOptions, WorldRequest } from "./types.ts"

export interface World extends Controls {
  /** What /openapi.json serves. */
  documentBytes: Uint8Array
  /** Answers one request at once. */
  handle(request: WorldRequest, fault?: InstantFault): Handled
  /** Takes a request in, for a caller that lets time pass before it is answered. */
  receive(request: WorldRequest): Exchange
}

/** The sandbox without its socket. The same options, clock readings and requests always give the same answers. */
export const createWorld = (options: WorldOptions): World => {
  const { now, rateLimit = { limit: 600, windowSeconds: 60 }, seed = 2027 } = options
  if (options.inventory?.includes("\t") === false) {
    throw new Error("inventory is the text of the TSV file, not its path.")
  }
  const contract = contractFor(options.inventory)
  const switchboard = new Switchboard(options.realDepartures !== false)
  const db = new Database(contract.resources, switchboard, new Random(seed))
  seedOrganization(db, options)
  db.clock.readMs = now

  // A stream of its own, so that a row's id does not depend on how many requests or keys came before it.
  const random = new Random(~seed)
  const newKey = () => `xos_live_${random.hex(16)}`
  const { apiKey = newKey() } = options
  const keys = new Keys(rateLimit, now)
  keys.add(apiKey, { personId: db.firstPersonId, scopes: options.scopes })

  const backend: Backend = {
    route: contract.route,
    keys,
    admit: createApi(contract, db, keys),
    documentBytes: () => world.documentBytes,
    nextRequestId: () => random.uuid()
  }

  const existing = (resource: string, id: string): Row => {
    const row = db.table(resource).get(id)
    if (row === undefined) throw new Error(`The sandbox has no row ${id} in ${resource}.`)
    return row
  }

  const world: World = {
    apiKey,
    personId: db.firstPersonId,
    colleagueId: db.colleagueId,
    documentBytes: contract.documentBytes,
    receive: (request) => new Exchange(backend, request),
    handle: (request, fault) => {
      const exchange = world.receive(request)
      const { answer } = exchange.respond(fault)
      return { answer, committed: exchange.seen.committed, operationId: exchange.seen.operationId }
    },
    addKey: ({ name = "Sample Member", personId: given, rateLimit, scopes } = {}) => {
      const personId = String(given === undefined ? addMember(db, name).person_id : existing("people", given).id)
      const apiKey = newKey()
      keys.add(apiKey, { personId, scopes }, rateLimit)
      return { apiKey, personId }
    },
    revokeKey: (key) => keys.revoke(key),
    setDepartures: (resource, departures) => void switchboard.set(db.resource(resource), departures),
    rows: (resource) => structuredClone(db.table(resource).all()),
    row: (resource, id) => structuredClone(db.table(resource).get(id)),
    insert: (resource, values) => structuredClone(db.insert(resource, structuredClone(values))),
    update: (resource, id, values) =>
      structuredClone(db.update(resource, existing(resource, id), structuredClone(values))),
    remove: (resource, id) => discard(db, db.resource(resource), existing(resource, id)),
    restore: (resource, id) => {
      if (revive(db, urnOf(db.resource(resource), id)) === undefined) {
        throw new Error(`The sandbox's Trash has no row ${id} of ${resource}.`)
      }
      return structuredClone(existing(resource, id))
    },
    clear: (resource) => db.table(resource).clear()
  }
  for (const [resource, departures] of Object.entries(options.departures ?? {})) {
    world.setDepartures(resource, departures)
  }
  return world
}
