import { createHash } from "node:crypto"
import { isDeepStrictEqual } from "node:util"
import type { Row } from "../types.ts"
import { type Call, type Handler, onRow, replyWithWholePage } from "./call.ts"
import { isMasked } from "./present.ts"

const BOOKKEEPING = new Set(["id", "org_id", "created_at", "created_by", "updated_at", "updated_by"])

/** Events are worked out from a row's versions when asked for, so their ids must follow from those. */
const eventId = (version: Row): string =>
  createHash("sha256")
    .update(`${version.id} ${version.updated_at}`)
    .digest("hex")
    .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5")

const changesBetween = ({ resource }: Call, before: Row | undefined, after: Row): Array<Row> =>
  [...resource.fields.keys()]
    .filter((field) => !BOOKKEEPING.has(field) && !isDeepStrictEqual(before?.[field] ?? null, after[field]))
    .map((field) =>
      isMasked(resource, after, field)
        ? { field, old_value: null, new_value: null, masked: true }
        : { field, old_value: before?.[field] ?? null, new_value: after[field], masked: false }
    )

export const fieldHistory: Handler = onRow((call, row) => {
  const { db, query } = call
  const versions = db.versions(row)
  const events = versions.map((version, index) => ({
    event_id: eventId(version),
    changed_at: version.updated_at,
    actor_person_id: version.updated_by,
    actor_name: db.table("people").get(version.updated_by)?.full_name ?? null,
    operation: index === versions.length - 1 ? "insert" : "update",
    changes: changesBetween(call, versions[index + 1], version)
  }))
  return replyWithWholePage(events.filter(({ changes }) => changes.length > 0).slice(0, Number(query.limit)))
})
