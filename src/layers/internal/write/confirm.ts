import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { NotConfirmed } from "../../../errors/ToolError.ts"
import { type Answer, CurrentCall } from "../../CurrentCall.ts"

const PATIENCE = Duration.minutes(10)

/** Succeeds only on a clear yes. The person's time is not the call's. */
export const confirm = Effect.fnUntraced(function* (question: string): Effect.fn.Return<void, NotConfirmed> {
  const { ask, offTheClock } = yield* CurrentCall
  const answer = yield* offTheClock(
    Effect.timeoutTo(ask(question), {
      duration: PATIENCE,
      onSuccess: (given) => given,
      onTimeout: (): Answer => "unanswered"
    })
  )
  if (answer !== "yes") return yield* new NotConfirmed({ answer })
})
