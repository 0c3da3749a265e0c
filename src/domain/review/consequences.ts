import { groupBy } from "../json.ts"
import type { Proposed } from "../plans/preview.ts"
import { type IsAllowed, whyIrreversible } from "../plans/reversal.ts"
import { isBulkUpdate } from "../plans/rows.ts"
import { storable } from "../plans/withhold.ts"
import { EFFECTS, effectsOf } from "../xos/effects.ts"
import type { Consequence, Review } from "./Review.ts"

const NOTICES = new Set(EFFECTS.filter(({ kind }) => kind === "notifies").map(({ text }) => text))

const gathered = (
  writes: ReadonlyArray<Proposed>,
  textsOf: (proposed: Proposed) => ReadonlyArray<string>
): ReadonlyArray<Consequence> =>
  [...groupBy(writes, ({ operation }) => operation.id)].flatMap(([operation_id, own]) => {
    const each = own.flatMap((proposed) =>
      [...new Set(textsOf(proposed))].map((text) => ({ text, at: proposed.index }))
    )
    return [...groupBy(each, ({ text }) => text)].map(([text, alike]) => ({
      operation_id,
      text,
      writes: alike.map(({ at }) => at)
    }))
  })

/** What the writes do besides setting their fields. An undo has only what the journal keeps, so it is judged by that. */
export const consequencesOf = (
  writes: ReadonlyArray<Proposed>,
  isAllowed: IsAllowed
): Pick<Review, "irreversible" | "notified" | "warnings"> => ({
  irreversible: gathered(writes, ({ operation, write }) => {
    const why = whyIrreversible(operation, write.withheld ? write : storable(operation, write), isAllowed)
    return [...(why === undefined ? [] : [why]), ...(write.effects ?? []).filter((text) => !NOTICES.has(text))]
  }),
  notified: gathered(writes, ({ write }) => (write.effects ?? []).filter((text) => NOTICES.has(text))),
  warnings: gathered(writes, ({ operation, row, write }) =>
    effectsOf(operation.id, write.body ?? {}, isBulkUpdate(operation) ? undefined : (row ?? write.before))
      .filter(({ kind }) => kind === "meaning")
      .map(({ text }) => text)
  )
})
