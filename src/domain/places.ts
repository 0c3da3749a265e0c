import * as Effect from "effect/Effect"

/** Runs the effect once it has a place. */
export type WithPlace = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>

/**
 * A fixed number of places, given out in the order asked for. Effect's Semaphore wakes every waiter at each release,
 * and each grows a little as it goes back to wait: a few thousand of them fill the heap.
 */
export const makePlaces = (count: number): Effect.Effect<WithPlace> =>
  Effect.sync(() => {
    const [seated, waiting] = [new Set<Effect.Latch>(), new Set<Effect.Latch>()]
    const seatNext = (): void => {
      const [next] = waiting
      if (!next || seated.size >= count) return
      waiting.delete(next)
      seated.add(next)
      next.unsafeOpen()
    }
    const enter = Effect.sync(() => {
      const ticket = Effect.unsafeMakeLatch()
      waiting.add(ticket)
      seatNext()
      return ticket
    })
    const leave = (ticket: Effect.Latch): Effect.Effect<void> =>
      Effect.sync(() => {
        waiting.delete(ticket)
        seated.delete(ticket)
        seatNext()
      })
    return (effect) =>
      Effect.acquireUseRelease(enter, (ticket) => (seated.has(ticket) ? effect : ticket.whenOpen(effect)), leave)
  })
