import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { PathValues } from "../../domain/contract/routes.ts"
import { isRow, type Row } from "../../domain/json.ts"
import type { QueryParameters } from "../../domain/query/query.ts"
import { BadResponse, type ToolError } from "../../errors/ToolError.ts"
import type { Reply } from "../http/reply.ts"
import { type PolicyError, WritePolicy } from "../WritePolicy.ts"
import { type SendError, XosApi } from "../XosApi.ts"

export type ReadError = PolicyError | SendError

/** The road that every read takes, lookups and scans included: ask the policy, then send. */
export type Road = WritePolicy | XosApi

export type Reader<R = never> = (
  operation: Operation,
  path: PathValues,
  query?: QueryParameters
) => Effect.Effect<Reply, ReadError, R>

export const readerOver =
  ({ authorise }: WritePolicy["Type"], { send }: XosApi["Type"]): Reader =>
  (operation, path, query) =>
    operation.method === "GET"
      ? Effect.flatMap(authorise(operation), (authorised) => send(authorised, { path, query }))
      : Effect.dieMessage(`${operation.id} is a write, and writes go through the Writer.`)

export const read: Reader<Road> = (operation, path, query) =>
  Effect.flatMap(WritePolicy, (policy) =>
    Effect.flatMap(XosApi, (api) => readerOver(policy, api)(operation, path, query))
  )

export interface Versioned {
  readonly row: Row
  readonly version: string | undefined
}

export const readRow = (get: Operation, path: PathValues): Effect.Effect<Versioned, ReadError, Road> =>
  Effect.flatMap(read(get, path), ({ data, etag }) =>
    isRow(data)
      ? Effect.succeed({ row: data, version: etag ?? undefined })
      : new BadResponse({ detail: `${get.id} answered with something that is not a row.` })
  )

/** A 404 as `undefined`: the row is gone, or hidden from this key. */
export const orAbsent = <A, R>(effect: Effect.Effect<A, ReadError, R>): Effect.Effect<A | undefined, ReadError, R> =>
  Effect.catchIf(
    effect,
    (error) => error._tag === "ApiProblem" && error.status === 404,
    () => Effect.succeed(undefined)
  )

/** For a long job this is a pause, not a failure. */
export const ranOutOfTime = (error: ToolError): boolean =>
  (error._tag === "NetworkError" && error.outOfTime === true) || (error._tag === "ApiProblem" && error.status === 429)
