import type { Proposed } from "./preview.ts"
import { rowsWrittenBy } from "./rows.ts"

/** What a write asks of `--max-writes`. Its name is the same for every try at it, so that retries are not counted. */
export const claimOf = (
  changeId: string,
  { index, operation, write }: Proposed
): { readonly name: string; readonly rows: number } => ({
  name: `${operation.id} ${write.idempotency_key ?? `${changeId} ${index}`}`,
  rows: rowsWrittenBy(operation, write.body)
})
