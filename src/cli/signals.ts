import * as Effect from "effect/Effect"

/** Waits for one of these signals. Before and after the wait they have their usual effect, which ends the process. */
export const nextSignal = (...names: ReadonlyArray<NodeJS.Signals>): Effect.Effect<NodeJS.Signals> =>
  Effect.async((resume) => {
    const stopListening = (): void => {
      for (const name of names) process.off(name, onSignal)
    }
    const onSignal = (name: NodeJS.Signals): void => {
      // Not at once: the lock library hears this signal too, and ends the process if it finds no other listener.
      setImmediate(stopListening)
      resume(Effect.succeed(name))
    }
    for (const name of names) process.on(name, onSignal)
    return Effect.sync(stopListening)
  })
