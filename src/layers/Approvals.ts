import { randomBytes } from "node:crypto"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Ref from "effect/Ref"
import type { Plan } from "../domain/plans/format.ts"
import { sha256 } from "./files.ts"

/** It stays redacted until its result leaves the server, so no log or span can hold it. */
export type Secret = Redacted.Redacted<string>

/** A page whose secret has been pushed out gets another by showing the plan afresh. */
const MOST_UNSPENT = 200

/** A secret is remembered only as a hash of itself and the whole plan, so it fits no other plan, and no edit of this one. */
const sealOf = (secret: Secret, plan: Plan): string => sha256(JSON.stringify([Redacted.value(secret), plan]))

/** The one-time secrets that carry one caller's yes from the review page. They live in memory only. */
export class Approvals extends Context.Tag("xos-mcp/Approvals")<
  Approvals,
  {
    readonly issue: (plan: Plan) => Effect.Effect<Secret>
    /** True once, for a secret that was issued for exactly this plan. */
    readonly spend: (secret: Secret, plan: Plan) => Effect.Effect<boolean>
  }
>() {
  static readonly layer: Layer.Layer<Approvals> = Layer.effect(
    this,
    Effect.map(Ref.make<ReadonlyArray<string>>([]), (unspent) => ({
      issue: Effect.fn("Approvals.issue")(function* (plan) {
        const secret = Redacted.make(randomBytes(32).toString("base64url"))
        yield* Ref.update(unspent, (seals) => [...seals.slice(1 - MOST_UNSPENT), sealOf(secret, plan)])
        return secret
      }),
      spend: Effect.fn("Approvals.spend")(function* (secret, plan) {
        const seal = sealOf(secret, plan)
        return yield* Ref.modify(unspent, (seals) => [seals.includes(seal), seals.filter((other) => other !== seal)])
      })
    }))
  )
}
