import { createHash } from "node:crypto"
import * as Either from "effect/Either"
import { badRequest, notFound, type Problem } from "../api/problems.ts"
import type { Input } from "../api/validation.ts"
import type { Resource } from "../contract/model.ts"
import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"

export interface Call extends Input {
  readonly db: Database
  readonly resource: Resource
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

export const isMasked = ({ fields, restricted }: Resource, row: Row, name: string): boolean =>
  fields.get(name)?.maskable === true && restricted?.when(row) === true

/** A stored row as the caller may see it, narrowed to `names` if there are any. */
export const present = (resource: Resource, row: Row, names?: ReadonlyArray<string>): Row => {
  // Where rows can be archived, the mark is stored but is no field of theirs.
  const hasHiddenColumn = resource.archivable && "archived_at" in row
  if (names === undefined && resource.restricted === undefined && !hasHiddenColumn) return row
  const shown: Row = {}
  for (const name of names ?? Object.keys(row)) {
    if (hasHiddenColumn && name === "archived_at") continue
    shown[name] = isMasked(resource, row, name)
      ? { masked: true, reason: `Requires ${resource.restricted?.capability}.` }
      : row[name]
  }
  return shown
}

export const selectedFields = ({ query, resource }: Call): Either.Either<Array<string> | undefined, Problem> => {
  if (typeof query.fields !== "string") return Either.right(undefined)
  const names = [...new Set([resource.key, ...query.fields.split(",")])]
  const unknown = names.find((name) => !resource.fields.has(name))
  return unknown === undefined ? Either.right(names) : Either.left(badRequest(`There is no field named ${unknown}.`))
}

/** Made from the body that is sent, so leaving `updated_at` out of it gives a tag that no update accepts. */
export const etagOf = (body: Row): string =>
  typeof body.updated_at === "string"
    ? `W/"${Buffer.from(body.updated_at).toString("base64url")}"`
    : `W/"h${createHash("sha256").update(JSON.stringify(body)).digest("base64url").slice(0, 22)}"`

export const reply = (body: unknown): Outcome => Either.right({ body })

export const replyWithWholePage = (data: ReadonlyArray<unknown>): Outcome => reply({ data, next_cursor: null })

export const replyWithRow = (resource: Resource, row: Row, names?: ReadonlyArray<string>): Outcome => {
  const body = present(resource, row, names)
  return Either.right({ body, etag: etagOf(body) })
}

export const change = ({ db, resource }: Call, row: Row, values: Row): Outcome =>
  replyWithRow(resource, db.update(resource.name, row, values))

/** A handler for the row that the path names; every path parameter must match it. */
export const onRow =
  (handle: (call: Call, row: Row) => Outcome): Handler =>
  (call) => {
    const { db, params, resource } = call
    const row = db.table(resource.name).get(params[resource.key])
    const found = row !== undefined && Object.entries(params).every(([name, value]) => row[name] === value)
    return found ? handle(call, row) : Either.left(notFound(resource.noun))
  }
