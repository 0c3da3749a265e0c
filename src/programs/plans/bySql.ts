// A `sql` step: each row of a query's result is one write.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { keyOf } from "../../domain/contract/shapes.ts"
import { tooManyWrites } from "../../domain/plans/Drafts.ts"
import type { Fault } from "../../domain/plans/grid.ts"
import { gridOfResult } from "../../domain/plans/queryGrid.ts"
import { relianceOf } from "../../domain/plans/reliance.ts"
import { fieldsSetBy, MOST_WRITES, type Step } from "../../domain/plans/steps.ts"
import type { TableRow } from "../../domain/sql/tables.ts"
import { counted } from "../../domain/text.ts"
import { canonicalKey } from "../../domain/values.ts"
import { note } from "../../layers/CurrentCall.ts"
import { ask, digestOfSources, digestsOfStored } from "./answers.ts"
import { chooseByLines } from "./byLines.ts"
import type { Choice, Chosen, Planning } from "./chosen.ts"
import { digestOf } from "./digest.ts"

const faultsOn = (chosen: ReadonlyArray<Chosen>, message: string, header?: string): ReadonlyArray<Fault> =>
  chosen.flatMap(({ line }) => (line ? [{ unit: line.unit, number: line.number, header, message }] : []))

/** Testing for null is not asking for it. */
const asksForNull = (sql: string): boolean => /\bnull(?:if)?\b/i.test(sql.replace(/\bis\s+(?:not\s+)?null\b/gi, ""))

/** An outer join or a CASE with no ELSE gives null without a word, and in an update null clears the field. */
const checkCleared = (
  { number, sql = "" }: Step,
  name: string,
  chosen: ReadonlyArray<Chosen>
): Effect.Effect<ReadonlyArray<Fault>> => {
  const cleared = chosen.filter(
    ({ body, seen }) => body?.[name] === null && seen?._tag === "Row" && seen.row[name] != null
  )
  const advice = "Leave such rows out, or select coalesce(…, null) if they are to lose it."
  if (cleared.length === 0 || !asksForNull(sql))
    return Effect.succeed(faultsOn(cleared, `The query gives null, which would clear the row's value. ${advice}`, name))
  const said = `Step ${number}: the query gives null for ${name} in ${counted(cleared.length, "row")}, which clears it.`
  return Effect.as(note(said), [])
}

/** Tables hold archived rows, which a filter leaves out. A query writes to them only if it is plain that it means to. */
const checkArchived = (
  { archived, sql = "" }: Step,
  own: ReadonlyArray<TableRow>,
  chosen: ReadonlyArray<Chosen>
): ReadonlyArray<Fault> => {
  if (archived !== undefined || /\barchived/i.test(sql)) return []
  const rows = new Set(own.filter((one) => one.archived || one.row.archived_at != null).map(({ row }) => row))
  return faultsOn(
    chosen.filter(({ seen }) => seen?._tag === "Row" && rows.has(seen.row)),
    'The row is archived. Say "where not archived", or give the step archived: "include".'
  )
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
    const mayClear = operation.method === "PATCH" ? written : []
    const cleared = yield* Effect.forEach(mayClear, (name) => checkCleared(step, name, chosen))
    return {
      faults: [...faults, ...cleared.flat(), ...checkArchived(step, own, chosen)],
      question: {
        ...asked,
        sources: digestOfSources(answer),
        stored: digestsOfStored(answer),
        reads,
        is_row_by_row: isRowByRow
      },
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
