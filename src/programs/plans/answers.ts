// Asking a step's query, when the plan is made and again before it is applied. The SQL engine loads only here.

import * as Effect from "effect/Effect"
import type * as Either from "effect/Either"
import type { Operation } from "../../domain/contract/Contract.ts"
import { lazily } from "../../domain/lazy.ts"
import type { Plan, Question } from "../../domain/plans/format.ts"
import { type History, mayHaveHappened, recordsOf } from "../../domain/plans/history.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import { MOST_WRITES } from "../../domain/plans/steps.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { CurrentCall, unremarked } from "../../layers/CurrentCall.ts"
import type { ReadServices } from "../../layers/services.ts"
import type { Answer } from "../sql/query.ts"
import type { Planning } from "./chosen.ts"
import { digestOf } from "./digest.ts"

const engine = lazily(() => import("../sql/query.ts"))

/** Rows that have come to match since the plan was made are not written, and must not crowd out those that are. */
const MOST_ROWS_RECHECKED = 20 * MOST_WRITES

/** The same for the same rows, in whatever order they came. */
export const digestOfSources = ({ sources }: Answer): string =>
  digestOf(
    sources
      .flatMap(({ columns, list, rows }) =>
        rows.map((row) => JSON.stringify([list.id, columns.map(({ valueIn }) => valueIn(row))]))
      )
      .sort()
  )

export const ask = (
  { resource }: Operation,
  { asked_at, sql }: Pick<Question, "sql" | "asked_at">,
  limit: number
): Planning<Answer> =>
  Effect.flatMap(engine, ({ runQuery }) => runQuery(sql, { limit, whole: resource, now: Date.parse(asked_at) }))

/** The digests of the rows that a query gives now. Undefined where that can say nothing against the plan. */
export type AnswersNow = ReadonlySet<string> | undefined

/** Once a plan has changed what a query reads, a different answer may be the plan's own doing. */
const canBeAskedAgain = (history: History, step: number, { is_row_by_row, reads }: Question): boolean =>
  recordsOf(history)
    .filter(([, record]) => mayHaveHappened(record))
    .every(([, { intent }]) =>
      intent?.step === step
        ? is_row_by_row
        : reads !== undefined && !reads.includes(intent?.operation_id.split(".")[0] ?? "")
    )

/** By step. It runs before a call's first write, so that no step's writes disturb a later step's query. */
export const askAgain = Effect.fnUntraced(function* (
  plan: Plan,
  history: History,
  pending: ReadonlyArray<Proposed>
): Effect.fn.Return<ReadonlyMap<number | undefined, Either.Either<AnswersNow, ToolError>>, never, ReadServices> {
  const call = yield* CurrentCall
  const answers = new Map<number, Either.Either<AnswersNow, ToolError>>()
  for (const { question, step, time_zone } of plan.selections ?? []) {
    const operation = pending.find(({ write }) => write.step === step)?.operation
    if (!question || !operation || !canBeAskedAgain(history, step, question)) continue
    const asking = ask(operation, question, MOST_ROWS_RECHECKED).pipe(
      // With the same rows to read, a different answer is only another order among ties.
      Effect.map((now) => (digestOfSources(now) === question.sources ? undefined : new Set(now.rows.map(digestOf)))),
      Effect.provideService(CurrentCall, unremarked(call, time_zone))
    )
    answers.set(step, yield* Effect.either(asking))
  }
  return answers
})
