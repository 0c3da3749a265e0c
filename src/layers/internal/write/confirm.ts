import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { NotConfirmed } from "../../../errors/ToolError.ts"
import { type Consent, CurrentCall } from "../../CurrentCall.ts"

const PATIENCE = Duration.minutes(10)

/** Succeeds only on a clear yes. Neither putting the question together nor the person's time is the call's. */
export const confirm = Effect.fnUntraced(function* (
  question: Effect.Effect<string>
): Effect.fn.Return<void, NotConfirmed> {
  const { ask, offTheClock } = yield* CurrentCall
  const asking = (text: string): Effect.Effect<Consent> =>
    Effect.timeoutTo(ask(text), {
      duration: PATIENCE,
      onSuccess: (given) => given,
      onTimeout: (): Consent => "unanswered"
    })
  const answer = yield* offTheClock(Effect.flatMap(question, asking))
  if (answer !== "yes") return yield* new NotConfirmed({ answer })
})
