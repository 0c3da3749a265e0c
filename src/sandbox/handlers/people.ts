import * as Either from "effect/Either"
import { notFound, refused } from "../api/problems.ts"
import { change, type Handlers, onRow, reply } from "./call.ts"
import { createRow } from "./rows.ts"

export const peopleHandlers: Handlers = {
  "me.get": ({ db }) =>
    reply({
      person_id: db.actorId,
      active_organization_id: db.orgId,
      membership_count: db.table("memberships").matching("person_id", db.actorId).size,
      engagement_count: 0
    }),

  "timeEntries.clockIn": (call) => {
    const { body, db } = call
    const [membership] = db.table("memberships").where("person_id", db.actorId)
    if (membership === undefined) return Either.left(notFound("membership"))
    const entries = db.table("timeEntries").where("membership_id", membership.id)
    return entries.some((entry) => entry.clock_out_at === null)
      ? Either.left(refused("time_entry_already_open", "Clock out before clocking in again."))
      : createRow(call, { ...body, membership_id: membership.id })
  },

  "timeEntries.clockOut": onRow((call, entry) =>
    entry.clock_out_at === null
      ? change(call, entry, { clock_out_at: call.db.clock.stamp(entry.clock_in_at) })
      : Either.left(refused("time_entry_already_closed", "This entry is already clocked out."))
  )
}
