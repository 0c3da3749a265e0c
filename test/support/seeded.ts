/** A repeatable source of numbers in [0, 1). */
export const seeded = (seed) => {
  let state = Math.imul(seed, 2654435761)
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return state / 2 ** 32
  }
}
