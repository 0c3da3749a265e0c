import * as Either from "effect/Either"
import { refused } from "../api/problems.ts"
import { snakeCase } from "../contract/names.ts"
import type { Database } from "../store/database.ts"
import { instantAt } from "../store/time.ts"
import { change, type Handler, type Handlers, onRow, reply, replyWithRow } from "./call.ts"
import { violation } from "./constraints.ts"
import { stampOnce } from "./lifecycle.ts"

const LINK_LIFETIME_MS = 14 * 24 * 60 * 60 * 1000

const drawSecrets = ({ random }: Database, prefix: string) => ({
  token: `${prefix}_${random.hex(32)}`,
  access_code: String(random.below(1_000_000)).padStart(6, "0")
})

/** The secrets open nothing: the sandbox has no portal. */
const linkHandlers = (name: string, prefix: string): Handlers => ({
  [`${name}.create`]: ({ body, db, resource }) => {
    const why = violation(db, resource, body)
    if (why !== undefined) return Either.left(why)
    const secrets = drawSecrets(db, prefix)
    const usualExpiry = instantAt(db.clock.nowMs() + LINK_LIFETIME_MS)
    const { expires_at, id } = db.insert(name, {
      expires_at: usualExpiry,
      ...body,
      token_hint: secrets.token.slice(-4)
    })
    return reply({ [`${snakeCase(resource.noun)}_id`]: id, ...secrets, expires_at })
  },
  [`${name}.regenerate`]: onRow(({ db, resource }, link) => {
    if (link.revoked_at !== null)
      return Either.left(refused(`${snakeCase(resource.noun)}_revoked`, "The link is revoked."))
    const secrets = drawSecrets(db, prefix)
    db.update(name, link, { token_hint: secrets.token.slice(-4), rotated_at: db.clock.stamp() })
    return reply({ ...secrets, expires_at: link.expires_at })
  }),
  [`${name}.revoke`]: onRow((call, link) =>
    link.revoked_at === null
      ? change(call, link, { revoked_at: call.db.clock.stamp(), revoked_by: call.db.actorId })
      : replyWithRow(call, link)
  )
})

/** A Safety action that writes a row of Work. */
const trackPermit: Handler = onRow((call, requirement) => {
  const { body, db } = call
  if (requirement.record_id !== null) return replyWithRow(call, requirement)
  const { project_id } = requirement
  const record = db.insert("records", {
    record_kind: "Permit",
    title: body.title ?? requirement.permit,
    project_id,
    scope_node_id: db.table("scopeNodes").where("project_id", project_id)[0]?.id
  })
  return change(call, requirement, { record_id: record.id, permit_state: record.record_state })
})

export const siteHandlers: Handlers = {
  ...linkHandlers("showcallerLinks", "xscl"),
  ...linkHandlers("formLinks", "xfrm"),
  "callSheets.publish": stampOnce("published_at"),
  "daySheets.publish": stampOnce("published_at"),
  "crisisAlerts.clear": stampOnce("ended_at"),
  "permitRequirements.track": trackPermit
}
