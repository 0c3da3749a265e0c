import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { PathValues } from "../../domain/contract/routes.ts"
import { keyOf, rowReaderOf } from "../../domain/contract/shapes.ts"
import { validateBody } from "../../domain/contract/validate.ts"
import { pick, type Row } from "../../domain/json.ts"
import { labelOf, rowKeyOf } from "../../domain/plans/rows.ts"
import { parseStep, type Step, type StepArguments } from "../../domain/plans/steps.ts"
import { counted } from "../../domain/text.ts"
import {
  ApiProblem,
  Denied,
  InvalidParams,
  OutsideWriteScope,
  type ToolError,
  UnknownName
} from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import type { ReadError, Versioned } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { currentRow, prefetch, versioned } from "./currentRows.ts"
import { type Drafted, freeze, MOST_WRITES, rowsIn, tooManyWrites } from "./freeze.ts"
import { halfAppliedPlans } from "./halfApplied.ts"

const namingStep =
  (number: number) =>
  (error: ToolError): ToolError => {
    const at = `Step ${number}: `
    switch (error._tag) {
      case "InvalidParams":
        return new InvalidParams({ message: at + error.message })
      case "UnknownName":
        return new UnknownName({ message: at + error.message })
      case "OutsideWriteScope":
        return new OutsideWriteScope({ operation: error.operation, detail: at + error.detail })
      case "Denied":
        return new Denied({ operation: error.operation, detail: at + error.detail })
      case "ApiProblem": {
        const { detail, operation, problem, requestId, status } = error
        return new ApiProblem({ operation, problem, requestId, status, detail: at + detail })
      }
      default:
        return error
    }
  }

/** The paths of the rows that a step is for. A filter's rows are added to `rows` on the way. */
const select = Effect.fnUntraced(function* (
  { operation, path, query }: Step,
  rows: Map<string, Versioned>,
  room: number
): Effect.fn.Return<ReadonlyArray<PathValues>, ReadError, Rows> {
  if (!query) return [path]
  const name = rowReaderOf(operation)?.pathNames.at(-1) ?? ""
  const paths: Array<PathValues> = []
  yield* Stream.runForEachWhile(Stream.chunks((yield* Rows).stream(query)), (page) =>
    Effect.sync(() => {
      for (const row of page) {
        const own = { ...path, [name]: String(row[keyOf(operation) ?? ""]) }
        const [key, listed] = [rowKeyOf(operation, own) ?? "", versioned(row)]
        if (listed && !rows.has(key)) rows.set(key, listed)
        paths.push(own)
      }
      return paths.length <= room
    })
  )
  return paths.length > room ? yield* tooManyWrites() : paths
})

/** Checks every step, reads its rows, and freezes absolute values and versions. Sends no write. */
export const planSteps = Effect.fnUntraced(function* (
  given: ReadonlyArray<StepArguments>,
  reason: string | undefined
): Effect.fn.Return<Row, ToolError, ReadServices> {
  const contract = yield* (yield* Catalog).contract
  const { authorise } = yield* WritePolicy
  if (given.length > MOST_WRITES) return yield* Effect.mapError(tooManyWrites(), namingStep(MOST_WRITES + 1))
  // The policy is asked about every step before any body is looked at.
  const authorised = yield* Effect.forEach(given, (step, at) =>
    Effect.flatMap(contract.findOperation(step.operation_id), authorise).pipe(
      Effect.mapBoth({ onSuccess: ({ operation }) => ({ operation, step }), onFailure: namingStep(at + 1) })
    )
  )
  const named = new Map<string, Step>()
  const steps: Array<Step> = []
  for (const [at, { operation, step }] of authorised.entries()) {
    const parsed = yield* Effect.mapError(parseStep(operation, step, at + 1, named), namingStep(at + 1))
    if (parsed.as !== undefined) named.set(parsed.as, parsed)
    steps.push(parsed)
  }

  // Each row as the steps so far would leave it, so that two steps on one row build on each other.
  const rows = yield* prefetch(steps.filter(({ query }) => !query))
  const deleted = new Set<string>()
  const held = steps.some(({ shift }) => shift) ? yield* halfAppliedPlans(contract) : undefined
  const drafted: Array<Drafted> = []
  const notes: Array<string> = []

  const draft = Effect.fnUntraced(function* (step: Step, path: PathValues) {
    const { as, bind, confidential, number, operation, shift } = step
    const key = rowKeyOf(operation, path) ?? ""
    if (deleted.has(key))
      return yield* new InvalidParams({ message: "An earlier step deletes a row that this one writes. Reorder them." })
    const plan = shift && held?.(key, shift.fields)
    if (plan) {
      const message = `These rows are part of ${plan}, which is half-applied, so some would move twice. Finish it with xos_apply if it has not expired, or reverse it with xos_plan {"undo": "${plan}"}.`
      return yield* new InvalidParams({ message })
    }
    const current = yield* currentRow(rows, { operation, path })
    const body = step.body && { ...step.body, ...(shift && current && (yield* shift.of(current.row))) }
    const fields = [...Object.keys(body ?? {}), ...Object.keys(bind)]
    if (operation.method === "PATCH" && fields.length === 0) return []
    if (body) yield* validateBody(operation, body, Object.keys(bind))
    if (current)
      rows.set(key, operation.method === "PATCH" ? { ...current, row: { ...current.row, ...body } } : current)
    if (current && operation.method === "DELETE") deleted.add(key)
    const change = {
      step: number,
      operation_id: operation.id,
      path,
      label: labelOf(operation, current?.row ?? body),
      body,
      before: current && operation.method === "PATCH" ? pick(current.row, fields) : undefined,
      version: current?.version,
      as,
      bind: Object.keys(bind).length > 0 ? bind : undefined,
      confidential: confidential || undefined
    }
    return [{ operation, change }]
  })

  let room = MOST_WRITES
  for (const step of steps) {
    yield* Effect.gen(function* () {
      const paths = yield* select(step, rows, room)
      const writes = (yield* Effect.forEach(paths, (path) => draft(step, path))).flat()
      if (paths.length === 0) notes.push(`Step ${step.number}: the filter matches no rows.`)
      if (writes.length < paths.length)
        notes.push(
          `Step ${step.number}: ${counted(paths.length - writes.length, "row")} with only nulls to shift left alone.`
        )
      room -= rowsIn(writes)
      if (room < 0) return yield* tooManyWrites()
      drafted.push(...writes)
    }).pipe(Effect.mapError(namingStep(step.number)))
  }
  return { ...(yield* freeze(contract, drafted, { reason })), ...(notes.length > 0 && { notes }) }
})
