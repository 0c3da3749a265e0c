import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import type { PathValues } from "../contract/routes.ts"
import { pick, type Row } from "../json.ts"
import { quote } from "../text.ts"
import { effectsOf } from "../xos/effects.ts"
import { whyXosWouldFail } from "../xos/refusals.ts"
import type { Observation } from "./findings.ts"
import type { Write } from "./format.ts"
import { isBulkUpdate, kindOf, labelOf, RESTORE, targetIdOf } from "./rows.ts"

/** What a write does that no undo puts back. */
export const lastingEffectsOf = (
  operation: Operation,
  body: Row | undefined,
  row: Row | undefined
): ReadonlyArray<string> =>
  effectsOf(operation.id, body ?? {}, row)
    .filter(({ kind }) => kind !== "meaning")
    .map(({ text }) => text)

/** A write, frozen against its row as it was seen. One that XOS would half do or surely refuse is refused here. */
export const draftWrite = (
  operation: Operation,
  { body, path, boundFields = [] }: { path: PathValues; body: Row | undefined; boundFields?: ReadonlyArray<string> },
  seen: Observation
): Checked<Write> => {
  const found = seen._tag === "Row" ? seen : undefined
  const row = isBulkUpdate(operation) ? undefined : found?.row
  const label = operation.id === RESTORE ? String(row?.title ?? "") || null : labelOf(operation, row ?? body)
  const why = whyXosWouldFail(operation.id, body ?? {}, row)
  if (why !== undefined) return refuse(row ? `${quote(label ?? targetIdOf(operation, path))}: ${why}` : why)
  const effects = lastingEffectsOf(operation, body, row)
  return Either.right({
    operation_id: operation.id,
    path,
    label,
    body,
    before:
      found &&
      (kindOf(operation) === "update" ? pick(found.row, [...Object.keys(body ?? {}), ...boundFields]) : found.row),
    version: found?.version,
    effects: effects.length > 0 ? effects : undefined
  })
}
