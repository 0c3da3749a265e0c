// From a step to the rows that it is for, each with its body.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Stream from "effect/Stream"
import type { Operation } from "../../domain/contract/Contract.ts"
import { fillPath, type PathValues, pathValues, standardOperation } from "../../domain/contract/routes.ts"
import { keyOf, rowReaderOf } from "../../domain/contract/shapes.ts"
import { groupBy, type Row } from "../../domain/json.ts"
import { lazily } from "../../domain/lazy.ts"
import { tooManyWrites } from "../../domain/plans/Drafts.ts"
import { BLIND, type Observation } from "../../domain/plans/findings.ts"
import type { StepCriteria } from "../../domain/plans/format.ts"
import { isBulkUpdate, RESTORE, rowKeyOf } from "../../domain/plans/rows.ts"
import { everyRowRefusal, MOST_WRITES, type Step } from "../../domain/plans/steps.ts"
import { versionOf } from "../../domain/values.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { inZone } from "../../layers/CurrentCall.ts"
import { readRow } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { readBodies } from "../read/bodies.ts"
import { WantedIds } from "../read/knownIds.ts"
import { select } from "../read/select.ts"
import { resolveTarget } from "../read/target.ts"
import { inNamedZone } from "../read/zone.ts"
import { listRows, observe, seenAs } from "../write/observe.ts"
import type { Choice, Chosen, Planning } from "./chosen.ts"
import { inStep } from "./inStep.ts"

const STEPS_SIDE_BY_SIDE = 8

const bySql = lazily(() => import("./bySql.ts"))
const byTable = lazily(() => import("./byTable.ts"))

/** The rows that a filter chooses among those that a write can be aimed at. */
export const rowsChosenBy = (
  operation: Operation,
  { archived, filter, path }: Pick<StepCriteria, "filter" | "archived"> & { readonly path?: Row | undefined }
): Stream.Stream<{ readonly path: PathValues; readonly row: Row }, ToolError, ReadServices> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const list = yield* Either.flatMap(operation.contract.findResource(operation.resource), (found) =>
        standardOperation(found, "list")
      )
      const query = yield* select(list, { filter, path, archived })
      if (query.conditions.length === 0) return yield* everyRowRefusal(operation)
      yield* new WantedIds(query).check()
      const name = rowReaderOf(operation)?.pathNames.at(-1) ?? ""
      return Stream.map((yield* Rows).stream(query), (row) => ({
        path: { ...query.path, [name]: String(row[keyOf(operation) ?? ""]) },
        row
      }))
    })
  )

const chooseByFilter = Effect.fnUntraced(function* (
  step: Step
): Effect.fn.Return<ReadonlyArray<Chosen>, ToolError, ReadServices> {
  const rows = [...(yield* Stream.runCollect(Stream.take(rowsChosenBy(step.operation, step), MOST_WRITES + 1)))]
  if (rows.length > MOST_WRITES) return yield* tooManyWrites()
  // Scans arrive in no order, and a plan should read, and run, oldest row first.
  return rows
    .sort((a, b) => String(a.row.created_at).localeCompare(String(b.row.created_at), "en"))
    .map(({ path, row }) => ({ step, path, body: step.body, seen: versionOf(row) ? seenAs(row) : undefined }))
})

const chooseOne = Effect.fnUntraced(function* (
  step: Step
): Effect.fn.Return<ReadonlyArray<Chosen>, ToolError, ReadServices> {
  const { body, operation } = step
  const bound = operation.pathNames.filter((name) => step.bind[name])
  if (bound.length > 0) return [{ step, body, path: yield* pathValues(operation, step, bound), seen: BLIND }]
  const path = yield* resolveTarget(operation, step)
  yield* fillPath(operation, path)
  return [{ step, body, path }]
})

const choose = Effect.fnUntraced(function* (step: Step): Effect.fn.Return<Choice, ToolError, ReadServices> {
  if (step.sql !== undefined) return yield* (yield* bySql).chooseBySql(step, step.sql)
  if (step.table !== undefined) return yield* (yield* byTable).chooseByTable(step, step.table)
  return { chosen: yield* step.filter ? chooseByFilter(step) : chooseOne(step), faults: [] }
})

const withinStep = <A>(step: Step, planning: Planning<A>): Planning<A> =>
  inStep(step.number, inNamedZone(planning, step.timeZone))

/** A row that no batch brought is read by itself, so that one that is missing gets XOS's own 404. */
const withRows = Effect.fnUntraced(function* (
  chosen: ReadonlyArray<Chosen>
): Effect.fn.Return<ReadonlyArray<Chosen>, ToolError, ReadServices> {
  const unread = chosen.filter(({ seen }) => !seen).map((write) => ({ operation: write.step.operation, write }))
  // One malformed key spoils its batch. The single reads then say which it was.
  const listed = yield* Effect.orElseSucceed(listRows(unread), () => new Map())
  const read = Effect.fnUntraced(function* (one: Chosen) {
    const { operation } = one.step
    const [get, key] = [rowReaderOf(operation), rowKeyOf(operation, one.path)]
    if (one.seen || !get || key === undefined) return one
    const seen: Observation = listed.get(key) ?? (yield* observe({ operation, write: one }))
    return { ...one, seen: seen._tag === "Gone" ? { _tag: "Row" as const, ...(yield* readRow(get, one.path)) } : seen }
  })
  return yield* Effect.forEach(chosen, (one) => inStep(one.step.number, read(one)), { concurrency: STEPS_SIDE_BY_SIDE })
})

/** Bodies are read an operation at a time, so that their names are looked up in batches. */
const withBodies = Effect.fnUntraced(function* (
  chosen: ReadonlyArray<Chosen>
): Effect.fn.Return<ReadonlyArray<Chosen>, ToolError, ReadServices> {
  const hasOnlyLaterValues = ({ body = {}, step: { bind, operation, shift } }: Chosen): boolean =>
    Object.keys(body).length === 0 &&
    (shift !== undefined || Object.keys(bind).some((name) => !operation.pathNames.includes(name)))
  const read = ([first, ...others]: ReadonlyArray<Chosen>): Planning<
    ReadonlyArray<readonly [Chosen, Row | undefined]>
  > => {
    if (!first) return Effect.succeed([])
    const group = [first, ...others]
    const given = group.map(({ body, seen, step: { sources } }) => ({
      body,
      sources,
      row: seen?._tag === "Row" ? seen.row : undefined
    }))
    return Effect.map(inZone(readBodies(first.step.operation, given), first.step.timeZone), (bodies) =>
      group.map((one, at) => [one, bodies[at]] as const)
    )
  }
  const nameTheStep = (group: ReadonlyArray<Chosen>): Planning<unknown> =>
    Effect.forEach(
      groupBy(group, ({ step }) => step.number),
      ([number, own]) => inStep(number, read(own))
    )
  const groups = groupBy(
    chosen.filter((one) => !one.line && !hasOnlyLaterValues(one)),
    ({ step }) => `${step.operation.id} ${step.timeZone}`
  )
  const bodies = new Map(
    (yield* Effect.forEach(groups.values(), (group) => Effect.tapError(read(group), () => nameTheStep(group)), {
      concurrency: STEPS_SIDE_BY_SIDE
    })).flat()
  )
  return chosen.map((one) => (one.line ? one : { ...one, body: bodies.has(one) ? bodies.get(one) : {} }))
})

/** A bulk update and a restore name their rows in the body. */
const withRowsInBody = (one: Chosen): Planning<Chosen> => {
  const { number, operation } = one.step
  if (!isBulkUpdate(operation) && operation.id !== RESTORE) return Effect.succeed(one)
  return Effect.map(inStep(number, observe({ operation, write: one })), (seen) => ({ ...one, seen }))
}

/** What each step is for, in the steps' order, with every row and body read. */
export const choicesOf = Effect.fnUntraced(function* (
  steps: ReadonlyArray<Step>
): Effect.fn.Return<ReadonlyMap<Step, Choice>, ToolError, ReadServices> {
  const choices = yield* Effect.forEach(steps, (step) => withinStep(step, choose(step)), {
    concurrency: STEPS_SIDE_BY_SIDE
  })
  const all = choices.flatMap(({ chosen }) => chosen)
  const complete = yield* Effect.forEach(yield* withBodies(yield* withRows(all)), withRowsInBody, {
    concurrency: STEPS_SIDE_BY_SIDE
  })
  const byStep = groupBy(complete, ({ step }) => step)
  return new Map(steps.map((step, at) => [step, { faults: [], ...choices[at], chosen: byStep.get(step) ?? [] }]))
})
