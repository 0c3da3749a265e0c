// One request for a page of a list, made again with less for as long as XOS refuses part of it.
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { memoise, type Operation } from "../../../domain/contract/Contract.ts"
import { rowShape } from "../../../domain/contract/shapes.ts"
import { asRow, asText, isRow, type Row } from "../../../domain/json.ts"
import { type Hint, hintName } from "../../../domain/query/hints.ts"
import { type SortTerm, spellSortTerm } from "../../../domain/query/order.ts"
import type { Query } from "../../../domain/query/query.ts"
import { referenceOf } from "../../../domain/query/references.ts"
import { type ApiProblem, BadResponse } from "../../../errors/ToolError.ts"
import type { ReadError, Reader } from "../../Reader.ts"

export const LARGEST_PAGE = 200

/** What one caller has found out about a list. It saves requests, and no answer depends on it. */
export interface Lessons {
  /** What XOS refuses or ignores: `filter[id][in]`, `sort[name]`, `fields`. */
  readonly useless: Set<string>
  /** Fields that can be null although the contract says not. */
  readonly nullable: Set<string>
}

export const sortName = ({ path }: SortTerm): string => `sort[${path.field.name}]`

/** XOS will not, or cannot be trusted to, give every row in the order that was asked for. */
export class OrderNotKept extends Data.TaggedError("OrderNotKept")<{ readonly why: string }> {}

export interface Request {
  readonly hints: ReadonlyArray<Hint>
  readonly sort: ReadonlyArray<SortTerm>
  readonly fields: ReadonlyArray<string>
  readonly after: string | undefined
  readonly limit: number
}

export interface RawPage {
  readonly rows: ReadonlyArray<Row>
  readonly cursor: string | undefined
}

/** Fields in which some of XOS's handlers put `""` for null. */
const emptyMeansNull = memoise((list: Operation) =>
  [...rowShape(list).fields.values()]
    .filter((field) =>
      field.kind === "text" ? field.name.startsWith("currency") || referenceOf(list, field) : field.kind !== "other"
    )
    .map(({ name }) => name)
)

/** A row as XOS means it. */
export const withNulls = (operation: Operation, row: Row): Row => {
  const empty = Object.values(row).includes("") ? emptyMeansNull(operation).filter((name) => row[name] === "") : []
  return empty.length === 0 ? row : { ...row, ...Object.fromEntries(empty.map((name) => [name, null])) }
}

const send = Effect.fnUntraced(function* (reader: Reader["Type"], query: Query, request: Request) {
  const { operation: list, archived, others, path } = query
  const { after, fields, hints, limit, sort } = request
  const standard = { sort: sort.map(spellSortTerm).join(), fields: fields.join(), archived, limit, cursor: after }
  const { data } = yield* reader.read(list, path, [
    ...hints.map((hint) => [hintName(hint), hint.value] as const),
    ...others,
    ...Object.entries(standard).flatMap(([name, value]) =>
      value && list.takes(name) ? [[name, String(value)] as const] : []
    )
  ])
  const { data: rows, next_cursor: next } = asRow(data)
  const cursor = asText(next) || undefined
  if (!Array.isArray(rows) || !rows.every(isRow) || (cursor && (cursor === after || !list.paged))) {
    return yield* new BadResponse({ detail: `${list.id} answered with something that is not the next page of rows.` })
  }
  return { rows: rows.map((row) => withNulls(list, row)), cursor }
})

/** XOS did not like the query itself, as opposed to a rule that forbids the read. */
const isAboutTheQuery = (error: ReadError): error is ApiProblem =>
  error._tag === "ApiProblem" && [400, 422].includes(error.status) && asRow(error.problem).refusal === undefined

type Suspect = { readonly hints: ReadonlyArray<Hint> } | { readonly sort: ReadonlyArray<SortTerm> } | "fields"

/** What to leave out next: whatever XOS's answer names, and else the likeliest cause. `sort` holds the terms named. */
const suspectIn = ({ after, fields, hints, sort }: Request, { problem }: ApiProblem): Suspect | undefined => {
  const said = new Set(asText(asRow(problem).detail).split(/\W+/))
  const named = hints.filter(({ field }) => said.has(field))
  const unusual = (among: ReadonlyArray<Hint>): ReadonlyArray<Hint> => among.filter(({ operator }) => operator !== "eq")
  // A cursor is made for one order, so a later page cannot give that up.
  const terms = after === undefined ? sort : []
  const namedTerms = terms.filter(({ path }) => said.has(path.field.name))
  const likeliestFirst: ReadonlyArray<Suspect | false> = [
    unusual(named).length > 0 && { hints: unusual(named) },
    namedTerms.length > 0 && { sort: namedTerms },
    named.length > 0 && { hints: named },
    unusual(hints).length > 0 && { hints: unusual(hints) },
    fields.length > 0 && "fields",
    terms.length > 0 && { sort: [] },
    hints.length > 0 && { hints }
  ]
  return likeliestFirst.find((suspect) => suspect !== false)
}

/** Whatever is left out of the request is still done: the caller tests each row, and sorts if it has to. */
export const requestPage = (
  reader: Reader["Type"],
  query: Query,
  lessons: Lessons,
  request: Request
): Effect.Effect<RawPage, ReadError | OrderNotKept> =>
  Effect.catchIf(
    send(reader, query, request),
    isAboutTheQuery,
    (refusal): Effect.Effect<RawPage, ReadError | OrderNotKept> => {
      const suspect = suspectIn(request, refusal)
      if (suspect === undefined) return refusal
      if (suspect !== "fields" && "sort" in suspect) {
        for (const term of suspect.sort) lessons.useless.add(sortName(term))
        return new OrderNotKept({ why: "XOS refuses to sort by that" })
      }
      const dropped = suspect === "fields" ? [] : suspect.hints
      const less =
        suspect === "fields"
          ? { ...request, fields: [] }
          : { ...request, hints: request.hints.filter((hint) => !dropped.includes(hint)), limit: LARGEST_PAGE }
      // A 422 is about one value. A 400 is about the field, and would come again.
      const isLesson = refusal.status === 400 && new Set(dropped.map(({ field }) => field)).size <= 1
      const learn = Effect.sync(() => {
        for (const name of suspect === "fields" ? [suspect] : dropped.map(hintName)) lessons.useless.add(name)
      })
      return requestPage(reader, query, lessons, less).pipe(
        Effect.tap(() => (isLesson ? learn : Effect.void)),
        Effect.mapError((later) => (later._tag !== "OrderNotKept" && isAboutTheQuery(later) ? refusal : later))
      )
    }
  )
