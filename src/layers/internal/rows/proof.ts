// Whether XOS's order can be relied on. A first page that looks sorted is no proof that it holds the top rows.
import * as Effect from "effect/Effect"
import { isNeverNull } from "../../../domain/contract/shapes.ts"
import { admitsNull, type Condition } from "../../../domain/query/conditions.ts"
import { byTerms, collationOf, type Place } from "../../../domain/query/order.ts"
import { nameOf } from "../../../domain/query/paths.ts"
import { defaultOrder, where } from "../../../domain/query/query.ts"
import type { ReadError } from "../../Reader.ts"
import { OrderNotKept } from "./requests.ts"
import type { Ask, Fetched, Source } from "./source.ts"

type Proof = Effect.Effect<void, ReadError | OrderNotKept>

const IGNORED = new OrderNotKept({ why: "XOS does not sort by that" })

/** The cursor shows which fields XOS sorted by, and the rows show in which direction. */
export const proveOrder = Effect.fnUntraced(function* (
  { fetch, key = "", query: { operation: list } }: Source,
  ask: Ask,
  page: Fetched,
  places: ReadonlyArray<Place>
): Effect.fn.Return<void, ReadError | OrderNotKept> {
  const { sort } = ask
  const names = sort.map(({ path }) => path.field.name)
  const shown = Object.keys(page.edge ?? {}).join()
  // A feed's cursor is the time alone. With values that tie more often, such a cursor could not get past a page.
  const isFeed = shown === names.join() && sort.every(({ path }) => path.field.kind === "instant")
  if (shown !== [...new Set([...names, key])].join() && !isFeed) return yield* IGNORED

  const collation = collationOf(places, (candidate) => byTerms(sort, candidate))
  // Text that fits no order known here may still be in the database's own.
  if (collation === undefined && sort.every(({ path }) => path.field.kind !== "text")) return yield* IGNORED
  const [top, bottom, leading = ""] = [places[0] ?? [], places.at(-1) ?? [], names[0]]
  const step = byTerms(sort, collation)(top, bottom)
  const couldBeDefault = isFeed || isNeverNull(list, leading) || defaultOrder(list)[0]?.path.field.name === leading
  if (couldBeDefault ? collation !== undefined && sort.length === 1 && step < 0 : step <= 0) return

  const reversed = yield* fetch({
    ...ask,
    sort: sort.map((term) => ({ ...term, descending: !term.descending })),
    limit: 1
  })
  if (reversed.rows[0]?.[key] === page.rows[0]?.[key]) return yield* IGNORED
})

/** Whether any row that the query matches could have null in a field. */
export const mayMatchNull = ({ query }: Source, name: string): boolean =>
  !isNeverNull(query.operation, name) &&
  query.conditions.every((condition) => nameOf(condition.path) !== name || admitsNull(condition))

export const losesNulls = ({ lessons }: Source, name: string): OrderNotKept => {
  lessons.nullable.add(name)
  return new OrderNotKept({ why: `XOS may lose the rows whose ${name} is null` })
}

/** A null in a later sort field is lost where a page ends among its ties. Only an empty answer shows that there is none. */
export const proveNoNulls = (
  source: Source,
  conditions: ReadonlyArray<Condition>,
  names: ReadonlyArray<string>
): Proof =>
  Effect.forEach(
    names,
    (name) => {
      const isNull = where(source.query.operation, name, { operator: "is_null", value: true })
      return Effect.flatMap(
        source.fetch({ conditions: [isNull, ...conditions], sort: [], limit: 1 }),
        ({ cursor, rows }) => (rows.length > 0 || cursor ? losesNulls(source, name) : Effect.void)
      )
    },
    { discard: true }
  )
