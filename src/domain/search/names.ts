import { append } from "./collections.ts"
import { isMinor } from "./grammar.ts"
import type { Phrase } from "./phrase.ts"
import { standardVerbs } from "./searchable.ts"
import { termOf } from "./text.ts"
import type { Mention, Mentions } from "./thesaurus.ts"

export interface Name {
  readonly terms: ReadonlyArray<string>
  readonly weight: number
  /** The contract's own names also match in part; a trade term means little unless all of it is there. */
  readonly official: boolean
}

export interface NameMatch {
  /** For each token of the phrase, from 0 to 1, how well the owner's names account for it. */
  readonly credits: Array<number>
  /** The strength of the best name found whole, or 0. */
  whole: number
  /** The phrase opens with a name of several words, so its first word is no verb: "report schedules". */
  opensPhrase: boolean
}

export interface NameIndex<Owner> {
  readonly add: (owner: Owner, name: Name) => void
  readonly match: (phrase: Phrase, mentions: Mentions) => ReadonlyMap<Owner, NameMatch>
}

/** Saying only these of a trade term, such as the "create" of "create user", is saying none of it. */
const genericTerms = new Set([...standardVerbs].map(termOf))

const SCATTERED = 0.8
const REORDERED = 0.96
/** Words that make one name together are better evidence than the same words found apart. */
const COMPOUND = 1.08

/** The mention that each term of the name takes, if any. No token serves twice. */
const align = (name: Name, mentions: Mentions): ReadonlyArray<Mention | undefined> => {
  let used = 0
  return name.terms.map((term) => {
    const mention = mentions.get(term)?.find(({ tokens }) => (tokens & used) === 0)
    used |= mention?.tokens ?? 0
    return mention
  })
}

/** The share of the name that was said. Its last word counts most, being what the name is a kind of. */
const coverageOf = (name: Name, aligned: ReadonlyArray<Mention | undefined>): number => {
  let said = 0
  let total = 0
  for (const [at, term] of name.terms.entries()) {
    const share = isMinor(term) ? 0.6 : at === name.terms.length - 1 ? 1.2 : 1
    total += share
    if (aligned[at] !== undefined) said += share
  }
  return said / total
}

/** The tokens that lie between the first and the last of a set and are not in it. */
const gapsIn = (tokens: number): number => (2 ** (32 - Math.clz32(tokens)) - (tokens & -tokens)) & ~tokens

export const makeNameIndex = <Owner>(): NameIndex<Owner> => {
  const entriesByTerm = new Map<string, Array<{ readonly owner: Owner; readonly name: Name }>>()

  const match = (phrase: Phrase, mentions: Mentions): ReadonlyMap<Owner, NameMatch> => {
    const major = phrase.tokens.reduce((bits, token, at) => (token.minor ? bits : bits | (1 << at)), 0)
    const matches = new Map<Owner, NameMatch>()
    for (const { owner, name } of new Set([...mentions.keys()].flatMap((term) => entriesByTerm.get(term) ?? []))) {
      const aligned = align(name, mentions)
      const said = aligned.filter((mention) => mention !== undefined)
      const used = said.reduce((bits, { tokens }) => bits | tokens, 0)
      const whole = said.length === aligned.length
      const gaps = gapsIn(used)
      const inOrder = said.every(({ tokens }, at) => tokens > (said[at - 1]?.tokens ?? 0))
      // Minor words alone count only as a set expression that is the whole phrase or close to it: "who am I".
      if ((used & major) === 0 && !(whole && gaps === 0 && inOrder && (said.length > 1 || major === 0))) continue

      if (!whole && !name.official && name.terms.every((term, at) => !aligned[at] || genericTerms.has(term))) continue

      const coverage = coverageOf(name, aligned)
      const completeness = whole ? 1 : name.official ? 0.3 + 0.55 * coverage : 0.5 * coverage
      const cohesion = said.length > 1 && (gaps & major) !== 0 ? SCATTERED : inOrder ? 1 : REORDERED
      const strength = name.weight * completeness * cohesion * (whole && used & (used - 1) ? COMPOUND : 1)

      const found = matches.get(owner) ?? { credits: phrase.tokens.map(() => 0), whole: 0, opensPhrase: false }
      matches.set(owner, found)
      for (const { tokens, weight } of said) {
        for (const [at, credit] of found.credits.entries()) {
          if (tokens & (1 << at)) found.credits[at] = Math.max(credit, strength * weight)
        }
      }
      if (whole) found.whole = Math.max(found.whole, strength * Math.min(...said.map(({ weight }) => weight)))
      if (name.official && inOrder && gaps === 0 && used & (used - 1) && used & (1 << phrase.lead)) {
        found.opensPhrase = true
      }
    }
    return matches
  }

  return {
    add: (owner, name) => {
      const entry = { owner, name }
      for (const term of name.terms) append(entriesByTerm, term, entry)
    },
    match
  }
}
