// Reads a step's lines in the order in which they depend on each other: project, row, and then the other cells.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import { checkBody } from "../../domain/contract/body.ts"
import { asText, omit, pick, type Row } from "../../domain/json.ts"
import { type Column, type Fault, type Grid, type Line, mapCells, valueIn, valuesOf } from "../../domain/plans/grid.ts"
import type { Step } from "../../domain/plans/steps.ts"
import { counted, listed } from "../../domain/text.ts"
import { anchorsOf, PROJECT, unsentProjectField } from "../../domain/values/projects.ts"
import { isName } from "../../domain/values/read.ts"
import { note } from "../../layers/CurrentCall.ts"
import { readEachBody, readEachValue, type Setting, zoneKeptBy } from "../read/bodies.ts"
import { type PlacedBody, withProjects } from "../read/projects.ts"
import type { Planning } from "./chosen.ts"
import { type LineTarget, parentColumnOf, rowOf, targetsOfLines } from "./lineTargets.ts"

/** Reads each different thing once, and all of them together. */
const onceEach = <A, B>(
  all: ReadonlyArray<A>,
  textOf: (one: A) => string,
  read: (different: ReadonlyArray<A>) => Planning<ReadonlyArray<B>>
): Planning<(one: A) => B | undefined> => {
  const different = new Map(all.map((one) => [textOf(one), one]))
  return Effect.map(read([...different.values()]), (results) => {
    const byText = new Map([...different.keys()].map((text, at) => [text, results[at]]))
    return (one) => byText.get(textOf(one))
  })
}

/** Sends these columns through the reader of values. `settings` has one for each line. */
export const readColumns = (
  { operation }: Step,
  columns: ReadonlyArray<Column>,
  lines: ReadonlyArray<Line>,
  settings: ReadonlyArray<Setting | undefined> = []
): Planning<ReadonlyArray<Line>> =>
  Effect.gen(function* () {
    const cells = lines.flatMap((line, at) =>
      columns.map((column) => ({ ...settings[at], field: column.field, value: valueIn(line, column) }))
    )
    const read = yield* onceEach(
      cells.filter(({ value }) => value !== undefined),
      ({ field, project, value, zone }) => JSON.stringify([field.name, value, project, zone]),
      (different) => readEachValue(operation, different)
    )
    return lines.map((line, at) =>
      mapCells(line, columns, (value, { field }) => read({ ...settings[at], field, value }) ?? Either.right(value))
    )
  })

const settingOf = (placed: PlacedBody): Setting => ({ project: placed.project, zone: zoneKeptBy(placed) })

/** What the step's `body` means for each line. A name in it is another row in each project. */
const readShared = Effect.fnUntraced(function* (
  { body = {}, operation }: Step,
  lines: ReadonlyArray<Line>,
  placed: ReadonlyArray<Checked<PlacedBody> | undefined>
) {
  const given = lines.map((line, at) => {
    const names = Object.keys(omit(body, Object.keys(valuesOf(line))))
    const one = placed[at]
    return one && Either.map(one, (own) => ({ ...settingOf(own), body: pick(own.body ?? {}, names) }))
  })
  const filled = given.flatMap((one) =>
    one?._tag === "Right" && Object.keys(one.right.body).length > 0 ? one.right : []
  )
  const read = yield* onceEach(filled, JSON.stringify, (different) => readEachBody(operation, different))
  return given.map((one) => one && Either.flatMap(one, (own) => read(own) ?? Either.right({})))
})

/** With no project named, each new row goes where its parent is, and one name from another project takes it there. */
const checkScattered = (
  { body = {}, number, operation }: Step,
  { columns, lines, unit }: Grid,
  settings: ReadonlyArray<Setting | undefined>
): Planning<void> => {
  const isNamed = PROJECT in body || columns.some(({ field }) => field.name === PROJECT)
  const firstLines = new Map(lines.map((line, at) => [settings[at]?.project, line.number] as const).toReversed())
  firstLines.delete(undefined)
  const starts = [...firstLines.values()].sort((a, b) => a - b).map(String)
  if (operation.verb !== "create" || isNamed || starts.length <= 1) return Effect.void
  const where = `${counted(starts.length, "project")}, first on ${unit.toLowerCase()}s ${listed(starts, 5)}`
  const parents = columns.filter(({ field }) => anchorsOf(operation).some((anchor) => anchor.field.name === field.name))
  return lines.some((line) => parents.some((column) => isName(column.field, valueIn(line, column))))
    ? refuse(
        `The names would put the new rows into ${where}. If one is meant, give it as project_id in body. If several are, add a column project_id.`
      )
    : note(`Step ${number}: the new rows go into ${where}.`)
}

export interface ReadLines {
  /** With every cell read but the amounts. */
  readonly lines: ReadonlyArray<Line>
  readonly targets: ReadonlyArray<Checked<LineTarget>>
  /** Each line's share of `body`. Undefined for a line that is at fault. */
  readonly shared: ReadonlyArray<Row | undefined>
  /** Those that are in no one cell. */
  readonly faults: ReadonlyArray<Fault>
}

export const readLines = (step: Step, grid: Grid, atHand: ReadonlyMap<string, Row>): Planning<ReadLines> =>
  Effect.gen(function* () {
    const { body = {}, operation, sources } = step
    const sent = operation.verb === "create" && unsentProjectField(operation) ? omit(body, [PROJECT]) : body
    if (Object.keys(sent).length > 0) yield* checkBody(operation, sent)
    const columns = grid.columns.filter(({ inWholeUnits, role }) => !inWholeUnits && ["value", "echo"].includes(role))
    const [project, parent] = [columns.find(({ field }) => field.name === PROJECT), parentColumnOf(step, grid)]

    const inProjects = yield* readColumns(step, project ? [project] : [], grid.lines)
    const named = inProjects.map((line) => ({ project: asText(valueIn(line, project)) || undefined }))
    const aimed = yield* readColumns(step, parent && parent !== project ? [parent] : [], inProjects, named)
    const targets = yield* targetsOfLines(step, { ...grid, lines: aimed }, atHand)

    const rest = columns.filter((column) => column !== project && column !== parent)
    const echoes = rest.filter(({ role }) => role === "echo")
    const given = aimed.map((line, at) => ({
      ...named[at],
      sources,
      row: rowOf(targets[at]),
      body: { ...body, ...valuesOf(line) },
      hasOtherNames: echoes.some((column) => isName(column.field, valueIn(line, column)))
    }))
    const placed = yield* withProjects(operation, given)
    const settings = placed.map((one) => Either.getOrUndefined(Either.map(one, settingOf)))
    yield* checkScattered(step, grid, settings)
    // A parent that was looked up to find the project is not looked up again.
    const keyed = aimed.map((line, at) => {
      const own = placed[at] && Either.getOrUndefined(placed[at])?.body
      return mapCells(line, rest, (value, { field, role }) =>
        Either.right((role === "value" && own?.[field.name]) || value)
      )
    })
    const isLost = (line: Line, at: number): boolean =>
      !rowOf(targets[at]) || (project !== undefined && line.cells.get(project)?._tag === "Left")
    const [lines, shared] = yield* Effect.all([
      readColumns(step, rest, keyed, settings),
      readShared(
        step,
        aimed,
        aimed.map((line, at) => (isLost(line, at) ? undefined : placed[at]))
      )
    ])

    const faults = lines.flatMap(({ number }, at) => {
      const own = shared[at]
      return own?._tag === "Left" ? [{ unit: grid.unit, number, message: own.left.message, cause: own.left }] : []
    })
    // What is wrong on every line is wrong with the step.
    const [first] = faults
    if (
      first &&
      faults.filter(({ message }) => message === first.message).length === shared.filter(Boolean).length &&
      !project
    )
      return yield* first.cause
    return { lines, targets, faults, shared: shared.map((own) => own && Either.getOrUndefined(own)) }
  })
