// A write whose result never reached the client is likely to be asked for again, so the journal is told which did.
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import { type Receipt, steadyMillis } from "../layers/CurrentCall.ts"

/** A client that cancels this soon after a reply left had not seen it, and will ignore it. */
const CROSSING_MILLIS = 5000

interface Recent {
  readonly id: unknown
  readonly at: number
  readonly receipts: ReadonlyArray<Receipt>
}

export interface Deliveries {
  /** Gives the receipts their answer once `sent` says whether the reply to this request has left. */
  readonly track: (id: unknown, receipts: ReadonlyArray<Receipt>, sent: Effect.Effect<boolean>) => Effect.Effect<void>
  readonly cancelled: (id: unknown) => Effect.Effect<void>
  /** Ends when the receipts of earlier replies are in, so that the next call finds the journal up to date. */
  readonly settled: Effect.Effect<void>
}

export const makeDeliveries: Effect.Effect<Deliveries, never, Scope.Scope> = Effect.gen(function* () {
  const settling = yield* FiberSet.make()
  const recent = yield* Ref.make<ReadonlyArray<Recent>>([])
  const awaitAll = (): Effect.Effect<void> => Effect.forEach([...settling], Fiber.await, { discard: true })
  const tell = (receipts: ReadonlyArray<Receipt>, delivered: Effect.Effect<boolean>): Effect.Effect<void> =>
    Effect.asVoid(
      FiberSet.run(
        settling,
        Effect.flatMap(delivered, (answer) => Effect.forEach(receipts, (receipt) => receipt(answer)))
      )
    )
  const stillRecent = (all: ReadonlyArray<Recent>, now: number): ReadonlyArray<Recent> =>
    all.filter(({ at }) => now - at < CROSSING_MILLIS)

  return {
    track: Effect.fnUntraced(function* (id, receipts, sent) {
      if (receipts.length === 0) return
      const at = yield* steadyMillis
      yield* Ref.update(recent, (all) => [...stillRecent(all, at), { id, at, receipts }])
      yield* tell(receipts, sent)
    }),
    cancelled: Effect.fnUntraced(function* (id) {
      const crossed = stillRecent(yield* Ref.get(recent), yield* steadyMillis).findLast((reply) => reply.id === id)
      if (crossed) yield* tell(crossed.receipts, Effect.as(awaitAll(), false))
    }),
    settled: Effect.suspend(awaitAll)
  }
})
