import * as Either from "effect/Either"
import { problem } from "../api/problems.ts"
import { covers } from "../departures/departures.ts"
import type { Row } from "../types.ts"
import { type Call, change, etagOf, type Handler, type Outcome, onRow, replyWithRow } from "./call.ts"
import { violation } from "./constraints.ts"
import { selectedFields } from "./present.ts"

export const get: Handler = onRow((call, row) =>
  Either.flatMap(selectedFields(call), (names) => replyWithRow(call, row, names))
)

export const createRow = (call: Call, values: Row): Outcome => {
  const { db, resource } = call
  const why = violation(db, resource, values)
  return why === undefined ? replyWithRow(call, db.insert(resource.name, values)) : Either.left(why)
}

export const create: Handler = (call) => createRow(call, { ...call.body, ...call.params })

const isCurrent = (ifMatch: string | undefined, row: Row): boolean =>
  ifMatch === "*" || ifMatch === etagOf(row) || `W/${ifMatch}` === etagOf(row)

/** What of a PATCH reaches the database. */
const keptValues = ({ body, departures }: Call): Row => {
  const { patchBlanksFields = [], patchDropsFields, patchDropsNulls } = departures
  const kept = Object.entries(body).filter(
    ([name, value]) => !patchDropsFields?.includes(name) && !(value === null && covers(patchDropsNulls, [name]))
  )
  return Object.fromEntries([...patchBlanksFields.map((name) => [name, ""]), ...kept])
}

export const update: Handler = onRow((call, row) => {
  const { db, departures, ifMatch, resource } = call
  const values = keptValues(call)
  const names = Object.keys(values)
  // The version is checked by the write itself, and with every name dropped there is no write.
  if (names.length === 0) return replyWithRow(call, row)
  if (!covers(departures.ignoresIfMatch, names) && !isCurrent(ifMatch, row)) {
    return Either.left(problem(412, `The ${resource.noun} has changed since it was read.`))
  }
  const why = violation(db, resource, values, row)
  return why === undefined ? change(call, row, values) : Either.left(why)
})

/** Stands in for an action whose effect the sandbox does not know. */
export const returnRow: Handler = onRow(replyWithRow)
