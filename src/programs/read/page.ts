import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import { fitRow, mostThatFit } from "../../domain/fit.ts"
import { type Row, sizeOf } from "../../domain/json.ts"
import type { Condition } from "../../domain/query/conditions.ts"
import { includedFor, withExpanded } from "../../domain/query/expand.ts"
import type { FieldPath } from "../../domain/query/paths.ts"
import { pathsIn } from "../../domain/query/query.ts"
import { Related } from "../../domain/query/Related.ts"
import { toTable } from "../../domain/query/table.ts"
import { cautionFor } from "../../domain/xos/cautions.ts"
import { VENDORS_HAVE_NO_NAME } from "../../domain/xos/references.ts"
import { InvalidParams, type ToolError } from "../../errors/ToolError.ts"
import { XosConfig } from "../../layers/Config.ts"
import { CurrentCall, note } from "../../layers/CurrentCall.ts"
import { narrowed, noteUnresolved, type Page, type Query, Rows, START } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { noteCurrencies } from "./currencies.ts"
import { fromCursor, toCursor } from "./cursor.ts"
import { checkExcludedIds, WantedIds } from "./knownIds.ts"
import { authoriseExpanded, draft, type ListRequest } from "./select.ts"
import { isPlainText, mayHaveAccents, noteSpellingsIn, provesItself, respell } from "./spelling.ts"

export const DEFAULT_PAGE = 25

export interface PageArguments extends ListRequest {
  readonly limit?: number | undefined
  readonly cursor?: string | undefined
  readonly expand?: ReadonlyArray<string> | undefined
  readonly format?: "rows" | "table" | undefined
}

interface Found {
  readonly query: Query
  readonly page: Page
  readonly related: Related
}

const isSearch = (test: Condition): boolean =>
  test.operator === "contains" && provesItself(test) && mayHaveAccents(test.path, test.value)

const isShownByItsRows = (test: Condition): boolean => provesItself(test) && !isSearch(test)

/** Plain text can be looked for under any accents at once, without first learning how it is stored. */
const underAnyAccents = (query: Query): Query => ({
  ...query,
  conditions: query.conditions.map((test) =>
    test.operator === "contains" && isSearch(test) && isPlainText(test.value) ? { ...test, anyAccents: true } : test
  )
})

const findsAnyAccents = ({ conditions }: Query): boolean =>
  conditions
    .filter(isSearch)
    .every((test) => test.operator === "contains" && test.anyAccents && isPlainText(test.value))

/** No page shows that a text has no other accents. Its stored spellings are looked for if the first try cannot do. */
const searchPage = Effect.fnUntraced(function* (
  query: Query,
  pageOf: (query: Query) => Effect.Effect<Found, ToolError>
): Effect.fn.Return<Found, ToolError, Rows> {
  const widened = underAnyAccents(query)
  if (!findsAnyAccents(widened)) {
    const [first, spelt] = yield* Effect.all([pageOf(query), respell(query, isSearch)], { concurrency: 2 })
    return spelt === query ? first : yield* pageOf(spelt)
  }
  const first = yield* pageOf(widened)
  if (first.page.rows.length > 0 || first.page.paused)
    return yield* Effect.as(noteSpellingsIn(first.page.rows, query.conditions.filter(isSearch)), first)
  const spelt = yield* respell(query, isSearch)
  return spelt === query || findsAnyAccents(spelt) ? first : yield* pageOf(spelt)
})

/** Text is first tried as it was typed, so that a filter that is right takes one request. */
const findPage = Effect.fnUntraced(function* (
  typed: Query,
  { cursor, limit = DEFAULT_PAGE }: PageArguments,
  expanded: ReadonlyArray<FieldPath>
): Effect.fn.Return<Found, ToolError, ReadServices> {
  const rows = yield* Rows
  const related = new Related([...pathsIn(typed), ...expanded])
  const pageOf = (query: Query, from = START): Effect.Effect<Found, ToolError> =>
    Effect.map(rows.page(query, from, limit, related), (page) => ({ query, page, related }))

  const from = cursor === undefined ? undefined : fromCursor(typed, cursor)
  if (from || (cursor === undefined && typed.conditions.length === 0)) return yield* pageOf(typed, from)
  const query = yield* respell(typed, (condition) => !provesItself(condition))
  if (cursor !== undefined) {
    // The cursor is for the query that the first page settled on. The cheapest guesses come first.
    const guesses = [
      Effect.succeed(query),
      Effect.succeed(underAnyAccents(query)),
      Effect.map(respell(query, isShownByItsRows), underAnyAccents),
      respell(query, provesItself)
    ]
    for (const guess of guesses) {
      const settled = yield* guess
      const position = fromCursor(settled, cursor)
      if (position) return yield* pageOf(settled, position)
    }
    return yield* new InvalidParams({
      message:
        "This cursor is damaged or belongs to another query. Send it with the same resource, filter, sort and archived as the call that returned it, or leave it out to start again."
    })
  }
  const first = yield* query.conditions.some(isSearch) ? searchPage(query, pageOf) : pageOf(query)
  if (first.page.paused) return first
  const isAll = first.page.after(first.page.rows.length) === undefined
  const settled = yield* respell(first.query, isShownByItsRows, {
    rows: first.page.rows,
    isAll
  })
  return settled === first.query ? first : yield* pageOf(settled)
})

/** One page, within the size of a result. */
export const pageResult = Effect.fnUntraced(function* (
  operation: Operation,
  given: PageArguments
): Effect.fn.Return<Row, ToolError, ReadServices> {
  const { expanded, expansion } = yield* authoriseExpanded(operation, given.expand)
  const asked = yield* draft(operation, given)
  const { page, query, related } = yield* findPage(
    { ...asked, fields: withExpanded(asked.fields, expansion) },
    given,
    expanded
  )
  if (given.cursor === undefined && query.conditions.length + query.sort.length > 0) {
    const wanted = new WantedIds(query)
    wanted.see(page.rows, related)
    yield* Effect.all([checkExcludedIds(query), wanted.check(), noteCurrencies(query)])
  }
  if (expanded.length > 0) yield* (yield* Rows).expand(related, page.rows, expanded)
  if (expanded.some(({ links }) => links.at(-1)?.list.resource === "vendors")) yield* note(VENDORS_HAVE_NO_NAME)
  yield* noteUnresolved(page.unresolved)
  if (page.paused)
    yield* note("Time or the rate limit ran out before the page was full. More rows may match: go on with next_cursor.")

  const caution = given.cursor === undefined ? cautionFor(operation.id) : undefined
  const rows = page.rows.map((row) => narrowed(query, row))
  const render = (shown: ReadonlyArray<Row>): Row => {
    const next = page.after(shown.length)
    return {
      ...(given.format === "table" ? toTable(shown) : { data: shown }),
      ...includedFor(shown, expansion, related),
      next_cursor: next ? toCursor(query, next) : null,
      ...(caution && { caution })
    }
  }
  // The notes join the result later, and must not push rows out from under the cursor.
  const budget = (yield* XosConfig).maxResultChars - sizeOf(yield* (yield* CurrentCall).remarks)
  const [whole, first] = [render(rows), rows[0]]
  if (!first || sizeOf(whole) <= budget) return whole
  const count = mostThatFit(rows.length - 1, (fewer) => sizeOf(render(rows.slice(0, fewer))) <= budget)
  return count > 0 ? render(rows.slice(0, count)) : fitRow(first, budget, (row) => render([row]))
})
