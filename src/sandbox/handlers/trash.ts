import * as Either from "effect/Either"
import { notFound, refused } from "../api/problems.ts"
import { discard, revive } from "../store/trash.ts"
import { type Handler, onRow, reply } from "./call.ts"
import { refusalOfDelete } from "./rules.ts"

export const moveToTrash: Handler = onRow(({ db, departures, resource }, row) => {
  const why = refusalOfDelete(db, resource.name, row)
  if (why !== undefined) return Either.left(why)
  if (!departures.silentDelete) discard(db, resource, row)
  return reply(undefined)
})

export const restore: Handler = ({ body, db }) => {
  const subject_urn = String(body.subject_urn)
  const [, , subject_table, subject_id] = subject_urn.split(":")
  const resource = [...db.resources.values()].find(({ table }) => table === subject_table)
  if (resource === undefined || db.switchboard.of(resource).notRestorable) {
    return Either.left(refused("trash_not_restorable", `The Trash does not keep rows of ${subject_table}.`))
  }
  const restored = revive(db, subject_urn)
  return restored === undefined
    ? Either.left(notFound("trash item"))
    : reply({ subject_urn, subject_table, subject_id, rows_restored: restored.length })
}
