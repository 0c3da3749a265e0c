// Nothing here converts money, so a filter or a sort on money takes 100 yen and 100 cents for the same amount.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Row } from "../../domain/json.ts"
import type { Condition } from "../../domain/query/conditions.ts"
import { comparedAcross, currencyOfAmount, isMoney } from "../../domain/query/currency.ts"
import { type FieldPath, nameOf, ownerOf, valueFieldOf } from "../../domain/query/paths.ts"
import { pathsIn, type Query } from "../../domain/query/query.ts"
import { Related } from "../../domain/query/Related.ts"
import { note } from "../../layers/CurrentCall.ts"
import { LARGEST_PAGE, Rows } from "../../layers/Rows.ts"
import { keepingIn, lookThrough } from "./lookThrough.ts"

/** Null and zero are the same in every currency. */
const comparesMoney = (test: Condition): boolean =>
  isMoney(valueFieldOf(test.path)) &&
  test.operator !== "is_null" &&
  ("values" in test ? test.values : [test.value]).some((value) => value !== 0)

/** The currencies of the rows that compete, from their first page. Undefined if that does not settle whether there are several. */
const currenciesAmong = Effect.fnUntraced(
  function* (query: Query, currency: FieldPath) {
    const rivals = {
      ...query,
      conditions: query.conditions.filter((test) => !comparesMoney(test)),
      sort: [],
      fields: []
    }
    const related = new Related([...pathsIn(rivals), currency])
    const rows: Array<Row> = []
    const isAll = yield* lookThrough(rivals, {
      most: LARGEST_PAGE - 1,
      related,
      visit: keepingIn(rows)
    })
    yield* (yield* Rows).follow(related, rows, [currency])
    const codes = new Set(
      rows.flatMap((row) => related.valuesAt(row, currency)).filter((code) => typeof code === "string")
    )
    return isAll || codes.size > 1 ? [...codes] : undefined
  },
  Effect.orElseSucceed(() => undefined)
)

const noteOn = Effect.fnUntraced(function* (query: Query, amount: FieldPath) {
  const own = Either.getOrUndefined(currencyOfAmount(ownerOf(query.operation, amount), { ...amount, links: [] }))
  if (!own) return yield* note(comparedAcross(nameOf(amount), undefined))
  const currency = { ...own, links: [...amount.links, ...own.links] }
  const keepsToOne = query.conditions.some(
    (test) => test.operator === "in" && test.values.length === 1 && nameOf(test.path) === nameOf(currency)
  )
  const codes = keepsToOne ? [] : yield* currenciesAmong(query, currency)
  if (codes === undefined || codes.length > 1)
    yield* note(`${comparedAcross(nameOf(amount), codes)} Filter by ${nameOf(currency)} to keep to one.`)
})

/** Says so if the query compares or sorts amounts that are, or may be, in several currencies. */
export const noteCurrencies = (query: Query): Effect.Effect<void, never, Rows> => {
  const leading = query.sort.slice(0, 1).filter(({ path }) => isMoney(valueFieldOf(path)))
  const amounts = [...query.conditions.filter(comparesMoney), ...leading].map(
    ({ path }) => [nameOf(path), path] as const
  )
  return Effect.forEach(new Map(amounts).values(), (amount) => noteOn(query, amount), { discard: true })
}
