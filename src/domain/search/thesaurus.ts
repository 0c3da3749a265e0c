import { append } from "./collections.ts"
import { isCompoundVerb, standInGlossary, verbGlossary, wordGlossary } from "./glossary.ts"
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

const STAND_IN_WEIGHT = 0.65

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
  const standIns = standInGlossary.keys.flatMap((verb) =>
    standInGlossary.wordingsOf(verb).map(({ text }) => ({ verb: termOf(verb), asked: termOf(text.trim()) }))
  )

  return (tokens) => {
    const found: Array<Mention & { readonly term: string }> = []
    const mention = (term: string, start: number, length: number, weight: number): void => {
      if (weight > 0) found.push({ term, tokens: ((1 << length) - 1) << start, weight })
    }

    for (const [start, token] of tokens.entries()) {
      for (const [term, confidence] of token.readings) {
        mention(term, start, 1, confidence)
        for (const { terms, meaning, weight } of synonymsByFirstTerm.get(term) ?? []) {
          const confidences = terms.map((part, offset) => tokens[start + offset]?.readings.get(part) ?? 0)
          mention(meaning, start, terms.length, weight * Math.min(...confidences))
        }
      }
      const next = tokens[start + 1]
      if (next !== undefined && vocabulary.knows(token.word + next.word)) {
        const joined = termOf(token.word + next.word)
        mention(joined, start, 2, 1)
        for (const { terms, meaning, weight } of synonymsByFirstTerm.get(joined) ?? []) {
          if (terms.length === 1) mention(meaning, start, 2, weight)
        }
      }
    }

    const mentions = new Map<string, Array<Mention>>()
    for (const { term, tokens, weight } of found) append(mentions, term, { tokens, weight })
    const borrowed = standIns.flatMap(({ verb, asked }) => (mentions.get(asked) ?? []).map((said) => ({ verb, said })))
    for (const { verb, said } of borrowed) append(mentions, verb, { ...said, weight: said.weight * STAND_IN_WEIGHT })
    for (const list of mentions.values()) list.sort((a, b) => reach(b) - reach(a))
    return mentions
  }
}

/** A mention of several tokens explains more of the phrase than one of a single token. */
const reach = ({ tokens, weight }: Mention): number => (tokens & (tokens - 1) ? 1.5 * weight : weight)
