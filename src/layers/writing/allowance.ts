import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { PLAN_LIFE_MILLIS } from "../../domain/plans/format.ts"
import { counted } from "../../domain/text.ts"
import { WriteLimitReached } from "../../errors/ToolError.ts"

/** `name` is the same for every try at one write, so that retries are not counted. */
export interface Claim {
  readonly name: string
  readonly rows: number
}

/** What is left of `--max-writes`. */
export interface Allowance {
  readonly left: () => number | undefined
  /** Fails unless all of them would fit. Takes nothing. */
  readonly check: (claims: ReadonlyArray<Claim>) => Effect.Effect<void, WriteLimitReached>
  /** Gives the way to hand the rows back, for a write that turns out not to have happened. */
  readonly take: (claim: Claim) => Effect.Effect<() => void, WriteLimitReached>
}

export const makeAllowance = (limit: number | undefined): Allowance => {
  if (limit === undefined)
    return { left: () => undefined, check: () => Effect.void, take: () => Effect.succeed(() => {}) }
  let left = limit
  const paidAt = new Map<string, number>()
  const keyOf = ({ name, rows }: Claim): string => `${rows} ${name}`
  // Once XOS has forgotten an Idempotency-Key, the same call is a new write.
  const priceOf = (claim: Claim, now: number): number =>
    now - (paidAt.get(keyOf(claim)) ?? Number.NEGATIVE_INFINITY) < PLAN_LIFE_MILLIS ? 0 : claim.rows
  const refusal = (rows: number): WriteLimitReached =>
    new WriteLimitReached({
      detail: `Nothing was sent. This needs ${counted(rows, "row")}, and --max-writes ${limit} leaves ${left}. Only the operator can raise the limit or restart the server.`
    })
  return {
    left: () => left,
    check: (claims) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) => {
        const price = claims.reduce((sum, claim) => sum + priceOf(claim, now), 0)
        return price > left ? refusal(price) : Effect.void
      }),
    take: (claim) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) => {
        const price = priceOf(claim, now)
        if (price > left) return refusal(price)
        left -= price
        if (price > 0) paidAt.set(keyOf(claim), now)
        return Effect.succeed(() => {
          left += price
          if (price > 0) paidAt.delete(keyOf(claim))
        })
      })
  }
}
