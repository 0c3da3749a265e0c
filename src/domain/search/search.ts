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

export interface Findings<A> {
  /** Best first. Empty if nothing is relevant. */
  readonly matches: ReadonlyArray<A>
  /** The words that the best match leaves out, if they are half of the phrase or more. */
  readonly unmatched: ReadonlyArray<string>
}

/** At most `limit` matches; `accept` narrows before the cut. */
export const makeSearch = <A extends Searchable>(
  operations: ReadonlyArray<A>
): ((phrase: string, limit: number, accept?: (operation: A) => boolean) => Findings<A>) => {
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
    const missed = scored.find(({ operation }) => operation === ranked[0])?.missed ?? 0
    const major = phrase.tokens.flatMap(({ minor, word }, at) =>
      minor ? [] : [{ word, isMissed: missed & (1 << at) }]
    )
    const left = [...major.filter(({ isMissed }) => isMissed).map(({ word }) => word), ...phrase.strangers]
    const isWeak = spelledOut.length === 0 && 2 * left.length >= major.length + phrase.strangers.length
    return {
      matches: [...new Set([...spelledOut, ...ranked])].slice(0, Math.max(0, limit)),
      unmatched: isWeak ? left : []
    }
  }
}
