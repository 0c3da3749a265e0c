// What an undo leaves as it is, for the person who is asked about it.
import { groupBy } from "../json.ts"
import type { History } from "../plans/history.ts"
import { writesOf } from "../plans/summary.ts"
import { counted, listed, quote } from "../text.ts"
import { shortLabel } from "./steps.ts"

const ROWS_NAMED = 3

interface Left {
  readonly operation_id: string
  readonly id: string | null
  readonly why: string
}

/** One sentence for each reason. Rows go by the labels that the change's own `history` has for them. */
export const leavesOf = (left: ReadonlyArray<Left>, history: History): ReadonlyArray<string> => {
  const labels = new Map(writesOf({ history }).map(({ id, label }) => [id, shortLabel(label)]))
  return [...groupBy(left, ({ operation_id, why }) => `${operation_id}: ${why}`)].map(([what, alike]) => {
    const names = alike.flatMap(({ id }) => (id === null ? [] : labels.get(id) ? quote(labels.get(id)) : id))
    return `${what} (${names.length > 0 ? listed(names, ROWS_NAMED) : counted(alike.length, "write")})`
  })
}
