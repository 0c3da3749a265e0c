import * as Either from "effect/Either"
import { noAnswer, refused } from "../api/problems.ts"
import { change, type Handlers, onRow, reply, replyWithRow } from "./call.ts"
import { createRow } from "./rows.ts"
import { restore } from "./trash.ts"

export const platformHandlers: Handlers = {
  "trashItems.restore": restore,

  "canonElements.resolve": ({ db, query, resource }) => {
    const phrase = String(query.query).toLowerCase()
    const elements = db.table("canonElements").all()
    const element = elements.find(({ name }) => String(name).toLowerCase().includes(phrase))
    return element ? replyWithRow(resource, element) : Either.left(noAnswer("No element matches that phrase."))
  },

  // The secret opens nothing: the sandbox knows one key only.
  "apiKeys.create": ({ body, db }) =>
    reply({ api_key_id: db.insert("apiKeys", body).id, secret: `xos_live_${db.random.hex(16)}` }),

  "integrations.sync": onRow(({ db }, integration) => {
    db.update("integrations", integration, { last_synced_at: db.clock.stamp() })
    return reply({ sync_run_id: db.random.uuid() })
  }),

  // Unlike the real one, it does not go on to run the suggested operation.
  "aiSuggestions.confirm": onRow((call, suggestion) => change(call, suggestion, { suggestion_state: "Confirmed" })),

  "orgDeletionRequests.request": (call) =>
    call.body.confirm_name === call.db.table("organizations").get(call.db.orgId)?.name
      ? createRow(call, { reason: call.body.reason })
      : Either.left(refused("org_name_mismatch", "confirm_name must be the organization's exact name."))
}
