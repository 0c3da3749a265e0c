import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import { PLAN_LIFE_MILLIS } from "../domain/plans/format.ts"
import { WriteLimitReached } from "../errors/ToolError.ts"
import { WritePolicy } from "./WritePolicy.ts"

/** `name` is the same for every try at one write, so that retries are not counted. */
export interface Claim {
  readonly name: string
  readonly rows: number
}

/** Several tries at one write share one payment, which goes back only if none of them wrote. */
interface Payment {
  readonly at: number
  readonly holders: number
  readonly spent: boolean
}

interface Ledger {
  readonly left: number
  readonly payments: HashMap.HashMap<string, Payment>
}

const keyOf = ({ name, rows }: Claim): string => `${rows} ${name}`

// Once XOS has forgotten an Idempotency-Key, the same call is a new write.
const paymentFor = ({ payments }: Ledger, claim: Claim, now: number): Payment | undefined =>
  Option.getOrUndefined(Option.filter(HashMap.get(payments, keyOf(claim)), ({ at }) => now - at < PLAN_LIFE_MILLIS))

const hold = (ledger: Ledger, claim: Claim, now: number): Ledger => {
  const paid = paymentFor(ledger, claim, now)
  const payment = paid ? { ...paid, holders: paid.holders + 1 } : { at: now, holders: 1, spent: false }
  return { left: ledger.left - (paid ? 0 : claim.rows), payments: HashMap.set(ledger.payments, keyOf(claim), payment) }
}

const release = ({ left, payments }: Ledger, claim: Claim): Ledger =>
  Option.exists(HashMap.get(payments, keyOf(claim)), ({ holders, spent }) => holders === 1 && !spent)
    ? { left: left + claim.rows, payments: HashMap.remove(payments, keyOf(claim)) }
    : { left, payments: HashMap.modify(payments, keyOf(claim), (paid) => ({ ...paid, holders: paid.holders - 1 })) }

/** What is left of `--max-writes`. */
export class WriteCount extends Context.Tag("xos-mcp/WriteCount")<
  WriteCount,
  {
    /** Undefined if there is no limit. */
    readonly left: Effect.Effect<number | undefined>
    /** Sets all of them aside, or none. What has not been spent when the scope closes goes back. */
    readonly reserve: (claims: ReadonlyArray<Claim>) => Effect.Effect<void, WriteLimitReached, Scope.Scope>
    /** The write may have happened. If another try could make it happen again, that try pays again. */
    readonly spend: (claim: Claim, retries: "are free" | "pay again") => Effect.Effect<void>
  }
>() {
  static readonly layer: Layer.Layer<WriteCount, never, WritePolicy> = Layer.effect(
    this,
    Effect.gen(function* () {
      const limit = (yield* WritePolicy).permissions.maxWrites
      if (limit === undefined)
        return WriteCount.of({ left: Effect.succeed(undefined), reserve: () => Effect.void, spend: () => Effect.void })
      const ledger = yield* Ref.make<Ledger>({ left: limit, payments: HashMap.empty() })

      const take = Effect.fnUntraced(function* (claims: ReadonlyArray<Claim>) {
        const now = yield* Clock.currentTimeMillis
        const { left, needed } = yield* Ref.modify(ledger, (was) => {
          const after = claims.reduce((sum, claim) => hold(sum, claim, now), was)
          return [{ left: was.left, needed: was.left - after.left }, after.left < 0 ? was : after]
        })
        if (needed > left) return yield* new WriteLimitReached({ needed, left, limit })
      })

      return WriteCount.of({
        left: Effect.map(Ref.get(ledger), ({ left }) => left),
        reserve: Effect.fn("WriteCount.reserve")((claims) =>
          Effect.acquireRelease(take(claims), () => Ref.update(ledger, (was) => claims.reduce(release, was)))
        ),
        spend: Effect.fn("WriteCount.spend")((claim, retries) =>
          Ref.update(ledger, ({ left, payments }) => ({
            left,
            payments:
              retries === "pay again"
                ? HashMap.remove(payments, keyOf(claim))
                : HashMap.modify(payments, keyOf(claim), (paid) => ({ ...paid, spent: true }))
          }))
        )
      })
    })
  )
}
