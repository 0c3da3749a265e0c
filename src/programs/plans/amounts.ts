// A line's amounts in the currency of the row that they are written to.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import { asText, type Row } from "../../domain/json.ts"
import { type Grid, type Line, mapCells, valueIn } from "../../domain/plans/grid.ts"
import type { Step } from "../../domain/plans/steps.ts"
import { currencyOf, isMoney } from "../../domain/query/currency.ts"
import { rootOf } from "../../domain/query/paths.ts"
import { Related } from "../../domain/query/Related.ts"
import { type Amount, isSignOf, toMinorUnits } from "../../domain/sheets/numbers.ts"
import { listed, quote } from "../../domain/text.ts"
import { Rows } from "../../layers/Rows.ts"
import type { Planning } from "./chosen.ts"

const asCode = (value: unknown): string | undefined => asText(value).trim().toUpperCase() || undefined

/** Each row's own currency or its parent's. A parent that an earlier step creates has it in that step's body. */
const currenciesOf = Effect.fnUntraced(function* ({ operation, sources }: Step, rows: ReadonlyArray<Row>) {
  const list = operation.sibling("list", "GET")
  const path = list && Either.getOrUndefined(currencyOf(list))
  if (!path) return []
  const source = sources[rootOf(path).name]
  if (source) return rows.map(() => (path.links.length <= 1 ? asCode(source.body?.[path.field.name]) : undefined))
  const related = new Related([path])
  yield* (yield* Rows).follow(related, rows, [path])
  return rows.map((row) => asCode(related.valuesAt(row, path)[0]))
})

/** Turns whole units into minor ones, and checks any currency that a line names. `rows` are as the lines will leave them. */
export const inMinorUnits = (
  step: Step,
  { columns, currenciesRead, lines }: Grid,
  rows: ReadonlyArray<Row | undefined>
): Planning<ReadonlyArray<Line>> =>
  Effect.gen(function* () {
    const naming = columns.find(({ role }) => role === "currency")
    const carried = currenciesRead && !naming ? columns.filter(({ field }) => isMoney(field)) : []
    const concerned = columns.filter((column) => column.inWholeUnits || column === naming || carried.includes(column))
    if (concerned.length === 0) return lines
    const currencies = yield* currenciesOf(
      step,
      rows.map((row) => row ?? {})
    )
    return lines.map((line, at) => {
      const named = asCode(valueIn(line, naming))
      const currency = currencies[at] ?? named
      const isLost = !rows[at] || [...line.cells.values()].some(Either.isLeft)
      return mapCells(line, concerned, (value, column): Checked<unknown> => {
        if (column === naming)
          return named === currency || isSignOf(currency ?? "", named ?? "")
            ? Either.right(value)
            : refuse(`The row is in ${quote(currency)}, not ${quote(value)}. Nothing is converted.`)
        if (currenciesRead && carried.includes(column))
          return value === null || currency === undefined || currenciesRead.includes(currency)
            ? Either.right(value)
            : refuse(
                `The query reads amounts in ${listed(currenciesRead)}, and the row is in ${currency}. Nothing is converted. If the query converts them, also select '${currency}' as currency.`
              )
        if (currency !== undefined) return toMinorUnits(value as Amount, currency)
        // The fault that hides the currency is told already.
        if (isLost) return Either.right(undefined)
        return refuse(
          `The row's currency is not known. Add a column "currency", or give ${column.field.name} in minor units.`
        )
      })
    })
  })
