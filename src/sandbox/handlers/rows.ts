import * as Either from "effect/Either"
import { problem } from "../api/problems.ts"
import type { Row } from "../types.ts"
import { type Call, change, etagOf, type Handler, type Outcome, onRow, replyWithRow, selectedFields } from "./call.ts"
import { violation } from "./constraints.ts"

export const get: Handler = onRow((call, row) =>
  Either.flatMap(selectedFields(call), (names) => replyWithRow(call.resource, row, names))
)

export const createRow = ({ db, resource }: Call, values: Row): Outcome => {
  const why = violation(db, resource, values)
  return why === undefined ? replyWithRow(resource, db.insert(resource.name, values)) : Either.left(why)
}

export const create: Handler = (call) => createRow(call, { ...call.body, ...call.params })

const isCurrent = (ifMatch: string | undefined, row: Row): boolean =>
  ifMatch === "*" || ifMatch === etagOf(row) || `W/${ifMatch}` === etagOf(row)

export const update: Handler = onRow((call, row) => {
  const { body, db, ifMatch, resource } = call
  // The version is checked by the write itself, and with every name dropped there is no write.
  if (Object.keys(body).length === 0) return replyWithRow(resource, row)
  if (!isCurrent(ifMatch, row)) return Either.left(problem(412, `The ${resource.noun} has changed since it was read.`))
  const why = violation(db, resource, body, row)
  return why === undefined ? change(call, row, body) : Either.left(why)
})

/** Stands in for an action whose effect the sandbox does not know. */
export const returnRow: Handler = onRow(({ resource }, row) => replyWithRow(resource, row))
