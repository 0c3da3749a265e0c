import { makeLiteralLookup } from "./literal.ts"
import { orderByScore } from "./order.ts"
import { readPhrase } from "./phrase.ts"
import { scoreOperations } from "./score.ts"
import type { Searchable } from "./searchable.ts"
import { makeSearchIndex } from "./searchIndex.ts"
import { makeThesaurus } from "./thesaurus.ts"
import { makeVocabulary } from "./vocabulary.ts"

export type { Searchable }

/** Bounds the work that one search can cause. */
const LONGEST_PHRASE = 1000

/** Best first, at most `limit`; `accept` narrows before the cut. Nothing relevant gives []. */
export const makeSearch = <A extends Searchable>(
  operations: ReadonlyArray<A>
): ((phrase: string, limit: number, accept?: (operation: A) => boolean) => ReadonlyArray<A>) => {
  const vocabulary = makeVocabulary()
  const mentionsIn = makeThesaurus(vocabulary)
  const index = makeSearchIndex(operations, vocabulary)
  const spelledOutIn = makeLiteralLookup(operations)

  return (typed, limit, accept = () => true) => {
    const text = typed.slice(0, LONGEST_PHRASE)
    const phrase = readPhrase(text, vocabulary)
    const scored = scoreOperations(index, phrase, mentionsIn(phrase.tokens))
    const ranked = orderByScore(scored.filter(({ operation }) => accept(operation)))
    const spelledOut = spelledOutIn(text).filter((operation) => accept(operation))
    return [...new Set([...spelledOut, ...ranked])].slice(0, Math.max(0, limit))
  }
}
