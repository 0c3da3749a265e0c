// Asking a step's query, when the plan is made and again before it is applied. The SQL engine loads only here.

import * as Effect from "effect/Effect"
import type * as Either from "effect/Either"
import type { Operation } from "../../domain/contract/Contract.ts"
import { rowShape } from "../../domain/contract/shapes.ts"
import { lazily } from "../../domain/lazy.ts"
import type { Plan, Question } from "../../domain/plans/format.ts"
import { type History, mayHaveHappened, recordsOf } from "../../domain/plans/history.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import { MOST_WRITES } from "../../domain/plans/steps.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { CurrentCall, unremarked } from "../../layers/CurrentCall.ts"
import type { ReadServices } from "../../layers/services.ts"
import type { QueryResult } from "../sql/query.ts"
import type { Planning } from "./chosen.ts"
import { digestOf } from "./digest.ts"

const engine = lazily(() => import("../sql/query.ts"))

/** Rows that have come to match since the plan was made are not written, and must not crowd out those that are. */
const MOST_ROWS_RECHECKED = 20 * MOST_WRITES

/** The same for the same rows, in whatever order they came. */
export const digestOfSources = ({ sources }: QueryResult): string =>
  digestOf(
    sources
      .flatMap(({ columns, list, rows }) =>
        rows.map((row) => JSON.stringify([list.id, columns.map(({ valueIn }) => valueIn(row))]))
      )
      .sort()
  )

/** By resource. A derived field can change with another resource's rows, so the row's version stands for it. */
export const digestsOfStored = ({ sources }: QueryResult): Readonly<Record<string, string>> =>
  Object.fromEntries(
    sources.map(({ columns, list, rows }) => {
      const stored = columns.filter(({ source = "" }) => rowShape(list).fields.get(source)?.derived !== true)
      const texts = rows.map((one) =>
        JSON.stringify([
          stored.map(({ valueIn }) => valueIn(one)),
          stored.length < columns.length && one.row.updated_at
        ])
      )
      return [list.resource, digestOf(texts.sort())]
    })
  )

export const ask = (
  { resource }: Operation,
  { asked_at, sql }: Pick<Question, "sql" | "asked_at">,
  limit: number
): Planning<QueryResult> =>
  Effect.flatMap(engine, ({ runQuery }) => runQuery(sql, { limit, whole: resource, now: Date.parse(asked_at) }))

/** The digests of the rows that a query gives now. Undefined where that can say nothing against the plan. */
export type AnswersNow = ReadonlySet<string> | undefined

/** A write of the plan that may have happened. */
interface Done {
  readonly step: number | undefined
  readonly resource: string
}

const doneIn = (history: History): ReadonlyArray<Done> =>
  recordsOf(history)
    .filter(([, record]) => mayHaveHappened(record))
    .map(([, { intent }]) => ({ step: intent?.step, resource: intent?.operation_id.split(".")[0] ?? "" }))

/** Once a plan has changed what a query reads, a different answer may be the plan's own doing. */
const isUndisturbed = (done: ReadonlyArray<Done>, step: number, { is_row_by_row, reads }: Question): boolean =>
  done.every((write) => (write.step === step ? is_row_by_row : reads !== undefined && !reads.includes(write.resource)))

/** By step. It runs before a call's first write, so that no step's writes disturb a later step's query. */
export const askAgain = Effect.fnUntraced(function* (
  plan: Plan,
  history: History,
  pending: ReadonlyArray<Proposed>
): Effect.fn.Return<ReadonlyMap<number | undefined, Either.Either<AnswersNow, ToolError>>, never, ReadServices> {
  const [call, done] = [yield* CurrentCall, doneIn(history)]
  const answers = new Map<number, Either.Either<AnswersNow, ToolError>>()
  for (const { question, step, time_zone } of plan.selections ?? []) {
    const operation = pending.find(({ write }) => write.step === step)?.operation
    if (!question || !operation) continue
    const isComparable = isUndisturbed(done, step, question)
    // A change to a table that the plan has not written to is someone else's.
    const unwritten = Object.entries(question.stored ?? {}).filter(
      ([name]) => !done.some(({ resource }) => resource === name)
    )
    if (!isComparable && unwritten.length === 0) continue
    const hasChanged = (now: QueryResult): boolean => {
      // With the same rows to read, a different answer is only another order among ties.
      if (isComparable) return digestOfSources(now) !== question.sources
      const stored = digestsOfStored(now)
      return unwritten.some(([name, digest]) => stored[name] !== digest)
    }
    const asking = ask(operation, question, MOST_ROWS_RECHECKED).pipe(
      Effect.map((now) => (hasChanged(now) ? new Set(now.rows.map(digestOf)) : undefined)),
      Effect.provideService(CurrentCall, unremarked(call, time_zone))
    )
    answers.set(step, yield* Effect.either(asking))
  }
  return answers
})
