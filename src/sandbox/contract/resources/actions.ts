import type { FieldNotation } from "../fields.ts"
import type { ActionSpec } from "../model.ts"
import { snakeCase } from "../names.ts"

export const transition = (
  noun: string,
  state = "state",
  extra: FieldNotation = { reason: "reason c" }
): ActionSpec => ({
  route: "POST /{id}/transitions",
  summary: `Move the ${noun} to another state`,
  body: { expected_state: `${state} R`, to_state: `${state} R`, ...extra }
})

export const fieldHistory = (noun: string): ActionSpec => ({
  route: "GET /{id}/field-history",
  summary: `Read the field history of the ${noun}`,
  query: { limit: "historyLimit c" },
  reply: "FieldHistoryEvent",
  pageShaped: true
})

export const bulkPreview = (noun: string): ActionSpec => ({
  route: "POST /bulk-preview",
  summary: `Preview a change to many ${noun} rows`,
  body: "bulk",
  reply: "BulkResult"
})

export const bulkUpdate = (noun: string): ActionSpec => ({
  ...bulkPreview(noun),
  route: "POST /bulk-update",
  summary: `Change many ${noun} rows at once`
})

/** A POST on one row that takes no body and answers with the row. */
export const onRow = (segment: string, summary: string, capability?: string): ActionSpec => ({
  route: `POST /{id}/${segment}`,
  summary,
  ...(capability === undefined ? {} : { capability })
})

export const LINK_FIELDS: FieldNotation = {
  note: "name?",
  token_hint: "code",
  expires_at: "ts",
  open_count: "int",
  rotated_at: "ts?",
  revoked_at: "ts?",
  revoked_by: "uuid? >people"
}

/** The actions of a link that opens without an account. Its secrets are shown once, in place of the row. */
export const linkActions = (noun: string, body: FieldNotation): Record<string, ActionSpec> => {
  const secrets = { token: "string", access_code: "string", expires_at: "ts" }
  const reply = { [`${snakeCase(noun)}_id`]: "uuid", ...secrets }
  return {
    create: { route: "POST /create", summary: `Create a ${noun}`, body, reply, status: 201 },
    regenerate: { ...onRow("regenerate", `Regenerate the ${noun}`), reply: secrets },
    revoke: onRow("revoke", `Revoke the ${noun}`)
  }
}
