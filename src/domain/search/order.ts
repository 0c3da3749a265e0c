import type { Scored } from "./score.ts"
import type { Searchable } from "./searchable.ts"

/** What each further operation of one resource keeps of its score, which lets near matches in among them. */
const REPEAT = 0.87
/** The same for one verb, so that a row of `transition`s does not push out the resource that was named. */
const VERB_REPEAT = 0.96
/** Below this share of the best score, a match is a coincidence. */
const NOISE = 0.25

const byScore = (a: { score: number }, b: { score: number }): number => b.score - a.score

/** Tells how often a key came before. */
const makeCounter = (): ((key: string) => number) => {
  const counts = new Map<string, number>()
  return (key) => {
    const before = counts.get(key) ?? 0
    counts.set(key, before + 1)
    return before
  }
}

/** Best first, with the resources mixed and the noise dropped. */
export const orderByScore = <A extends Searchable>(scored: ReadonlyArray<Scored<A>>): ReadonlyArray<A> => {
  const floor = NOISE * scored.reduce((best, { score }) => Math.max(best, score), 0)
  const timesResource = makeCounter()
  const timesVerb = makeCounter()
  return scored
    .filter(({ score }) => score > floor)
    .sort(byScore)
    .map(({ operation, score }) => {
      const verbRepeats = operation.verb === "list" ? 0 : timesVerb(operation.verb)
      return { operation, score: score * REPEAT ** timesResource(operation.resource) * VERB_REPEAT ** verbRepeats }
    })
    .sort(byScore)
    .map(({ operation }) => operation)
}
