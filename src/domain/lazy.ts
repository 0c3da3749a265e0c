import * as Effect from "effect/Effect"

/** A module that loads on first use, which keeps it out of start-up. Later uses do not wait for a promise. */
export const lazily = <Module extends object>(load: () => Promise<Module>): Effect.Effect<Module> => {
  let loaded: Module | undefined
  const loading = Effect.map(Effect.promise(load), (module) => {
    loaded ??= module
    return loaded
  })
  return Effect.suspend(() => (loaded ? Effect.succeed(loaded) : loading))
}
