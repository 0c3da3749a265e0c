import * as Effect from "effect/Effect"
import { lazily } from "../../domain/lazy.ts"
import type { Plan } from "../../domain/plans/format.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import type { ReadServices } from "../../layers/services.ts"

const reviewing = lazily(() => import("./review.ts"))

/** The question to hand to the Writer. Nothing is loaded or read unless the Writer asks it. */
export const questionAbout = (
  writes: ReadonlyArray<Proposed>,
  plan?: Plan
): Effect.Effect<Effect.Effect<string>, never, ReadServices> =>
  Effect.map(Effect.context<ReadServices>(), (services) =>
    Effect.provide(
      Effect.flatMap(reviewing, ({ questionFor }) => questionFor(writes, plan)),
      services
    )
  )
