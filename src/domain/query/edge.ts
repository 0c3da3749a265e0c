// XOS's cursor is the sort values of a page's last row, as JSON in base64url. That is not promised, so nothing here is
// believed until it is seen to fit the rows. It is the one proof, short of reading everything, of how a list is ordered.
import * as Either from "effect/Either"
import * as Encoding from "effect/Encoding"
import type { Operation } from "../contract/Contract.ts"
import { rowShape } from "../contract/shapes.ts"
import { isRow, parseJson, type Row } from "../json.ts"

/** The fields that a list is ordered by, with their values at the edge of a page. Undefined if the cursor does not show them. */
export const edgeOf = (list: Operation, cursor: string | undefined): Row | undefined => {
  if (cursor === undefined) return undefined
  const edge = parseJson(Either.getOrElse(Encoding.decodeBase64UrlString(cursor), () => ""))
  const names = isRow(edge) ? Object.keys(edge) : []
  return isRow(edge) && names.length > 0 && names.every((name) => rowShape(list).fields.has(name)) ? edge : undefined
}

export const cursorAt = (edge: Row): string => Encoding.encodeBase64Url(JSON.stringify(edge))
