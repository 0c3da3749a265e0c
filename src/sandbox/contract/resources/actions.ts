import type { FieldNotation } from "../fields.ts"
import type { ActionSpec } from "../model.ts"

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
