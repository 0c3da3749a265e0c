import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import type { ListQuery } from "../../domain/query/query.ts"
import { sha256 } from "../../layers/internal/files.ts"
import { type Position, START } from "../../layers/Rows.ts"

// `fields` and `limit` are left out: changing them between pages changes no row's place.
const seal = ({ conditions, operation, others, path, sort }: ListQuery, place: string): string =>
  sha256(JSON.stringify([operation.id, Object.entries(path).sort(), conditions, sort, others, place])).slice(0, 8)

/** The API's cursor forgets the filter. Ours carries a seal over the query, and is refused with any other. */
export const toCursor = (query: ListQuery, { after = "", leg }: Position): string =>
  `${seal(query, `${leg}${after}`)}${leg}${after}`

export const fromCursor = (query: ListQuery, cursor: string | undefined): Checked<Position> => {
  if (cursor === undefined) return Either.right(START)
  const position = { leg: Number(cursor.charAt(8)), after: cursor.slice(9) || undefined }
  return toCursor(query, position) === cursor
    ? Either.right(position)
    : refuse(
        "This cursor is damaged or belongs to another query. Send it with the same resource, filter, sort and archived as the call that returned it, or leave it out to start again."
      )
}
