import * as Either from "effect/Either"
import * as Encoding from "effect/Encoding"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseJson } from "../../domain/json.ts"
import { spellingsIn, type Test } from "../../domain/query/conditions.ts"
import { spellSortTerm } from "../../domain/query/order.ts"
import { nameOf } from "../../domain/query/paths.ts"
import { COLLATIONS } from "../../domain/values/compare.ts"
import { sha256 } from "../../layers/files.ts"
import type { Position, Query } from "../../layers/Rows.ts"

const SEAL_LENGTH = 8

const Names = Schema.optional(Schema.Array(Schema.String))
const decodePlace = Schema.decodeUnknownOption(
  Schema.Struct({
    nulls: Names,
    by: Names,
    past: Schema.optional(Schema.Array(Schema.Unknown)),
    skip: Schema.optional(Schema.NonNegativeInt),
    probed: Schema.optional(Schema.Literal(true)),
    here: Schema.optional(Schema.Literal(...COLLATIONS))
  })
)

const operandsOf = (test: Test): unknown =>
  "values" in test
    ? test.values
    : "anyAccents" in test
      ? { anyAccents: test.value }
      : "also" in test
        ? spellingsIn(test)
        : test.value

// `fields` and `limit` are left out: changing them between pages changes no row's place.
const seal = ({ archived, conditions, operation, others, path, sort }: Query, place: string): string => {
  const tests = conditions.map((test) => JSON.stringify([nameOf(test.path), test.operator, operandsOf(test)]))
  const query = [operation.id, Object.entries(path).sort(), tests.sort(), sort.map(spellSortTerm), archived, others]
  return sha256(JSON.stringify([query, place])).slice(0, SEAL_LENGTH)
}

/** XOS's cursor forgets the filter. Ours carries a seal over the query, and works with no other. */
export const toCursor = (query: Query, { after = "", ...rest }: Position): string => {
  const json = JSON.stringify(rest)
  const place = `${json === "{}" ? "" : Encoding.encodeBase64Url(json)}.${after}`
  return seal(query, place) + place
}

/** Undefined if the cursor is damaged, or was made for another query. */
export const fromCursor = (query: Query, cursor: string): Position | undefined => {
  const place = cursor.slice(SEAL_LENGTH)
  if (seal(query, place) + place !== cursor) return undefined
  const dot = place.indexOf(".")
  const rest = parseJson(Either.getOrElse(Encoding.decodeBase64UrlString(place.slice(0, dot)), () => "") || "{}")
  return Option.getOrUndefined(
    Option.map(decodePlace(rest), (own) => ({ ...own, after: place.slice(dot + 1) || undefined }))
  )
}
