import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Denied } from "../errors/ToolError.ts"
import type { Reply } from "./internal/http/reply.ts"
import { withRetries } from "./internal/http/retry.ts"
import { type RequestValues, type SendError, Sender } from "./internal/Sender.ts"
import { Pacer } from "./Pacer.ts"
import type { Authorised } from "./WritePolicy.ts"

export { lacksScope } from "./internal/http/reply.ts"
export type { Reply }

/** The API, for reads: paced and retried. A write has no way through here; see `Writer`. */
export class XosApi extends Context.Tag("xos-mcp/XosApi")<
  XosApi,
  {
    readonly send: (
      authorised: Authorised,
      values: Pick<RequestValues, "path" | "query">
    ) => Effect.Effect<Reply, SendError | Denied>
  }
>() {
  static readonly layer: Layer.Layer<XosApi, never, Sender | Pacer> = Layer.effect(
    this,
    Effect.gen(function* () {
      const [sender, pacer] = [yield* Sender, yield* Pacer]
      return XosApi.of({
        send: (authorised, { path, query }) => {
          const { id, method } = authorised.operation
          return method === "GET"
            ? withRetries(pacer.withTurn((turn) => sender.attempt(authorised, { path, query }, turn)))
            : new Denied({ operation: id, detail: `Nothing was sent. ${id} is a write, and this way is for reads.` })
        }
      })
    })
  )
}
