import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { bodyFieldsOf } from "../contract/body.ts"
import type { Operation } from "../contract/Contract.ts"
import type { PathValues } from "../contract/routes.ts"
import { validateBody } from "../contract/validate.ts"
import { omit, pick, type Row } from "../json.ts"
import { quote } from "../text.ts"
import { draftWrite } from "./draft.ts"
import type { Observation, SeenRow } from "./findings.ts"
import type { Proposed } from "./preview.ts"
import { kindOf, labelOf, lifecycleFieldOf, rowKeyOf, rowsWrittenBy, targetIdOf } from "./rows.ts"
import { checkSpans } from "./spans.ts"
import { MOST_WRITES, type Step } from "./steps.ts"

/** One write of a step, before its values are worked out. */
export interface Target {
  readonly path: PathValues
  readonly body: Row | undefined
  readonly seen: Observation
  /** Fields of the body that were worked out from the row's own values. */
  readonly relative?: ReadonlyArray<string> | undefined
  readonly fromQuery?: FromQuery | undefined
}

export interface FromQuery {
  /** The fields of the write's own row that the query used. */
  readonly uses: ReadonlyArray<string>
  /** The query gives values, and does not only choose rows. */
  readonly computes: boolean
  /** A digest of the result's row. */
  readonly answer: string
  readonly isConfidential: boolean
}

export const tooManyWrites = (why = ""): Checked<never> =>
  refuse(`${why}This takes the plan over ${MOST_WRITES} writes. Take fewer rows, or make several plans.`)

interface Drafted {
  /** The row as the steps so far would leave it. */
  readonly seen: SeenRow
  readonly shifted: ReadonlyArray<string>
  readonly written: ReadonlyArray<string>
  readonly isDeleted: boolean
  /** An action has run on it whose effect on its state is not known. */
  readonly isInUnknownState: boolean
}

/** A plan's writes as they are drafted, step by step, so that two steps on one row build on each other. */
export class Drafts {
  readonly writes: Array<Proposed> = []
  private readonly rows = new Map<string, Drafted>()
  private rowCount = 0

  /** False if there is nothing to write, because all that was to be shifted is null or a line is empty. */
  add(step: Step, target: Target, zone: string): Checked<boolean> {
    return Either.gen(this, function* () {
      const { as, bind, confidential, number, operation, shift } = step
      const key = rowKeyOf(operation, target.path)
      const known = key === undefined ? undefined : this.rowAt(key, target.seen)
      const name = quote(labelOf(operation, known?.seen.row) ?? targetIdOf(operation, target.path))
      if (known?.isDeleted)
        return yield* refuse(`An earlier step deletes ${name}, which this one writes. Reorder them.`)
      if (shift && !known) return yield* refuse(`${name} cannot be read with this key, so it cannot be shifted.`)

      const moved = shift && known ? yield* shift.of(known.seen.row, zone) : {}
      const relative = [...Object.keys(moved), ...(target.relative ?? [])]
      const again = relative.find((field) => known?.shifted.includes(field))
      if (again)
        return yield* refuse(
          `An earlier step shifts ${again} of ${name} too, so it would move twice. Give it one shift.`
        )
      const { fromQuery } = target
      const outdated = fromQuery?.computes ? fromQuery.uses.find((field) => known?.written.includes(field)) : undefined
      if (outdated)
        return yield* refuse(
          `An earlier step sets ${outdated} of ${name}, and this query computes from the value before that. Apply that step first.`
        )
      const body = target.body && {
        ...(yield* stateExpected(operation, target.body, known, name)),
        ...target.body,
        ...moved
      }
      const boundFields = Object.keys(bind)
      if (kindOf(operation) === "update" && Object.keys(body ?? {}).length + boundFields.length === 0) return false
      if (body) yield* validateBody(operation, body, boundFields)

      const draft = yield* draftWrite(operation, { path: target.path, body, boundFields }, known?.seen ?? target.seen)
      yield* Either.orElse(checkSpans(body ?? {}, known?.seen.row), ({ message }) =>
        refuse(known ? `${name}: ${message}` : message)
      )
      this.rowCount += Math.max(1, rowsWrittenBy(operation, body))
      if (key !== undefined && known) this.rows.set(key, afterwards(operation, known, body ?? {}, relative))
      const basis = omit(pick(known?.seen.row ?? {}, fromQuery?.uses ?? []), Object.keys(body ?? {}))
      const write = {
        ...draft,
        step: number,
        relative: relative.length > 0 ? relative : undefined,
        basis: Object.keys(basis).length > 0 ? basis : undefined,
        answer: fromQuery?.answer,
        as,
        bind: boundFields.length > 0 ? bind : undefined,
        confidential: confidential || fromQuery?.isConfidential || undefined
      }
      this.writes.push({ index: this.writes.length, operation, write, row: known?.seen.row })
      return true
    })
  }

  /** A bulk update counts for each of its rows. */
  get isOverLimit(): boolean {
    return this.rowCount > MOST_WRITES
  }

  private rowAt(key: string, seen: Observation): Drafted | undefined {
    const untouched =
      seen._tag === "Row" ? { seen, shifted: [], written: [], isDeleted: false, isInUnknownState: false } : undefined
    return this.rows.get(key) ?? untouched
  }
}

/** Left out, `expected_state` is each row's own. Given, it must be. */
const stateExpected = (operation: Operation, body: Row, known: Drafted | undefined, name: string): Checked<Row> => {
  const state = known?.seen.row[lifecycleFieldOf(operation) ?? ""]
  if (!bodyFieldsOf(operation).includes("expected_state") || typeof state !== "string" || known?.isInUnknownState)
    return Either.right({})
  return (body.expected_state ?? state) === state
    ? Either.right({ expected_state: state })
    : refuse(
        `${name} is ${state}, not ${quote(body.expected_state)}. Filter by state, or leave expected_state out to use each row's own.`
      )
}

const afterwards = (operation: Operation, known: Drafted, body: Row, relative: ReadonlyArray<string>): Drafted => {
  const kind = kindOf(operation)
  const stateField = lifecycleFieldOf(operation)
  const isTransition = kind === "action" && stateField !== undefined && typeof body.to_state === "string"
  const values = kind === "update" ? body : isTransition ? { [stateField]: body.to_state } : {}
  return {
    seen: { ...known.seen, row: { ...known.seen.row, ...values } },
    shifted: [...known.shifted, ...relative],
    written: [...known.written, ...Object.keys(values)],
    isDeleted: kind === "delete",
    isInUnknownState: kind === "action" ? !isTransition : known.isInUnknownState
  }
}
