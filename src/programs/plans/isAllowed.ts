import * as Effect from "effect/Effect"
import type { IsAllowed } from "../../domain/plans/reversal.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"

export const isAllowed: Effect.Effect<IsAllowed, never, WritePolicy> = Effect.map(
  WritePolicy,
  ({ decide }) =>
    (operation) =>
      decide(operation).verdict === "allowed"
)
