import * as Effect from "effect/Effect"
import type { Operation } from "../../../domain/contract/Contract.ts"
import { rowReaderOf } from "../../../domain/contract/shapes.ts"
import type { Change } from "../../../domain/plans/format.ts"
import { holds, sameVersion } from "../../../domain/values.ts"
import { toErrorBody } from "../../../errors/toFailure.ts"
import { orAbsent, type Reader, readRow, type Versioned } from "../../Reader.ts"
import type { Sighting } from "./deliver.ts"

const UNTOUCHED: Sighting = { _tag: "Untouched" }

const unclear = (why: string): Sighting => ({ _tag: "Unclear", why })

const landed = (now: Versioned | undefined): Sighting => ({
  _tag: "Landed",
  reply: { data: now?.row ?? null, etag: now?.version ?? null, requestId: null, replayed: false, readBack: true }
})

const judge = (operation: Operation, { body = {}, version }: Change, now: Versioned | undefined): Sighting => {
  if (operation.method === "DELETE" && !now) {
    return version === undefined
      ? unclear("The row is not there, but it could not be read beforehand either.")
      : landed(now)
  }
  if (!now) return unclear("The row can no longer be read.")
  if (operation.method === "PATCH" && holds(now.row, body)) return landed(now)
  const unchanged = version !== undefined && now.version !== undefined && sameVersion(version, now.version)
  return unchanged ? UNTOUCHED : unclear("Its reply was lost, and the row has changed in some other way.")
}

/** Reads the row to learn what became of a PATCH or DELETE whose reply was lost. */
export const look = (
  operation: Operation,
  change: Change,
  seen: Versioned | undefined
): Effect.Effect<Sighting, never, Reader> => {
  // The tag was stale before the write was sent, so XOS cannot have accepted it.
  if (seen?.version && change.version && !sameVersion(seen.version, change.version)) return Effect.succeed(UNTOUCHED)
  const get = rowReaderOf(operation)
  if (!get) return Effect.succeed(unclear("Its reply was lost, and XOS has no way to read this row."))
  return Effect.match(orAbsent(readRow(get, change.path)), {
    onSuccess: (now) => judge(operation, change, now),
    onFailure: (error) => unclear(`Its reply was lost, and reading the row failed: ${toErrorBody(error).detail}`)
  })
}
