// Queries, lookups and references, which each need the others.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Stream from "effect/Stream"
import type { Operation } from "../../../domain/contract/Contract.ts"
import type { PathValues } from "../../../domain/contract/routes.ts"
import { keyOf, rowShape } from "../../../domain/contract/shapes.ts"
import { groupBy, pick, type Row } from "../../../domain/json.ts"
import { admitsNull, type Condition } from "../../../domain/query/conditions.ts"
import { hintName, isColumn, VALUES_PER_REQUEST } from "../../../domain/query/hints.ts"
import { MOST_LANES } from "../../../domain/query/keyRanges.ts"
import { type Link, pathTo } from "../../../domain/query/paths.ts"
import { column, pathsIn, type Query, queryOf, where } from "../../../domain/query/query.ts"
import { Related, type Wanted } from "../../../domain/query/Related.ts"
import type { Referent } from "../../../domain/query/references.ts"
import { isScalar, readValue } from "../../../domain/values/read.ts"
import { canonicalKey } from "../../../domain/values.ts"
import { orAbsent, type ReadError, type Reader } from "../../Reader.ts"
import { cachedSuccess } from "../cachedSuccess.ts"
import { type Batch, check, type Follow } from "./check.ts"
import { inOrder, type RowSource } from "./inOrder.ts"
import { LARGEST_PAGE, type Lessons, withNulls } from "./requests.ts"
import { scan } from "./scan.ts"
import { makeSource } from "./source.ts"

export interface Lookup {
  readonly list: Operation
  /** The list's key, or any other field. Of several rows with one value, one is given. */
  readonly key: string
  readonly path?: PathValues
  /** The rows have at least these. */
  readonly fields?: ReadonlyArray<string>
}

export interface Matching {
  readonly readingOf: (query: Query, related: Related) => Effect.Effect<RowSource>
  /** Each matching row once, in the query's order if it has one. */
  readonly batches: (query: Query, related: Related) => Stream.Stream<Batch, ReadError>
  readonly lookUp: (lookup: Lookup, keys: ReadonlyArray<string>) => Effect.Effect<ReadonlyMap<string, Row>, ReadError>
  readonly follow: Follow
  readonly expand: Follow
}

const FEW_KEYS = 2

/** Lets each key through once. `remember` is false for rows that cannot come again. */
const onlyOnce = (
  key: string | undefined
): ((rows: ReadonlyArray<Row>, remember: (row: Row) => boolean) => ReadonlyArray<Row>) => {
  const given = new Set<unknown>()
  return (rows, remember) =>
    rows.filter((row) => {
      if (key === undefined || row[key] === undefined) return true
      if (given.has(row[key])) return false
      if (remember(row)) given.add(row[key])
      return true
    })
}

export const makeMatching = (reader: Reader["Type"]): Matching => {
  const lessons = new WeakMap<Operation, Lessons>()
  const long = new WeakSet<Operation>()
  const lessonsOf = (list: Operation): Lessons => {
    const known = lessons.get(list) ?? { useless: new Set(), nullable: new Set() }
    lessons.set(list, known)
    return known
  }

  /** `link in (…)` with the keys of the referenced rows that pass, if they are few and come in one page. */
  const narrowingBy = Effect.fnUntraced(
    function* ({ field, key, list }: Link, tests: ReadonlyArray<Condition>) {
      const conditions = tests.map((test) => ({ ...test, path: { ...test.path, links: test.path.links.slice(1) } }))
      const target = queryOf(list, { conditions, fields: [key], archived: "include" })
      const { source } = yield* readingOf(target, new Related([]))
      const page = yield* source.fetch({ conditions: [], sort: [], limit: LARGEST_PAGE })
      if (page.cursor) return []
      const { rows, unresolved } = yield* check(target, page.rows, new Related(pathsIn(target)), follow)
      const values = rows.map((row) => row[key]).filter(isScalar)
      return unresolved > 0 || values.length > VALUES_PER_REQUEST
        ? []
        : [{ path: pathTo(field), operator: "in", values } as const]
    },
    Effect.orElseSucceed((): ReadonlyArray<Condition> => [])
  )

  const narrowingOf = ({ conditions }: Query): Effect.Effect<ReadonlyArray<Condition>> => {
    const linked = conditions.filter(({ path }) => path.links[0] && isColumn(pathTo(path.links[0].field)))
    const byLink = groupBy(linked, ({ path: { links } }) => `${links[0]?.field.name} ${links[0]?.list.id}`)
    return Effect.forEach(byLink.values(), (tests) => {
      const link = tests[0]?.path.links[0]
      // A row with no reference passes tests for null, and `in` would keep it back.
      return link && !tests.every(admitsNull) ? narrowingBy(link, tests) : Effect.succeed([])
    }).pipe(Effect.map((each) => each.flat()))
  }

  const readingOf: Matching["readingOf"] = (query, related) =>
    Effect.map(cachedSuccess(Effect.suspend(() => narrowingOf(query))), (narrowing) => ({
      source: makeSource(reader, query, lessonsOf(query.operation), narrowing),
      related,
      check: (rows) => check(query, rows, related, follow),
      unordered: (other) => Stream.unwrap(Effect.map(readingOf(other, related), unordered))
    }))

  const unordered = ({ check, related, source }: RowSource): Stream.Stream<Batch, ReadError> => {
    const once = onlyOnce(source.key)
    // The next pages are fetched while the references of these are looked up.
    const rounds = related.referents.length > 0 ? Stream.buffer(scan(source), { capacity: 1 }) : scan(source)
    return Stream.mapEffect(rounds, (pages) => {
      const repeatable = new Set(pages.flatMap(({ rows, unique }) => (unique ? [] : rows)))
      return Effect.map(check(pages.flatMap(({ rows }) => rows)), (batch) => ({
        ...batch,
        rows: once(batch.rows, (row) => repeatable.has(row))
      }))
    })
  }

  const ordered = (reading: RowSource): Stream.Stream<Batch, ReadError> => {
    const once = onlyOnce(reading.source.key)
    return Stream.map(inOrder(reading), ({ read, rows, unresolved }) => ({
      read,
      unresolved,
      rows: once(rows, () => true)
    }))
  }

  const batches: Matching["batches"] = (query, related) =>
    Stream.unwrap(Effect.map(readingOf(query, related), query.sort.length > 0 ? ordered : unordered))

  const lookUp: Matching["lookUp"] = Effect.fn("Rows.lookUp")(function* ({ fields = [], key, list, path = {} }, keys) {
    const { field } = column(list, key)
    // A value that the field cannot hold matches no row, and would make XOS refuse the rest with it.
    const readable = keys.flatMap((one) =>
      field.kind === "text" ? [one] : Either.getOrElse(readValue(field, one), () => [])
    )
    const values = [...new Set(readable.filter(isScalar))]
    const conditions = [where(list, key, { operator: "in", values })]
    const query = queryOf(list, {
      path,
      conditions,
      fields: fields.length > 0 ? [key, ...fields] : [],
      archived: "include"
    })
    const get = key === keyOf(list) ? list.sibling("get", "GET") : undefined
    const hasSameFields =
      get !== undefined && [...rowShape(list).fields.keys()].every((name) => rowShape(get).fields.has(name))

    const found = new Map<string, Row>()
    let passedOver = 0
    // Where XOS will not pick the rows out, the list is read until that has cost as much as getting the rest one by one.
    const isDearer = (): boolean => hasSameFields && passedOver >= (values.length - found.size) * LARGEST_PAGE
    yield* Stream.runForEachWhile(batches(query, new Related([])), ({ read, rows }) =>
      Effect.sync(() => {
        for (const row of rows) found.set(canonicalKey(String(row[key])), row)
        passedOver += read - rows.length
        return found.size < values.length && !isDearer()
      })
    )
    if (!get || !isDearer()) return found
    yield* Effect.forEach(
      values.map(String).filter((value) => !found.has(value)),
      (value) =>
        Effect.tap(orAbsent(reader.row(get, { ...path, [get.pathNames.at(-1) ?? key]: value })), (got) => {
          if (got) found.set(value, withNulls(list, got.row))
        }),
      { concurrency: MOST_LANES, discard: true }
    )
    return found
  })

  /** Where XOS will not pick rows out, each lot of keys would cost a pass over the list. So one pass keeps all of it. */
  const fetchWanted = Effect.fnUntraced(function* (related: Related, wanted: Wanted) {
    const { fields, key, keys, list } = wanted
    const takesWhole =
      keys.length > VALUES_PER_REQUEST && lessonsOf(list).useless.has(hintName({ field: key, operator: "in" }))
    if (!takesWhole) return related.add(wanted, yield* lookUp(wanted, keys))
    const all = new Map<string, Row>()
    yield* Stream.runForEach(batches(queryOf(list, { fields, archived: "include" }), new Related([])), ({ rows }) =>
      Effect.sync(() => {
        for (const row of rows) all.set(canonicalKey(String(row[key])), pick(row, fields))
      })
    )
    related.add(wanted, all, true)
  })

  const follow: Follow = Effect.fnUntraced(function* (related, rows, paths) {
    for (let wanted = related.wanted(rows, paths); wanted.length > 0; wanted = related.wanted(rows, paths)) {
      const concurrency = wanted.length > 1 ? MOST_LANES : undefined
      yield* Effect.forEach(wanted, (one) => fetchWanted(related, one), { concurrency, discard: true })
    }
  })

  /** Takes all of a list that comes in one page. A longer one is tried only once, and a failure is left to the lookup. */
  const fetchIfSmall = Effect.fnUntraced(function* (related: Related, { key, list }: Referent) {
    const { source } = yield* readingOf(queryOf(list, { archived: "include" }), new Related([]))
    const { cursor, rows } = yield* source.fetch({ conditions: [], sort: [], limit: LARGEST_PAGE })
    if (cursor !== undefined) long.add(list)
    else
      related.add(
        { key, list, fields: [], keys: [] },
        new Map(rows.map((row) => [canonicalKey(String(row[key])), row])),
        true
      )
  }, Effect.ignore)

  const expand: Follow = Effect.fnUntraced(function* (related, rows, paths) {
    const first = related.wanted(rows, paths)
    const ahead = related.referents.filter(
      ({ list }) =>
        !long.has(list) &&
        first.every((one) => one.list !== list) &&
        paths.some(({ links }) => links.findIndex((link) => link.list === list) > 0)
    )
    // For a row or two, a lookup is too small to be worth a whole page.
    if (first.some(({ keys }) => keys.length > FEW_KEYS)) {
      const fetches = [
        ...first.map((one) => fetchWanted(related, one)),
        ...ahead.map((one) => fetchIfSmall(related, one))
      ]
      yield* Effect.all(fetches, { concurrency: MOST_LANES, discard: true })
    }
    yield* follow(related, rows, paths)
  })

  return { readingOf, batches, lookUp, follow, expand }
}
