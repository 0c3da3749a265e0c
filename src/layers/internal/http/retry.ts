import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { asRow, asText } from "../../../domain/json.ts"
import type { ToolError } from "../../../errors/ToolError.ts"
import { millisLeft } from "../../CurrentCall.ts"
import type { RawResponse } from "./exchange.ts"

const MOST_RETRIES = 3
/** A retry that would have less than this to run in is not worth the wait. */
const SHORTEST_ATTEMPT_MILLIS = 1000

/** A gateway's answer says nothing of what XOS did with the request. */
export const isGatewayStatus = (status: number): boolean => status >= 502 && status <= 504

/** The 409 that means an earlier request with this Idempotency-Key has not finished. */
export const isStillRunning = (error: ToolError): boolean =>
  error._tag === "ApiProblem" && error.status === 409 && /still running/i.test(asText(asRow(error.problem).detail))

export const retryAfterOf = ({ headers }: RawResponse, now: number): number => {
  const header = headers["retry-after"]?.trim() ?? "0"
  return Math.max(0, /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now) || 0
}

const mayPass = (error: ToolError): boolean =>
  error._tag === "ApiProblem"
    ? error.status === 429 || isGatewayStatus(error.status) || isStillRunning(error)
    : error._tag === "NetworkError" && !error.lasting

const askedWait = (error: ToolError): number => (error._tag === "ApiProblem" ? (error.retryAfterMillis ?? 0) : 0)

/** From 100 to 200 ms at first, doubling up to 2 seconds. */
const backoff = Schedule.exponential("200 millis").pipe(
  Schedule.union(Schedule.spaced("2 seconds")),
  Schedule.jitteredWith({ min: 0.5, max: 1 })
)

/** Counts the failures, apart from "still running", which is waited out for as long as the call lasts. */
const retriesUsed = Schedule.reduce(Schedule.identity<ToolError>(), 0, (used, error) =>
  isStillRunning(error) ? used : used + 1
)

/** When to try a request again: up to three times, after `Retry-After` and a growing wait, while the call has time. */
export const retrySchedule: Schedule.Schedule<unknown, ToolError> = Schedule.identity<ToolError>().pipe(
  Schedule.zipLeft(backoff),
  Schedule.zipLeft(Schedule.whileOutput(retriesUsed, (used) => used < MOST_RETRIES)),
  Schedule.whileInput(mayPass),
  Schedule.modifyDelay((error, delay) => Math.ceil(Duration.toMillis(delay) + askedWait(error))),
  Schedule.delays,
  Schedule.whileOutputEffect((delay) =>
    Effect.map(millisLeft, (left) => Duration.toMillis(delay) + SHORTEST_ATTEMPT_MILLIS <= left)
  )
)

/** `Effect.retry` on that schedule, except that nothing is set up until an attempt fails. Few do. */
export const withRetries = <A, E extends ToolError, R>(attempt: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.catchAll(attempt, (first) =>
    Effect.flatMap(Schedule.driver(retrySchedule), (retries) => {
      const after = (error: E): Effect.Effect<A, E, R> =>
        Effect.zipRight(
          Effect.orElseFail(retries.next(error), () => error),
          Effect.catchAll(attempt, after)
        )
      return after(first)
    })
  )
