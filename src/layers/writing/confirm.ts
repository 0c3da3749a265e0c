import * as Effect from "effect/Effect"
import { type Proposed, questionFor } from "../../domain/plans/preview.ts"
import { NotConfirmed } from "../../errors/ToolError.ts"
import { XosConfig } from "../Config.ts"
import { CurrentCall, millisLeft } from "../CurrentCall.ts"

/** Of the call's time, this much is kept for the write itself. */
const KEPT_FOR_THE_WRITE_MILLIS = 8000

const REFUSALS = {
  no: "The person did not allow this. Report that; do not try another way.",
  "cannot ask": "The server runs with --confirm, and this client cannot ask the person (it needs MCP elicitation).",
  silence: "The person did not answer in time. Ask them, then try again."
}

/** Under `--confirm`, succeeds only on a clear yes. */
export const confirm = Effect.fnUntraced(function* (
  writes: ReadonlyArray<Proposed>,
  reason?: string
): Effect.fn.Return<void, NotConfirmed, XosConfig> {
  if (!(yield* XosConfig).confirm) return
  const answer = yield* Effect.timeoutTo((yield* CurrentCall).ask(questionFor(writes, reason)), {
    duration: Math.max(0, (yield* millisLeft) - KEPT_FOR_THE_WRITE_MILLIS),
    onSuccess: (given) => given,
    onTimeout: () => "silence" as const
  })
  if (answer !== "yes") return yield* new NotConfirmed({ detail: `Nothing was sent. ${REFUSALS[answer]}` })
})
