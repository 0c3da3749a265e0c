// From the lines of a sheet or a query to writes. Every cell is read, so that all faults can be told at once.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import { bodyFieldsOf, checkBody } from "../../domain/contract/body.ts"
import { validateBody } from "../../domain/contract/validate.ts"
import { groupBy, isMasked, type Row } from "../../domain/json.ts"
import { fieldsNeededFromLines } from "../../domain/plans/columns.ts"
import { sameStored } from "../../domain/plans/findings.ts"
import { type Column, type Fault, type Grid, type Line, mapCells, valueIn } from "../../domain/plans/grid.ts"
import type { Step } from "../../domain/plans/steps.ts"
import { quote } from "../../domain/text.ts"
import { readBodies, readEachValue } from "../read/bodies.ts"
import { inMinorUnits } from "./amounts.ts"
import type { Choice, Chosen, Planning } from "./chosen.ts"
import { type LineTarget, namesTheRow, targetsOfLines } from "./lineTargets.ts"

/** Sends these columns through the reader of values: each different cell once, and all their names together. */
const readColumns = Effect.fnUntraced(function* (
  { operation }: Step,
  columns: ReadonlyArray<Column>,
  lines: ReadonlyArray<Line>
) {
  const nameOf = ({ field }: Column, value: unknown): string => JSON.stringify([field.name, value])
  const cells = lines.flatMap((line) => columns.map((column) => ({ column, value: valueIn(line, column) })))
  const different = new Map(
    cells.flatMap(({ column, value }) => (value === undefined ? [] : [[nameOf(column, value), { ...column, value }]]))
  )
  const read = yield* readEachValue(operation, [...different.values()])
  const byName = new Map([...different.keys()].map((name, at) => [name, read[at]]))
  return lines.map((line) =>
    mapCells(line, columns, (value, column) => byName.get(nameOf(column, value)) ?? Either.right(value))
  )
})

const valuesOf = (line: Line): Row =>
  Object.fromEntries(
    [...line.cells.keys()]
      .filter((column) => column.role === "value" && valueIn(line, column) !== undefined)
      .map((column) => [column.field.name, valueIn(line, column)])
  )

const rowOf = (target: Checked<LineTarget> | undefined): Row | undefined =>
  target &&
  Either.flatMap(target, ({ seen }) => Either.right(seen._tag === "Row" ? seen.row : {})).pipe(Either.getOrUndefined)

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
    const [shared] = Object.keys(step.body ?? {}).length > 0 ? yield* readBodies(operation, [{ body: step.body }]) : []
    const kinds = groupBy(
      columns.filter(({ role }) => role === "value" || role === "echo"),
      ({ inWholeUnits }) => (inWholeUnits ? "amounts" : "others")
    )

    // Amounts come last: their currency is on the row, or on a parent that another cell names.
    const begun = yield* readColumns(step, kinds.get("others") ?? [], grid.lines)
    const targets = yield* targetsOfLines(step, { ...grid, lines: begun }, atHand)
    const rows = begun.map((line, at) => rowOf(targets[at]) && { ...rowOf(targets[at]), ...shared, ...valuesOf(line) })
    const priced = yield* readColumns(
      step,
      kinds.get("amounts") ?? [],
      yield* inMinorUnits(step, { ...grid, lines: begun }, rows)
    )

    const [judge, needed] = [judgeFor(step), fieldsNeededFromLines(step)]
    const [chosen, faults] = [[] as Array<Chosen>, [...grid.faults]]
    for (const [at, read] of priced.entries()) {
      const target = targets[at] ?? refuse("It names no row.")
      const line = mapCells(read, columns, (value, column) => judge(value, column, rowOf(target) ?? {}))
      faults.push(...faultsIn(grid, needed, line, target))
      const body = operation.details.body === null ? undefined : { ...shared, ...valuesOf(line) }
      const given = [...(grid.lines[at]?.cells.values() ?? [])].map(Either.getOrUndefined)
      if (Either.isRight(target))
        chosen.push({ step, ...target.right, body, line: { unit, number: line.number, columns, given } })
    }
    return { chosen, faults }
  })
