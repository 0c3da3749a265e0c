import { articles, isFiller, isMinor, isQuestion, prepositions } from "./grammar.ts"
import { isParticiple, isPlural, splitCamelCase, termOf, unaccent, wordsOf } from "./text.ts"
import type { Readings, Vocabulary } from "./vocabulary.ts"

export interface Token {
  readonly word: string
  readonly readings: Readings
  readonly minor: boolean
  /** Lower after a preposition: "invoices for a vendor" is about invoices. */
  readonly focus: number
  /** From 0 to 1, how well its form and place suit a command: "approve" does, "approved" does not. */
  readonly mood: number
  readonly beforeArticle: boolean
}

export interface Phrase {
  readonly tokens: ReadonlyArray<Token>
  /** The index of the first token that is not minor, where a command has its verb. */
  readonly lead: number
  readonly question: boolean
  readonly plural: boolean
  /** Names one row, as in "invoice 1042". */
  readonly keyed: boolean
  /** The words that nothing in the index resembles. */
  readonly strangers: ReadonlyArray<string>
}

/** A set of tokens is held in the bits of one integer. */
const MOST_TOKENS = 30
/** Spelling is the costly step, and a phrase with more unknown words than this is noise. */
const MOST_GUESSES = 12
const LONGEST_COMPOUND = 48
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi
const CAMEL_CASE = /\b[A-Z]?[a-z]{2,}(?:[A-Z][a-z]+)+\b/g

/** Parts words that were run together ("purchaseorders"), or gives nothing. */
const unglue = (word: string, vocabulary: Vocabulary, mostParts: number): ReadonlyArray<string> | undefined => {
  if (vocabulary.knows(word)) return [word]
  if (mostParts === 1 || word.length > LONGEST_COMPOUND) return undefined
  for (let cut = word.length - 3; cut >= 2; cut--) {
    const head = word.slice(0, cut)
    const rest =
      vocabulary.knows(head) && !isMinor(termOf(head)) ? unglue(word.slice(cut), vocabulary, mostParts - 1) : undefined
    if (rest !== undefined) return [head, ...rest]
  }
  return undefined
}

const narrow = (focus: number): number => Math.max(0.6, focus * 0.78)

const moodOf = (word: string, next: string, leads: boolean): number => {
  if (isParticiple(word) || isPlural(word)) return 0.15
  if (!leads) return 0.75
  return next === "de" && !word.endsWith("r") ? 0.4 : 1
}

export const readPhrase = (text: string, vocabulary: Vocabulary): Phrase => {
  const words = wordsOf(
    unaccent(text)
      .replace(UUID, " 0 ")
      .replace(CAMEL_CASE, (word) => (vocabulary.knows(word.toLowerCase()) ? word : splitCamelCase(word)))
  )
  const tokens: Array<Token> = []
  let lead = -1
  let focus = 1
  let guesses = 0
  const strangers: Array<string> = []

  const add = (word: string, readings: Readings, next: string): void => {
    const minor = isMinor(termOf(word))
    const leads = lead < 0 && !minor
    if (leads) lead = tokens.length
    const beforeArticle = articles.has(next) || next === "my" || next === "mi"
    tokens.push({ word, readings, minor, focus, mood: moodOf(word, next, leads), beforeArticle })
  }

  for (const [at, word] of words.entries()) {
    if (lead >= 0 && prepositions.has(word)) focus = narrow(focus)
    if (isFiller(word)) continue
    const next = words[at + 1] ?? ""
    const known = vocabulary.knows(word) || isMinor(termOf(word))
    const readings = known || guesses++ >= MOST_GUESSES ? vocabulary.read(word) : vocabulary.guess(word)
    const parts = readings.size === 0 && !known ? unglue(word, vocabulary, 4) : undefined
    if (parts !== undefined) for (const part of parts) add(part, vocabulary.read(part), "")
    // An unknown word is kept only as half of a known one, as in "pre qualification".
    else if (readings.size > 0 || vocabulary.knows(word + next) || vocabulary.knows(words[at - 1] + word)) {
      add(word, readings, next)
    } else if (!known && !/\d/.test(word)) strangers.push(word)
    // A plural ends its run of nouns, and what follows only qualifies it: "timesheets awaiting approval".
    if (lead >= 0 && isPlural(word) && !prepositions.has(next)) focus = narrow(focus)
  }

  // Among words that are all unknown, one that resembles ours is a coincidence and no typo.
  const major = tokens.filter((token) => !token.minor)
  const foreign = strangers.length > major.length && !major.some((token) => vocabulary.read(token.word).size > 0)
  const question = isQuestion(words)
  const plural = major.some((token) => isPlural(token.word))
  return {
    tokens: foreign ? [] : tokens.slice(0, MOST_TOKENS),
    lead,
    question,
    plural,
    strangers,
    keyed: !plural && !question && words.some((word) => /^\d/.test(word) && !vocabulary.knows(word))
  }
}
