// From the lines of a sheet or a query to writes. Every cell is read, so that all faults can be told at once.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import { bodyFieldsOf, checkBody } from "../../domain/contract/body.ts"
import { validateBody } from "../../domain/contract/validate.ts"
import { isMasked, type Row } from "../../domain/json.ts"
import { fieldsNeededFromLines } from "../../domain/plans/columns.ts"
import { sameStored } from "../../domain/plans/findings.ts"
import { type Column, type Fault, type Grid, type Line, mapCells, valuesOf } from "../../domain/plans/grid.ts"
import type { Step } from "../../domain/plans/steps.ts"
import { quote } from "../../domain/text.ts"
import { inMinorUnits } from "./amounts.ts"
import type { Choice, Chosen, Planning } from "./chosen.ts"
import { type LineTarget, namesTheRow, rowOf } from "./lineTargets.ts"
import { readColumns, readLines } from "./readLines.ts"

/** What is wrong with a value that was read: the contract forbids it, or it is read-only and not what the row has. */
const judgeFor = ({ operation }: Step): ((value: unknown, column: Column, row: Row) => Checked<unknown>) => {
  const fields = bodyFieldsOf(operation)
  const verdicts = new Map<string, Checked<unknown>>()
  const verdictOn = (body: Row): Checked<unknown> => {
    const text = JSON.stringify(body)
    const verdict =
      verdicts.get(text) ?? Either.flatMap(checkBody(operation, body), () => validateBody(operation, body, fields))
    verdicts.set(text, verdict)
    return verdict
  }
  return (value, { field: { name }, role }, row) => {
    if (value === undefined) return Either.right(value)
    if (role === "value") return Either.map(verdictOn({ [name]: value }), () => value)
    if (role !== "echo" || !Object.hasOwn(row, name) || sameStored(value, row[name])) return Either.right(value)
    const has = isMasked(row[name]) ? "is hidden from this key" : `is ${quote(row[name])}`
    return refuse(`${operation.id} cannot set ${name}, which ${has} and not ${quote(value)}. Take the column out.`)
  }
}

const faultsIn = (
  { columns, unit }: Grid,
  needed: ReadonlyArray<string>,
  line: Line,
  target: Checked<LineTarget>
): ReadonlyArray<Fault> =>
  columns.flatMap((column) => {
    const isNeeded = column.role === "value" && needed.includes(column.field.name)
    const ifEmpty = isNeeded ? refuse("It is empty, and every row needs it.") : Either.void
    const cell: Checked<unknown> = namesTheRow(column) ? target : (line.cells.get(column) ?? ifEmpty)
    return Either.isLeft(cell) ? [{ unit, number: line.number, header: column.header, message: cell.left.message }] : []
  })

/** `atHand` has rows, by key, as a query read them. */
export const chooseByLines = (step: Step, grid: Grid, atHand: ReadonlyMap<string, Row> = new Map()): Planning<Choice> =>
  Effect.gen(function* () {
    const [{ columns, unit }, { operation }] = [grid, step]
    const { faults: ofBodies, lines: begun, shared, targets } = yield* readLines(step, grid, atHand)

    // Amounts come last: their currency is on the row, or on a parent that another cell names.
    const rows = begun.map((line, at) => {
      const [row, own] = [rowOf(targets[at]), shared[at]]
      return row && own && { ...row, ...own, ...valuesOf(line) }
    })
    const priced = yield* readColumns(
      step,
      columns.filter(({ inWholeUnits }) => inWholeUnits),
      yield* inMinorUnits(step, { ...grid, lines: begun }, rows)
    )

    const [judge, needed] = [judgeFor(step), fieldsNeededFromLines(step)]
    const [chosen, faults] = [[] as Array<Chosen>, [...grid.faults, ...ofBodies]]
    for (const [at, read] of priced.entries()) {
      const target = targets[at] ?? refuse("It names no row.")
      const line = mapCells(read, columns, (value, column) => judge(value, column, rowOf(target) ?? {}))
      faults.push(...faultsIn(grid, needed, line, target))
      const body = operation.details.body === null ? undefined : { ...shared[at], ...valuesOf(line) }
      const given = [...(grid.lines[at]?.cells.values() ?? [])].map(Either.getOrUndefined)
      if (Either.isRight(target))
        chosen.push({ step, ...target.right, body, line: { unit, number: line.number, columns, given } })
    }
    return { chosen, faults }
  })
