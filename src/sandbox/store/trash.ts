import type { Resource } from "../contract/model.ts"
import { NAMING_FIELDS } from "../departures/real.ts"
import type { Row } from "../types.ts"
import type { Database, StoredRow } from "./database.ts"
import { instantAt } from "./time.ts"

const RETENTION_MS = 30 * 24 * 60 * 60 * 1000

interface Ownership {
  readonly child: Resource
  readonly field: string
}

const ownerships = new WeakMap<Resource, ReadonlyArray<Ownership>>()

const ownedBy = (db: Database, owner: Resource): ReadonlyArray<Ownership> => {
  const owned =
    ownerships.get(owner) ??
    [...db.resources.values()].flatMap((child) =>
      [...child.fields.values()]
        .filter((field) => field.ownedByTarget && field.target === owner.name)
        .map((field) => ({ child, field: field.name }))
    )
  ownerships.set(owner, owned)
  return owned
}

/** Removes a row and all that it owns, and says what went. */
const removeWithChildren = (db: Database, resource: Resource, key: unknown): Array<StoredRow> => {
  const row = db.table(resource.name).get(key)
  // Two owners can lead to the same child.
  if (row === undefined) return []
  db.remove(resource.name, row)
  const children = ownedBy(db, resource).flatMap(({ child, field }) =>
    db
      .table(child.name)
      .where(field, key)
      .flatMap((owned) => removeWithChildren(db, child, owned[child.key]))
  )
  return [{ resource, row }, ...children]
}

export const urnOf = ({ table }: Resource, key: unknown): string => `urn:xpms:${table}:${key}`

/** Deletes a row with its children, into the Trash if that keeps rows of its kind. */
export const discard = (db: Database, resource: Resource, row: Row): void => {
  const key = row[resource.key]
  const removed = removeWithChildren(db, resource, key)
  if (db.switchboard.of(resource).notRestorable) return
  const urn = urnOf(resource, key)
  const title = NAMING_FIELDS.map((field) => row[field]).find((value) => value !== undefined && value !== null)
  db.trashed.set(urn, removed)
  db.insert("trashItems", {
    subject_urn: urn,
    subject_table: resource.table,
    subject_id: key,
    project_id: row.project_id,
    title: title === undefined ? null : String(title),
    deleted_by: db.actorId,
    purge_after: instantAt(db.clock.nowMs() + RETENTION_MS)
  })
}

/** Puts back what went with one Trash item, and says what that was. Undefined if there is no such item. */
export const revive = (db: Database, urn: string): ReadonlyArray<StoredRow> | undefined => {
  const item = db.table("trashItems").get(urn)
  const removed = db.trashed.get(urn)
  if (item === undefined || removed === undefined) return undefined
  for (const { resource, row } of removed) db.update(resource.name, row, {})
  db.trashed.delete(urn)
  db.remove("trashItems", item)
  return removed
}
