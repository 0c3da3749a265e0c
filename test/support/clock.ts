import { Clock, Duration, Effect, Layer } from "effect"

/**
 * A clock for a server that talks over real sockets, where `TestClock` cannot tell when to move. Time runs as usual,
 * the test can jump it forward, and with `haste` every sleep is that many times shorter. With `skipsAhead` the
 * time that a sleep saved is added to the clock.
 */
export const movableClock = ({ haste = 1, skipsAhead = false, startAt = Date.now() } = {}) => {
  const real = Clock.make()
  let offset = startAt - Date.now()
  const now = () => Date.now() + offset
  const clock = {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: now,
    currentTimeMillis: Effect.sync(now),
    unsafeCurrentTimeNanos: () => BigInt(now()) * 1_000_000n,
    currentTimeNanos: Effect.sync(() => BigInt(now()) * 1_000_000n),
    sleep: (duration) =>
      Effect.suspend(() => {
        const end = now() + Math.ceil(Duration.toMillis(duration))
        return Effect.map(real.sleep(Duration.times(duration, 1 / haste)), () => {
          if (skipsAhead) offset += Math.max(0, end - now())
        })
      })
  }
  return {
    layer: Layer.setClock(clock),
    jump: (duration) => {
      offset += Duration.toMillis(duration)
    }
  }
}
