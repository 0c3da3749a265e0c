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
  /** Gives the way to say, once known, whether the write may have happened. */
  readonly take: (claim: Claim) => Effect.Effect<(mayHaveWritten: boolean) => void, WriteLimitReached>
}

export const makeAllowance = (limit: number | undefined): Allowance => {
  if (limit === undefined)
    return { left: () => undefined, check: () => Effect.void, take: () => Effect.succeed(() => {}) }
  let left = limit
  // Several tries at one write share one payment, which goes back only if none of them wrote.
  const payments = new Map<string, { readonly at: number; tries: number; spent: boolean }>()
  const keyOf = ({ name, rows }: Claim): string => `${rows} ${name}`
  // Once XOS has forgotten an Idempotency-Key, the same call is a new write.
  const priceOf = (claim: Claim, now: number): number =>
    now - (payments.get(keyOf(claim))?.at ?? Number.NEGATIVE_INFINITY) < PLAN_LIFE_MILLIS ? 0 : claim.rows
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
        const payment = (price === 0 && payments.get(keyOf(claim))) || { at: now, tries: 0, spent: false }
        payment.tries++
        if (price > 0) payments.set(keyOf(claim), payment)
        return Effect.succeed((mayHaveWritten: boolean) => {
          payment.spent ||= mayHaveWritten
          if (--payment.tries > 0 || payment.spent) return
          left += claim.rows
          payments.delete(keyOf(claim))
        })
      })
  }
}
