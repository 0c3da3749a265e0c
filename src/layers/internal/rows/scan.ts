// Every row that XOS gives for a query, in no particular order, with several requests side by side where that pays.
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import type { Row } from "../../../domain/json.ts"
import { type Condition, isSpan, judge } from "../../../domain/query/conditions.ts"
import { hintName, inParts, isColumn } from "../../../domain/query/hints.ts"
import { type KeyRange, LaneBudget, MOST_LANES } from "../../../domain/query/keyRanges.ts"
import { column, where } from "../../../domain/query/query.ts"
import { Related } from "../../../domain/query/Related.ts"
import { BadResponse } from "../../../errors/ToolError.ts"
import type { ReadError } from "../../Reader.ts"
import { mayMatchNull } from "./proof.ts"
import { LARGEST_PAGE, type OrderNotKept, sortName } from "./requests.ts"
import { type Ask, type Fetched, isKnownNullable, type Source } from "./source.ts"

export interface Scanned {
  readonly rows: ReadonlyArray<Row>
  /** They come from a part of the list that is read once, so their keys need not be remembered. */
  readonly unique?: boolean
}

/** XOS refuses or ignores `in` on a field, so asking for its values in parts would read the whole list for each. */
class PartsAreNoUse extends Data.TaggedError("PartsAreNoUse") {}

type LaneError = ReadError | OrderNotKept | PartsAreNoUse

/** One request, and the lanes that go on from it. */
interface Step extends Scanned {
  readonly next: ReadonlyArray<Lane>
}

type Lane = Effect.Effect<Step, LaneError>

/** Takes one step in each lane at a time, and only when rows are asked for. */
const run = (lanes: ReadonlyArray<Lane>): Stream.Stream<ReadonlyArray<Scanned>, LaneError> =>
  Stream.paginateEffect(lanes, (waiting) =>
    Effect.map(
      Effect.all(waiting.slice(0, MOST_LANES), { concurrency: waiting.length > 1 ? MOST_LANES : undefined }),
      (steps) => {
        const next = [...steps.flatMap((step) => step.next), ...waiting.slice(MOST_LANES)]
        return [steps, next.length > 0 ? Option.some(next) : Option.none()]
      }
    )
  )

/** XOS's cursor loses the rows that have null in a field that it goes by, so there must be none. */
const checkCursorFields = Effect.fnUntraced(function* (source: Source, ask: Ask, edge: Row) {
  const { operation: list } = source.query
  for (const name of Object.keys(edge).filter((one) => mayMatchNull(source, one))) {
    const isNull = where(list, name, { operator: "is_null", value: true })
    const { rows } = yield* source.fetch({ conditions: [isNull, ...ask.conditions], sort: [], limit: 1 })
    // Where XOS ignores this filter too, the contract's word is all that there is to go by.
    if (edge[name] === null || rows.some((row) => row[name] === null || isKnownNullable(source, name))) {
      return yield* new BadResponse({
        detail: `XOS pages ${list.resource} only by ${name}, and may lose the rows whose ${name} is null. Narrow the filter to at most ${LARGEST_PAGE} rows.`
      })
    }
  }
})

/** Follows XOS's own cursor from a page on. */
const inTurn = (source: Source, ask: Ask, { cursor, edge = {}, rows }: Fetched): Lane => {
  if (cursor === undefined) return Effect.succeed({ rows, next: [] })
  const next = { ...ask, after: cursor }
  const following = Effect.gen(function* () {
    if (ask.after === undefined || Object.values(edge).includes(null)) yield* checkCursorFields(source, ask, edge)
    const page = yield* source.fetch({ ...next, conditions: [...ask.conditions, ...(yield* source.narrowing)] })
    return yield* inTurn(source, next, page)
  })
  // A row's place in such an order never changes, so it cannot come round again.
  const unique =
    source.key !== undefined &&
    source.key in edge &&
    Object.keys(edge).every((name) => name === source.key || name === "created_at")
  return Effect.succeed({ rows, unique, next: [following] })
}

/** The first page, by key if XOS will sort by it: a key is never null and never ties. */
const open = (
  source: Source,
  conditions: ReadonlyArray<Condition>
): Effect.Effect<readonly [Ask, Fetched], LaneError> => {
  const { key, lessons, query } = source
  const byKey = key === undefined ? [] : [{ path: column(query.operation, key), descending: false }]
  const attempt = (sort: Ask["sort"]): Effect.Effect<readonly [Ask, Fetched], LaneError> => {
    const ask = { conditions, sort, limit: LARGEST_PAGE }
    return Effect.map(source.fetch(ask), (page) => [ask, page])
  }
  return Effect.catchTag(attempt(byKey.filter((term) => !lessons.useless.has(sortName(term)))), "OrderNotKept", () =>
    attempt([])
  )
}

/** Reads on from a first page in ranges of keys. A second page and the last one show first whether XOS honours those. */
const inKeyRanges = (source: Source, key: string, ask: Ask, first: Fetched): Lane => {
  const { operation: list } = source.query
  const budget = new LaneBudget()
  const keysOf = ({ rows }: Fetched): ReadonlyArray<string> => rows.map((row) => String(row[key]))
  const rises = (keys: ReadonlyArray<string>): boolean =>
    keys.every((one, at) => at === 0 || one > (keys[at - 1] ?? one))

  const fetchRange = (
    { after, upTo }: { after: string; upTo?: string },
    descending = false
  ): Effect.Effect<Fetched, LaneError> =>
    Effect.flatMap(source.narrowing, (narrowing) =>
      source.fetch({
        conditions: [
          where(list, key, { operator: "gt", value: after }),
          ...(upTo === undefined ? [] : [where(list, key, { operator: "lte", value: upTo })]),
          ...narrowing
        ],
        sort: [{ path: column(list, key), descending }],
        limit: LARGEST_PAGE
      })
    )

  const lane = (range: KeyRange): Lane =>
    Effect.flatMap(fetchRange(range), (page): Lane => {
      const keys = keysOf(page)
      if (!rises([range.after, ...keys]) || (page.cursor && keys.length === 0)) {
        return new BadResponse({ detail: `${list.id} stopped answering in the order of its keys.` })
      }
      const rows = page.rows.filter((row) => String(row[key]) <= range.upTo)
      const rest = budget.after(range, keys, page.cursor !== undefined)
      return Effect.succeed({ rows, unique: true, next: rest.map(lane) })
    })

  const fromTheTop = (second: Fetched): Lane =>
    Effect.flatMap(fetchRange({ after: keysOf(second).at(-1) ?? "" }, true), (top): Lane => {
      const [below, keys] = [keysOf(second), keysOf(top).toReversed()]
      const [after = "", upTo] = [below.at(-1), keys[0]]
      if (top.cursor === undefined) return Effect.succeed({ rows: top.rows, next: [] })
      if (upTo === undefined || !rises([after, ...keys])) return inTurn(source, ask, { ...second, rows: [] })
      const ranges = budget.begin({ after, upTo }, below, keys)
      return Effect.succeed({ rows: top.rows.slice(0, -1), unique: true, next: ranges.map(lane) })
    })

  const after = keysOf(first).at(-1) ?? ""
  const onward = Effect.flatMap(fetchRange({ after }), (second): Lane => {
    if (!rises([after, ...keysOf(second)])) {
      source.lessons.useless.add(hintName({ field: key, operator: "gt" }))
      return inTurn(source, ask, { ...first, rows: [] })
    }
    if (second.rows.length === 0) return inTurn(source, ask, second)
    return Effect.succeed({ rows: second.rows, next: second.cursor === undefined ? [] : [fromTheTop(second)] })
  })
  return Effect.succeed({ rows: first.rows, next: [onward] })
}

const whole = (source: Source): Lane =>
  Effect.flatMap(open(source, []), ([ask, first]) => {
    const { key, lessons, query } = source
    const isByUuid =
      key !== undefined &&
      column(query.operation, key).field.kind === "uuid" &&
      ask.sort.length > 0 &&
      first.rows.length > 0 &&
      Object.keys(first.edge ?? {}).join() === key &&
      !lessons.useless.has(hintName({ field: key, operator: "gt" }))
    return isByUuid ? inKeyRanges(source, key, ask, first) : inTurn(source, ask, first)
  })

const keeping = (isWanted: (row: Row) => boolean, lane: Lane): Lane =>
  Effect.map(lane, ({ next, rows }) => ({
    rows: rows.filter(isWanted),
    next: next.map((later) => keeping(isWanted, later))
  }))

/** A lane for each part of an `in` that is too long for one request. None if the query has no such condition. */
const partsOf = (source: Source): ReadonlyArray<Lane> => {
  const { key, lessons, query } = source
  for (const condition of query.conditions) {
    if (condition.operator !== "in" || !isColumn(condition.path) || condition.values.some(isSpan)) continue
    const hint = hintName({ field: condition.path.field.name, operator: "in" })
    const parts = inParts(condition.values).map((values) => ({ ...condition, values }))
    if (parts.length < 2 || lessons.useless.has(hint)) continue
    return parts.map((part) =>
      Effect.flatMap(open(source, [part]), ([ask, page]): Lane => {
        const isInPart = (row: Row): boolean => judge(part, row, new Related([])) !== "no"
        const isHonoured = page.rows.every(isInPart)
        if (!isHonoured && part.values.length > 1) lessons.useless.add(hint)
        // Without a key, a scan that started again could not tell which rows it had already given.
        return isHonoured || key === undefined ? keeping(isInPart, inTurn(source, ask, page)) : new PartsAreNoUse()
      })
    )
  }
  return []
}

/** Each element holds the pages of one round of requests. A row may come twice, unless it is marked unique. */
export const scan = (source: Source): Stream.Stream<ReadonlyArray<Scanned>, ReadError> => {
  const parts = partsOf(source)
  const all = Stream.suspend(() => run([whole(source)]))
  return (parts.length > 0 ? Stream.catchTag(run(parts), "PartsAreNoUse", () => all) : all).pipe(
    Stream.mapError((error) =>
      error._tag === "OrderNotKept" || error._tag === "PartsAreNoUse"
        ? new BadResponse({ detail: `${source.query.operation.id} refused an order that it had just accepted.` })
        : error
    )
  )
}
