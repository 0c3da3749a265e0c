import type { Scored } from "./score.ts"
import type { Searchable } from "./searchable.ts"

/** What each further operation of one resource keeps of its score, which lets near matches in among them. */
const REPEAT = 0.87
/** Below this share of the best score, a match is a coincidence. */
const NOISE = 0.25

const byScore = <A>(a: Scored<A>, b: Scored<A>): number => b.score - a.score

/** Best first, with the resources mixed and the noise dropped. */
export const orderByScore = <A extends Searchable>(scored: ReadonlyArray<Scored<A>>): ReadonlyArray<A> => {
  const floor = NOISE * scored.reduce((best, { score }) => Math.max(best, score), 0)
  const seen = new Map<string, number>()
  return scored
    .filter(({ score }) => score > floor)
    .sort(byScore)
    .map(({ operation, score }) => {
      const repeats = seen.get(operation.resource) ?? 0
      seen.set(operation.resource, repeats + 1)
      return { operation, score: score * REPEAT ** repeats }
    })
    .sort(byScore)
    .map(({ operation }) => operation)
}
