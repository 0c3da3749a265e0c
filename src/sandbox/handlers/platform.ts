import * as Either from "effect/Either"
import { noAnswer, refused } from "../api/problems.ts"
import { change, type Handlers, onRow, reply, replyWithRow } from "./call.ts"
import { createRow } from "./rows.ts"
import { restore } from "./trash.ts"

export const platformHandlers: Handlers = {
  "trashItems.restore": restore,

  "canonElements.resolve": (call) => {
    const { db, query } = call
    const phrase = String(query.query).toLowerCase()
    const elements = db.table("canonElements").all()
    const element = elements.find(({ name }) => String(name).toLowerCase().includes(phrase))
    return element ? replyWithRow(call, element) : Either.left(noAnswer("No element matches that phrase."))
  },

  // The secret opens nothing: only `addKey` makes keys that work.
  "apiKeys.create": ({ body, db }) =>
    reply({ api_key_id: db.insert("apiKeys", body).id, secret: `xos_live_${db.random.hex(16)}` }),

  "integrations.sync": onRow(({ db }, integration) => {
    db.update("integrations", integration, { last_synced_at: db.clock.stamp() })
    return reply({ sync_run_id: db.newId() })
  }),

  // Unlike the real one, it does not go on to run the suggested operation.
  "aiSuggestions.confirm": onRow((call, suggestion) => change(call, suggestion, { suggestion_state: "Confirmed" })),

  "orgDeletionRequests.request": (call) =>
    call.body.confirm_name === call.db.table("organizations").get(call.db.orgId)?.name
      ? createRow(call, { reason: call.body.reason })
      : Either.left(refused("org_name_mismatch", "confirm_name must be the organization's exact name."))
}
