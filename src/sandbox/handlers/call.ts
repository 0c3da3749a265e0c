import { createHash } from "node:crypto"
import * as Either from "effect/Either"
import { notFound, type Problem } from "../api/problems.ts"
import type { Input } from "../api/validation.ts"
import type { Resource } from "../contract/model.ts"
import type { ActiveDepartures } from "../departures/departures.ts"
import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"
import { present } from "./present.ts"

export interface Call extends Input {
  readonly db: Database
  readonly resource: Resource
  readonly departures: ActiveDepartures
  readonly ifMatch: string | undefined
}

/** A success. Its status is the operation's. */
export interface Reply {
  readonly body?: unknown
  readonly etag?: string
}

export type Outcome = Either.Either<Reply, Problem>
export type Handler = (call: Call) => Outcome
export type Handlers = Readonly<Record<string, Handler>>

/** Made from the body that is sent, so leaving `updated_at` out of it gives a tag that no update accepts. */
export const etagOf = (body: Row): string =>
  typeof body.updated_at === "string"
    ? `W/"${Buffer.from(body.updated_at).toString("base64url")}"`
    : `W/"h${createHash("sha256").update(JSON.stringify(body)).digest("base64url").slice(0, 22)}"`

export const reply = (body: unknown): Outcome => Either.right({ body })

export const replyWithWholePage = (data: ReadonlyArray<unknown>): Outcome => reply({ data, next_cursor: null })

export const replyWithRow = (call: Call, row: Row, names?: ReadonlyArray<string>): Outcome => {
  const body = present(call, row, names)
  return Either.right({ body, etag: etagOf(body) })
}

export const change = (call: Call, row: Row, values: Row): Outcome =>
  replyWithRow(call, call.db.update(call.resource.name, row, values))

/** A handler for the row that the path names; every path parameter must match it. */
export const onRow =
  (handle: (call: Call, row: Row) => Outcome): Handler =>
  (call) => {
    const { db, params, resource } = call
    const row = db.table(resource.name).get(params[resource.key])
    const found = row !== undefined && Object.entries(params).every(([name, value]) => row[name] === value)
    return found ? handle(call, row) : Either.left(notFound(resource.noun))
  }
