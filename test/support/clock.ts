import { Clock, Duration, Effect, Layer } from "effect"

/**
 * A clock for a server that talks over real sockets, where `TestClock` cannot tell when to move. Time runs as usual,
 * the test can jump it forward, and with `haste` every sleep is that many times shorter.
 */
export const movableClock = ({ haste = 1, startAt = Date.now() } = {}) => {
  const real = Clock.make()
  let offset = startAt - Date.now()
  const now = () => Date.now() + offset
  const clock = {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: now,
    currentTimeMillis: Effect.sync(now),
    unsafeCurrentTimeNanos: () => BigInt(now()) * 1_000_000n,
    currentTimeNanos: Effect.sync(() => BigInt(now()) * 1_000_000n),
    sleep: (duration) => real.sleep(Duration.times(duration, 1 / haste))
  }
  return {
    layer: Layer.setClock(clock),
    jump: (duration) => {
      offset += Duration.toMillis(duration)
    }
  }
}
