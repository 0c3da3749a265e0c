import SearchableMap from "minisearch/SearchableMap"
import { append, keepHighest } from "./collections.ts"
import { isFiller, isMinor } from "./grammar.ts"
import { rootOf, termOf, wordsOf } from "./text.ts"

/** The indexed terms that a typed word may stand for, each with a confidence up to 1. */
export type Readings = ReadonlyMap<string, number>

export interface Vocabulary {
  /** The terms of a text, which are known from then on. */
  readonly learn: (text: string) => ReadonlyArray<string>
  readonly knows: (word: string) => boolean
  /** The word itself and its other inflections. */
  readonly read: (word: string) => Readings
  /** What an unknown word may be an inflection, a typo or the beginning of. */
  readonly guess: (word: string) => Readings
}

const CONFIDENCE = {
  inflection: 0.8,
  rivalInflection: 0.55,
  swap: 0.9,
  oneEdit: 0.85,
  twoEdits: 0.65,
  prefix: 0.7,
  typoOfInflection: 0.75
}
const LONGEST_WORD = 24

const swapsOf = (word: string): ReadonlyArray<string> =>
  Array.from({ length: word.length - 1 }, (_, at) => word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2))

export const makeVocabulary = (): Vocabulary => {
  const termByWord = new Map<string, string>()
  const terms = new Set<string>()
  const termsByRoot = new Map<string, Array<string>>()
  let spellings: SearchableMap<string> | undefined

  const learnWord = (word: string): string => {
    const known = termByWord.get(word)
    if (known !== undefined) return known
    const term = termOf(word)
    termByWord.set(word, term)
    spellings = undefined
    if (!terms.has(term)) {
      terms.add(term)
      if (!isMinor(term)) append(termsByRoot, rootOf(term), term)
    }
    return term
  }

  const read = (word: string): Readings => {
    const term = termOf(word)
    const readings = new Map(terms.has(term) ? [[term, 1]] : [])
    if (isMinor(term)) return readings
    const confidence = terms.has(term) ? CONFIDENCE.rivalInflection : CONFIDENCE.inflection
    for (const relative of termsByRoot.get(rootOf(term)) ?? []) keepHighest(readings, relative, confidence)
    return readings
  }

  const respell = (word: string): Readings => {
    const readings = new Map<string, number>()
    if (word.length < 3 || word.length > LONGEST_WORD || /\d/.test(word)) return readings
    // Built on the first unknown word: most phrases have none.
    spellings ??= SearchableMap.from(termByWord) as SearchableMap<string>
    for (const swapped of swapsOf(word)) {
      if (terms.has(termOf(swapped))) keepHighest(readings, termOf(swapped), CONFIDENCE.swap)
    }
    if (word.length < 4) return readings
    for (const term of spellings.atPrefix(word).values()) keepHighest(readings, term, CONFIDENCE.prefix)
    for (const edits of word.length < 8 ? [1] : [1, 2]) {
      if (edits > 1 && readings.size > 0) break
      for (const form of new Set([word, word.replace(/s$/, ""), word.replace(/es$/, ""), `${word}s`])) {
        for (const [spelling, [term]] of spellings.fuzzyGet(form, edits)) {
          // Typos seldom hit the first letter, while names and foreign words often differ only there.
          if (spelling[0] !== word[0] && (word.length < 6 || edits > 1)) continue
          keepHighest(readings, term, edits > 1 || form !== word ? CONFIDENCE.twoEdits : CONFIDENCE.oneEdit)
        }
      }
    }
    return readings
  }

  const guess = (word: string): Readings => {
    const readings = new Map(read(word))
    const doubt = readings.size > 0 ? CONFIDENCE.typoOfInflection : 1
    for (const [term, confidence] of respell(word)) keepHighest(readings, term, doubt * confidence)
    return readings
  }

  return {
    learn: (text) =>
      wordsOf(text)
        .filter((word) => !isFiller(word))
        .map(learnWord),
    knows: (word) => terms.has(termOf(word)),
    read,
    guess
  }
}
