import { append } from "./collections.ts"
import { isCompoundVerb, verbGlossary, wordGlossary } from "./glossary.ts"
import { isMinor } from "./grammar.ts"
import type { Token } from "./phrase.ts"
import { termOf } from "./text.ts"
import type { Vocabulary } from "./vocabulary.ts"

/** Some tokens of the phrase, one bit each, that say a term. */
export interface Mention {
  readonly tokens: number
  readonly weight: number
}

/** Every term that the phrase says, outright or by a synonym, with its strongest mention first. */
export type Mentions = ReadonlyMap<string, ReadonlyArray<Mention>>

interface Synonym {
  readonly terms: ReadonlyArray<string>
  readonly meaning: string
  readonly weight: number
}

/** A mention of several tokens explains more of the phrase than one of a single token. */
const reach = ({ tokens, weight }: Mention): number => (tokens & (tokens - 1) ? 1.5 * weight : weight)

/** Where the synonym's terms stand from `start` on. The particle of a verb may close the phrase: "sign the PO off". */
const locate = ({ terms, weight }: Synonym, tokens: ReadonlyArray<Token>, start: number): Mention | undefined => {
  const last = tokens.length - 1
  let bits = 0
  let confidence = 1
  for (const [offset, term] of terms.entries()) {
    const detached = offset === 1 && terms.length === 2 && start < last && isMinor(term)
    const at = detached && tokens[last]?.readings.has(term) ? last : start + offset
    bits |= 1 << at
    confidence = Math.min(confidence, tokens[at]?.readings.get(term) ?? 0)
  }
  return confidence > 0 ? { tokens: bits, weight: weight * confidence } : undefined
}

export const makeThesaurus = (vocabulary: Vocabulary): ((tokens: ReadonlyArray<Token>) => Mentions) => {
  const synonymsByFirstTerm = new Map<string, Array<Synonym>>()
  for (const glossary of [wordGlossary, verbGlossary]) {
    for (const key of glossary.keys.filter((key) => !isCompoundVerb(key))) {
      const [meaning = key] = vocabulary.learn(key)
      for (const { text, weight } of glossary.wordingsOf(key)) {
        const terms = vocabulary.learn(text)
        append(synonymsByFirstTerm, terms[0] ?? "", { terms, meaning, weight })
      }
    }
  }

  return (tokens) => {
    const mentions = new Map<string, Array<Mention>>()
    for (const [start, token] of tokens.entries()) {
      for (const [term, weight] of token.readings) {
        append(mentions, term, { tokens: 1 << start, weight })
        for (const synonym of synonymsByFirstTerm.get(term) ?? []) {
          const mention = locate(synonym, tokens, start)
          if (mention !== undefined) append(mentions, synonym.meaning, mention)
        }
      }
      // One word typed as two: "time sheet".
      const joined = token.word + (tokens[start + 1]?.word ?? "")
      if (joined !== token.word && vocabulary.knows(joined)) {
        const pair = 0b11 << start
        append(mentions, termOf(joined), { tokens: pair, weight: 1 })
        for (const { terms, meaning, weight } of synonymsByFirstTerm.get(termOf(joined)) ?? []) {
          if (terms.length === 1) append(mentions, meaning, { tokens: pair, weight })
        }
      }
    }
    for (const list of mentions.values()) list.sort((a, b) => reach(b) - reach(a))
    return mentions
  }
}
