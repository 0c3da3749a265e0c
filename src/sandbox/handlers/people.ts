import type { Database } from "../store/database.ts"
import type { Row } from "../types.ts"
import { type Handlers, reply, replyWithWholePage } from "./call.ts"
import { stampOnce } from "./lifecycle.ts"

const DIRECTORY_ROWS_MAX = 200

const directoryEntry = (db: Database, membership: Row): Row => {
  const openEntry = db
    .table("timeEntries")
    .where("membership_id", membership.id)
    .find((row) => row.clock_out === null)
  return {
    membership_id: membership.id,
    person_id: membership.person_id,
    full_name: db.table("people").get(membership.person_id)?.full_name ?? "Unnamed",
    preferred_name: null,
    headline: null,
    photo_path: null,
    role_names: ["Member"],
    on_site_now: openEntry !== undefined,
    on_site_project_id: openEntry?.project_id ?? null,
    on_site_since: openEntry?.clock_in ?? null,
    work_phone: null,
    recognition_count: null
  }
}

export const peopleHandlers: Handlers = {
  "me.get": ({ db }) =>
    reply({
      person_id: db.actorId,
      active_organization_id: db.orgId,
      membership_count: db.table("memberships").matching("person_id", db.actorId).size,
      engagement_count: db.table("engagements").matching("person_id", db.actorId).size
    }),

  "directoryEntries.search": ({ db, query }) => {
    const text = String(query.q ?? "").toLowerCase()
    const entries = db
      .table("memberships")
      .all()
      .map((membership) => directoryEntry(db, membership))
    const isWanted = ({ full_name, on_site_now }: Row) =>
      String(full_name).toLowerCase().includes(text) && (query.on_site !== "true" || on_site_now)
    return replyWithWholePage(entries.filter(isWanted).slice(0, DIRECTORY_ROWS_MAX))
  },

  "credentials.revoke": stampOnce("revoked_at", "revoked_by")
}
