import type { Database } from "../store/database.ts"
import { activityEvent } from "../store/triggers.ts"
import { type Add, cycleRows, type Festival, onSite } from "./seeding.ts"

const EVENTS_OF_EACH = 20

/** Five events a day up to the first days on site. Two of each five share an instant, as one save's events do. */
export const seedActivity = (db: Database, add: Add, { crew }: Festival): void => {
  const actors = [db.firstPersonId, db.colleagueId, cycleRows(crew, 3)?.person_id]
  const writes = ["purchaseOrders", "records", "shifts"].flatMap((name) =>
    db
      .table(name)
      .all()
      .slice(0, EVENTS_OF_EACH)
      .map((row) => ({ kind: "updated" as const, resource: db.resource(name), row }))
  )
  for (const [index, write] of writes.entries()) {
    const at = onSite(Math.floor(index / 5) - 9, Math.max(1, index % 5))
    const event = activityEvent(write, actors[index % actors.length])
    add("activityEvents", { ...event, occurred_at: at, created_at: at, updated_at: at })
  }
}
