// A `sql` step: each row of a query's result is one write.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { keyOf } from "../../domain/contract/shapes.ts"
import { tooManyWrites } from "../../domain/plans/Drafts.ts"
import { gridOfResult } from "../../domain/plans/queryGrid.ts"
import { relianceOf } from "../../domain/plans/reliance.ts"
import { fieldsSetBy, MOST_WRITES, type Step } from "../../domain/plans/steps.ts"
import { counted } from "../../domain/text.ts"
import { canonicalKey } from "../../domain/values.ts"
import { note } from "../../layers/CurrentCall.ts"
import { ask, digestOfSources } from "./answers.ts"
import { chooseByLines } from "./byLines.ts"
import type { Choice, Chosen, Planning } from "./chosen.ts"
import { digestOf } from "./digest.ts"

/** An outer join or a CASE with no ELSE gives null without a word, and in an update null clears the field. */
const noteCleared = ({ number }: Step, name: string, chosen: ReadonlyArray<Chosen>): Effect.Effect<void> => {
  const cleared = chosen.filter(
    ({ body, seen }) => body?.[name] === null && seen?._tag === "Row" && seen.row[name] != null
  )
  return cleared.length === 0
    ? Effect.void
    : note(`Step ${number}: the query gives null for ${name} in ${counted(cleared.length, "row")}, which clears it.`)
}

export const chooseBySql = (step: Step, sql: string): Planning<Choice> =>
  Effect.gen(function* () {
    const { operation } = step
    const asked = { sql, asked_at: new Date(yield* Clock.currentTimeMillis).toISOString() }
    const answer = yield* ask(operation, asked, MOST_WRITES)
    const grid = yield* gridOfResult(step, answer, answer.sources)
    if (answer.rowCount > MOST_WRITES) return yield* tooManyWrites(`The query gives ${answer.rowCount} rows. `)

    const own = answer.sources.filter(({ list }) => list.resource === operation.resource).flatMap(({ rows }) => rows)
    const asRead = new Map(own.map(({ row }) => [canonicalKey(String(row[keyOf(operation) ?? ""])), row]))
    const { chosen, faults } = yield* chooseByLines(step, grid, asRead)

    const written = grid.columns.filter(({ role }) => role === "value").map(({ field }) => field.name)
    const reliance = relianceOf(operation, { sql, written, shared: fieldsSetBy(step) }, answer.sources)
    const { isConfidential, isRowByRow, reads, relative, uses } = reliance
    if (operation.method === "PATCH") yield* Effect.forEach(written, (name) => noteCleared(step, name, chosen))
    return {
      faults,
      question: { ...asked, sources: digestOfSources(answer), reads, is_row_by_row: isRowByRow },
      chosen: chosen.map((one) => ({
        ...one,
        relative,
        fromQuery: {
          uses,
          computes: written.length > 0,
          answer: digestOf(answer.rows[(one.line?.number ?? 0) - 1]),
          isConfidential
        }
      }))
    }
  })
