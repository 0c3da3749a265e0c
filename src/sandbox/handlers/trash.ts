import * as Either from "effect/Either"
import { notFound } from "../api/problems.ts"
import type { Database, StoredRow } from "../store/database.ts"
import { instantAt } from "../store/time.ts"
import { type Handler, onRow, reply } from "./call.ts"

const RETENTION_MS = 30 * 24 * 60 * 60 * 1000

/** Removes a row and all that it owns, and says what went. */
const removeWithChildren = (db: Database, { resource, row }: StoredRow): Array<StoredRow> => {
  // Two owners can lead to the same child.
  if (db.table(resource.name).get(row[resource.key]) === undefined) return []
  db.remove(resource.name, row)
  const children = [...db.resources.values()].flatMap((child) =>
    [...child.fields.values()]
      .filter((field) => field.ownedByTarget && field.target === resource.name)
      .flatMap((field) => db.table(child.name).where(field.name, row[resource.key]))
      .map((owned) => ({ resource: child, row: owned }))
  )
  return [{ resource, row }, ...children.flatMap((child) => removeWithChildren(db, child))]
}

export const moveToTrash: Handler = onRow(({ db, resource }, row) => {
  const urn = `urn:xpms:${resource.table}:${row[resource.key]}`
  db.trashed.set(urn, removeWithChildren(db, { resource, row }))
  db.insert("trashItems", {
    subject_urn: urn,
    subject_table: resource.table,
    subject_id: row[resource.key],
    project_id: row.project_id,
    title: row.title ?? row.name ?? row.description,
    deleted_by: db.callerId,
    purge_after: instantAt(Date.now() + RETENTION_MS)
  })
  return reply(undefined)
})

export const restore: Handler = ({ body, db }) => {
  const urn = String(body.subject_urn)
  const item = db.table("trashItems").get(urn)
  const removed = db.trashed.get(urn)
  if (item === undefined || removed === undefined) return Either.left(notFound("trash item"))
  for (const { resource, row } of removed) db.update(resource.name, row, {})
  db.trashed.delete(urn)
  db.remove("trashItems", item)
  const { subject_id, subject_table } = item
  return reply({ subject_urn: urn, subject_table, subject_id, rows_restored: removed.length })
}
