// A write whose result never reached the client is likely to be asked for again, so the journal is told which did.
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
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
  /** Hands over a request's reply, and ends once it has left or cannot. The receipts are told which. */
  readonly deliver: (id: unknown, receipts: ReadonlyArray<Receipt>, reply: () => void) => Effect.Effect<void>
  /** For the transport, as it begins to send the reply to a request. */
  readonly onReply: (id: unknown, sending: Promise<void>) => void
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

  /** For each reply on its way out: how to say whether it left. */
  const leaving = new Map<unknown, (hasLeft: boolean) => void>()
  const send = (id: unknown, reply: () => void): Effect.Effect<boolean> =>
    Effect.async((resume) => {
      leaving.set(id, (hasLeft) => resume(Effect.succeed(hasLeft)))
      reply()
      return Effect.sync(() => leaving.delete(id))
    })

  const sendWithReceipts: Deliveries["deliver"] = Effect.fnUntraced(function* (id, receipts, reply) {
    const [at, left] = [yield* steadyMillis, yield* Deferred.make<boolean>()]
    yield* Ref.update(recent, (all) => [...stillRecent(all, at), { id, at, receipts }])
    yield* Effect.acquireUseRelease(
      tell(receipts, Deferred.await(left)),
      () => send(id, reply),
      (_, exit) => Deferred.succeed(left, Exit.isSuccess(exit) && exit.value)
    )
  })

  return {
    deliver: (id, receipts, reply) => (receipts.length === 0 ? send(id, reply) : sendWithReceipts(id, receipts, reply)),
    onReply: (id, sending) => {
      const say = leaving.get(id)
      leaving.delete(id)
      sending.then(
        () => say?.(true),
        () => say?.(false)
      )
    },
    cancelled: Effect.fnUntraced(function* (id) {
      const crossed = stillRecent(yield* Ref.get(recent), yield* steadyMillis).findLast((reply) => reply.id === id)
      if (crossed) yield* tell(crossed.receipts, Effect.as(awaitAll(), false))
    }),
    settled: Effect.suspend(awaitAll)
  }
})
