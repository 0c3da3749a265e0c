// The pages of one query, with cursors that are safe to follow.
import * as Effect from "effect/Effect"
import { isNeverNull, keyOf } from "../../../domain/contract/shapes.ts"
import { pick, type Row } from "../../../domain/json.ts"
import type { Condition } from "../../../domain/query/conditions.ts"
import { cursorAt, edgeOf } from "../../../domain/query/edge.ts"
import { hintsFor } from "../../../domain/query/hints.ts"
import type { SortTerm } from "../../../domain/query/order.ts"
import { rootOf } from "../../../domain/query/paths.ts"
import { column, defaultOrder, pathsIn, type Query } from "../../../domain/query/query.ts"
import { holds } from "../../../domain/values.ts"
import { listFields } from "../../../domain/xos/lists.ts"
import { BadResponse } from "../../../errors/ToolError.ts"
import type { ReadError, Reader } from "../../Reader.ts"
import { LARGEST_PAGE, type Lessons, OrderNotKept, type RawPage, requestPage, sortName } from "./requests.ts"

export interface Ask {
  /** Hinted to XOS ahead of the query's own. */
  readonly conditions: ReadonlyArray<Condition>
  readonly sort: ReadonlyArray<SortTerm>
  readonly after?: string | undefined
  readonly limit: number
}

export interface Fetched extends RawPage {
  /** The fields that the cursor goes by, with their values. */
  readonly edge: Row | undefined
}

export interface Source {
  readonly query: Query
  readonly key: string | undefined
  readonly lessons: Lessons
  /** Rows as XOS sends them. They have not been tested against anything. */
  readonly fetch: (ask: Ask) => Effect.Effect<Fetched, ReadError | OrderNotKept>
  /** Conditions on the row's own references that stand in for those on referenced rows. Worth it after a first page. */
  readonly narrowing: Effect.Effect<ReadonlyArray<Condition>, ReadError>
}

export const isKnownNullable = ({ lessons, query: { operation } }: Source, name: string): boolean =>
  !isNeverNull(operation, name) &&
  (column(operation, name).field.nullable ||
    lessons.nullable.has(name) ||
    listFields(operation.resource, "nullable").includes(name))

/**
 * Some values are worked out from whichever fields were selected, and nothing marks them. So XOS is asked for whole rows,
 * unless all that is needed is what its database sets.
 */
const fieldsToSend = (query: Query): ReadonlyArray<string> => {
  const { fields, operation } = query
  const paths = [...pathsIn(query), ...defaultOrder(operation).map(({ path }) => path)]
  const needed = [...new Set([...fields, ...paths.map((path) => rootOf(path).name)])]
  const isSafe =
    fields.length > 0 && keyOf(operation) !== undefined && needed.every((name) => isNeverNull(operation, name))
  return isSafe ? needed : []
}

const NOTHING: Fetched = { rows: [], cursor: undefined, edge: undefined }

export const makeSource = (
  reader: Reader["Type"],
  query: Query,
  lessons: Lessons,
  narrowing: Source["narrowing"]
): Source => {
  const { operation: list } = query
  const key = keyOf(list)
  const narrowFields = fieldsToSend(query)

  const fetch: Source["fetch"] = Effect.fnUntraced(function* (ask: Ask) {
    const conditions = [...ask.conditions, ...query.conditions]
    if (conditions.some((condition) => condition.operator === "in" && condition.values.length === 0)) return NOTHING
    const { hints } = hintsFor(list, conditions, lessons.useless)
    const fields = lessons.useless.has("fields") ? [] : narrowFields
    const page = yield* requestPage(reader, query, lessons, { ...ask, after: ask.after, hints, fields })

    const [before, edge, last] = [edgeOf(list, ask.after), edgeOf(list, page.cursor), page.rows.at(-1)]
    // A page may begin with rows that the one before it ended with.
    const rows = before ? page.rows.slice(page.rows.findLastIndex((row) => holds(row, before)) + 1) : page.rows
    if (!edge || !last) return { ...page, rows, edge }
    if (fields.length > 0 && !Object.keys(edge).every((name) => name in last)) {
      lessons.useless.add("fields")
      return yield* fetch(ask)
    }
    if ((key !== undefined && key in edge) || !holds(last, edge)) return { ...page, rows, edge }

    // This cursor has no tie-breaker, and XOS would skip the rest of the last row's ties. So the page ends before them.
    const untied = rows.slice(0, rows.findLastIndex((row) => !holds(row, edge)) + 1)
    const earlier = untied.map((row) => pick(row, Object.keys(edge))).at(-1)
    if (earlier) return { rows: untied, cursor: cursorAt(earlier), edge: earlier }
    if (ask.limit < LARGEST_PAGE) return yield* fetch({ ...ask, limit: LARGEST_PAGE })
    const asked = ask.sort.find(({ path }) => path.field.name in edge)
    if (asked) {
      lessons.useless.add(sortName(asked))
      return yield* new OrderNotKept({ why: "XOS's cursor would skip some of the rows that tie" })
    }
    return yield* new BadResponse({
      detail: `${LARGEST_PAGE} or more rows of ${list.resource} have the same ${Object.keys(edge).join(" and ")}, and XOS's cursor would skip some of them. No answer is given, since it could lack rows.`
    })
  })
  return { query, key, lessons, fetch, narrowing }
}
