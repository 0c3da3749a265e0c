import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Operation } from "../domain/contract/Contract.ts"
import type { PathValues } from "../domain/contract/routes.ts"
import { isRow, type Row } from "../domain/json.ts"
import { inSpan } from "../domain/spans.ts"
import { BadResponse, type ToolError } from "../errors/ToolError.ts"
import type { RequestValues, SendError } from "./internal/Sender.ts"
import { type PolicyError, WritePolicy } from "./WritePolicy.ts"
import { type Reply, XosApi } from "./XosApi.ts"

export type ReadError = PolicyError | SendError

/** A row with its ETag. */
export interface Versioned {
  readonly row: Row
  readonly version: string | undefined
}

/** Every read, lookups and scans included: ask the policy, then send. */
export class Reader extends Context.Tag("xos-mcp/Reader")<
  Reader,
  {
    readonly read: (
      operation: Operation,
      path: PathValues,
      query?: RequestValues["query"]
    ) => Effect.Effect<Reply, ReadError>
    readonly row: (get: Operation, path: PathValues) => Effect.Effect<Versioned, ReadError>
  }
>() {
  static readonly layer: Layer.Layer<Reader, never, WritePolicy | XosApi> = Layer.effect(
    this,
    Effect.gen(function* () {
      const [policy, api] = [yield* WritePolicy, yield* XosApi]

      const read: Reader["Type"]["read"] = Effect.fnUntraced(function* (operation, path, query) {
        return yield* api.send(yield* policy.authorise(operation), { path, query })
      }, inSpan("Reader.read"))

      const row: Reader["Type"]["row"] = Effect.fn("Reader.row")(function* (get, path) {
        const { data, etag } = yield* read(get, path)
        if (isRow(data)) return { row: data, version: etag ?? undefined }
        return yield* new BadResponse({ detail: `${get.id} answered with something that is not a row.` })
      })
      return Reader.of({ read, row })
    })
  )
}

export const read = (...what: Parameters<Reader["Type"]["read"]>): Effect.Effect<Reply, ReadError, Reader> =>
  Effect.flatMap(Reader, (reader) => reader.read(...what))

export const readRow = (get: Operation, path: PathValues): Effect.Effect<Versioned, ReadError, Reader> =>
  Effect.flatMap(Reader, (reader) => reader.row(get, path))

/** A 404 as `undefined`: the row is gone, or hidden from this key. */
export const orAbsent = <A, R>(effect: Effect.Effect<A, ReadError, R>): Effect.Effect<A | undefined, ReadError, R> =>
  Effect.catchIf(
    effect,
    (error) => error._tag === "ApiProblem" && error.status === 404,
    () => Effect.succeed(undefined)
  )

/** The call's time or the rate limit ran out. For a long job this is a pause, not a failure. */
export const ranOutOfTime = (error: ToolError): boolean =>
  error._tag === "OutOfTime" || (error._tag === "ApiProblem" && error.status === 429)
