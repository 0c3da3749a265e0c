// From the key, number or name on each line to the row that it is for.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Stream from "effect/Stream"
import { type Checked, refuse } from "../../domain/checked.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import { fillPath, type PathValues, pathValues } from "../../domain/contract/routes.ts"
import { rowShape } from "../../domain/contract/shapes.ts"
import { asText, groupBy, pick, type Row } from "../../domain/json.ts"
import { isKeyedByRow, keyFieldOf, keyParameterOf } from "../../domain/plans/columns.ts"
import { BLIND, type Observation } from "../../domain/plans/findings.ts"
import { type Column, type Grid, type Line, valueIn } from "../../domain/plans/grid.ts"
import type { Step } from "../../domain/plans/steps.ts"
import { handlesOf, handleValue } from "../../domain/query/handles.ts"
import { column, queryOf, where } from "../../domain/query/query.ts"
import { referenceOf } from "../../domain/query/references.ts"
import { quote } from "../../domain/text.ts"
import type { Sought } from "../../domain/values/candidates.ts"
import { PROJECT } from "../../domain/values/projects.ts"
import { isName } from "../../domain/values/read.ts"
import { loosely, spell } from "../../domain/values/spelling.ts"
import { canonicalKey } from "../../domain/values.ts"
import { Rows } from "../../layers/Rows.ts"
import { resolveWithin } from "../read/names.ts"
import { observeAll, seenAs } from "../write/observe.ts"
import type { Planning } from "./chosen.ts"

export interface LineTarget {
  readonly path: PathValues
  readonly seen: Observation
}

/** The key of a line's row, from what the line says in the aiming column. */
type KeyFor = (line: Line, said: string) => Checked<unknown>

export const namesTheRow = ({ role }: Column): boolean => role === "key" || role === "name"

/** A line's row as it was read. It is empty for a create, and undefined if the line names no row. */
export const rowOf = (target: Checked<LineTarget> | undefined): Row | undefined =>
  target && Either.getOrUndefined(Either.map(target, ({ seen }) => (seen._tag === "Row" ? seen.row : {})))

/** The column that says within which order, budget or project a line's name or number is meant. */
export const parentColumnOf = ({ operation }: Step, { columns }: Grid): Column | undefined => {
  const list = operation.sibling("list", "GET")
  if (list?.pathNames.length !== 0 || !columns.some(({ role }) => role === "name")) return undefined
  const parents = columns.filter(
    ({ field, role }) =>
      role === "echo" &&
      field.kind === "uuid" &&
      !field.nullable &&
      field.name !== "org_id" &&
      rowShape(list).fields.has(field.name) &&
      referenceOf(list, field)
  )
  return parents.find(({ field }) => field.name !== PROJECT) ?? parents[0]
}

/** A line's number or name is unique only within its order, so a column that says which order narrows it. */
const withinParents = Effect.fnUntraced(function* (
  list: Operation,
  key: string,
  { lines }: Grid,
  [naming, parent]: readonly [Column, Column]
) {
  const values = [...new Set(lines.flatMap((line) => valueIn(line, parent) ?? []).map(String))]
  const conditions = [where(list, parent.field.name, { operator: "in", values })]
  const rows = yield* Stream.runCollect((yield* Rows).stream(queryOf(list, { conditions, archived: "include" })))
  const nameOf = (within: unknown, name: unknown): string => JSON.stringify([within, loosely(String(name))])
  const byName = groupBy(rows, (row) => nameOf(row[parent.field.name], row[naming.field.name]))
  const keyFor: KeyFor = (line, said) => {
    const within = valueIn(line, parent)
    if (within === undefined) return refuse(`It names a row only together with ${quote(parent.header)}.`)
    const found = byName.get(nameOf(within, handleValue(list, column(list, naming.field.name), said))) ?? []
    return found.length === 1
      ? Either.right(found[0]?.[key])
      : refuse(`${found.length} rows of ${list.resource} in that ${quote(parent.header)} have ${quote(said)}.`)
  }
  return keyFor
})

const keysFor = Effect.fnUntraced(function* (step: Step, grid: Grid, naming: Column, parents: PathValues) {
  const [key, list] = [keyFieldOf(step), step.operation.sibling("list", "GET")]
  if (!key || !list || !isKeyedByRow(step)) return ((_, said) => Either.right(said)) satisfies KeyFor
  const parent = parentColumnOf(step, grid)
  if (parent) return yield* withinParents(list, key.name, grid, [naming, parent])

  const spelt = (said: string): string => Either.getOrElse(spell(key, said), () => said)
  const isAName = (said: string): boolean =>
    naming.role === "name" ||
    isName(key, said) ||
    (key.pattern?.test(spelt(said)) === false && handlesOf(list).length > 0)
  const projects = grid.columns.find(({ field, role }) => field.name === PROJECT && role === "echo")
  const soughtBy = (line: Line): Sought => ({
    name: String(valueIn(line, naming)),
    project: asText(valueIn(line, projects)) || undefined
  })
  const sought = grid.lines.filter((line) => valueIn(line, naming) !== undefined).map(soughtBy)
  const find = yield* resolveWithin(
    { list, key: key.name },
    sought.filter(({ name }) => isAName(name)),
    { path: pick(parents, list.pathNames) as PathValues }
  )
  const keyFor: KeyFor = (line, said) =>
    isAName(said) ? Either.map(find(soughtBy(line)), (found) => found.key) : Either.right(spelt(said))
  return keyFor
})

/** Each line's row. `atHand` has rows, by key, that must be taken as they were read and not as they are now. */
export const targetsOfLines = (
  step: Step,
  grid: Grid,
  atHand: ReadonlyMap<string, Row>
): Planning<ReadonlyArray<Checked<LineTarget>>> =>
  Effect.gen(function* () {
    const [{ operation }, parameter, naming] = [step, keyParameterOf(step), grid.columns.find(namesTheRow)]
    const parents = yield* pathValues(operation, step, parameter === undefined ? [] : [parameter])
    if (parameter === undefined || !naming) return grid.lines.map(() => Either.right({ path: parents, seen: BLIND }))

    const keyFor: KeyFor = yield* keysFor(step, grid, naming, parents)
    const firstLines = new Map<string, number>()
    const located = grid.lines.map((line) =>
      Either.gen(function* () {
        const said = String(yield* line.cells.get(naming) ?? refuse("It is empty, so no row is named."))
        const id = canonicalKey(String(yield* keyFor(line, said)))
        const first = firstLines.get(id)
        if (first !== undefined)
          return yield* refuse(
            `${quote(said)} is the row that ${grid.unit.toLowerCase()} ${first} names. Name each row once.`
          )
        firstLines.set(id, line.number)
        const path = yield* pathValues(operation, { id, path: parents })
        yield* fillPath(operation, path)
        return { id, path }
      })
    )

    const unread = located.flatMap((one) => (Either.isRight(one) && !atHand.has(one.right.id) ? [one.right] : []))
    const observed = yield* observeAll(unread.map(({ path }) => ({ operation, write: { path } })))
    const seenNow = new Map(unread.map(({ id }, at) => [id, observed[at]]))
    return located.map(
      Either.flatMap(({ id, path }): Checked<LineTarget> => {
        const row = atHand.get(id)
        const seen = row ? seenAs(row) : (seenNow.get(id) ?? BLIND)
        return seen._tag === "Gone"
          ? refuse(`No row of ${operation.resource} has the id ${quote(id)}.`)
          : Either.right({ path, seen })
      })
    )
  })
